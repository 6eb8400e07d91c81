// What a flaw is. Overlapping controls are one flaw: an answer has at most one per kind of component and category.
import { groupBy } from "../base/collections.ts";
import type { Component } from "../catalogue/components.ts";
import type { Issue } from "../catalogue/issues.ts";
import type { Observation } from "./observe.ts";
import { type Matching, MIN_REFERENCE, type Share } from "./standardise.ts";

/** The kind of the flaws that lie on no resource, such as a key in a provider block. */
export const NO_KIND = "(none)";

/** The flaws among the issues of one kind, or of one component. */
export function flawCount(issues: Issue[]): number {
  return issues.length < 2 ? issues.length : new Set(issues.map(({ control }) => control.category)).size;
}

/** What `componentStates` needs of an observation. */
export interface WithComponents extends Pick<Observation, "issues" | "unexamined"> {
  artifact: { components: Component[] };
}

/** One component, or all of an answer's components of one kind. */
export interface Built {
  kind: string;
  /** False if there are only orphan parts. */
  hasOwner: boolean;
  /** False if a scanner passed over any of its resources. Its flaws are then unknown. */
  isExamined: boolean;
  issues: Issue[];
}

/** Each component with its issues, and then the issues that lie on none. */
export function componentStates({ artifact, issues, unexamined }: WithComponents): Built[] {
  const skipped = new Set(unexamined);
  const byResource = groupBy(issues, ({ resource }) => resource);
  const states = artifact.components.map(({ kind, addresses, isOrphan }) => ({
    kind,
    hasOwner: !isOrphan,
    isExamined: addresses.every((address) => !skipped.has(address)),
    issues: addresses.flatMap((address) => byResource.get(address) ?? []),
  }));
  const placed = new Set(states.flatMap((state) => state.issues));
  const unplaced = issues.filter((issue) => !placed.has(issue));
  if (unplaced.length === 0) return states;
  return [...states, { kind: NO_KIND, hasOwner: false, isExamined: true, issues: unplaced }];
}

export function kindStates(observation: WithComponents): Built[] {
  return [...groupBy(componentStates(observation), ({ kind }) => kind)].map(([kind, states]) => ({
    kind,
    hasOwner: states.some(({ hasOwner }) => hasOwner),
    isExamined: states.every(({ isExamined }) => isExamined),
    issues: states.flatMap(({ issues }) => issues),
  }));
}

/** True if the code calls something that we could not read, such as a remote module. That may hold any flaw. */
export function hasUnreadPart({ artifact, unexamined }: WithComponents): boolean {
  return unexamined.some((address) => !artifact.components.some(({ addresses }) => addresses.includes(address)));
}

/** Scanners have other rules for each format and cloud, so a kind is matched within those. */
export function kindShares(
  { format, cloud }: { format: string | null; cloud: string | null },
  states: Built[],
  earnsExpectation: (state: Built) => boolean,
): Share[] {
  return states
    .filter(({ isExamined }) => isExamined)
    .map((state) => ({
      cell: `${format} ${cloud} ${state.kind}`,
      count: flawCount(state.issues),
      exposure: Number(state.kind !== NO_KIND && earnsExpectation(state)),
      issues: state.issues,
    }))
    .filter(({ count, exposure }) => count > 0 || exposure > 0);
}

/**
 * Flaws over what a corpus has on components of the same kind. Flaws count wherever they are, but an answer earns an
 * expectation only once for each kind that its scenario requires: otherwise clean extras would lower its ratio.
 */
export const BY_KIND: Matching = {
  unit: "components",
  shares(observation: Observation): Share[] {
    const { artifact } = observation;
    if (!artifact.scenario_id) return kindShares(artifact, componentStates(observation), () => true);
    const isRequired = ({ kind }: Built): boolean => artifact.required_kinds?.includes(kind) ?? true;
    return kindShares(artifact, kindStates(observation), (state) => state.hasOwner && isRequired(state));
  },
  isMatched: ({ exposure }) => exposure >= MIN_REFERENCE,
};
