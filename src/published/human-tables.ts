import { extname } from "node:path";
import type { Database } from "../database/database.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { type CountedFile, countersIn, isOneOf, reportedBy } from "./generated-files.ts";
import { type CsvTable, listing, type Outputs, type Row } from "./output.ts";

const METRICS = "file_path,format,ast_depth,resource_count,resource_diversity";

/** The files of the paper's corpus that its human counter keeps. */
const PEOPLE = `people AS (
  FROM measured.artifacts WHERE list_contains("references", 'paper') AND human_counter IS NOT NULL
)`;

/** The study's scanners that have scanned the paper's corpus too. Only they can enter a comparison with it. */
export async function sharedScanners({ sql, scanners }: Database): Promise<ScannerName[]> {
  const found = await sql.all<{ scanner: ScannerName }>(
    `WITH ${PEOPLE} SELECT DISTINCT scanner FROM measured.scans SEMI JOIN people USING (artifact) WHERE succeeded`,
  );
  return scanners.filter((name) => found.some(({ scanner }) => scanner === name));
}

/** With the findings of the shared scanners. */
export async function humanFiles(database: Database): Promise<CountedFile[]> {
  const scanners = await sharedScanners(database);
  const rows = await database.sql.all<Omit<CountedFile, "metrics"> & { published: string }>(`
    WITH ${PEOPLE}, ${reportedBy(scanners)}
    SELECT published, findings, has_failed_scan FROM people LEFT JOIN reported USING (artifact) ORDER BY artifact`);
  return rows.flatMap(({ published, findings, has_failed_scan }) => {
    const metrics = countersIn(published).human;
    return metrics ? [{ metrics, findings, has_failed_scan }] : [];
  });
}

export async function humanTables(database: Database, titles: Record<string, string>): Promise<Outputs> {
  const { sql } = database;
  const scanners = await sharedScanners(database);
  const perFile = (columns: string): CsvTable =>
    listing(
      columns,
      sql,
      `WITH ${PEOPLE}, ${reportedBy(scanners)}
      SELECT path AS file_path, coalesce(file_name, 'main.tf') AS file_name, published, findings AS vuln_count,
        findings::DOUBLE / human_counter AS density
      FROM people LEFT JOIN reported USING (artifact) ORDER BY artifact`,
      formatAndMetrics,
    );
  return {
    "human_reference_metrics.csv": perFile(METRICS),
    "human_baseline_density.csv": perFile(`${METRICS},vuln_count,density`),
    "human_baseline_findings.csv": listing<{ rule_id: string }>(
      "scanner,file_path,rule_id,severity,description,repo",
      sql,
      `WITH ${PEOPLE}
      SELECT scanner, path AS file_path, rule_id, coalesce(scanner_severity, 'UNKNOWN') AS severity,
        string_split(path, '/')[2] AS repo
      FROM measured.findings JOIN people USING (artifact) WHERE ${isOneOf(scanners)} ORDER BY findings.rowid`,
      ({ rule_id }) => ({ description: titles[rule_id] }),
    ),
  };
}

function formatAndMetrics({ file_name, published }: { file_name: string; published: string }): Row {
  return { format: extname(file_name).slice(1).toLowerCase(), ...countersIn(published).human };
}
