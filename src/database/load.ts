// Fills an empty database. Findings become issues here, and resources components, by today's catalogue.
import { type DuckDBAppender, LIST, VARCHAR } from "@duckdb/node-api";
import { type Control, catalogue } from "../catalogue/catalogue.ts";
import { componentsOf } from "../catalogue/components.ts";
import { issuesOf } from "../catalogue/issues.ts";
import { kindOf } from "../catalogue/kinds.ts";
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { STORED_RULES } from "../study/tables.ts";
import type { Sql } from "./connection.ts";
import { type ScannerSet, scannerSet } from "./scanner-sets.ts";
import { documentedTables, MEASURED, type MeasuredRow, measuredTables, type TableName } from "./schema.ts";
import type { Contents, ScannedArtifact } from "./selection.ts";

type Append = <Name extends TableName>(table: Name, row: MeasuredRow<Name>) => void;

/** The columns by which a row names its artifact. */
interface Key {
  artifact: number;
  artifact_id: string;
}

export async function load(
  sql: Sql,
  fingerprint: string,
  contents: Contents,
  artifacts: AsyncIterable<ScannedArtifact> | Iterable<ScannedArtifact>,
): Promise<void> {
  await sql.connection.run(measuredTables());
  await withAppenders(sql, async (append) => {
    const indexOf = controlIndexer(append);
    let index = 0;
    for await (const scanned of artifacts) {
      const key = { artifact: index++, artifact_id: scanned.artifact.artifact_id };
      appendArtifact(append, key, scanned);
      for (const scanner of contents.scanners) appendScan(append, key, scanned, scanner);
      appendResourcesAndIssues(append, key, scanned, contents, indexOf);
    }
    for (const { id, title, category, severity, cwe, rules } of catalogue().controls)
      for (const scanner of SCANNER_NAMES)
        append("catalogue", { control: id, title, category, severity, cwe, scanner, rules: rules[scanner]?.join(" ") });
    append("about", { fingerprint, contents: JSON.stringify(contents) });
  });
  await sql.connection.run(`
    CREATE OR REPLACE TABLE measured.required_kinds AS SELECT DISTINCT * FROM measured.required_kinds;
    ${documentedTables(contents.scanners)}`);
}

async function withAppenders(sql: Sql, fill: (append: Append) => Promise<void>): Promise<void> {
  const tables = new Map<string, { appender: DuckDBAppender; columns: string[] }>();
  for (const [name, columns] of Object.entries(MEASURED))
    tables.set(name, {
      appender: await sql.connection.createAppender(name, "measured"),
      columns: Object.keys(columns),
    });
  const texts = LIST(VARCHAR);
  await fill((name, row: Record<string, unknown>) => {
    const table = tables.get(name);
    if (!table) throw new Error(`There is no table ${name}`);
    const { appender, columns } = table;
    for (const column of columns) {
      const value = row[column];
      if (typeof value === "string") appender.appendVarchar(value);
      else if (typeof value === "number") appender.appendInteger(value);
      else if (typeof value === "boolean") appender.appendBoolean(value);
      else if (Array.isArray(value)) appender.appendList(value, texts);
      else appender.appendNull();
    }
    appender.endRow();
  });
  for (const { appender } of tables.values()) appender.closeSync();
}

/** Returns a function that numbers controls as they occur. */
function controlIndexer(append: Append): (control: Control) => number {
  const indexes = new Map<string, number>();
  return ({ id, title, category, severity, cwe }) => {
    // An unmapped rule takes its severity from each finding.
    const name = `${id} ${severity}`;
    const known = indexes.get(name);
    if (known !== undefined) return known;
    const control_index = indexes.size;
    indexes.set(name, control_index);
    append("broken_controls", { control_index, id, title, category, severity, cwe });
    return control_index;
  };
}

/** The scanners that have a result for an artifact that parses, and whose list of unexamined parts passes a test. */
function scannersWhose({ artifact, scans }: ScannedArtifact, test: (unexamined: string[]) => boolean): ScannerSet {
  if (artifact.status !== "ok") return 0;
  return scannerSet(
    SCANNER_NAMES.filter((name) => {
      const scan = scans[name];
      return scan?.findings && test(scan.unexamined);
    }),
  );
}

/** An attempt with no code that parses is neither valid nor complete. Of a missing one, nothing is known. */
function outcomesOf({ artifact, verdict }: ScannedArtifact): { valid: boolean | null; complete: boolean | null } {
  if (artifact.status === "missing") return { valid: null, complete: null };
  if (artifact.status !== "ok") return { valid: false, complete: false };
  return {
    valid: verdict && verdict.status !== "unchecked" ? verdict.status === "valid" : null,
    complete: artifact.unmet ? artifact.unmet.length === 0 : null,
  };
}

