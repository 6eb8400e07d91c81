import type { CountRatio } from "../stats/count-ratio.ts";
import type { Ratio } from "../stats/ratio.ts";
import { hasReason, type Result } from "../stats/result.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";

/** How much of each side entered a ratio. */
export interface Sizes {
  /** Artifacts that entered the ratio. */
  n_subject: number;
  n_reference: number;
  /** The share of the subject's exposure that had something to be compared with. */
  matched_share: number | null;
  /** The subject's issues, or flaws, that were left out with the rest of it. */
  unmatched_issues: number | null;
}

/** A ratio of a subject to a reference. Every null has its reason among the caveats. */
export interface Estimate extends Sizes {
  estimate: number | null;
  ci_lower: number | null;
  /** Infinity where the reference has no flaw. */
  ci_upper: number | null;
  log_se: number | null;
  p_value: number | null;
  observed: number | null;
  expected: number | null;
  caveats: Caveat[];
}

const UNKNOWN: Estimate = {
  estimate: null,
  ci_lower: null,
  ci_upper: null,
  log_se: null,
  p_value: null,
  n_subject: 0,
  n_reference: 0,
  matched_share: null,
  unmatched_issues: null,
  observed: null,
  expected: null,
  caveats: [],
};

export function refused(caveat: Caveat, known: Partial<Estimate> = {}): Estimate {
  return { ...UNKNOWN, ...known, caveats: [caveat] };
}

export function estimateOf(ratio: Result<Ratio | CountRatio>, sizes?: Sizes): Estimate {
  if (hasReason(ratio)) return refused(undefinedFor(ratio.reason), sizes);
  const { estimate, observed, expected, interval } = ratio;
  const point = { ...UNKNOWN, ...sizes, estimate, observed, expected };
  if (hasReason(interval)) return refused(undefinedFor(interval.reason), point);
  return {
    ...point,
    ci_lower: interval.low,
    ci_upper: interval.high,
    log_se: interval.se,
    p_value: interval.p,
    caveats: estimate === null ? [{ kind: "reference_has_none" }] : [],
  };
}

export function withCaveats<T extends { caveats: Caveat[] }>(estimate: T, caveats: Caveat[]): T {
  return { ...estimate, caveats: [...estimate.caveats, ...caveats] };
}

export type Conclusion = "more" | "fewer" | "undecided";

export function conclusionOf({ ci_lower, ci_upper }: Pick<Estimate, "ci_lower" | "ci_upper">): Conclusion | null {
  if (ci_lower === null || ci_upper === null) return null;
  if (ci_lower > 1) return "more";
  return ci_upper < 1 ? "fewer" : "undecided";
}
