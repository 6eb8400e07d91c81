import { sum } from "./descriptive.ts";
import { expectedCount } from "./expected-count.ts";
import { MIN_FAMILIES } from "./ratio.ts";
import { type CountRatio, countRatio, requireCount, type ScoreInterval, TOO_FEW_FAMILIES } from "./score-interval.ts";
import { tQuantile, tSurvival } from "./tails.ts";
import type { Amount, Tally } from "./tallies.ts";

/** A cell in which the subject has exposure. */
interface Cell {
  subjectExposure: number;
  reference: Amount;
}

/** What one family adds to its side's total, and by how much that departs from what the side's rates predict. */
interface Contribution {
  amount: number;
  residual: number;
}

interface Families {
  contributions: Contribution[];
  /** What a flaw adds to the side's total, on average, if a family has it throughout a cell. */
  flawSize: number;
}

/** A total whose variance is `dispersion` times its mean. */
interface Side {
  total: number;
  dispersion: number;
  /** The variance of the estimate of `dispersion`. */
  uncertainty: number;
}

/**
 * Indirect standardisation: the subject's count, over what the reference's rate in each cell predicts for the
 * subject's exposure there. The reference must have exposure wherever the subject has. A count needs no exposure.
 *
 * The interval is the score interval for the ratio of two independent Poisson counts, each with a dispersion that is
 * estimated from its families.
 */
export function standardisedCountRatio(subject: readonly Tally[], reference: readonly Tally[]): CountRatio {
  for (const { count, exposure } of [...subject, ...reference]) {
    requireCount(count);
    requireCount(exposure);
  }
  const cells = matchedCells(subject, reference);
  const observed = sum(subject.map(({ count }) => count));
  const expected = expectedCount(reference)(subject);
  const ours = subjectContributions(subject, cells, observed, expected);
  const theirs = referenceContributions(reference, cells);
  const fewest = Math.min(ours.length, theirs.length);
  if (fewest < MIN_FAMILIES) return countRatio(observed, expected, TOO_FEW_FAMILIES);

  const ourFamilies = { contributions: ours, flawSize: flawSize(subject, cells, () => 1) };
  const theirFamilies = { contributions: theirs, flawSize: flawSize(reference, cells, weightOf) };
  const interval = scoreInterval(sideOf(ourFamilies, theirFamilies), sideOf(theirFamilies, ourFamilies), fewest - 1);
  return countRatio(observed, expected, interval);
}

function totalsBy<Key extends "cell" | "family">(tallies: readonly Tally[], key: Key): Map<Tally[Key], Amount> {
  const totals = new Map<Tally[Key], Amount>();
  for (const tally of tallies) {
    const total = totals.get(tally[key]) ?? { count: 0, exposure: 0 };
    total.count += tally.count;
    total.exposure += tally.exposure;
    totals.set(tally[key], total);
  }
  return totals;
}

function matchedCells(subject: readonly Tally[], reference: readonly Tally[]): Map<number, Cell> {
  const known = totalsBy(reference, "cell");
  const cells = new Map<number, Cell>();
  for (const [name, { exposure }] of totalsBy(subject, "cell")) {
    if (exposure === 0) continue;
    const amount = known.get(name);
    if (!amount?.exposure) throw new RangeError(`the subject's cell "${name}" is not in the reference`);
    cells.set(name, { subjectExposure: exposure, reference: amount });
  }
  return cells;
}

function rateOf({ reference }: Cell): number {
  return reference.count / reference.exposure;
}

/** What one flaw of the reference in this cell adds to the expected count. */
function weightOf({ subjectExposure, reference }: Cell): number {
  return subjectExposure / reference.exposure;
}

function subjectContributions(
  subject: readonly Tally[],
  cells: Map<number, Cell>,
  observed: number,
  expected: number,
): Contribution[] {
  const withExpectation = subject.map((tally) => {
    const cell = cells.get(tally.cell);
    return { ...tally, exposure: cell ? tally.exposure * rateOf(cell) : 0 };
  });
  return [...totalsBy(withExpectation, "family").values()].map((own) => ({
    amount: own.count,
    residual: residualOf(own, { count: observed, exposure: expected }),
  }));
}