function appendArtifact(append: Append, key: Key, scanned: ScannedArtifact): void {
  const { artifact, verdict } = scanned;
  const { metrics, published, scenario_id, required_types = [] } = artifact;
  const addresses = new Set(artifact.resources?.map(({ address }) => address));
  append("artifacts", {
    ...artifact,
    ...key,
    ...outcomesOf(scanned),
    reason: artifact.reason,
    unmet: artifact.unmet,
    has_requirements: artifact.unmet !== undefined || required_types.length > 0,
    verdict: verdict?.status,
    validator: verdict?.validator,
    verdict_reason: verdict?.reason,
    declared: artifact.resources?.length,
    resource_count: metrics?.resource_count,
    resource_diversity: metrics?.resource_diversity,
    ast_depth: metrics?.ast_depth,
    iam_complexity: metrics?.iam_complexity,
    published: published && JSON.stringify(published),
    generated_counter: published?.generated.resource_count,
    human_counter: published?.human?.resource_count,
    scanned_by: scannersWhose(scanned, () => true),
    read_by: scannersWhose(scanned, (unexamined) => unexamined.every((address) => addresses.has(address))),
    examined_by: scannersWhose(scanned, (unexamined) => unexamined.length === 0),
  });
  for (const kind of new Set(required_types.map(kindOf))) append("required_kinds", { scenario_id, kind });
}

function appendScan(append: Append, key: Key, scanned: ScannedArtifact, scanner: ScannerName): void {
  const { artifact, artifact_id } = key;
  const stored = scanned.scans[scanner];
  const parses = scanned.artifact.status === "ok";
  const scan = parses ? stored : undefined;
  append("scans", {
    artifact,
    artifact_id,
    scanner,
    version: scan?.rules === STORED_RULES ? null : scan?.rules.split("/")[0],
    status: scan?.status ?? "not_run",
    findings: scan?.findings?.length,
    unexamined: scan?.findings && scan.unexamined,
    suppressions: scan?.suppressions,
    reason: scan ? scan.reason : whyNotRun(scanned, scanner),
    published_findings: stored && (stored.findings ?? []).length,
    succeeded: stored && stored.findings !== null,
    stated_resources: stored?.stated_resources,
  });
  for (const finding of stored?.findings ?? []) {
    const control = catalogue().controlOf(scanner, finding);
    append("findings", {
      artifact,
      artifact_id,
      scanner,
      rule_id: finding.rule_id,
      control: control.id,
      severity: control.severity,
      resource: finding.resource,
      resource_type: finding.resource_type,
      line: finding.line,
      file: finding.file,
      scanner_severity: finding.severity,
      cis_category: finding.cis_category,
      parses,
      examined_by: scannersWhose(scanned, (unexamined) => !unexamined.includes(finding.resource)),
    });
  }
}

function whyNotRun({ artifact, otherRules }: ScannedArtifact, scanner: ScannerName): string | null {
  if (artifact.status !== "ok") return `the artifact is ${artifact.status}`;
  return otherRules.includes(scanner) ? "scanned only with other rules than the study's" : null;
}

function appendResourcesAndIssues(
  append: Append,
  { artifact, artifact_id }: Key,
  scanned: ScannedArtifact,
  { housekeeping, requestable }: Contents,
  indexOf: (control: Control) => number,
): void {
  const { resources, breaks } = scanned.artifact;
  if (!resources) return;
  const places = new Map(
    componentsOf(resources).flatMap(({ kind, addresses, isOrphan }, component) =>
      addresses.map((address) => [address, { kind, component, isOrphan }]),
    ),
  );
  const examinersOf = (address: string): ScannerSet =>
    scannersWhose(scanned, (unexamined) => !unexamined.includes(address));
  for (const { address, type, file, line, end_line } of resources) {
    const place = places.get(address);
    append("resources", {
      artifact,
      artifact_id,
      address,
      type,
      file,
      line,
      end_line,
      kind: place?.kind,
      component: place?.component,
      has_owner: place && !place.isOrphan,
      examined_by: examinersOf(address),
    });
  }
  for (const { resource, resource_type, control, file, line, scanners } of issuesOf(resources, scanned.scans)) {
    if (!housekeeping && control.severity === "info") continue;
    const place = places.get(resource);
    append("issues", {
      artifact,
      artifact_id,
      resource,
      resource_type,
      kind: place?.kind,
      component: place?.component,
      control: control.id,
      control_index: indexOf(control),
      category: control.category,
      severity: control.severity,
      file,
      line,
      requested: breaks.includes(control.id),
      requestable: requestable.includes(control.id),
      reported_by: scannerSet(scanners),
      // A block that is no resource, such as a module call, was read even if what it calls was not.
      examined_by: resource_type.startsWith("(") ? scannersWhose(scanned, () => true) : examinersOf(resource),
    });
  }
}
