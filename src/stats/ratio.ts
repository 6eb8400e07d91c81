import { sum } from "./descriptive.ts";
import type { Random } from "./random.ts";
import { hasReason, type Result } from "./result.ts";
import { normalQuantile, tQuantile, tSurvival } from "./tails.ts";
import { type Packed, pack, type Tally } from "./tallies.ts";

export type { Tally };

/** A 95% interval. `se` is on the log scale, and `p` is the two-sided test that the ratio is 1. */
interface Spread {
  low: number;
  high: number;
  se: number;
  df: number;
  p: number;
  /** The family that makes up over half of the variance, if one does. */
  dominant?: string;
}

export interface Ratio {
  estimate: number;
  observed: number;
  expected: number;
  interval: Result<Spread>;
}

/** Below this many families on a side, resampling them says little about the spread. */
export const MIN_FAMILIES = 10;

/** One cell's share of a ratio's numerator or denominator. `rate` is the reference's, over all families. */
type Term = (count: number, exposure: number, otherCount: number, otherExposure: number, rate: number) => number;

/**
 * Indirect standardisation: the subject's count, over what the reference's rate in each cell predicts for the
 * subject's exposure there. Every cell of the subject must occur in the reference.
 *
 * The interval is the jackknife's or, given `bootstrap`, a percentile bootstrap's. Both take a family that is on both
 * sides as one, and estimate the rates again each time; a cell that is left empty keeps its overall rate.
 */
export function standardisedRatio(
  subject: Tally[],
  reference: Tally[],
  bootstrap?: { random: Random; draws: number; plain?: true },
): Result<Ratio> {
  const packed = pack(subject, reference);
  const ratio = jackknifed(
    packed,
    (count) => count,
    (_, exposure, count, known, rate) => (exposure > 0 ? exposure * (known > 0 ? count / known : rate) : 0),
    "satterthwaite",
  );
  if (hasReason(ratio) || hasReason(ratio.interval) || !bootstrap) return ratio;
  const ratios = resampled(packed, bootstrap.random, bootstrap.draws);
  // Plain percentiles are too narrow when few families make up the variance, so they are stretched about the median
  // by Student's t over z. Reading further into the tails instead would leave the limits to a handful of draws.
  const stretch = bootstrap.plain ? 1 : tQuantile(0.975, ratio.interval.df) / normalQuantile(0.975);
  const outside = Math.max(0, Math.round(0.025 * (ratios.length + 1)) - 1);
  const middle = ratios[ratios.length >> 1]!;
  const stretched = (limit: number): number => middle * (limit / middle) ** stretch;
  const [low, high] = [stretched(ratios[outside]!), stretched(ratios.at(-1 - outside)!)];
  if (!(high < Infinity)) return { ...ratio, interval: { reason: "no interval: the reference has too few issues" } };
  return { ...ratio, interval: { ...ratio.interval, low, high } };
}

/**
 * Mantel and Haenszel's rate ratio over cells, with a jackknife interval. Swapping the sides inverts it.
 *
 * Two authors of the same scenarios differ about symmetrically, so a family that moves the estimate raises its variance
 * too. Satterthwaite's rule takes the two to be independent, and would make the interval too wide.
 */
export function commonRatio(subject: Tally[], reference: Tally[]): Result<Ratio> {
  return jackknifed(
    pack(subject, reference),
    (count, exposure, _, other) => (other > 0 ? (count * other) / (exposure + other) : 0),
    (_, exposure, count, other) => (exposure > 0 ? (count * exposure) / (exposure + other) : 0),
    "families",
  );
}

