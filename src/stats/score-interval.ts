import { MIN_FAMILIES } from "./ratio.ts";
import type { Result, Undefined } from "./result.ts";

/** A 95% interval. It excludes 1 exactly when `p` is under 0.05. */
export interface ScoreInterval {
  low: number;
  /** Infinity if nothing is expected. */
  high: number;
  /** The two-sided test that the ratio is 1. */
  p: number;
  /** The standard error of the log ratio, or null if a side has no count. */
  se: number | null;
}

export interface CountRatio {
  observed: number;
  expected: number;
  /** Null if nothing is expected. */
  estimate: number | null;
  interval: Result<ScoreInterval>;
}

export const TOO_FEW_FAMILIES: Undefined = {
  reason: `no interval: fewer than ${MIN_FAMILIES} independent families on a side`,
};

export function countRatio(observed: number, expected: number, interval: Result<ScoreInterval>): CountRatio {
  return { observed, expected, estimate: expected > 0 ? observed / expected : null, interval };
}

export function requireCount(value: number): void {
  if (!(value >= 0 && value < Infinity)) throw new RangeError(`Expected a finite count of 0 or more, got ${value}`);
}
