import {
  ISSUES_PER_TASK,
  type Measure,
  OBSERVED_EXPECTED,
  SECURITY_ISSUES_PER_TASK,
  SECURITY_OBSERVED_EXPECTED,
} from "../analyze/measures.ts";
import type { Results } from "./results.ts";

/** The two measures of issues in one scope. */
export interface Counting {
  title: string;
  /** What the names of its tables start with. */
  tableName: string;
  byType: Measure;
  perTask: Measure;
}

const ALL: Counting = {
  title: "All issues",
  tableName: "ratios",
  byType: OBSERVED_EXPECTED,
  perTask: ISSUES_PER_TASK,
};
const SECURITY: Counting = {
  title: "Issues without housekeeping",
  tableName: "security_ratios",
  byType: SECURITY_OBSERVED_EXPECTED,
  perTask: SECURITY_ISSUES_PER_TASK,
};

/** Both, where they differ. */
export function countingsOf(results: Results): Counting[] {
  if (results.facts.countsHousekeeping) return [ALL, SECURITY];
  return [results.contents.housekeeping ? ALL : { ...ALL, title: SECURITY.title }];
}
