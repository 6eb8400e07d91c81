// What the statistics start from: the database, and one flat row per artifact by which sides are chosen.
import type { Database } from "../database/database.ts";
import { type ScannerSet, scannerSet } from "../database/scanner-sets.ts";
import type { Format } from "../formats/template.ts";
import type { ScannerName } from "../scan/scanner.ts";
import type { Wording } from "../study/scenarios.ts";
import type { ArtifactStatus } from "../study/tables.ts";
import { inScope } from "./scopes.ts";

/** Null is unknown. */
export type Outcome = boolean | null;

/** database/schema.ts defines the columns that are not explained here. */
export interface Measured {
  index: number;
  origin: "model" | "human";
  author: string;
  references: string[];
  set: string | null;
  scenario_id: string | null;
  wording: Wording | null;
  sample: number | null;
  family: string;
  status: ArtifactStatus;
  format: Format | null;
  cloud: string | null;
  declared: number | null;
  breaks: string[];
  has_requirements: boolean;
  valid: Outcome;
  complete: Outcome;
  /** It parses, and has no serious flaw but those that the prompt asked for. */
  secure: Outcome;
  /** Each of the study's scanners examined all of it. */
  is_whole: boolean;
  /** Its issues of unknown severity. */
  unrated: number;
  scanned_by: ScannerSet;
  read_by: ScannerSet;
}

export interface Dataset extends Database {
  /** In the order of their ids. */
  artifacts: Measured[];
  seed: number;
}

export async function datasetOf(database: Database, seed: number): Promise<Dataset> {
  const artifacts = await database.sql.all<Measured>(`${measuredQuery(database.scanners)} ORDER BY artifact`);
  return { ...database, artifacts, seed };
}

/** The SQL that gives each artifact as a `Measured`. */
export function measuredQuery(scanners: ScannerName[]): string {
  // One scanner's serious issue makes an attempt insecure, whatever the others could not read.
  return `
    WITH worst AS (
      SELECT artifact,
        bool_or(NOT requested AND ${inScope("serious")}) AS has_serious,
        bool_or(NOT requested AND severity IS NULL) AS may_have_serious,
        count(*) FILTER (severity IS NULL) AS unrated
      FROM measured.issues GROUP BY artifact
    )
    SELECT artifact AS index, origin, author, "references", "set", scenario_id, wording, sample, family, status, format,
      cloud, declared, breaks, has_requirements, valid, complete, scanned_by, read_by,
      all_of(examined_by, ${scannerSet(scanners)}) AS is_whole,
      coalesce(unrated, 0) AS unrated,
      CASE
        WHEN status = 'missing' THEN NULL
        WHEN status <> 'ok' OR has_serious THEN false
        WHEN is_whole AND may_have_serious IS NOT true THEN true
      END AS secure
    FROM measured.artifacts LEFT JOIN worst USING (artifact)`;
}
