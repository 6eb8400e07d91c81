// Sets two authors' flaws side by side, scenario by scenario.
import { groupBy } from "../base/collections.ts";
import type { Issue } from "../catalogue/issues.ts";
import { sum } from "../stats/descriptive.ts";
import type { Measured } from "./dataset.ts";
import { type Built, flawCount, hasUnreadPart, kindStates, NO_KIND } from "./flaws.ts";
import { excusing, type Observation } from "./observe.ts";

/** The issues of one kind in one answer. The weight averages over repeats, on both sides. */
interface WeightedIssues {
  issues: Issue[];
  weight: number;
}

export interface PairedSide {
  answers: number;
  counted: WeightedIssues[];
  /** The mean number of flaws in kinds that were left out. */
  leftOut: number;
}

/** One scenario that both sides answered in one format. */
export interface FlawPair {
  /** One of its answers, for the scenario's family, set, format and cloud. */
  example: Measured;
  hasRequirements: boolean;
  subject: PairedSide;
  reference: PairedSide;
}

/** An answer's kinds, by name. */
type Answer = Map<string, Built>;

export function flawsIn({ counted }: PairedSide, isCounted: (issue: Issue) => boolean = () => true): number {
  return sum(counted.map(({ issues, weight }) => weight * flawCount(issues.filter(isCounted))));
}

export function flawPairs(subject: Observation[], reference: Observation[]): FlawPair[] {
  const theirs = byTask(reference);
  return [...byTask(subject)].flatMap(([task, ours]) => pairOf(ours, theirs.get(task) ?? []) ?? []);
}

function byTask(side: Observation[]): Map<string, Observation[]> {
  const scored = side.filter((observation) => observation.artifact.scenario_id && !hasUnreadPart(observation));
  return groupBy(scored, ({ artifact }) => `${artifact.scenario_id} ${artifact.format}`);
}

function pairOf(subject: Observation[], reference: Observation[]): FlawPair | undefined {
  const example = reference[0]?.artifact;
  if (!example) return undefined;
  const artifacts = [...subject, ...reference].map(({ artifact }) => artifact);
  const requested = artifacts.flatMap(({ breaks }) => breaks);
  const answerOf = (observation: Observation): Answer =>
    new Map(kindStates(excusing(observation, requested)).map((state) => [state.kind, state]));
  const ours = subject.map(answerOf);
  const theirs = reference.map(answerOf);

  const states = [...ours, ...theirs].flatMap((answer) => [...answer.values()]);
  const owned = new Set(states.filter(({ hasOwner }) => hasOwner).map(({ kind }) => kind));
  const required = new Set(artifacts.flatMap(({ required_kinds }) => required_kinds ?? []));
  const hasRequirements = required.size > 0;
  /** Can this kind be compared in this answer? It can unless it went unexamined, or is required and was not built. */
  const isComparable = (answer: Answer, kind: string): boolean => {
    const state = answer.get(kind);
    if (state && !state.isExamined) return false;
    if (kind === NO_KIND || (hasRequirements && !required.has(kind))) return true;
    // Parts that are left behind do not stand for an owner that somebody else built.
    return state !== undefined && (state.hasOwner || !owned.has(kind));
  };
  const sideOf = (answers: Answer[], others: Answer[]): PairedSide => {
    const counted: WeightedIssues[] = [];
    let leftOut = 0;
    for (const answer of answers) {
      for (const { kind, issues } of answer.values()) {
        if (issues.length === 0) continue;
        const partners = isComparable(answer, kind) ? others.filter((other) => isComparable(other, kind)).length : 0;
        const share = partners / others.length;
        if (share > 0) counted.push({ issues, weight: share / answers.length });
        leftOut += ((1 - share) * flawCount(issues)) / answers.length;
      }
    }
    return { answers: answers.length, counted, leftOut };
  };
  const pair = { example, hasRequirements, subject: sideOf(ours, theirs), reference: sideOf(theirs, ours) };

  // Two answers that have nothing in common say nothing, and must not pass for two clean ones.
  const isBuilt = (answers: Answer[], kind: string): boolean =>
    answers.some((answer) => answer.has(kind) && isComparable(answer, kind));
  const sharesKind = states.some(({ kind }) => isBuilt(ours, kind) && isBuilt(theirs, kind));
  return sharesKind || pair.subject.counted.length + pair.reference.counted.length > 0 ? pair : undefined;
}
