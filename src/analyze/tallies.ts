// The SQL behind every measure: what each artifact has under a view. The estimators work on these tallies alone.
import type { Database } from "../database/database.ts";
import { scannerSet } from "../database/scanner-sets.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { byArtifact } from "./by-artifact.ts";
import type { Measured } from "./dataset.ts";
import type { Flaws } from "./flaws.ts";
import type { Density } from "./published-ratio.ts";
import { inScope, type View } from "./scopes.ts";
import { isReadBy, isScannedBy } from "./sides.ts";
import { type BrokenControl, type Shares, STRATUM_EDGES, stratumOf } from "./standardise.ts";

/** Each query starts from the artifacts, resources and issues that every scanner of the view has seen. */
function viewTables({ scanners, votes = 1, scope = "all" }: View): string {
  const all = scannerSet(scanners);
  return `
    scanned AS (
      SELECT *, all_of(examined_by, ${all}) AS is_whole FROM measured.artifacts
      WHERE artifact BETWEEN $1 AND $2 AND all_of(scanned_by, ${all})
    ), examined AS (
      FROM measured.resources WHERE artifact BETWEEN $1 AND $2 AND all_of(examined_by, ${all})
    ), in_view AS (
      FROM measured.issues
      WHERE artifact BETWEEN $1 AND $2 AND all_of(examined_by, ${all})
        AND bit_count(reported_by & ${all}) >= ${votes} AND ${inScope(scope)}
    ), counted AS (
      FROM in_view WHERE NOT requested
    )`;
}

/** Adds `totals`, with a row for each scanned artifact. */
function totalsTable(view: View): string {
  return `${viewTables(view)}, totals AS (
    SELECT scanned.*, coalesce(resources, 0) AS resources, coalesce(issues, 0) AS issues, controls
    FROM scanned
    LEFT JOIN (SELECT artifact, count(*) AS resources FROM examined GROUP BY artifact) USING (artifact)
    LEFT JOIN (
      SELECT artifact, count(*) AS issues, list(control_index) FILTER (requestable) AS controls
      FROM counted GROUP BY artifact
    ) USING (artifact)
  )`;
}

/** A cell is what is matched between two sides. This gives the number that stands for the values of its columns. */
function cell(...columns: string[]): string {
  return `(hash(struct_pack(${columns})) >> 11)::DOUBLE`;
}

async function brokenControls({ sql }: Database): Promise<(index: number) => BrokenControl> {
  const controls = await sql.all<BrokenControl>(
    "SELECT id, title, category, severity FROM measured.broken_controls ORDER BY control_index",
  );
  return (index) => {
    const control = controls[index];
    if (!control) throw new RangeError(`There is no control ${index}`);
    return control;
  };
}

async function shares(database: Database, view: View, statement: string): Promise<Shares> {
  const controlAt = await brokenControls(database);
  const sharesOf = await byArtifact(database, statement, (read) => ({
    cell: read.number(),
    count: read.number(),
    exposure: read.number(),
    controls: read.list(controlAt),
  }));
  return { sharesOf, isScanned: isScannedBy(view.scanners) };
}

/** Issues over resources, by type. `listed` says which issues have their control named. */
export function sharesByType(
  database: Database,
  view: View,
  listed: "requestable" | "all" = "requestable",
): Promise<Shares> {
  const control = listed === "all" ? "control_index" : "if(requestable, control_index, NULL)";
  return shares(
    database,
    view,
    `WITH ${viewTables(view)}, items AS (
      SELECT artifact, type, 0 AS issues, 1 AS resources, NULL AS control FROM examined
      UNION ALL
      SELECT artifact, resource_type, 1, 0, ${control} FROM counted
    )
    SELECT artifact, ${cell("type")} AS cell, sum(issues)::INTEGER, sum(resources)::INTEGER,
      list(control) FILTER (control IS NOT NULL)
    FROM items GROUP BY artifact, type ORDER BY artifact, cell`,
  );
}

/** Issues per answer, by scenario and format. A partial scan gives no total. */
export function sharesByTask(database: Database, view: View): Promise<Shares> {
  return shares(
    database,
    view,
    `WITH ${totalsTable(view)}
    SELECT artifact, ${cell("scenario_id", "format")}, issues, 1, controls
    FROM totals WHERE is_whole AND scenario_id IS NOT NULL ORDER BY artifact`,
  );
}

/** Issues over resources, by the artifact's size and by `columns`. */
export function sharesBySize(
  database: Database,
  view: View,
  edges: number[] = STRATUM_EDGES,
  columns: string[] = ["format", "cloud"],
): Promise<Shares> {
  const stratum = edges.map((edge) => `(declared > ${edge})::INTEGER`).join(" + ");
  return shares(
    database,
    view,
    `WITH ${totalsTable(view)}
    SELECT artifact, ${cell(...columns, `stratum := ${stratum}`)}, issues, resources, controls
    FROM totals WHERE resources > 0 ORDER BY artifact`,
  );
}

/** What one scanned artifact has in all. */
export interface Totals {
  /** Those that were examined. */
  resources: number;
  issues: number;
  isWhole: boolean;
  /** The issues that its prompt asked for, and the controls that they break. */
  requestedIssues: number;
  requestedControls: number;
}

export type WithTotals = (artifacts: Measured[]) => (Totals & { artifact: Measured })[];

