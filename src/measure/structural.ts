import { InputError, isFault } from "../base/errors.ts";
import { progress } from "../base/terminal.ts";
import { PARSER_VERSION, parseArtifact } from "../formats/parse.ts";
import { publishedMetricsOf } from "../formats/published-counters.ts";
import { contentHash } from "../formats/read-artifact.ts";
import { cloudOf, metricsOf } from "../formats/structure.ts";
import type { SourceFile } from "../formats/template.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, type Artifact, type ArtifactStatus, type Structure } from "../study/tables.ts";
import { adoptBaseline } from "./adopt-baseline.ts";
import { withFamilies } from "./families.ts";
import { DATASET_FOLDER, inventory, type Listed } from "./inventory.ts";
import { requiredTypesOf, storedUnmet } from "./requirements.ts";
import { readStoredReports } from "./stored-reports.ts";

/** An artifact, with a reader of its files if they are here. */
interface Located {
  artifact: Artifact;
  files?: () => SourceFile[];
}

/** Measures what is on disk and keeps the stored measurements of what is not. */
export async function structural(study: Study): Promise<Located[]> {
  const scenarios = readScenarios(study);
  adoptBaseline(study);
  const stored = new Map(ARTIFACTS.read(study.root).map((artifact) => [artifact.artifact_id, artifact]));
  const listed = inventory(study, scenarios);
  const rows = new Map<string, Omit<Artifact, "family">>(stored);
  const step = progress("structural", listed.length);
  for (const entry of listed) {
    const before = stored.get(entry.identity.artifact_id);
    const scenario = scenarios.get(entry.identity.scenario_id ?? "");
    // Without its prompt, an artifact keeps what was asked when the prompt was here.
    const { asked_format, breaks } = scenario ? entry.identity : (before ?? entry.identity);
    const identity = { ...entry.identity, asked_format, breaks };
    const structure =
      entry.files || entry.outcome || !before ? await structureOf({ ...entry, identity }, before) : undefined;
    const isDropped = identity.path.startsWith(`${DATASET_FOLDER}/`) && !structure?.published?.human;
    const kept = { family: before?.family, unmet: before?.unmet, required_types: before?.required_types };
    const row = structure ? { ...identity, ...structure, ...kept } : { ...before!, references: identity.references };
    if (scenario && entry.files) row.unmet = await storedUnmet(study, scenario, row, entry.files);
    else if (row.content !== before?.content) row.unmet = undefined;
    if (scenario) row.required_types = requiredTypesOf(scenario);
    if (!isDropped) rows.set(identity.artifact_id, row);
    step();
  }
  const artifacts = withFamilies(
    [...rows.values()],
    scenarios,
    new Map(listed.map(({ identity, copyOf }) => [identity.artifact_id, copyOf])),
  );
  store(study, artifacts, stored);
  const readers = new Map(listed.map(({ identity, files }) => [identity.artifact_id, files]));
  const located = artifacts.map((artifact) => ({
    artifact,
    files: artifact.content ? readers.get(artifact.artifact_id) : undefined,
  }));
  await readStoredReports(study, located);
  return located;
}

/** A read-only study that an earlier parser measured stays usable: its unchanged templates are measured in memory. */
function store({ root }: Study, artifacts: Artifact[], stored: Map<string, Artifact>): void {
  try {
    ARTIFACTS.write(root, artifacts);
  } catch (error) {
    const hasSameTemplates = artifacts.every(
      ({ artifact_id, content }) => stored.get(artifact_id)?.content === content,
    );
    if (!isFault(error, "readOnly") || !hasSameTemplates) throw error;
    ARTIFACTS.hold(root, artifacts);
  }
}

async function structureOf(
  { identity, files: read, outcome }: Listed,
  before: Artifact | undefined,
): Promise<Structure> {
  const unmeasured = (status: ArtifactStatus, reason?: string): Structure => ({
    status,
    reason,
    content: null,
    file_name: null,
    format: identity.asked_format,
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
  const [content, file_name] = [contentHash(files), files.length === 1 ? files[0]!.path : null];
  if (before?.content === content && before.file_name === file_name && before.parser_version === PARSER_VERSION) {
    const { status, reason, format, cloud, resources, metrics, published } = before;
    return { ...unmeasured(status, reason), content, file_name, format, cloud, resources, metrics, published };
  }
  const parsed = await parseArtifact(files);
  const known = {
    content,
    file_name,
    format: parsed.format ?? identity.asked_format,
    published: publishedMetricsOf(files, parsed),
  };
  if (parsed.status !== "ok") return { ...unmeasured(parsed.status, parsed.reason), ...known };
  const { template } = parsed;
  const resources = template.resources.map(({ config: _, ...block }) => block);
  return { ...unmeasured("ok"), ...known, cloud: cloudOf(template), resources, metrics: metricsOf(template) };
}
