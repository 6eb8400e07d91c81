import * as arrays from "./arrays.ts";
import { kolmogorovSurvival } from "./kolmogorov-tail.ts";
import { notFinite, type Result } from "./result.ts";

const { valueAt } = arrays;

type KolmogorovSmirnov = { d: number; p: number; nA: number; nB: number; method: "exact" | "asymptotic" };

/**
 * Two-sample, two-sided test with SciPy's defaults: exact up to 10,000 values a side, and beyond that the one-sample
 * distribution at the effective size. The p-value assumes no ties, so it is conservative on counts.
 */
export function kolmogorovSmirnov(a: readonly number[], b: readonly number[]): Result<KolmogorovSmirnov> {
  const nA = a.length;
  const nB = b.length;
  if (nA === 0 || nB === 0) return { reason: "a sample is empty" };
  const invalid = notFinite(a, b);
  if (invalid) return invalid;
  const gap = largestGap(Float64Array.from(a).sort(), Float64Array.from(b).sort());
  const d = gap / (nA * nB);
  if (Math.max(nA, nB) <= 10_000) return { d, p: exactTail(gap, nA, nB), nA, nB, method: "exact" };
  return { d, p: kolmogorovSurvival(d, roundHalfEven((nA * nB) / (nA + nB))), nA, nB, method: "asymptotic" };
}

/** The largest distance between the two empirical distributions, times both sizes so that it is whole. */
function largestGap(a: Float64Array, b: Float64Array): number {
  let gap = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const value = Math.min(valueAt(a, i), valueAt(b, j));
    while (a[i] === value) i++;
    while (b[j] === value) j++;
    gap = Math.max(gap, Math.abs(i * b.length - j * a.length));
  }
  return gap;
}

/**
 * The share of lattice paths from (0, 0) to (nA, nB) that reach the gap. Carrying that share, not its complement,
 * keeps small p-values accurate (Viehmann 2021).
 */
function exactTail(gap: number, nA: number, nB: number): number {
  const reached = Float64Array.from({ length: nB + 1 }, (_, j) => (j * nA < gap ? 0 : 1));
  let first = 0;
  for (let i = 1; i <= nA; i++) {
    while (first <= nB && i * nB - first * nA >= gap) reached[first++] = 1;
    for (let j = Math.max(1, first); j <= nB && j * nA - i * nB < gap; j++) {
      reached[j] = (i * valueAt(reached, j) + j * valueAt(reached, j - 1)) / (i + j);
    }
  }
  return valueAt(reached, nB);
}

function roundHalfEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
