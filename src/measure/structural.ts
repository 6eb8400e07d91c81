import { InputError, isFault } from "../base/errors.ts";
import { notify, progress, someOf } from "../base/terminal.ts";
import { PARSER_VERSION, parseArtifact } from "../formats/parse.ts";
import { publishedMetricsOf } from "../formats/published-counters.ts";
import { contentHash } from "../formats/read-artifact.ts";
import { cloudOf, metricsOf } from "../formats/structure.ts";
import { loneFile, type SourceFile } from "../formats/template.ts";
import { DATASET_FOLDER } from "../study/download.ts";
import { plainId } from "../study/request.ts";
import { readScenarios, type Scenario } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, type Artifact, type ArtifactStatus, SCANS, type Structure } from "../study/tables.ts";
import { adoptBaseline } from "./adopt-baseline.ts";
import { deletionsIn, hasMoved, isPresent, rememberPresent } from "./deletions.ts";
import { withFamilies } from "./families.ts";
import { fromOtherVersions, inventory, type Listed } from "./inventory.ts";
import {
  abandonedNotices,
  doubleNotices,
  otherRequestNotices,
  otherVersionNotices,
  scanNotices,
  valuesNotices,
} from "./notices.ts";
import { paired, type Row } from "./pairing.ts";
import { saveMeasurements } from "./save-measurements.ts";
import { withShippedStructure } from "./shipped-measurements.ts";
import { filesDigest, writeStamp } from "./stamp.ts";
import { readStoredReports } from "./stored-reports.ts";
import { askedNow, requestAnswered, withWhatWasAsked } from "./what-was-asked.ts";

/** An artifact, with a reader of its files if they are here. */
interface Located {
  artifact: Artifact;
  files?: () => SourceFile[];
}

type Scenarios = Map<string, Scenario>;

/** Measures what is on disk, drops what the user has deleted, and keeps the measurements that came without files. */
export async function structural(study: Study): Promise<Located[]> {
  return (await measure(study)).located;
}

/** `structural`, with what a reader of the numbers must be told. */
export async function measure(study: Study): Promise<{ located: Located[]; notices: string[] }> {
  const scenarios = readScenarios(study);
  adoptBaseline(study);
  const digest = filesDigest(study);
  const stored = ARTIFACTS.read(study.root);
  const listed = inventory(study, scenarios);
  const entries = new Map(listed.map((entry) => [entry.identity.artifact_id, entry]));
  const present = new Set(listed.filter(isPresent).map(({ identity }) => identity.artifact_id));
  const isHere = ({ artifact_id }: Row): boolean => present.has(artifact_id);

  const { deleted, abandoned } = deletionsIn(study, stored, listed, scenarios);
  const kept = stored.filter(({ artifact_id }) => !deleted.has(artifact_id));
  const withoutFiles = kept.filter((row) => !isHere(row));
  const renewed = [...kept.filter(isHere), ...withShippedStructure(withoutFiles, scenarios)];
  const before = new Map(renewed.map((row) => [row.artifact_id, row]));
  const rows = await withStructures(study, listed, before, scenarios);
  const added = [...rows.values()].filter(({ artifact_id }) => !before.has(artifact_id));
  for (const [author, gone] of abandoned) {
    if (!hasMoved(gone, added)) continue;
    abandoned.delete(author);
    for (const { artifact_id } of gone) rows.delete(artifact_id);
  }
  const strays = fromOtherVersions(listed);
  for (const { identity } of strays) rows.delete(identity.artifact_id);

  const { rows: counted, doubles } = paired([...rows.values()], scenarios, isHere);
  const judged = await withRequirements(study, counted, entries, before, scenarios);
  const copies = new Map(listed.map(({ identity, copyOf }) => [identity.artifact_id, copyOf]));
  const artifacts = withFamilies(judged, scenarios, copies);
  saveMeasurements(study, stored, artifacts);
  const dropped = stored.filter(
    (row) => deleted.has(row.artifact_id) && row.status !== "missing" && !hasMoved([row], added),
  );
  if (dropped.length > 0) notify(`Gone, and no longer scored: ${someOf(dropped.map(({ path }) => path))}.`);

  const located = artifacts.map((artifact) => ({
    artifact,
    files: artifact.content ? entries.get(artifact.artifact_id)?.files : undefined,
  }));
  await readStoredReports(study, located);
  const notices = [
    ...abandonedNotices(abandoned),
    ...doubleNotices(doubles),
    ...otherVersionNotices(strays),
    ...otherRequestNotices(artifacts),
    ...scanNotices(artifacts, SCANS.read(study.root), isHere),
    ...valuesNotices(located, SCANS.read(study.root)),
  ];
  try {
    rememberPresent(study, [...present, ...[...abandoned.values()].flat().map(({ artifact_id }) => artifact_id)]);
    writeStamp(study, digest, notices);
  } catch (error) {
    if (!isFault(error, "readOnly")) throw error;
  }
  return { located, notices };
}

