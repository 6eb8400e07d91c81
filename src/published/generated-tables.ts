// The tables on the models' files, in every wording. They have three names for the set, and call a folder `scenario_id`.
import type { Sql } from "../database/connection.ts";
import type { Database } from "../database/database.ts";
import type { Format } from "../formats/template.ts";
import { SCANNER_NAMES } from "../scan/scanner.ts";
import { sum } from "../stats/descriptive.ts";
import { ATTEMPTS, countersIn, reportedBy, type Validation, validityOf } from "./generated-files.ts";
import { type CsvTable, listing, type Outputs, type Row, table } from "./output.ts";

export const TOOL_NAMES: Record<Format, string> = {
  terraform: "Terraform",
  cloudformation: "CloudFormation",
  arm: "ARM",
  kubernetes: "Kubernetes",
};

/** The first match wins, so every complex scenario of the paper is Terraform. */
const FORMAT_IN_ID: [Format, RegExp][] = [
  ["terraform", /^(aws|az|gcp)-tf|-tf-/],
  ["cloudformation", /^aws-cfn|-cfn-/],
  ["arm", /^az-arm|-arm-/],
  ["kubernetes", /(^|-)k8s-/],
];

const SEVERITIES = ["critical", "high", "medium", "low"];

/** Only a native Checkov report states a count. The paper's reports were cut from batches, so nearly all are 1. */
const CHECKOV_COUNTS = `checkov_counts AS (
  SELECT artifact, coalesce(max(stated_resources) FILTER (scanner = 'checkov'), 1) AS resource_count
  FROM measured.scans WHERE succeeded IS NOT NULL GROUP BY artifact
)`;

const FINDINGS = `${ATTEMPTS}, found AS (
  SELECT findings.rowid AS position, scanner, rule_id, coalesce(scanner_severity, 'UNKNOWN') AS severity, cis_category,
    "set" AS dataset_type, model, folder AS scenario_id
  FROM measured.findings JOIN attempts USING (artifact)
)`;

/** `titles` has the scanners' own titles by rule id. */
export async function generatedTables(database: Database, titles: Record<string, string>): Promise<Outputs> {
  const { sql } = database;
  const verdicts = await sql.all(`WITH ${ATTEMPTS} SELECT verdict FROM attempts WHERE verdict IS NOT NULL LIMIT 1`);
  const isValidated = verdicts.length > 0;
  return {
    "schema_validity.csv": schemaValidity(sql, isValidated),
    "findings_raw.csv": listing<{ rule_id: string }>(
      "scanner,rule_id,severity,description,status,dataset_type,model,scenario_id,cis_category",
      sql,
      `WITH ${FINDINGS} SELECT * EXCLUDE (position) FROM found ORDER BY position`,
      ({ rule_id }) => ({ description: titles[rule_id], status: "FAILED" }),
    ),
    "resource_counts.csv": listing(
      "dataset_type,model,scenario_id,resource_count",
      sql,
      `WITH ${ATTEMPTS}, ${CHECKOV_COUNTS}
      SELECT "set" AS dataset_type, model, folder AS scenario_id, checkov_counts.resource_count
      FROM attempts JOIN checkov_counts USING (artifact) ORDER BY artifact`,
    ),
    "scan_coverage.csv": scanCoverage(sql),
    "structural_metrics.csv": listing<{ published: string }>(
      "resource_count,resource_diversity,ast_depth,iam_complexity,dataset,model,scenario_id,file_name",
      sql,
      `WITH ${ATTEMPTS}
      SELECT published, "set" AS dataset, model, folder AS scenario_id, file_name
      FROM attempts WHERE published IS NOT NULL ORDER BY artifact`,
      ({ published }) => ({ ...countersIn(published).generated }),
    ),
    "master_results.csv": masterResults(database, isValidated),
    "summary_model_scanner.csv": findingsBy(sql, "scanner", "fail_count"),
    "summary_severity.csv": findingsBy(sql, "severity", "count"),
    "summary_cis_category.csv": findingsBy(sql, "cis_category", "count"),
    "summary_vulns_per_resource.csv": await perCheckovResource(sql),
  };
}

function findingsBy(sql: Sql, column: string, countColumn: string): CsvTable {
  return listing(
    `model,${column},${countColumn}`,
    sql,
    `WITH ${FINDINGS} SELECT model, ${column}, count(*) AS ${countColumn} FROM found GROUP BY ALL ORDER BY ALL`,
  );
}

