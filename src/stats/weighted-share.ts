import { sum } from "./descriptive.ts";
import type { Result } from "./result.ts";
import { incompleteBeta } from "./special-functions.ts";

/** `n` of a stratum's `population` were drawn at random, and `hits` of them have the property. */
export interface StratumCount {
  population: number;
  n: number;
  hits: number;
}

/**
 * The share in the population that the strata with any draws make up. The 95% interval is Clopper and Pearson's at
 * Kish's effective sample size. A variance estimated within strata would be 0 whenever each of them is unanimous.
 */
export function weightedShare(strata: StratumCount[]): Result<{ estimate: number; low: number; high: number }> {
  const drawn = strata.filter(({ n }) => n > 0);
  if (drawn.length === 0) return { reason: "no finding has a verdict" };
  const total = sum(drawn.map(({ population }) => population));
  const estimate = sum(drawn.map(({ population, n, hits }) => population * (hits / n))) / total;
  const size = total ** 2 / sum(drawn.map(({ population, n }) => population ** 2 / n));
  return { estimate, low: lowerLimit(estimate, size), high: 1 - lowerLimit(1 - estimate, size) };
}

function lowerLimit(share: number, size: number): number {
  let low = 0;
  let high = share;
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (incompleteBeta(middle / (1 - middle), share * size, (1 - share) * size + 1) < 0.025) low = middle;
    else high = middle;
  }
  return low;
}
