import { sum } from "./descriptive.ts";
import type { Result } from "./result.ts";
import type { Amount, CrossTable, Family, Sides } from "./tallies.ts";

/** A ratio of two sums over cells. Each function gives one cell's term. */
export interface RatioOfSums {
  observed(subject: Amount, reference: Amount): number;
  /** `whole` is the cell with no family left out. */
  expected(subject: Amount, reference: Amount, whole: Sides): number;
}

export interface Totals {
  observed: number;
  expected: number;
}

export interface Jackknife {
  /** Of the log ratio. */
  variance: number;
  /** Satterthwaite's degrees of freedom, which are few when a handful of families make up most of the variance. */
  satterthwaiteDf: number;
  /** The family that makes up over half of the variance, if one does. */
  dominant?: string;
}

export function totalsOf({ cells }: CrossTable, ratio: RatioOfSums): Totals {
  return {
    observed: sum(cells.map((cell) => ratio.observed(cell.subject, cell.reference))),
    expected: sum(cells.map((cell) => ratio.expected(cell.subject, cell.reference, cell))),
  };
}

/** The variance of the log ratio, from leaving out one family at a time. Each pool adds its own. */
export function jackknife({ pools }: CrossTable, ratio: RatioOfSums, totals: Totals): Result<Jackknife> {
  let variance = 0;
  let instability = 0;
  let largestShare = 0;
  let largestFamily: string | undefined;
  for (const pool of pools) {
    const replicates: { family: string; logRatio: number }[] = [];
    for (const family of pool) {
      const { observed, expected } = totalsWithout(family, ratio, totals);
      if (observed < 1e-9 * totals.observed || expected < 1e-9 * totals.expected) {
        return { reason: "one family has all of a side's issues" };
      }
      replicates.push({ family: family.name, logRatio: Math.log(observed / expected) });
    }
    const n = replicates.length;
    const mean = sum(replicates.map(({ logRatio }) => logRatio)) / n;
    let poolVariance = 0;
    let squaredShares = 0;
    for (const { family, logRatio } of replicates) {
      const deviation = logRatio - mean;
      const share = (deviation * deviation * (n - 1)) / n;
      poolVariance += share;
      squaredShares += share * share;
      if (share > largestShare) {
        largestShare = share;
        largestFamily = family;
      }
    }
    variance += poolVariance;
    instability += squaredShares - poolVariance ** 2 / n;
  }
  if (variance < 1e-20) return { reason: "every family gives the same ratio" };
  return {
    variance,
    satterthwaiteDf: (2 * variance ** 2) / Math.max(0, instability),
    dominant: largestShare > variance / 2 ? largestFamily : undefined,
  };
}

/** Only the family's own cells change, so leaving out every family in turn takes linear time. */
function totalsWithout(family: Family, ratio: RatioOfSums, totals: Totals): Totals {
  let { observed, expected } = totals;
  for (const entry of family.entries) {
    const { cell } = entry;
    const subject = difference(cell.subject, entry.subject);
    const reference = difference(cell.reference, entry.reference);
    observed += ratio.observed(subject, reference) - ratio.observed(cell.subject, cell.reference);
    expected += ratio.expected(subject, reference, cell) - ratio.expected(cell.subject, cell.reference, cell);
  }
  return { observed, expected };
}

function difference(whole: Amount, part: Amount): Amount {
  return {
    count: whole.count - part.count,
    exposure: whole.exposure - part.exposure,
  };
}