/** Each family's total in each matched cell. */
function* byCellAndFamily(
  tallies: readonly Tally[],
  cells: Map<number, Cell>,
): Iterable<{ cell: Cell; family: string; own: Amount }> {
  const byCell = new Map<Cell, Tally[]>([...cells.values()].map((cell) => [cell, []]));
  for (const tally of tallies) {
    const cell = cells.get(tally.cell);
    if (cell) byCell.get(cell)?.push(tally);
  }
  for (const [cell, inCell] of byCell) {
    for (const [family, own] of totalsBy(inCell, "family")) yield { cell, family, own };
  }
}

function referenceContributions(reference: readonly Tally[], cells: Map<number, Cell>): Contribution[] {
  const contributions = new Map<string, Contribution>();
  for (const { cell, family, own } of byCellAndFamily(reference, cells)) {
    const contribution = contributions.get(family) ?? { amount: 0, residual: 0 };
    contribution.amount += weightOf(cell) * own.count;
    contribution.residual += weightOf(cell) * residualOf(own, cell.reference);
    contributions.set(family, contribution);
  }
  return [...contributions.values()];
}

function flawSize(tallies: readonly Tally[], cells: Map<number, Cell>, weight: (cell: Cell) => number): number {
  const sizes = [...byCellAndFamily(tallies, cells)].map(({ cell, own }) => weight(cell) * own.exposure);
  return sum(sizes.map((size) => size ** 2)) / sum(sizes);
}

/**
 * A family's count less what the other families' rate predicts for it, as in the jackknife: a large family pulls the
 * common rate towards its own. If no other family has exposure, nothing predicts the count.
 */
function residualOf(own: Amount, all: Amount): number {
  const otherExposure = all.exposure - own.exposure;
  if (otherExposure <= 1e-9 * all.exposure) return own.count;
  return own.count - (own.exposure * (all.count - own.count)) / otherExposure;
}

function totalOf({ contributions }: Families): number {
  return sum(contributions.map(({ amount }) => amount));
}

function squaresOf({ contributions }: Families): number {
  return sum(contributions.map(({ residual }) => residual ** 2));
}

/**
 * A few flaws say little about how flaws come together, and none say nothing. The dispersion therefore takes in one
 * imagined flaw of the side's usual size, which brings others with it as much as the other side's flaws do.
 */
function sideOf(own: Families, other: Families): Side {
  const total = totalOf(own);
  const otherTotal = totalOf(other);
  const clustering = otherTotal > 0 ? Math.max(1, squaresOf(other) / (otherTotal * other.flawSize)) : 1;
  const dispersion = (squaresOf(own) + clustering * own.flawSize ** 2) / (total + own.flawSize);
  const errors = own.contributions.map(({ amount, residual }) => (residual ** 2 - dispersion * amount) ** 2);
  return { total, dispersion, uncertainty: sum(errors) / (total + own.flawSize) ** 2 };
}

/** If the true ratio is r, observed - r × expected has the variance r × `spread`. The limits solve a quadratic. */
function scoreInterval(observed: Side, expected: Side, mostDf: number): ScoreInterval {
  const spread = expected.dispersion * observed.total + observed.dispersion * expected.total;
  if (spread === 0) return { low: 0, high: Infinity, p: 1, se: null };
  // Satterthwaite's degrees of freedom: few when a handful of families decide a dispersion.
  const uncertainty = expected.uncertainty * observed.total ** 2 + observed.uncertainty * expected.total ** 2;
  const df = Math.min(mostDf, (2 * spread ** 2) / uncertainty);
  const margin = tQuantile(0.975, df) ** 2 * spread;
  const product = observed.total * expected.total;
  const root = product + margin / 2 + Math.sqrt(margin * (product + margin / 4));
  return {
    low: observed.total ** 2 / root,
    high: root / expected.total ** 2,
    p: 2 * tSurvival(Math.abs(observed.total - expected.total) / Math.sqrt(spread), df),
    se: product > 0 ? Math.sqrt(spread / product) : null,
  };
}
