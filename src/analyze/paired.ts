// One model, arm or wording over another, on the scenarios that both answered.
import { distinct, groupBy } from "../base/collections.ts";
import { holm } from "../stats/holm.ts";
import { commonRatio, type Tally } from "../stats/ratio.ts";
import { undefinedFor } from "./caveats.ts";
import type { Measured } from "./dataset.ts";
import { type Estimate, estimateOf, refused } from "./estimate.ts";
import { type Matching, MIN_MATCHED_SHARE, type OwnedTally, tallyOf, total } from "./standardise.ts";

export interface PairedEstimate extends Estimate {
  scenarios: number;
}

export interface SharedScenarios {
  subject: Measured[];
  reference: Measured[];
  /** The matching without any flaw that either side's prompt for the same scenario asked for. */
  matching: Matching;
}

export function onSharedScenarios(matching: Matching, subject: Measured[], reference: Measured[]): SharedScenarios {
  const byScenario = (side: Measured[]): Map<string | null, Measured[]> =>
    groupBy(side.filter(matching.isScanned), ({ scenario_id }) => scenario_id);
  const references = byScenario(reference);
  const ours: Measured[] = [];
  const theirs: Measured[] = [];
  const requests = new Map<string | null, string[]>();
  for (const [scenario, own] of byScenario(subject)) {
    const others = references.get(scenario);
    if (!others) continue;
    ours.push(...own);
    theirs.push(...others);
    requests.set(
      scenario,
      [...own, ...others].flatMap(({ breaks }) => breaks),
    );
  }
  const sharesOf = (artifact: Measured): OwnedTally[] =>
    matching
      .sharesOf(artifact)
      .map((share) => tallyOf(matching, artifact, share, requests.get(artifact.scenario_id) ?? []));
  return { subject: ours, reference: theirs, matching: { ...matching, sharesOf } };
}

/** Mantel and Haenszel's ratio of issues over the cells that both sides have. Swapping the sides inverts it. */
export function pairedRatio(matching: Matching, subject: Measured[], reference: Measured[]): PairedEstimate {
  const shared = onSharedScenarios(matching, subject, reference);
  const talliesOf = (side: Measured[]): OwnedTally[] =>
    side.flatMap((artifact) =>
      shared.matching.sharesOf(artifact).map((share) => tallyOf(matching, artifact, share, [])),
    );
  const allOurs = talliesOf(shared.subject);
  const allTheirs = talliesOf(shared.reference);
  const ourCells = cellsOf(allOurs);
  const theirCells = cellsOf(allTheirs);
  const isShared = ({ cell }: Tally): boolean => ourCells.has(cell) && theirCells.has(cell);
  const ours = allOurs.filter(isShared);
  const theirs = allTheirs.filter(isShared);
  const scenarios = distinct(ours.map(({ artifact }) => artifact.scenario_id)).length;
  if (scenarios === 0)
    return { ...refused(undefinedFor(`no scenario has scored ${matching.unit} to match on both sides`)), scenarios };
  const shareOf = (part: Tally[], all: Tally[]): number => total(part, "exposure") / total(all, "exposure");
  const share = Math.min(shareOf(ours, allOurs), shareOf(theirs, allTheirs));
  if (share < MIN_MATCHED_SHARE) {
    const reason = `only ${Math.floor(100 * share)}% of one side's ${matching.unit} have a match on the other`;
    return { ...refused(undefinedFor(reason)), scenarios };
  }
  return { ...estimateOf(commonRatio(ours, theirs)), scenarios };
}

function cellsOf(tallies: Tally[]): Set<number> {
  return new Set(tallies.filter(({ exposure }) => exposure > 0).map(({ cell }) => cell));
}

/** Holm's correction within each family. A test that could not be run still counts towards its family's size. */
export function withHolm<Row extends { p_value: number | null }>(
  rows: Row[],
  familyOf: (row: Row) => string,
): (Row & { test_family: string; p_holm: number | null })[] {
  const adjusted = new Map<Row, number | undefined>();
  for (const family of groupBy(rows, familyOf).values()) {
    const values = holm(family.map(({ p_value }) => p_value ?? 1));
    for (const [index, row] of family.entries()) if (row.p_value !== null) adjusted.set(row, values[index]);
  }
  return rows.map((row) => ({ ...row, test_family: familyOf(row), p_holm: adjusted.get(row) ?? null }));
}
