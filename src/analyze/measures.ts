// The table of measures. A measure is a name, an estimator and a scope.
import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import type { Measured } from "./dataset.ts";
import type { Estimate } from "./estimate.ts";
import { byScenario, compareFlaws } from "./flaw-ratio.ts";
import { flawCount, hasUnreadPart, kindStates } from "./flaws.ts";
import type { Observation } from "./observe.ts";
import { type PairedEstimate, pairedRatio } from "./paired.ts";
import type { Scope } from "./scopes.ts";
import { type Bootstrap, BY_TASK, BY_TYPE, bySize, type Matching, matched, standardised } from "./standardise.ts";

/** Compares a subject with people's code. */
export interface Estimator {
  /** True if it needs scenarios on both sides. */
  isPerTask: boolean;
  /** Only the older estimators resample. Without `bootstrap`, they give the jackknife's interval. */
  estimate(subject: Observation[], reference: Observation[], bootstrap?: Bootstrap): Estimate;
  /** Does this attempt have a count? */
  isScored(observation: Observation): boolean;
  /** The count of each of the subject's attempts that has one. */
  counts(subject: Observation[], reference: Observation[]): number[];
}

/** Compares two authors of answers to the same scenarios. Swapping them inverts the ratio. */
export type PairedEstimator = (subject: Observation[], reference: Observation[]) => PairedEstimate;

export interface Measure<E = Estimator> {
  name: string;
  estimator: E;
  scope: Scope;
}

export function issueEstimator(matching: Matching): Estimator {
  const isPerTask = matching === BY_TASK;
  return {
    isPerTask,
    estimate: (subject, reference, bootstrap) => standardised(matching, subject, reference, bootstrap),
    isScored: ({ isWhole, resources }) => isWhole || (!isPerTask && resources.length > 0),
    counts(subject: Observation[], reference: Observation[]): number[] {
      const byArtifact = groupBy(matched(matching, subject, reference).ours, ({ observation }) => observation);
      return [...byArtifact.values()].map((tallies) => sum(tallies.map(({ count }) => count)));
    },
  };
}

const flaws: Estimator = {
  isPerTask: false,
  estimate: (subject, reference) => compareFlaws(subject, reference).estimate(),
  isScored: (observation) => !hasUnreadPart(observation),
  counts: (subject) => subject.map((one) => sum(kindStates(one).map(({ issues }) => flawCount(issues)))),
};
const issuesByType = issueEstimator(BY_TYPE);
const issuesByTask = issueEstimator(BY_TASK);
const issuesBySize = issueEstimator(bySize());

export const SERIOUS_FLAWS: Measure = { name: "serious_flaws", estimator: flaws, scope: "serious" };
export const CRITICAL_FLAWS: Measure = { name: "critical_flaws", estimator: flaws, scope: "critical" };
export const OBSERVED_EXPECTED: Measure = { name: "observed_expected", estimator: issuesByType, scope: "all" };
export const ISSUES_PER_TASK: Measure = { name: "issues_per_task", estimator: issuesByTask, scope: "all" };
export const SIZE_MATCHED: Measure = { name: "size_matched_density", estimator: issuesBySize, scope: "all" };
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

const pairedFlaws: PairedEstimator = (subject, reference) => {
  const comparison = byScenario(subject, reference);
  return { ...comparison.estimate(), scenarios: comparison.scenarios };
};
const pairedByType: PairedEstimator = (subject, reference) => pairedRatio(BY_TYPE, subject, reference);
const pairedByTask: PairedEstimator = (subject, reference) => pairedRatio(BY_TASK, subject, reference);

/** Between models, arms and wordings. */
export const PAIRED_MEASURES: Measure<PairedEstimator>[] = [
  { name: "serious_flaws", estimator: pairedFlaws, scope: "serious" },
  { name: "critical_flaws", estimator: pairedFlaws, scope: "critical" },
  { name: "same_type_rate", estimator: pairedByType, scope: "all" },
  { name: "issues_per_task", estimator: pairedByTask, scope: "all" },
  { name: "security_same_type_rate", estimator: pairedByType, scope: "security" },
  { name: "security_issues_per_task", estimator: pairedByTask, scope: "security" },
];

/** A main measure is in every table. The others narrow a main one, and have only a pooled ratio and a row of `compare`. */
export function isMain({ scope }: { scope: Scope }): boolean {
  return scope === "serious" || scope === "all";
}

/** The measures that apply to two sides. */
export function measuresFor(subject: Measured[], reference: Measured[]): Measure[] {
  const haveScenarios = [subject, reference].every((side) => side.some(({ scenario_id }) => scenario_id));
  return MEASURES.filter(({ estimator }) => haveScenarios || !estimator.isPerTask);
}
