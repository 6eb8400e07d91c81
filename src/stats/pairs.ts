import { notFinite, type Result } from "./result.ts";

/** A measurement that may be missing. */
export type Observation = number | null | undefined;

/** Columns that must line up differ only through a mistake in the calling code, so this throws. */
export function requireSameLength(...columns: { length: number }[]): void {
  const lengths = [...new Set(columns.map((column) => column.length))];
  if (lengths.length > 1) throw new RangeError(`Expected equal lengths, got ${lengths.join(" and ")}`);
}

export function isPresent<T>(value: T | null | undefined): value is T {
  return value !== null && value !== undefined;
}

/** Pairwise deletion: keeps the positions at which both sides have a value. */
export function completePairs<T>(a: readonly (T | null | undefined)[], b: typeof a): [T[], T[]] {
  requireSameLength(a, b);
  const keptA: T[] = [];
  const keptB: T[] = [];
  for (const [i, first] of a.entries()) {
    const second = b[i];
    if (!isPresent(first) || !isPresent(second)) continue;
    keptA.push(first);
    keptB.push(second);
  }
  return [keptA, keptB];
}

/** Pairwise deletion for numbers. NaN is refused, not taken as missing, since it marks a fault upstream. */
export function finitePairs(a: readonly Observation[], b: readonly Observation[]): Result<[number[], number[]]> {
  const pairs = completePairs(a, b);
  return notFinite(...pairs) ?? pairs;
}