/** Leaves out one family at a time. Only that family's cells change, so all of them together take linear time. */
function jackknifed(packed: Packed, above: Term, below: Term, dfRule: "satterthwaite" | "families"): Result<Ratio> {
  const { starts, cells, values, totals } = packed;
  const termOf = (term: Term, cell: number, entry?: number): number => {
    const [t, e] = [4 * cell, 4 * (entry ?? 0)];
    const out = entry === undefined ? 0 : 1;
    return term(
      totals[t]! - out * values[e]!,
      totals[t + 1]! - out * values[e + 1]!,
      totals[t + 2]! - out * values[e + 2]!,
      totals[t + 3]! - out * values[e + 3]!,
      totals[t + 2]! / totals[t + 3]!,
    );
  };
  const [tops, bottoms] = [above, below].map((term) =>
    Array.from({ length: totals.length / 4 }, (_, cell) => termOf(term, cell)),
  ) as [number[], number[]];
  const [observed, expected] = [sum(tops), sum(bottoms)];
  if (Number.isNaN(expected)) throw new RangeError("a cell of the subject is not in the reference");
  if (expected === 0) return { reason: "the reference has no issues on what was matched" };
  const ratio = { estimate: observed / expected, observed, expected };
  const without = (reason: string): Ratio => ({ ...ratio, interval: { reason: `no interval: ${reason}` } });
  if (observed === 0) return without("the subject has no issues to resample");
  if (packed.fewest < MIN_FAMILIES) return without(`fewer than ${MIN_FAMILIES} independent families on a side`);

  let [variance, instability, largest, leader] = [0, 0, 0, 0];
  for (const [from, to] of packed.pools) {
    const logs: number[] = [];
    for (let family = from; family < to; family++) {
      let [top, bottom] = [observed, expected];
      for (let entry = starts[family]!; entry < starts[family + 1]!; entry++) {
        top += termOf(above, cells[entry]!, entry) - tops[cells[entry]!]!;
        bottom += termOf(below, cells[entry]!, entry) - bottoms[cells[entry]!]!;
      }
      if (top < 1e-9 * observed || bottom < 1e-9 * expected) return without("one family has all of a side's issues");
      logs.push(Math.log(top / bottom));
    }
    const [n, centre] = [logs.length, sum(logs) / logs.length];
    const squares = logs.map((value) => ((value - centre) * (value - centre) * (n - 1)) / n);
    for (const [index, square] of squares.entries()) if (square > largest) [largest, leader] = [square, from + index];
    variance += sum(squares);
    instability += sum(squares.map((square) => square * square)) - sum(squares) ** 2 / n;
  }
  if (variance < 1e-20) return without("every family gives the same ratio");
  const mostDf = packed.families.length - packed.pools.length;
  // Satterthwaite's degrees of freedom are few when a handful of families make up most of the variance.
  const df = dfRule === "families" ? mostDf : Math.min(mostDf, (2 * variance ** 2) / Math.max(0, instability));
  const se = Math.sqrt(variance);
  const p = 2 * tSurvival(Math.abs(Math.log(ratio.estimate)) / se, df);
  const dominant = largest > variance / 2 ? packed.families[leader] : undefined;
  return { ...ratio, interval: { ...jackknifeLimits(ratio.estimate, { se, df }), se, df, p, dominant } };
}

export function jackknifeLimits(estimate: number, { se, df }: Pick<Spread, "se" | "df">): Pick<Spread, "low" | "high"> {
  const factor = Math.exp(tQuantile(0.975, df) * se);
  return { low: estimate / factor, high: estimate * factor };
}

/** The standardised ratio in each draw of families, sorted. */
function resampled({ families, pools, starts, cells, values, totals }: Packed, random: Random, draws: number) {
  // A cell has three slots: the subject's exposure, and the reference's count and exposure. A cell where the
  // reference has no issues adds nothing to any expectation, and gets none.
  const [rates, ends, slots, amounts]: [number[], number[], number[], number[]] = [[], [0], [], []];
  const firstSlots = new Map<number, number>();
  const counts = new Float64Array(families.length);
  for (let family = 0; family < families.length; family++) {
    for (let entry = starts[family]!; entry < starts[family + 1]!; entry++) {
      const cell = cells[entry]!;
      counts[family]! += values[4 * entry]!;
      if (totals[4 * cell + 2] === 0) continue;
      if (!firstSlots.has(cell))
        firstSlots.set(cell, 3 * (rates.push(totals[4 * cell + 2]! / totals[4 * cell + 3]!) - 1));
      for (let part = 0; part < 3; part++) {
        if (values[4 * entry + 1 + part] === 0) continue;
        slots.push(firstSlots.get(cell)! + part);
        amounts.push(values[4 * entry + 1 + part]!);
      }
    }
    ends.push(slots.length);
  }
  const [bounds, slotOf, amountOf] = [Int32Array.from(ends), Int32Array.from(slots), Float64Array.from(amounts)];
  const weights = new Int32Array(families.length);
  const sums = new Float64Array(3 * rates.length);
  const ratios = new Float64Array(draws);
  for (let draw = 0; draw < draws; draw++) {
    weights.fill(0);
    sums.fill(0);
    for (const [from, to] of pools) {
      // One random number has digits enough for two picks.
      for (let i = from, rest = 0; i < to; i++) {
        const position = ((i - from) % 2 === 0 ? random() : rest) * (to - from);
        rest = position - Math.floor(position);
        weights[from + Math.floor(position)]!++;
      }
    }
    let [observed, expected] = [0, 0];
    for (let family = 0; family < weights.length; family++) {
      const weight = weights[family]!;
      if (weight === 0) continue;
      observed += weight * counts[family]!;
      for (let i = bounds[family]!, end = bounds[family + 1]!; i < end; i++) sums[slotOf[i]!]! += weight * amountOf[i]!;
    }
    for (let cell = 0; cell < rates.length; cell++) {
      const known = sums[3 * cell + 2]!;
      expected += sums[3 * cell]! * (known > 0 ? sums[3 * cell + 1]! / known : rates[cell]!);
    }
    ratios[draw] = expected > 0 ? observed / expected : Infinity;
  }
  return ratios.sort();
}