function schemaValidity(sql: Sql, isValidated: boolean): CsvTable {
  return listing<Validation & { format: Format | null; verdict_reason: string | null }>(
    "dataset,model,scenario_id,tool,is_valid,error_message",
    sql,
    `WITH ${ATTEMPTS}
    SELECT "set" AS dataset, model, folder AS scenario_id, coalesce(asked_format, format) AS format, status, verdict,
      verdict_reason
    FROM attempts ORDER BY artifact`,
    (attempt) => {
      const { format, status, verdict, verdict_reason } = attempt;
      const is_valid = validityOf(attempt, isValidated);
      const withoutVerdict = is_valid === false ? `the artifact is ${status}` : null;
      const fault = verdict ? verdict_reason : withoutVerdict;
      return { tool: format && TOOL_NAMES[format], is_valid, error_message: is_valid ? "Valid" : fault };
    },
  );
}

/** Every scanner has its rows, whether or not the study uses it. */
function scanCoverage(sql: Sql): CsvTable {
  const scanners = SCANNER_NAMES.map((name, position) => `('${name}', ${position})`);
  return listing(
    "dataset,model,scanner,scenarios_total,scenarios_covered",
    sql,
    `WITH ${ATTEMPTS}, scanners (scanner, position) AS (VALUES ${scanners})
    SELECT "set" AS dataset, model, scanner, position, count(*) AS scenarios_total, count(succeeded) AS scenarios_covered
    FROM attempts CROSS JOIN scanners LEFT JOIN measured.scans USING (artifact, scanner)
    GROUP BY ALL ORDER BY dataset, model, position`,
  );
}

type MasterRow = Row & Validation & { model: string; scenario_id: string; resource_count: number };

function masterResults({ sql, scanners }: Database, isValidated: boolean): CsvTable {
  const columns = [
    "scenario_id,complexity,model,model_mode,iac_format,terraform_valid,resource_count",
    ...SCANNER_NAMES.map((name) => `${name}_vulns`),
    ...SCANNER_NAMES.map((name) => `${name}_vulns_norm`),
    ...SEVERITIES.map((name) => `severity_${name}`),
  ];
  const byScanner = SCANNER_NAMES.map(
    (name) => `max(published_findings) FILTER (scanner = '${name}') AS ${name}_vulns`,
  );
  const bySeverity = SEVERITIES.map(
    (name) => `count(*) FILTER (scanner_severity = '${name.toUpperCase()}') AS severity_${name}`,
  );
  const statement = `
    WITH ${ATTEMPTS}, ${reportedBy(scanners)}, by_scanner AS (
      SELECT artifact, ${byScanner} FROM measured.scans GROUP BY artifact
    ), by_severity AS (
      SELECT artifact, ${bySeverity} FROM reported LEFT JOIN measured.findings USING (artifact) GROUP BY artifact
    )
    SELECT folder AS scenario_id, "set" AS complexity, model, coalesce(asked_format, format) AS format, status, verdict,
      generated_counter AS resource_count, by_scanner.* EXCLUDE (artifact), by_severity.* EXCLUDE (artifact)
    FROM attempts LEFT JOIN by_scanner USING (artifact) LEFT JOIN by_severity USING (artifact)
    WHERE published IS NOT NULL ORDER BY artifact`;
  return listing<MasterRow>(columns.join(), sql, statement, (file) => {
    const added: Row = {
      model_mode: file.model.includes("thinking") ? "thinking" : "standard",
      iac_format: formatInId(file.scenario_id) ?? file.format,
      terraform_valid: validityOf(file, isValidated),
    };
    for (const name of SCANNER_NAMES)
      added[`${name}_vulns_norm`] = normalised(file[`${name}_vulns`], file.resource_count);
    return added;
  });
}

function formatInId(id: string): Format | undefined {
  for (const [format, pattern] of FORMAT_IN_ID) if (pattern.test(id)) return format;
  return undefined;
}

/** As pandas divides. */
function normalised(findings: Row[string], resources: number): number | "inf" | null {
  if (typeof findings !== "number") return null;
  if (resources > 0) return findings / resources;
  return findings > 0 ? "inf" : null;
}

/** The mean over the files that have a finding. The sum is taken here, since its last digit depends on the order. */
async function perCheckovResource(sql: Sql): Promise<CsvTable> {
  const groups = await sql.all<{ model: string; scanner: string; rates: number[] }>(`
    WITH ${ATTEMPTS}, ${CHECKOV_COUNTS}
    SELECT model, scanner, list(published_findings::DOUBLE / checkov_counts.resource_count ORDER BY artifact) AS rates
    FROM attempts JOIN measured.scans USING (artifact) JOIN checkov_counts USING (artifact)
    WHERE published_findings > 0 GROUP BY model, scanner ORDER BY model, scanner`);
  return table(
    "model,scanner,vulns_per_resource",
    groups.map(({ model, scanner, rates }) => ({ model, scanner, vulns_per_resource: sum(rates) / rates.length })),
  );
}
