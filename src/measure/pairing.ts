// The analysis pairs artifacts by `scenario_id`. This file sees to it that equal ids mean equal requests, and that no
// attempt counts under two names.
import { groupBy, sortedBy } from "../base/collections.ts";
import { askedOf, idOfOtherRequest, plainId, requestInId } from "../study/request.ts";
import { type Scenario, UNKNOWN_SET, WORDINGS } from "../study/scenarios.ts";
import type { Artifact } from "../study/tables.ts";

/** An artifact before it has joined a family. */
export type Row = Omit<Artifact, "family"> & { family?: string };

type Answer = Row & { scenario_id: string };
type Scenarios = Map<string, Scenario>;

export interface Paired {
  rows: Row[];
  /** Attempts that are not counted, since their author's attempt at the same request counts under another name. */
  doubles: Row[];
}

/** `isHere` says whether an artifact's files are in the study. */
export function paired(all: Row[], scenarios: Scenarios, isHere: (row: Row) => boolean): Paired {
  const answers = all.filter(isAnswer);
  const copies = copiesInOtherSets(answers, scenarios);
  const { kept, superseded } = underCurrentIds(
    answers.filter((row) => !copies.has(row)),
    scenarios,
    isHere,
  );
  const byScenario = groupBy(kept, ({ scenario_id }) => plainId(scenario_id));
  const split = [...byScenario].flatMap(([id, rows]) => splitByRequest(id, rows, scenarios));
  const counted = new Map(split.map((row) => [row.artifact_id, row]));
  const rows = all.flatMap((row) => (isAnswer(row) ? (counted.get(row.artifact_id) ?? []) : row));
  return { rows, doubles: [...copies, ...superseded] };
}

function isAnswer(row: Row): row is Answer {
  return row.scenario_id !== null;
}

function requestOfRow({ request, scenario_id, wording }: Answer, scenarios: Scenarios): string | undefined {
  return request ?? (wording === "default" ? requestInId(scenario_id, scenarios.get(scenario_id)) : undefined);
}

/** An author has one attempt per scenario, wording and sample, whatever its set. */
function slotOf({ origin, author, wording, sample }: Answer, id: string): string {
  return [origin, author, plainId(id), wording, sample].join("\n");
}

/** One reply in two sets is left from before its scenario joined `prompts/`, or changed its set. */
function copiesInOtherSets(answers: Answer[], scenarios: Scenarios): Set<Answer> {
  const groups = groupBy(answers, (row) => `${slotOf(row, row.scenario_id)}\n${row.content ?? row.status}`);
  const copies = [...groups.values()].flatMap((rows) => {
    const original = rows.find(({ set, scenario_id }) => set === scenarios.get(plainId(scenario_id))?.set);
    if (original) return rows.filter((row) => row !== original);
    return rows.length > 1 ? rows.filter(({ set }) => set === UNKNOWN_SET) : [];
  });
  return new Set(copies);
}

/** A scenario has been renamed if its id is gone from `prompts/` and another scenario there makes its request. */
function underCurrentIds(
  answers: Answer[],
  scenarios: Scenarios,
  isHere: (row: Row) => boolean,
): { kept: Answer[]; superseded: Answer[] } {
  const askers = WORDINGS.map((wording) => ({
    wording,
    byRequest: groupBy(scenarios.values(), (scenario) => askedOf(scenario, wording)?.request),
  }));
  const taken = new Set(answers.map((row) => slotOf(row, row.scenario_id)));
  // Where an id was used again for another prompt, the answer under it is no double.
  const bySlot = groupBy(answers, (row) => slotOf(row, row.scenario_id));
  const answersOther = (slot: string, request: string | undefined): boolean =>
    bySlot.get(slot)?.every((row) => (requestOfRow(row, scenarios) ?? request) !== request) ?? false;
  const kept: Answer[] = [];
  const superseded: Answer[] = [];
  for (const row of sortedBy(answers, ({ artifact_id }) => artifact_id)) {
    const request = scenarios.has(plainId(row.scenario_id)) ? undefined : requestOfRow(row, scenarios);
    const heirs = request ? askers.find(({ wording }) => wording === row.wording)?.byRequest.get(request) : undefined;
    const heir = heirs?.find(({ id }) => !taken.has(slotOf(row, id)));
    const isDouble = heirs?.some(({ id }) => !answersOther(slotOf(row, id), request));
    if (heir) {
      taken.add(slotOf(row, heir.id));
      kept.push({ ...row, scenario_id: heir.id, set: heir.set, request });
    } else if (isDouble && isHere(row)) superseded.push(row);
    // A measurement without files could not be made again, so it stays.
    else kept.push(row);
  }
  return { kept, superseded };
}

/** The scenario's present request keeps the plain id, and each other request gets an id of its own. */
function splitByRequest(id: string, rows: Answer[], scenarios: Scenarios): Answer[] {
  const scenario = scenarios.get(id);
  const defaults = rows.filter(({ wording }) => wording === "default");
  const standing = scenario
    ? askedOf(scenario, "default")?.request
    : defaults.flatMap((row) => (row.scenario_id === id && requestOfRow(row, scenarios)) || []).at(0);
  return rows.map((row) => {
    // Another wording is compared only with its own author's default wording, so it goes where that goes.
    const leader = row.wording === "default" ? row : defaults.find(({ author }) => author === row.author);
    const request = leader && requestOfRow(leader, scenarios);
    if (request === undefined || request === standing) return { ...row, scenario_id: id };
    return { ...row, scenario_id: idOfOtherRequest(id, request), request: requestOfRow(row, scenarios) };
  });
}
