// The database's tables. Those in the schema `measured` are the analysis's own. Those in `main` are documented for users.
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { scannerSet } from "./scanner-sets.ts";

/**
 * `artifact` numbers the artifacts from 0 in the order of their ids, and every table is stored in that order.
 * A column whose name ends in `_by` is a set of scanners (see scanner-sets.ts).
 */
export const MEASURED = {
  artifacts: {
    artifact: "INTEGER",
    artifact_id: "VARCHAR",
    origin: "VARCHAR",
    author: "VARCHAR",
    references: "VARCHAR[]",
    set: "VARCHAR",
    scenario_id: "VARCHAR",
    wording: "VARCHAR",
    sample: "INTEGER",
    family: "VARCHAR",
    status: "VARCHAR",
    reason: "VARCHAR",
    path: "VARCHAR",
    file_name: "VARCHAR",
    content: "VARCHAR",
    format: "VARCHAR",
    asked_format: "VARCHAR",
    cloud: "VARCHAR",
    breaks: "VARCHAR[]",
    unmet: "VARCHAR[]",
    has_requirements: "BOOLEAN",
    valid: "BOOLEAN",
    complete: "BOOLEAN",
    /** The validator's own status, name and reason. */
    verdict: "VARCHAR",
    validator: "VARCHAR",
    verdict_reason: "VARCHAR",
    /** The resources in its syntax tree. Null unless it parses. */
    declared: "INTEGER",
    resource_count: "INTEGER",
    resource_diversity: "INTEGER",
    ast_depth: "INTEGER",
    iam_complexity: "INTEGER",
    /** What the published method's two counters give, as JSON, and their counts of resources. */
    published: "VARCHAR",
    generated_counter: "INTEGER",
    human_counter: "INTEGER",
    /** It parses, and these have a result for it. */
    scanned_by: "INTEGER",
    /** These have also read every module and template that it calls. */
    read_by: "INTEGER",
    /** These have also examined every resource. */
    examined_by: "INTEGER",
  },
  resources: {
    artifact: "INTEGER",
    artifact_id: "VARCHAR",
    address: "VARCHAR",
    type: "VARCHAR",
    file: "VARCHAR",
    line: "INTEGER",
    end_line: "INTEGER",
    kind: "VARCHAR",
    /** Numbers the components of one artifact. */
    component: "INTEGER",
    has_owner: "BOOLEAN",
    examined_by: "INTEGER",
  },
  /** A row for each artifact and each of the study's scanners. */
  scans: {
    artifact: "INTEGER",
    artifact_id: "VARCHAR",
    scanner: "VARCHAR",
    version: "VARCHAR",
    status: "VARCHAR",
    findings: "INTEGER",
    unexamined: "VARCHAR[]",
    suppressions: "INTEGER",
    reason: "VARCHAR",
    /** As the published method counts: also on a file that does not parse, and 0 for a scan that failed. */
    published_findings: "INTEGER",
    /** Did the scanner give findings, whether or not the file parses? Null if it did not run. */
    succeeded: "BOOLEAN",
    stated_resources: "INTEGER",
  },
  findings: {
    artifact: "INTEGER",
    artifact_id: "VARCHAR",
    scanner: "VARCHAR",
    rule_id: "VARCHAR",
    control: "VARCHAR",
    severity: "VARCHAR",
    resource: "VARCHAR",
    resource_type: "VARCHAR",
    line: "INTEGER",
    file: "VARCHAR",
    scanner_severity: "VARCHAR",
    cis_category: "VARCHAR",
    /** A stored report on a file that does not parse proves nothing, but the published method counts it. */
    parses: "BOOLEAN",
    examined_by: "INTEGER",
  },
  issues: {
    artifact: "INTEGER",
    artifact_id: "VARCHAR",
    resource: "VARCHAR",
    resource_type: "VARCHAR",
    /** Null for an issue on no resource. */
    kind: "VARCHAR",
    component: "INTEGER",
    control: "VARCHAR",
    /** Its row in `broken_controls`. */
    control_index: "INTEGER",
    category: "VARCHAR",
    severity: "VARCHAR",
    file: "VARCHAR",
    line: "INTEGER",
    /** Its own prompt asked for it; some prompt of the study asks for its control. */
    requested: "BOOLEAN",
    requestable: "BOOLEAN",
    reported_by: "INTEGER",
    examined_by: "INTEGER",
  },
  /** The controls that have an issue, unmapped rules among them. */
  broken_controls: {
    control_index: "INTEGER",
    id: "VARCHAR",
    title: "VARCHAR",
    category: "VARCHAR",
    severity: "VARCHAR",
    cwe: "VARCHAR",
  },
  required_kinds: {
    scenario_id: "VARCHAR",
    kind: "VARCHAR",
  },
  catalogue: {
    control: "VARCHAR",
    title: "VARCHAR",
    category: "VARCHAR",
    severity: "VARCHAR",
    cwe: "VARCHAR",
    scanner: "VARCHAR",
    rules: "VARCHAR",
  },
  /** One row. `contents` is JSON. */
  about: {
    fingerprint: "VARCHAR",
    contents: "VARCHAR",
  },
} as const;