/** The stored rows, with those of the listed artifacts measured anew. */
async function withStructures(
  study: Study,
  listed: Listed[],
  stored: Map<string, Artifact>,
  scenarios: Scenarios,
): Promise<Map<string, Row>> {
  const rows = new Map<string, Row>(stored);
  const step = progress("structural", listed.length);
  for (const entry of listed) {
    const { identity } = entry;
    const before = stored.get(identity.artifact_id);
    if (before && !isPresent(entry)) rows.set(identity.artifact_id, { ...before, references: identity.references });
    else {
      const structure = await structureOf(entry, before);
      const row: Row = { ...identity, ...structure, family: before?.family };
      row.request = requestAnswered(study, row, before, scenarios);
      // Without its prompt, an answer stays with those that it was paired with when the prompt was here.
      const hasPrompt = [row, before].some((one) => scenarios.has(plainId(one?.scenario_id ?? "")));
      if (before && !hasPrompt && before.request === row.request) row.scenario_id = before.scenario_id;
      const isDropped = identity.path.startsWith(`${DATASET_FOLDER}/`) && !structure.published?.human;
      if (!isDropped) rows.set(identity.artifact_id, row);
    }
    step();
  }
  return rows;
}

async function withRequirements(
  study: Study,
  rows: Row[],
  entries: Map<string, Listed>,
  stored: Map<string, Artifact>,
  scenarios: Scenarios,
): Promise<Row[]> {
  const measuredRequests = new Set(
    rows.flatMap(({ artifact_id, request }) => (stored.has(artifact_id) && request) || []),
  );
  const judged: Row[] = [];
  for (const row of rows) {
    const entry = entries.get(row.artifact_id);
    const before = stored.get(row.artifact_id);
    if (!entry || (before && !isPresent(entry))) {
      judged.push(row);
      continue;
    }
    // Release 0.1.0 gave all artifacts of a scenario what it asked last. If that was today's prompt, none kept its own.
    const now = askedNow(row, scenarios);
    const wasOverwritten = before?.request === undefined && now !== undefined && measuredRequests.has(now.request);
    judged.push(await withWhatWasAsked(study, row, entry, wasOverwritten ? undefined : before, scenarios));
  }
  return judged;
}

async function structureOf({ files: read, outcome }: Listed, before: Artifact | undefined): Promise<Structure> {
  const unmeasured = (status: ArtifactStatus, reason?: string): Structure => ({
    status,
    reason,
    content: null,
    file_name: null,
    format: null,
    cloud: null,
    resources: null,
    metrics: null,
    published: null,
    parser_version: PARSER_VERSION,
  });
  if (!read) return unmeasured(outcome ?? "missing");
  let files: SourceFile[];
  try {
    files = read();
  } catch (error) {
    if (error instanceof InputError) return unmeasured("unparsable", error.message.replace(/^.*[/\\]/, ""));
    throw error;
  }
  const content = contentHash(files);
  const file_name = loneFile(files)?.path ?? null;
  if (before?.content === content && before.file_name === file_name && before.parser_version === PARSER_VERSION) {
    const { status, reason, format, cloud, resources, metrics, published } = before;
    return { ...unmeasured(status, reason), content, file_name, format, cloud, resources, metrics, published };
  }
  const parsed = await parseArtifact(files);
  const known = {
    content,
    file_name,
    format: parsed.format,
    published: publishedMetricsOf(files, parsed),
  };
  if (parsed.status !== "ok") return { ...unmeasured(parsed.status, parsed.reason), ...known };
  const { template } = parsed;
  const resources = template.resources.map(({ config: _, ...block }) => block);
  return { ...unmeasured("ok"), ...known, cloud: cloudOf(template), resources, metrics: metricsOf(template) };
}
