// The artifacts that the page lists, from the database.
import { measuredQuery } from "../../analyze/dataset.ts";
import type { Sql } from "../../database/connection.ts";
import type { Database } from "../../database/database.ts";
import type { ScannerName } from "../../scan/scanner.ts";
import type { PackedArtifact, PageIssue, PageResource, PageScan, Payload, PlainArtifact, Word } from "./payload.ts";

/** Answers to one scenario are alike, so they compress well together; and a small shard opens at once. */
const GROUPS_PER_SHARD = 16;

/**
 * Makes the table `in_page`. A group is a scenario with all its answers, or one unit of a corpus. Scenarios and units
 * are each taken in a seeded order until they hold `room` artifacts, so that neither crowds the other out.
 */
export async function chooseArtifacts(sql: Sql, seed: number, room: number): Promise<void> {
  await sql.connection.run(
    `CREATE TEMP TABLE in_page AS
    WITH members AS (
      SELECT artifact, scenario_id IS NULL AS is_unit, coalesce(scenario_id, artifact_id) AS name FROM measured.artifacts
    ), drawn AS (
      SELECT is_unit, name, min(artifact) AS first_artifact,
        sum(count(*)) OVER (PARTITION BY is_unit ORDER BY md5($1 || name), name) - count(*) AS earlier
      FROM members GROUP BY is_unit, name
    ), chosen AS (
      SELECT is_unit, name, (row_number() OVER (ORDER BY first_artifact) - 1) // ${GROUPS_PER_SHARD} AS shard
      FROM drawn WHERE earlier < $2
    )
    SELECT artifact, shard FROM members JOIN chosen USING (is_unit, name)`,
    [`${seed}/`, room],
  );
}

/** The artifacts of `in_page`, with their scans, resources and issues. */
export async function packedArtifacts({ sql, scanners }: Database): Promise<Pick<Payload, "words" | "artifacts">> {
  const plain = await sql.all<PlainArtifact>(`
    SELECT own.*, artifact_id, stored.reason, stored.unmet, stored.examined_by, shard,
      coalesce(kinds, []) AS required_kinds
    FROM (${measuredQuery(scanners)}) AS own
    JOIN in_page ON in_page.artifact = own.index
    JOIN measured.artifacts AS stored ON stored.artifact = own.index
    LEFT JOIN (
      SELECT scenario_id, list(kind ORDER BY kind) AS kinds FROM measured.required_kinds GROUP BY scenario_id
    ) AS required ON required.scenario_id = own.scenario_id
    ORDER BY own.index`);
  const artifacts = new Map<number, PackedArtifact>(
    plain.map((artifact) => [artifact.index, { ...artifact, scans: {}, resources: [], issues: [] }]),
  );

  async function forEachRow<Row>(
    table: string,
    columns: string,
    add: (artifact: PackedArtifact, row: Row) => void,
  ): Promise<void> {
    const statement = `
      SELECT artifact, ${columns} FROM measured.${table} WHERE artifact IN (SELECT artifact FROM in_page) ORDER BY rowid`;
    for await (const rows of sql.batches<Row & { artifact: number }>(statement)) {
      for (const row of rows) {
        const artifact = artifacts.get(row.artifact);
        if (artifact) add(artifact, row);
      }
    }
  }

  const words = new Map<string, Word>();
  const word = (text: string): Word => {
    const index = words.get(text) ?? words.size;
    words.set(text, index);
    return index;
  };
  const optional = (text: string | null): Word | null => (text === null ? null : word(text));

  await forEachRow<Omit<PageScan, "status"> & { scanner: ScannerName; status: PageScan["status"] | "not_run" }>(
    "scans",
    "scanner, status, reason, coalesce(unexamined, []) AS unexamined",
    ({ scans }, { scanner, status, reason, unexamined }) => {
      if (status !== "not_run") scans[scanner] = { status, reason, unexamined };
    },
  );
  await forEachRow<PageResource>(
    "resources",
    "address, type, kind, component, has_owner IS true AS has_owner, examined_by",
    ({ resources }, { address, type, kind, component, has_owner, examined_by }) => {
      resources.push([word(address), word(type), optional(kind), component, has_owner, examined_by]);
    },
  );
  await forEachRow<Omit<PageIssue, "control"> & { control_index: number }>(
    "issues",
    "resource, resource_type, kind, component, file, line, control_index, reported_by, examined_by",
    ({ issues }, issue) => {
      issues.push([
        word(issue.resource),
        word(issue.resource_type),
        optional(issue.kind),
        issue.component,
        optional(issue.file),
        issue.line,
        issue.control_index,
        issue.reported_by,
        issue.examined_by,
      ]);
    },
  );
  return { words: [...words.keys()], artifacts: [...artifacts.values()] };
}
