// The models' files as the published method counts them.
import { distinct } from "../base/collections.ts";
import type { Database } from "../database/database.ts";
import type { PublishedMetrics } from "../formats/published-counters.ts";
import type { Metrics } from "../formats/structure.ts";
import type { ScannerName } from "../scan/scanner.ts";
import type { ArtifactStatus, Verdict } from "../study/tables.ts";

/** An attempt is a folder under `generated/`, with or without a file. Its name tells samples and wordings apart. */
export const ATTEMPTS = `attempts AS (
  SELECT *, author AS model, split_part(artifact_id, '/', -1) AS folder FROM measured.artifacts WHERE origin = 'model'
)`;

export function isOneOf(scanners: ScannerName[]): string {
  return scanners.length > 0 ? `scanner IN (${scanners.map((name) => `'${name}'`)})` : "false";
}

/** Adds `reported`, with the artifacts on which all these scanners ran. One that failed counts as clean, as published. */
export function reportedBy(scanners: ScannerName[]): string {
  return `reported AS (
    SELECT artifact, sum(published_findings)::INTEGER AS findings, bool_or(NOT succeeded) AS has_failed_scan
    FROM measured.scans WHERE ${isOneOf(scanners)}
    GROUP BY artifact HAVING count(succeeded) = ${scanners.length}
  )`;
}

/** Reads the column `published`. */
export function countersIn(published: string): PublishedMetrics {
  return JSON.parse(published);
}

export interface CountedFile {
  metrics: Metrics;
  /** Summed over the scanners. Null if one of them did not run on it. */
  findings: number | null;
  has_failed_scan: boolean | null;
}

export type Validation = { status: ArtifactStatus; verdict: Verdict["status"] | null };

export interface GeneratedFile extends CountedFile, Validation {
  set: string;
  model: string;
  scenario_id: string;
  folder: string;
  /** Findings per resource. Null also without resources. */
  density: number | null;
}

/** Those at the default wording. Another wording is another prompt: its files are listed, and stay out of every test. */
export async function generatedFiles({ sql, scanners }: Pick<Database, "sql" | "scanners">): Promise<GeneratedFile[]> {
  const batches = sql.batches<Omit<GeneratedFile, "metrics"> & { published: string }>(`
    WITH ${ATTEMPTS}, ${reportedBy(scanners)}
    SELECT "set", model, scenario_id, folder, status, verdict, published, findings, has_failed_scan,
      findings::DOUBLE / nullif(generated_counter, 0) AS density
    FROM attempts LEFT JOIN reported USING (artifact)
    WHERE wording = 'default' AND published IS NOT NULL ORDER BY artifact`);
  const files: GeneratedFile[] = [];
  for await (const rows of batches)
    for (const { published, ...file } of rows) files.push({ metrics: countersIn(published).generated, ...file });
  return files;
}

/** Validators are not given code that does not parse. It is invalid once any has run, and blank like the rest before. */
export function validityOf({ status, verdict }: Validation, isValidated: boolean): boolean | null {
  if (verdict === "valid" || verdict === "invalid") return verdict === "valid";
  return isValidated && status !== "ok" ? false : null;
}

export function modelsIn(files: GeneratedFile[]): string[] {
  return distinct(files.map(({ model }) => model)).sort();
}

export function setsIn(files: GeneratedFile[]): string[] {
  return distinct(files.map(({ set }) => set)).sort();
}