/** Returns a function that gives the totals of those artifacts that were scanned. */
export async function totalsOf(database: Database, view: View): Promise<WithTotals> {
  const totals = await byArtifact(
    database,
    `WITH ${totalsTable(view)}, asked AS (
      SELECT artifact, count(*) AS requested_issues, count(DISTINCT control) AS requested_controls
      FROM in_view WHERE requested GROUP BY artifact
    )
    SELECT artifact, resources, issues, is_whole, coalesce(requested_issues, 0), coalesce(requested_controls, 0)
    FROM totals LEFT JOIN asked USING (artifact) ORDER BY artifact`,
    (read): Totals => ({
      resources: read.number(),
      issues: read.number(),
      isWhole: read.boolean(),
      requestedIssues: read.number(),
      requestedControls: read.number(),
    }),
  );
  return (artifacts) => artifacts.flatMap((artifact) => totals(artifact).map((own) => ({ artifact, ...own })));
}

/**
 * An answer has a row for each kind, and an artifact of a corpus one for each component. Issues on no resource have a
 * row of their own, with no kind. Scanners have other rules for each format and cloud, so a cell is a kind within those.
 */
export async function flawsOf(database: Database, view: View): Promise<Flaws> {
  const all = scannerSet(view.scanners);
  const controlAt = await brokenControls(database);
  const builtIn = await byArtifact(
    database,
    `WITH ${viewTables(view)}, items AS (
      SELECT artifact, kind, component, has_owner, all_of(examined_by, ${all}) AS is_examined, NULL AS control
      FROM measured.resources WHERE artifact BETWEEN $1 AND $2
      UNION ALL
      SELECT artifact, kind, component, false, true, control_index FROM counted
    ), built AS (
      SELECT artifact, scenario_id, format, cloud, kind, if(scenario_id IS NULL, component, NULL) AS place,
        bool_or(has_owner) AS has_owner, bool_and(is_examined) AS is_examined,
        list(control) FILTER (control IS NOT NULL) AS controls
      FROM items JOIN scanned USING (artifact) GROUP BY ALL
    )
    SELECT artifact, ${cell("kind")}, ${cell("format", "cloud", "kind")} AS cell, kind IS NOT NULL, has_owner, is_examined,
      coalesce(is_required, has_requirements IS NULL), has_requirements IS NOT NULL, controls
    FROM built
    LEFT JOIN (SELECT scenario_id, kind, true AS is_required FROM measured.required_kinds) USING (scenario_id, kind)
    LEFT JOIN (SELECT DISTINCT scenario_id, true AS has_requirements FROM measured.required_kinds) USING (scenario_id)
    ORDER BY artifact, cell, place`,
    (read) => ({
      kind: read.number(),
      cell: read.number(),
      isComponent: read.boolean(),
      hasOwner: read.boolean(),
      isExamined: read.boolean(),
      isRequired: read.boolean(),
      hasRequirements: read.boolean(),
      controls: read.list(controlAt),
    }),
  );
  return { builtIn, isScanned: isScannedBy(view.scanners), isRead: isReadBy(view.scanners) };
}

/** The ways to count a file's resources and findings: the published method's two, and then each with one more correction. */
const COUNTINGS = {
  generated: { resources: "generated_counter", findings: "reported", size: "generated_counter" },
  human: { resources: "human_counter", findings: "reported", size: "human_counter" },
  declared: { resources: "declared", findings: "reported", size: "declared" },
  examined: { resources: "resources", findings: "coalesce(on_examined, 0)", size: "declared" },
  issues: { resources: "resources", findings: "issues", size: "declared" },
};
export type Counting = keyof typeof COUNTINGS;

export type Densities = (artifacts: Measured[]) => Density[];

/** Findings per resource, of the files that have a resource. `reported` counts a failed scan as clean, as published. */
export async function densitiesOf(database: Database, scanners: ScannerName[], counting: Counting): Promise<Densities> {
  const { resources, findings, size } = COUNTINGS[counting];
  const isChosen = `scanner IN (${["''", ...scanners.map((name) => `'${name}'`)]})`;
  const files = await byArtifact(
    database,
    `WITH ${totalsTable({ scanners })}, reports AS (
      SELECT artifact, sum(published_findings)::INTEGER AS reported, count(published_findings) AS scans
      FROM measured.scans WHERE artifact BETWEEN $1 AND $2 AND ${isChosen} GROUP BY artifact
    ), placed AS (
      SELECT artifact, count(*) AS on_examined FROM measured.findings
      WHERE artifact BETWEEN $1 AND $2 AND ${isChosen} AND all_of(examined_by, ${scannerSet(scanners)}) GROUP BY artifact
    )
    SELECT artifact, ${resources}, coalesce(${findings}, 0), ${size}
    FROM measured.artifacts
    LEFT JOIN reports USING (artifact)
    LEFT JOIN placed USING (artifact)
    LEFT JOIN (SELECT artifact, resources, issues FROM totals) USING (artifact)
    WHERE artifact BETWEEN $1 AND $2 AND ${resources} > 0 AND coalesce(scans, 0) = ${scanners.length}
    ORDER BY artifact`,
    (read) => ({ resources: read.number(), findings: read.number(), stratum: stratumOf(read.number()) }),
  );
  return (artifacts) =>
    artifacts.flatMap((artifact) =>
      files(artifact).map(({ resources, findings, stratum }) => ({
        resources,
        findings,
        density: findings / resources,
        stratum,
      })),
    );
}
