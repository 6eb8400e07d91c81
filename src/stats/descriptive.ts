import * as arrays from "./arrays.ts";
import { hasReason, notFinite, type Result } from "./result.ts";

const { at, valueAt } = arrays;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The sum of products of two vectors of one length. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += at(a, i) * at(b, i);
  return total;
}

export function mean(values: readonly number[]): Result<number> {
  if (values.length === 0) return { reason: "no values" };
  return notFinite(values) ?? sum(values) / values.length;
}

/** Sample variance, with n - 1 in the denominator. */
export function variance(values: readonly number[]): Result<number> {
  if (values.length < 2) return { reason: "fewer than 2 values" };
  const centre = mean(values);
  if (hasReason(centre)) return centre;
  // A rounded mean would leave a constant sample with a tiny positive variance.
  if (values.every((value) => value === values[0])) return 0;
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

/** Interpolates linearly between order statistics: NumPy's default, R's type 7. */
export function quantile(values: readonly number[], probability: number): Result<number> {
  if (!(probability >= 0 && probability <= 1)) throw new RangeError(`Expected a probability, got ${probability}`);
  if (values.length === 0) return { reason: "no values" };
  const sorted = Float64Array.from(values).sort();
  const position = probability * (sorted.length - 1);
  const below = valueAt(sorted, Math.floor(position));
  const above = valueAt(sorted, Math.ceil(position));
  return notFinite(values) ?? below + (position - Math.floor(position)) * (above - below);
}

export function median(values: readonly number[]): Result<number> {
  return quantile(values, 0.5);
}

/** Ranks from 1, in the order of the input. Equal values share the mean of their ranks. */
export function midranks(values: readonly number[]): number[] {
  const sorted = values.map((value, index) => ({ value, index })).sort((a, b) => a.value - b.value);
  const ranks = values.map(() => 0);
  for (let start = 0; start < sorted.length; ) {
    let end = start + 1;
    while (end < sorted.length && at(sorted, end).value === at(sorted, start).value) end++;
    for (const { index } of sorted.slice(start, end)) ranks[index] = (start + end + 1) / 2;
    start = end;
  }
  return ranks;
}

/** The sum of t³ - t over groups of t equal values, by which ties shrink the variance of a rank statistic. */
export function tieTerm(values: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return sum([...counts.values()].map((count) => count ** 3 - count));
}
