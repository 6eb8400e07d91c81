import { midranks, sum, tieTerm } from "./descriptive.ts";
import { notFinite, type Result } from "./result.ts";
import { normalSurvival } from "./tails.ts";

/** `u` counts the pairs in which `a` is the larger, with ties as halves. */
type MannWhitney = { u: number; p: number; nA: number; nB: number };

/** Two-sided Mann-Whitney U test: the normal approximation with tie and continuity corrections, at every size. */
export function mannWhitney(a: readonly number[], b: readonly number[]): Result<MannWhitney> {
  const nA = a.length;
  const nB = b.length;
  if (nA === 0 || nB === 0) return { reason: "a sample is empty" };
  const pooled = [...a, ...b];
  const invalid = notFinite(pooled);
  if (invalid) return invalid;
  if (new Set(pooled).size === 1) return { reason: "all values are equal" };
  const n = nA + nB;
  const u = sum(midranks(pooled).slice(0, nA)) - (nA * (nA + 1)) / 2;
  const variance = ((nA * nB) / 12) * (n + 1 - tieTerm(pooled) / (n * (n - 1)));
  const z = (Math.abs(u - (nA * nB) / 2) - 0.5) / Math.sqrt(variance);
  return { u, p: Math.min(1, 2 * normalSurvival(z)), nA, nB };
}
