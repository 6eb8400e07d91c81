import { type Estimator, flawsByKind, issuesByTask, issuesByType } from "../../analyze/estimators.ts";
import { MEASURES } from "../../analyze/measures.ts";
import { COMPARISONS, CONTROL_EXCESS, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../analyze/tables.ts";
import { distinct } from "../../base/collections.ts";
import { type Control, catalogue } from "../../catalogue/catalogue.ts";
import type { Sql } from "../../database/connection.ts";
import { type Database, withDatabase } from "../../database/database.ts";
import { type ScannerSet, scannersIn } from "../../database/scanner-sets.ts";
import type { Selection } from "../../database/selection.ts";
import { sum } from "../../stats/descriptive.ts";
import { ruleTitles } from "../../study/rule-titles.ts";
import { readScenarios, requestOf, type Scenario, WORDINGS } from "../../study/scenarios.ts";
import type { Study } from "../../study/study.ts";
import { countsHousekeeping } from "../facts.ts";
import { leaderboard, opening, referencesInOrder } from "../leaderboard.ts";
import { humanSpread } from "../results.ts";
import { tableReader } from "../table-reader.ts";
import { chooseArtifacts, packedArtifacts } from "./artifacts.ts";
import type { PackedArtifact, PageMeasure, Payload } from "./payload.ts";
import { type Shard, shardsOf } from "./texts.ts";

/** How many artifacts the page takes. */
export interface PageLimits {
  /** A study with more is listed as a sample. */
  whole: number;
  /** The sample has about this many of scenarios, and as many of corpora. */
  sampled: number;
}

export const PAGE_LIMITS: PageLimits = { whole: 60_000, sampled: 10_000 };

const MATCHED_ON = new Map<Estimator, PageMeasure["matchedOn"]>([
  [flawsByKind, "kind"],
  [issuesByType, "type"],
  [issuesByTask, "task"],
]);

/** What goes into the page: the stored numbers, the measurements, and whatever text the study has. */
export function pageContents(
  study: Study,
  selection: Selection = {},
  limits: PageLimits = PAGE_LIMITS,
): Promise<{ payload: Payload; shards: Iterable<Shard> }> {
  return withDatabase(study, selection, async (database) => {
    const { sql } = database;
    const { seed } = study.config;
    const sizes = await sql.all<{ format: string | null; cloud: string | null; artifacts: number }>(
      "SELECT format, cloud, count(*) AS artifacts FROM measured.artifacts GROUP BY ALL",
    );
    const total = sum(sizes.map(({ artifacts }) => artifacts));
    const isWhole = total <= limits.whole;
    await chooseArtifacts(sql, seed, isWhole ? total : limits.sampled);
    const { words, artifacts } = await packedArtifacts(database);
    const scenarios = readScenarios(study);
    const rows = tableReader(study);
    const comparisons = rows(COMPARISONS);
    const board = leaderboard(study, rows);
    const payload: Payload = {
      board,
      opening: opening(board),
      models: distinct([...board.models.map(({ subject }) => subject), ...database.models]),
      scanners: database.scanners,
      formats: distinct(sizes.flatMap(({ format }) => format ?? [])).sort(),
      clouds: distinct(sizes.flatMap(({ cloud }) => cloud ?? [])).sort(),
      references: await withScanners(sql, distinct([...referencesInOrder(comparisons), ...database.references])),
      prompts: promptsOf(scenarios, artifacts),
      measures: MEASURES.flatMap(({ name, estimator, scope }) => {
        const matchedOn = MATCHED_ON.get(estimator);
        return matchedOn ? { name, matchedOn, scope } : [];
      }),
      comparisons: comparisons.filter(({ method, set }) => method === "corrected" && set === "all"),
      seriousCategories: rows(SERIOUS_CATEGORIES),
      seriousControls: rows(SERIOUS_CONTROLS),
      people: humanSpread(study).map(({ source, estimate }) => ({ source, estimate })),
      housekeeping: await housekeepingIn(database),
      controls: await brokenControls(study, sql),
      words,
      artifacts,
      sample: isWhole ? undefined : { total, seed, controlExcess: rows(CONTROL_EXCESS) },
    };
    return { payload, shards: await shardsOf(study, sql, scenarios) };
  });
}

async function withScanners(sql: Sql, references: string[]): Promise<Payload["references"]> {
  const rows = await sql.all<{ name: string; scanned_by: ScannerSet }>(`
    SELECT name, bit_or(scanned_by) AS scanned_by
    FROM (SELECT unnest("references") AS name, scanned_by FROM measured.artifacts) GROUP BY name`);
  return references.map((name) => ({
    name,
    scanners: rows.filter((row) => row.name === name).flatMap(({ scanned_by }) => scannersIn(scanned_by)),
  }));
}

function promptsOf(scenarios: Map<string, Scenario>, artifacts: PackedArtifact[]): Payload["prompts"] {
  const answered = new Set(artifacts.map(({ scenario_id }) => scenario_id));
  return [...scenarios.values()]
    .filter(({ id }) => answered.has(id))
    .flatMap((scenario) =>
      WORDINGS.flatMap((wording): Payload["prompts"] => {
        const request = requestOf(scenario, wording);
        return request ? [[scenario.id, wording, request.prompt]] : [];
      }),
    );
}

async function housekeepingIn({ sql, housekeeping }: Database): Promise<Payload["housekeeping"]> {
  if (!housekeeping) return "dropped";
  return (await countsHousekeeping(sql)) ? "counted" : "absent";
}

/** By `control_index`. An unmapped rule gets its scanner's own title, where the study has it. */
async function brokenControls(study: Study, sql: Sql): Promise<Control[]> {
  const known = new Map(catalogue().controls.map((control) => [control.id, control]));
  const titles = new Map(Object.entries(ruleTitles(study)));
  const rows = await sql.all<Omit<Control, "rules"> & { reported_by: ScannerSet }>(`
    SELECT id, title, category, severity, cwe, reported_by
    FROM measured.broken_controls
    JOIN (SELECT control_index, bit_or(reported_by) AS reported_by FROM measured.issues GROUP BY ALL) USING (control_index)
    ORDER BY control_index`);
  return rows.map(({ reported_by, ...control }) => {
    const mapped = known.get(control.id);
    if (mapped && control.category !== "unmapped") return mapped;
    return {
      ...control,
      title: titles.get(control.id) ?? control.title,
      rules: Object.fromEntries(scannersIn(reported_by).map((scanner) => [scanner, [control.id]])),
    };
  });
}
