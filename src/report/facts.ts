// What the report says of a study that no summary table holds. Each is a small question to the database.
import { PACKAGE_ROOT } from "../base/files.ts";
import type { Sql } from "../database/connection.ts";
import { ARTIFACTS } from "../study/tables.ts";

/** The models' attempts at the default wording. */
interface Attempts {
  total: number;
  scenarios: number;
  parsed: number;
  /** Those that parse, and that a validator rejects. */
  invalid: number;
  formats: string[];
  clouds: string[];
  /** Those that gave a verdict. */
  validators: string[];
}

export interface Facts {
  attempts: Attempts;
  referenceSizes: { name: string; artifacts: number }[];
  humanSources: string[];
  /** Has any model code that parses, in any wording? */
  hasParsed: boolean;
  /** Does any attempt's scenario say what the code must hold? If none does, the joint rate has no lower bound. */
  hasRequirements: boolean;
  hasVerdicts: boolean;
  /** Is housekeeping among the issues that count, so that leaving it out makes a difference? */
  countsHousekeeping: boolean;
  hasIacEval: boolean;
  /** Are any of the replies to IaC-Eval those of the shipped study? */
  hasShippedReplies: boolean;
}

export async function factsOf(sql: Sql): Promise<Facts> {
  const parsed = "measured.artifacts WHERE origin = 'model' AND status = 'ok'";
  const sources = await sql.all<{ author: string }>(
    "SELECT DISTINCT author FROM measured.artifacts WHERE origin = 'human'",
  );
  const hasIacEval = await hasAny(sql, "measured.artifacts WHERE starts_with(scenario_id, 'iac-eval-')");
  return {
    attempts: await attemptsIn(sql),
    referenceSizes: await sql.all(`
      SELECT name, count(*) AS artifacts
      FROM (SELECT unnest(list_distinct("references")) AS name FROM measured.artifacts) GROUP BY name`),
    humanSources: sources.map(({ author }) => author),
    hasParsed: await hasAny(sql, parsed),
    hasRequirements: await hasAny(sql, `${parsed} AND complete IS NOT NULL`),
    hasVerdicts: await hasAny(sql, `${parsed} AND valid IS NOT NULL`),
    countsHousekeeping: await countsHousekeeping(sql),
    hasIacEval,
    hasShippedReplies: hasIacEval && (await hasShippedReplies(sql)),
  };
}

export function countsHousekeeping(sql: Sql): Promise<boolean> {
  return hasAny(sql, "measured.broken_controls WHERE severity = 'info'");
}

async function hasAny(sql: Sql, rows: string, parameters?: string[]): Promise<boolean> {
  const found = await sql.all(`SELECT 1 FROM ${rows} LIMIT 1`, parameters);
  return found.length > 0;
}

async function attemptsIn(sql: Sql): Promise<Attempts> {
  const [attempts] = await sql.all<Attempts>(`
    SELECT count(*) AS total,
      count(DISTINCT scenario_id) AS scenarios,
      count(*) FILTER (status = 'ok') AS parsed,
      count(*) FILTER (status = 'ok' AND NOT valid) AS invalid,
      coalesce(list(DISTINCT format) FILTER (format IS NOT NULL), []) AS formats,
      coalesce(list(DISTINCT cloud) FILTER (cloud IS NOT NULL), []) AS clouds,
      coalesce(list(DISTINCT validator) FILTER (verdict <> 'unchecked'), []) AS validators
    FROM measured.artifacts WHERE origin = 'model' AND wording = 'default'`);
  if (!attempts) throw new Error("An aggregate gave no row");
  return attempts;
}

/** An import does not record where its replies came from, so the shipped ones are known by their content. */
async function hasShippedReplies(sql: Sql): Promise<boolean> {
  const shipped: string[] = [];
  for await (const { origin, artifact_id, content } of ARTIFACTS.stream(PACKAGE_ROOT))
    if (origin === "model" && content) shipped.push(`${artifact_id} ${content}`);
  return hasAny(
    sql,
    "measured.artifacts WHERE artifact_id || ' ' || content IN (SELECT unnest(string_split($1, chr(10))))",
    [shipped.join("\n")],
  );
}
