// One model, arm or wording over another, on the scenarios that both answered.
import { distinct, groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { holm } from "../stats/holm.ts";
import { commonRatio, type Tally } from "../stats/ratio.ts";
import { undefinedFor } from "./caveats.ts";
import { type Estimate, estimateOf, refused } from "./estimate.ts";
import { excusing, type Observation } from "./observe.ts";
import { type Matching, MIN_MATCHED_SHARE, talliesOf } from "./standardise.ts";

export interface PairedEstimate extends Estimate {
  scenarios: number;
}

/** Both sides on the scenarios that both answered, without any flaw that either side's prompt asked for. */
export function onSharedScenarios(
  subject: Observation[],
  reference: Observation[],
): { subject: Observation[]; reference: Observation[] } {
  const byScenario = groupBy(reference, ({ artifact }) => artifact.scenario_id);
  const shared = { subject: [] as Observation[], reference: [] as Observation[] };
  for (const [scenario, ours] of groupBy(subject, ({ artifact }) => artifact.scenario_id)) {
    const theirs = byScenario.get(scenario);
    if (!theirs) continue;
    const requested = [...ours, ...theirs].flatMap(({ artifact }) => artifact.breaks);
    shared.subject.push(...ours.map((one) => excusing(one, requested)));
    shared.reference.push(...theirs.map((one) => excusing(one, requested)));
  }
  return shared;
}

/** Mantel and Haenszel's ratio of issues over the cells that both sides have. Swapping the sides inverts it. */
export function pairedRatio(matching: Matching, subject: Observation[], reference: Observation[]): PairedEstimate {
  const shared = onSharedScenarios(subject, reference);
  const allOurs = talliesOf(matching, shared.subject);
  const allTheirs = talliesOf(matching, shared.reference);
  const ourCells = cellsOf(allOurs);
  const theirCells = cellsOf(allTheirs);
  const isShared = ({ cell }: Tally): boolean => ourCells.has(cell) && theirCells.has(cell);
  const ours = allOurs.filter(isShared);
  const theirs = allTheirs.filter(isShared);
  const scenarios = distinct(ours.map(({ observation }) => observation.artifact.scenario_id)).length;
  if (scenarios === 0)
    return { ...refused(undefinedFor(`no scenario has scored ${matching.unit} to match on both sides`)), scenarios };
  const share = Math.min(exposureOf(ours) / exposureOf(allOurs), exposureOf(theirs) / exposureOf(allTheirs));
  if (share < MIN_MATCHED_SHARE) {
    const reason = `only ${Math.floor(100 * share)}% of one side's ${matching.unit} have a match on the other`;
    return { ...refused(undefinedFor(reason)), scenarios };
  }
  return { ...estimateOf(commonRatio(ours, theirs)), scenarios };
}

function cellsOf(tallies: Tally[]): Set<string> {
  return new Set(tallies.filter(({ exposure }) => exposure > 0).map(({ cell }) => cell));
}

function exposureOf(tallies: Tally[]): number {
  return sum(tallies.map(({ exposure }) => exposure));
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