export type TableName = keyof typeof MEASURED;

interface Values {
  INTEGER: number;
  VARCHAR: string;
  BOOLEAN: boolean;
  "VARCHAR[]": string[];
}
export type ColumnType = keyof Values;

type RowFor<Columns extends Record<string, ColumnType>> = {
  [Column in keyof Columns]: Values[Columns[Column]] | null | undefined;
};
export type MeasuredRow<Name extends TableName> = RowFor<(typeof MEASURED)[Name]>;

export function measuredTables(): string {
  const tables = Object.entries(MEASURED).map(([name, columns]) => {
    const definitions = Object.entries(columns).map(([column, type]) => `"${column}" ${type}`);
    return `CREATE TABLE measured.${name} (${definitions.join(", ")});`;
  });
  return `
    CREATE SCHEMA measured;
    CREATE MACRO all_of(scanners, wanted) AS wanted > 0 AND scanners & wanted = wanted;
    ${tables.join("\n")}`;
}

/** The documented tables that `statistics` also writes as CSV. */
export const EXPORTED_TABLES = ["artifacts", "scans", "findings", "issues"];

/** The tables of docs/data.md, as the study's scanners see them together. */
export function documentedTables(scanners: ScannerName[]): string {
  const all = scannerSet(scanners);
  const reporting = SCANNER_NAMES.map((name) =>
    scanners.includes(name) ? `reported_by & ${scannerSet([name])} > 0 AS ${name}` : `NULL::BOOLEAN AS ${name}`,
  );
  const rules = SCANNER_NAMES.map((name) => `any_value(rules) FILTER (scanner = '${name}') AS ${name}`);
  return `
    CREATE VIEW resources AS
    SELECT artifact_id, address, type, file, line, end_line FROM measured.resources;

    CREATE VIEW scans AS
    SELECT artifact_id, scanner, version, status, findings, len(unexamined)::INTEGER AS unexamined, suppressions, reason
    FROM measured.scans;

    CREATE VIEW findings AS
    SELECT artifact_id, scanner, rule_id, control, severity, resource, resource_type, line, file, scanner_severity
    FROM measured.findings WHERE parses;

    CREATE VIEW issues AS
    SELECT artifact_id, resource, resource_type, control, category, severity, file, line, ${reporting}, requested
    FROM measured.issues WHERE (examined_by & ${all}) = ${all};

    CREATE TABLE controls AS
    SELECT control, title, category, severity, cwe, ${rules}
    FROM measured.catalogue GROUP BY ALL ORDER BY min(rowid);

    CREATE TABLE artifacts AS
    WITH issue_counts AS (
      SELECT artifact, count(*) FILTER (NOT requested) AS issues, count(*) FILTER (requested) AS requested
      FROM measured.issues WHERE all_of(examined_by, ${all}) GROUP BY artifact
    ), resource_counts AS (
      SELECT artifact, count(*) AS examined FROM measured.resources WHERE all_of(examined_by, ${all}) GROUP BY artifact
    )
    SELECT artifact_id, origin, "set", if(origin = 'model', author, NULL) AS model, scenario_id, sample, format, status,
      resource_count,
      if(all_of(scanned_by, ${all}), coalesce(issues, 0), NULL)::INTEGER AS issues,
      if(all_of(scanned_by, ${all}), coalesce(requested, 0), NULL)::INTEGER AS requested_issues,
      if(all_of(scanned_by, ${all}), coalesce(examined, 0), NULL)::INTEGER AS examined_resources,
      wording,
      if(origin = 'human', author, NULL) AS source,
      if(origin = 'human', coalesce(array_to_string("references", '+'), ''), NULL) AS reference,
      family, cloud, resource_diversity, ast_depth, iam_complexity, valid, complete, reason
    FROM measured.artifacts LEFT JOIN issue_counts USING (artifact) LEFT JOIN resource_counts USING (artifact)
    ORDER BY artifact;`;
}
