// Users' own SQL, on the measurements and on the tables in `summary_reports/`.
import { join } from "node:path";
import type { DuckDBValue } from "@duckdb/node-api";
import { InputError, messageOf } from "../base/errors.ts";
import { entriesOf } from "../base/files.ts";
import { ensureCurrentUnlessBusy } from "../measure/current.ts";
import type { Study } from "../study/study.ts";
import { assertFinished, assertQueriedCurrent } from "../study/summaries.ts";
import { quoted, type Sql } from "./connection.ts";
import { withDatabase } from "./database.ts";
import { EXPORTED_TABLES } from "./schema.ts";

type Value = string | number | boolean | null;

interface Rows {
  columns: string[];
  rows: Record<string, Value>[];
}

const LISTS_TABLES = /\b(show|describe|pragma|information_schema|sqlite_|duckdb_|pg_)/i;

export async function queryStudy(study: Study, statement: string, parameters?: (string | number)[]): Promise<Rows> {
  assertFinished(study);
  await ensureCurrentUnlessBusy(study);
  assertQueriedCurrent(study, statement, EXPORTED_TABLES);
  return withDatabase(study, {}, async ({ sql }) => {
    await sql.connection.run("SET search_path = 'memory.main,study.main'");
    await viewReports(sql, join(study.root, "summary_reports"), `${statement} ${parameters ?? ""}`);
    const result = await sql.connection.runAndReadAll(statement, parameters).catch((error) => {
      throw new InputError(`${messageOf(error)}\nSHOW TABLES lists the tables.`);
    });
    const columns = result.deduplicatedColumnNames();
    const rows = result.getRows().map((row) => row.map((value, index) => [columns[index], plainValue(value)]));
    return { columns, rows: rows.map(Object.fromEntries) };
  });
}

/** A CSV file becomes a view of the same name. Its types come from reading all of it, so only those in use get one. */
async function viewReports(sql: Sql, folder: string, statement: string): Promise<void> {
  const words = new Set(statement.toLowerCase().match(/\w+/g));
  for (const file of entriesOf(folder, "file")) {
    const name = /^(\w+)\.csv$/.exec(file)?.[1];
    if (!name || EXPORTED_TABLES.includes(name) || !(words.has(name.toLowerCase()) || LISTS_TABLES.test(statement)))
      continue;
    const path = quoted(join(folder, file).replace(/[*?[]/g, "[$&]"));
    await sql.connection.run(
      `CREATE VIEW "${name}" AS FROM read_csv(${path}, header = true, delim = ',', quote = '"', escape = '"', sample_size = -1)`,
    );
  }
}

function plainValue(value: DuckDBValue): Value {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || value === null) return value;
  return "toDouble" in value ? Number(String(value)) : String(value);
}
