import { at } from "./arrays.ts";
import { midranks, sum, tieTerm } from "./descriptive.ts";
import { finitePairs, type Observation } from "./pairs.ts";
import { hasReason, type Result } from "./result.ts";
import { normalSurvival } from "./tails.ts";

/** `statistic` is the smaller rank sum. `n` counts complete pairs, and `nonZero` those that differ. */
export type Wilcoxon = { statistic: number; p: number; n: number; nonZero: number; method: "exact" | "normal" };

/**
 * Two-sided signed-rank test over complete pairs, with the defaults of SciPy 1.17. Zero differences are dropped.
 * It is exact up to 50 pairs without ties or zeros and up to 13 with them (zeros count towards both limits);
 * beyond that it is normal, corrected for ties but not for continuity.
 */
export function wilcoxon(a: readonly Observation[], b: readonly Observation[]): Result<Wilcoxon> {
  const pairs = finitePairs(a, b);
  if (hasReason(pairs)) return pairs;
  const [first, second] = pairs;
  const n = first.length;
  if (n === 0) return { reason: "no complete pairs" };
  const differences = first.map((value, i) => value - at(second, i)).filter((difference) => difference !== 0);
  const nonZero = differences.length;
  if (nonZero === 0) return { reason: "all differences are zero" };

  const ranks = midranks(differences.map(Math.abs));
  const total = sum(ranks);
  const positive = sum(ranks.filter((_, i) => at(differences, i) > 0));
  const statistic = Math.min(positive, total - positive);
  const ties = tieTerm(ranks);
  const exact = n <= (ties === 0 && nonZero === n ? 50 : 13);
  const deviation = Math.sqrt((total * (2 * nonZero + 1)) / 12 - ties / 48);
  const tail = exact ? exactLowerTail(ranks, statistic) : normalSurvival((total / 2 - statistic) / deviation);
  return { statistic, p: Math.min(1, 2 * tail), n, nonZero, method: exact ? "exact" : "normal" };
}

/** The share of all sign patterns whose rank sum is at most `statistic`. Doubling makes midranks whole. */
function exactLowerTail(ranks: number[], statistic: number): number {
  const patterns = new Array<number>(2 * statistic + 1).fill(0);
  patterns[0] = 1;
  for (const rank of ranks) {
    for (let total = 2 * statistic; total >= 2 * rank; total--) {
      patterns[total] = at(patterns, total) + at(patterns, total - 2 * rank);
    }
  }
  return sum(patterns) / 2 ** ranks.length;
}
