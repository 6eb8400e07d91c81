// The table of measures. A measure is a name, an estimator and a scope.
import type { Measured } from "./dataset.ts";
import { type Estimator, flawsByKind, issuesBySize, issuesByTask, issuesByType } from "./estimators.ts";
import type { Scope } from "./scopes.ts";

export interface Measure {
  name: string;
  estimator: Estimator;
  scope: Scope;
}

export const SERIOUS_FLAWS: Measure = { name: "serious_flaws", estimator: flawsByKind, scope: "serious" };
export const CRITICAL_FLAWS: Measure = { name: "critical_flaws", estimator: flawsByKind, scope: "critical" };
export const OBSERVED_EXPECTED: Measure = { name: "observed_expected", estimator: issuesByType, scope: "all" };
export const ISSUES_PER_TASK: Measure = { name: "issues_per_task", estimator: issuesByTask, scope: "all" };
export const SIZE_MATCHED: Measure = { name: "size_matched_density", estimator: issuesBySize(), scope: "all" };
export const SECURITY_OBSERVED_EXPECTED: Measure = {
  name: "security_observed_expected",
  estimator: issuesByType,
  scope: "security",
};
export const SECURITY_ISSUES_PER_TASK: Measure = {
  name: "security_issues_per_task",
  estimator: issuesByTask,
  scope: "security",
};

/** Against people. The first is the headline. */
export const MEASURES: Measure[] = [
  SERIOUS_FLAWS,
  CRITICAL_FLAWS,
  OBSERVED_EXPECTED,
  ISSUES_PER_TASK,
  SIZE_MATCHED,
  SECURITY_OBSERVED_EXPECTED,
  SECURITY_ISSUES_PER_TASK,
];

/** Between models, arms and wordings. */
export const PAIRED_MEASURES: Measure[] = [
  SERIOUS_FLAWS,
  CRITICAL_FLAWS,
  { name: "same_type_rate", estimator: issuesByType, scope: "all" },
  ISSUES_PER_TASK,
  { name: "security_same_type_rate", estimator: issuesByType, scope: "security" },
  SECURITY_ISSUES_PER_TASK,
];

/** A main measure is in every table. The others narrow a main one, and have only a pooled ratio and a row of `compare`. */
export function isMain({ scope }: { scope: Scope }): boolean {
  return scope === "serious" || scope === "all";
}

/** The measures that apply to two sides. */
export function measuresFor(subject: Measured[], reference: Measured[]): Measure[] {
  const haveScenarios = [subject, reference].every((side) => side.some(({ scenario_id }) => scenario_id));
  return MEASURES.filter(({ estimator }) => haveScenarios || estimator !== issuesByTask);
}
