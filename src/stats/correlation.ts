import { dot, midranks, sum } from "./descriptive.ts";
import { finitePairs, type Observation } from "./pairs.ts";
import { hasReason, type Result } from "./result.ts";
import { tSurvival } from "./tails.ts";

export type Correlation = { r: number; p: number; n: number };

/** Pearson's r over complete pairs, with a two-sided t test on n - 2 degrees of freedom. */
export function pearson(x: readonly Observation[], y: readonly Observation[]): Result<Correlation> {
  const pairs = finitePairs(x, y);
  if (hasReason(pairs)) return pairs;
  const [xs, ys] = pairs;
  const n = xs.length;
  if (n < 3) return { reason: "fewer than 3 complete pairs" };
  if (pairs.some((values) => new Set(values).size === 1)) return { reason: "one variable is constant" };
  const a = centred(xs);
  const b = centred(ys);
  const r = Math.max(-1, Math.min(1, dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))));
  const t = Math.abs(r) * Math.sqrt((n - 2) / ((1 - r) * (1 + r)));
  return { r, p: 2 * tSurvival(t, n - 2), n };
}

/** Spearman's rho: Pearson's r on midranks. As in SciPy, p is the t approximation, which is rough below 10 pairs. */
export function spearman(x: readonly Observation[], y: readonly Observation[]): Result<Correlation> {
  const pairs = finitePairs(x, y);
  if (hasReason(pairs)) return pairs;
  const [xs, ys] = pairs;
  return pearson(midranks(xs), midranks(ys));
}

function centred(values: number[]): number[] {
  const centre = sum(values) / values.length;
  return values.map((value) => value - centre);
}
