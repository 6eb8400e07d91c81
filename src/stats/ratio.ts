import { valueAt } from "./arrays.ts";
import { bootstrapRatios } from "./bootstrap.ts";
import { jackknife, type RatioOfSums, totalsOf } from "./jackknife.ts";
import type { Random } from "./random.ts";
import { hasReason, type Result } from "./result.ts";
import { normalQuantile, tQuantile, tSurvival } from "./tails.ts";
import { type CrossTable, crossTabulate, rateOf, type Tally } from "./tallies.ts";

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

const INDIRECT_STANDARDISATION: RatioOfSums = {
  observed: (subject) => subject.count,
  expected(subject, reference, whole) {
    const rate = rateOf(reference.exposure > 0 ? reference : whole.reference);
    return subject.exposure > 0 ? subject.exposure * rate : 0;
  },
};

const MANTEL_HAENSZEL: RatioOfSums = {
  observed: (subject, reference) =>
    reference.exposure > 0 ? (subject.count * reference.exposure) / (subject.exposure + reference.exposure) : 0,
  expected: (subject, reference) =>
    subject.exposure > 0 ? (reference.count * subject.exposure) / (subject.exposure + reference.exposure) : 0,
};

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
  const table = crossTabulate(subject, reference);
  const ratio = jackknifed(table, INDIRECT_STANDARDISATION, "satterthwaite");
  if (hasReason(ratio) || hasReason(ratio.interval) || !bootstrap) return ratio;
  const ratios = bootstrapRatios(table, bootstrap.random, bootstrap.draws);
  // Plain percentiles are too narrow when few families make up the variance, so they are stretched about the median
  // by Student's t over z. Reading further into the tails instead would leave the limits to a handful of draws.
  const stretch = bootstrap.plain ? 1 : tQuantile(0.975, ratio.interval.df) / normalQuantile(0.975);
  const outside = Math.max(0, Math.round(0.025 * (ratios.length + 1)) - 1);
  const median = valueAt(ratios, Math.floor(ratios.length / 2));
  const stretched = (limit: number): number => median * (limit / median) ** stretch;
  const low = stretched(valueAt(ratios, outside));
  const high = stretched(valueAt(ratios, ratios.length - 1 - outside));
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
  return jackknifed(crossTabulate(subject, reference), MANTEL_HAENSZEL, "families");
}

function jackknifed(table: CrossTable, formula: RatioOfSums, dfRule: "satterthwaite" | "families"): Result<Ratio> {
  const totals = totalsOf(table, formula);
  const { observed, expected } = totals;
  if (Number.isNaN(expected)) throw new RangeError("a cell of the subject is not in the reference");
  if (expected === 0) return { reason: "the reference has no issues on what was matched" };
  const estimate = observed / expected;
  const ratio = { estimate, observed, expected };
  const withoutInterval = (reason: string): Ratio => ({ ...ratio, interval: { reason: `no interval: ${reason}` } });
  if (observed === 0) return withoutInterval("the subject has no issues to resample");
  if (table.fewestFamilies < MIN_FAMILIES) {
    return withoutInterval(`fewer than ${MIN_FAMILIES} independent families on a side`);
  }

  const spread = jackknife(table, formula, totals);
  if (hasReason(spread)) return withoutInterval(spread.reason);
  const familiesDf = table.families.length - table.pools.length;
  const df = dfRule === "families" ? familiesDf : Math.min(familiesDf, spread.satterthwaiteDf);
  const se = Math.sqrt(spread.variance);
  const p = 2 * tSurvival(Math.abs(Math.log(estimate)) / se, df);
  const { low, high } = jackknifeLimits(estimate, { se, df });
  return { ...ratio, interval: { low, high, se, df, p, dominant: spread.dominant } };
}

export function jackknifeLimits(estimate: number, { se, df }: Pick<Spread, "se" | "df">): Pick<Spread, "low" | "high"> {
  const factor = Math.exp(tQuantile(0.975, df) * se);
  return { low: estimate / factor, high: estimate * factor };
}
