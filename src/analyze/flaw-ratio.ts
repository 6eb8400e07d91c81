// The headline's estimator: one side's flaws over the other's.
import { distinct } from "../base/collections.ts";
import type { Issue } from "../catalogue/issues.ts";
import { type CountRatio, pairedCountRatio, standardisedCountRatio } from "../stats/count-ratio.ts";
import { sum } from "../stats/descriptive.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";
import { type Estimate, estimateOf, refused, type Sizes, withCaveats } from "./estimate.ts";
import { flawPairs, flawsIn, type PairedSide } from "./flaw-pairs.ts";
import { BY_KIND, flawCount, hasUnreadPart } from "./flaws.ts";
import type { Observation } from "./observe.ts";
import { matched, type OwnedTally, tooLittleMatched } from "./standardise.ts";

type IsCounted = (issue: Issue) => boolean;

/** Two sides, matched once. Any part of their flaws, such as a category or a control, can then be compared. */
export interface FlawComparison {
  /** Zero against a corpus. */
  scenarios: number;
  /** Both sides' issues on what was matched. Empty if there is no ratio. */
  issues: Issue[];
  estimate(isCounted?: IsCounted): Estimate;
}

/** Scenario by scenario where both sides answered scenarios, and otherwise against the reference's rates by kind. */
export function compareFlaws(subject: Observation[], reference: Observation[]): FlawComparison {
  const hasScenarios = (side: Observation[]): boolean => side.every(({ artifact }) => artifact.scenario_id);
  return hasScenarios(subject) && hasScenarios(reference) ? byScenario(subject, reference) : byKind(subject, reference);
}

export function byScenario(subject: Observation[], reference: Observation[]): FlawComparison {
  const pairs = flawPairs(subject, reference);
  if (pairs.length === 0) return without(undefinedFor("no scenario has a scored answer to match on both sides"));
  const answers = sum(pairs.map((pair) => pair.subject.answers));
  const sizes: Sizes = {
    n_subject: answers,
    n_reference: sum(pairs.map((pair) => pair.reference.answers)),
    matched_share: answers / subject.filter((observation) => !hasUnreadPart(observation)).length,
    unmatched_issues: sum(pairs.map((pair) => pair.subject.leftOut)),
  };
  const caveats = unratedIn(subject, reference);
  const withoutRequirements = pairs.filter(({ hasRequirements }) => !hasRequirements).length;
  if (withoutRequirements > 0) caveats.push({ kind: "no_requirements", scenarios: withoutRequirements });
  const ratioOf = (isCounted?: IsCounted): CountRatio =>
    pairedCountRatio(
      pairs.map((pair) => ({
        family: pair.example.family,
        subject: flawsIn(pair.subject, isCounted),
        reference: flawsIn(pair.reference, isCounted),
      })),
    );
  return {
    scenarios: distinct(pairs.map(({ example }) => example.scenario_id)).length,
    issues: pairs.flatMap((pair) => [...pair.subject.counted, ...pair.reference.counted]).flatMap((one) => one.issues),
    estimate: (isCounted) => withCaveats(estimateOf(ratioOf(isCounted), sizes), caveats),
  };
}

/** Without requirements, an extra cannot be told from an omission, so the headline counts neither. This counts both. */
export function withExtras(subject: Observation[], reference: Observation[]): Estimate {
  const counts = flawPairs(subject, reference).map((pair) => {
    const allIn = (side: PairedSide): number => flawsIn(side) + (pair.hasRequirements ? 0 : side.leftOut);
    return { family: pair.example.family, subject: allIn(pair.subject), reference: allIn(pair.reference) };
  });
  return estimateOf(pairedCountRatio(counts));
}

export function byKind(subject: Observation[], reference: Observation[]): FlawComparison {
  const { ours, theirs, sizes } = matched(BY_KIND, subject, reference);
  const refusal = tooLittleMatched(BY_KIND, sizes);
  if (refusal) return without(refusal, sizes);
  const caveats = unratedIn(subject, reference);
  const recounted = (tallies: OwnedTally[], isCounted?: IsCounted): OwnedTally[] =>
    isCounted
      ? tallies.map((tally) =>
          tally.count > 0 ? { ...tally, count: flawCount(tally.issues.filter(isCounted)) } : tally,
        )
      : tallies;
  const ratioOf = (isCounted?: IsCounted): CountRatio =>
    standardisedCountRatio(recounted(ours, isCounted), recounted(theirs, isCounted));
  return {
    scenarios: 0,
    issues: [...ours, ...theirs].flatMap(({ issues }) => issues),
    estimate: (isCounted) => withCaveats(estimateOf(ratioOf(isCounted), sizes), caveats),
  };
}

function without(refusal: Caveat, sizes?: Sizes): FlawComparison {
  return { scenarios: 0, issues: [], estimate: () => refused(refusal, sizes) };
}

/** Some of these may be serious, and nobody can tell. */
function unratedIn(...sides: Observation[][]): Caveat[] {
  let count = 0;
  for (const { artifact } of sides.flat()) for (const { control } of artifact.issues) if (!control.severity) count++;
  return count > 0 ? [{ kind: "unrated", count }] : [];
}
