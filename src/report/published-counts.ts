// The distributions behind the published method's figures, as counts of files that are alike.
import type { Database } from "../database/database.ts";

export const STRUCTURE_METRICS = ["resource_count", "resource_diversity", "ast_depth"] as const;
export type StructureMetric = (typeof STRUCTURE_METRICS)[number];

/** One model's files in one set that have the same size and number of findings. */
export interface AlikeFiles {
  set: string;
  model: string;
  resources: number;
  /** Summed over the scanners, with a failed scan as clean. Null if one of them did not run. */
  findings: number | null;
  files: number;
}

export interface MetricCount {
  /** Null for the paper's human corpus. */
  model: string | null;
  metric: StructureMetric;
  value: number;
  files: number;
}

/** Of the models' files, only those at the default wording count. */
export interface PublishedCounts {
  models: string[];
  /** The models of which some scanner has scanned a file. */
  scannedModels: string[];
  /** In the order of their first files. */
  files: AlikeFiles[];
  /** By ascending value. */
  structure: MetricCount[];
}

const GENERATED = "origin = 'model' AND wording = 'default' AND generated_counter IS NOT NULL";

export async function publishedCountsOf({ sql, models, scanners }: Database): Promise<PublishedCounts> {
  const scanned = await sql.all<{ author: string }>(
    "SELECT DISTINCT author FROM measured.artifacts JOIN measured.scans USING (artifact) WHERE succeeded",
  );
  const files = await sql.all<AlikeFiles>(`
    WITH reports AS (
      SELECT artifact, sum(published_findings)::INTEGER AS findings
      FROM measured.scans GROUP BY artifact HAVING count(published_findings) = ${scanners.length}
    )
    SELECT "set", author AS model, generated_counter AS resources, findings, count(*) AS files
    FROM measured.artifacts LEFT JOIN reports USING (artifact)
    WHERE ${GENERATED} GROUP BY "set", author, generated_counter, findings ORDER BY min(artifact)`);
  const values = STRUCTURE_METRICS.map((metric) => `(metrics ->> '${metric}')::INTEGER AS ${metric}`);
  const structure = await sql.all<MetricCount>(`
    WITH counted AS (
      SELECT author AS model, published -> 'generated' AS metrics FROM measured.artifacts WHERE ${GENERATED}
      UNION ALL
      SELECT NULL, published -> 'human' FROM measured.artifacts
      WHERE list_contains("references", 'paper') AND human_counter IS NOT NULL
    )
    SELECT model, metric, value, count(*) AS files
    FROM (SELECT model, ${values} FROM counted) UNPIVOT (value FOR metric IN (${STRUCTURE_METRICS}))
    GROUP BY ALL ORDER BY value`);
  return { models, scannedModels: scanned.map(({ author }) => author), files, structure };
}
