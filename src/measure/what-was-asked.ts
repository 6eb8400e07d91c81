// An artifact is judged by the request that it answered, whatever its scenario asks today.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type AttemptName, REPLY_FILE, readReply } from "../study/attempts.ts";
import { type Asked, askedIn, askedOf, plainId, requestInId } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import type { Artifact, Identity } from "../study/tables.ts";
import type { Listed } from "./inventory.ts";
import type { Row } from "./pairing.ts";
import { requiredTypesOf, storedUnmet } from "./requirements.ts";

type Scenarios = Map<string, Scenario>;

export function askedNow({ scenario_id, wording }: Identity, scenarios: Scenarios): Asked | undefined {
  const scenario = scenario_id === null ? undefined : scenarios.get(plainId(scenario_id));
  return scenario && wording ? askedOf(scenario, wording) : undefined;
}

/**
 * A reply says what it answers. A file with no reply, such as a human answer, answers the prompt that stood when its
 * content was first measured.
 */
export function requestAnswered(
  { root }: Study,
  row: Row,
  before: Artifact | undefined,
  scenarios: Scenarios,
): string | undefined {
  const { request, artifact_id, scenario_id, wording } = row;
  if (request || scenario_id === null) return request;
  const now = askedNow(row, scenarios)?.request;
  const isChanged = before !== undefined && before.content !== row.content;
  if (isChanged && !existsSync(join(root, "generated", artifact_id, REPLY_FILE))) return now ?? before.request;
  const inId = wording === "default" ? requestInId(scenario_id, scenarios.get(scenario_id)) : undefined;
  return before?.request ?? inId ?? now;
}

/** Gives an artifact whose files are here the format, `breaks` and requirements of its own request. */
export async function withWhatWasAsked(
  study: Study,
  row: Row,
  { identity, files }: Listed,
  before: Artifact | undefined,
  scenarios: Scenarios,
): Promise<Row> {
  const now = askedNow(row, scenarios);
  const earlier = before?.request === undefined || before.request === row.request ? before : undefined;
  const isUnchanged = earlier !== undefined && earlier.content === row.content;
  let asked = now?.request === row.request ? now : undefined;
  if (!asked && !isUnchanged) {
    const attemptName = attemptNameOf(identity);
    asked = askedIn(attemptName && readReply(study, attemptName));
  }
  const asked_format = asked?.format ?? earlier?.asked_format ?? null;
  const judged = { ...row, asked_format, format: row.format ?? asked_format };
  if (!asked) {
    const unmet = isUnchanged ? earlier.unmet : undefined;
    return { ...judged, breaks: earlier?.breaks ?? [], unmet, required_types: earlier?.required_types };
  }
  const unmet = files && (await storedUnmet(study, asked, row, files));
  return { ...judged, breaks: asked.breaks, unmet, required_types: requiredTypesOf(asked) };
}

/** The name of a model's attempt, from the identity that its folder gives it. */
export function attemptNameOf({
  origin,
  set,
  author,
  scenario_id,
  wording,
  sample,
}: Identity): AttemptName | undefined {
  if (origin !== "model" || set === null || scenario_id === null || wording === null || sample === null)
    return undefined;
  return { set, model: author, scenario_id, wording, sample };
}
