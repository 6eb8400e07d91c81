import { completePairs } from "./pairs.ts";
import type { Result } from "./result.ts";
import { fairCoinCdf } from "./tails.ts";

/** `onlyA` and `onlyB` count the pairs in which just that side is true; `n` counts all complete pairs. */
export type McNemar = { onlyA: number; onlyB: number; p: number; n: number };

type Indicators = readonly (boolean | null | undefined)[];

/** McNemar's exact two-sided test over complete pairs. When no pair disagrees, p is 1. */
export function mcnemar(a: Indicators, b: Indicators): Result<McNemar> {
  const [first, second] = completePairs(a, b);
  if (first.length === 0) return { reason: "no complete pairs" };
  const onlyA = first.filter((isTrue, i) => isTrue && !second[i]).length;
  const onlyB = second.filter((isTrue, i) => isTrue && !first[i]).length;
  const p = Math.abs(onlyA - onlyB) <= 1 ? 1 : 2 * fairCoinCdf(Math.min(onlyA, onlyB), onlyA + onlyB);
  return { onlyA, onlyB, p, n: first.length };
}
