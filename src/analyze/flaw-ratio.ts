// The headline's estimator: one side's flaws over the other's.
import { distinct } from "../base/collections.ts";
import { type CountRatio, pairedCountRatio, standardisedCountRatio } from "../stats/count-ratio.ts";
import { sum } from "../stats/descriptive.ts";
import type { Tally } from "../stats/ratio.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";
import type { Measured } from "./dataset.ts";
import { type Estimate, estimateOf, refused, type Sizes, withCaveats } from "./estimate.ts";
import { flawPairs, flawsIn, type PairedSide } from "./flaw-pairs.ts";
import { byKind, type Flaws } from "./flaws.ts";
import { type BrokenControl, type IsCounted, matched, type OwnedTally, tooLittleMatched } from "./standardise.ts";

/** Two sides, matched once. Any part of their flaws, such as a category or a control, can then be compared. */
export interface FlawComparison {
  /** Zero against a corpus. */
  scenarios: number;
  /** Those that either side breaks on what was matched. Empty if there is no ratio. */
  controls(): BrokenControl[];
  estimate(isCounted?: IsCounted): Estimate;
}

/** Scenario by scenario where both sides answered scenarios, and otherwise against the reference's rates by kind. */
export function compareFlaws(flaws: Flaws, subject: Measured[], reference: Measured[]): FlawComparison {
  const isPaired = [subject, reference].every((side) => side.every(({ scenario_id }) => scenario_id));
  return (isPaired ? scenarioByScenario : againstCorpus)(flaws, subject, reference);
}

export function scenarioByScenario(flaws: Flaws, subject: Measured[], reference: Measured[]): FlawComparison {
  const pairs = flawPairs(flaws, subject, reference);
  if (pairs.length === 0) return without(undefinedFor("no scenario has a scored answer to match on both sides"));
  const answers = sum(pairs.map((pair) => pair.subject.answers));
  const sizes: Sizes = {
    n_subject: answers,
    n_reference: sum(pairs.map((pair) => pair.reference.answers)),
    matched_share: answers / subject.filter(flaws.isRead).length,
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
    controls: () => controlsIn(pairs.flatMap((pair) => [...pair.subject.counted, ...pair.reference.counted])),
    estimate: (isCounted) => withCaveats(estimateOf(ratioOf(isCounted), sizes), caveats),
  };
}

/** Without requirements, an extra cannot be told from an omission, so the headline counts neither. This counts both. */
export function withExtras(flaws: Flaws, subject: Measured[], reference: Measured[]): Estimate {
  const counts = flawPairs(flaws, subject, reference).map((pair) => {
    const allIn = (side: PairedSide): number => flawsIn(side) + (pair.hasRequirements ? 0 : side.leftOut);
    return { family: pair.example.family, subject: allIn(pair.subject), reference: allIn(pair.reference) };
  });
  return estimateOf(pairedCountRatio(counts));
}

export function againstCorpus(flaws: Flaws, subject: Measured[], reference: Measured[]): FlawComparison {
  const matching = byKind(flaws);
  const tallies = matched(matching, subject, reference);
  const refusal = tooLittleMatched(matching, tallies.sizes);
  if (refusal) return without(refusal, tallies.sizes);
  const caveats = unratedIn(subject, reference);
  const recounted = (side: OwnedTally[], isCounted?: IsCounted): Tally[] =>
    side.map((tally) =>
      isCounted && tally.count > 0 ? { ...tally, count: matching.recount(tally, isCounted) } : tally,
    );
  const ratioOf = (isCounted?: IsCounted): CountRatio =>
    standardisedCountRatio(recounted(tallies.subject, isCounted), recounted(tallies.reference, isCounted));
  return {
    scenarios: 0,
    controls: () => controlsIn([...tallies.subject, ...tallies.reference]),
    estimate: (isCounted) => withCaveats(estimateOf(ratioOf(isCounted), tallies.sizes), caveats),
  };
}

function controlsIn(holders: { controls: BrokenControl[] }[]): BrokenControl[] {
  return distinct(holders.flatMap(({ controls }) => controls));
}

function without(refusal: Caveat, sizes?: Sizes): FlawComparison {
  return { scenarios: 0, controls: () => [], estimate: () => refused(refusal, sizes) };
}

/** Some of these may be serious, and nobody can tell. */
function unratedIn(subject: Measured[], reference: Measured[]): Caveat[] {
  const count = sum([subject, reference].map((side) => sum(side.map(({ unrated }) => unrated))));
  return count > 0 ? [{ kind: "unrated", count }] : [];
}
