import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import type { Cell } from "../base/csv.ts";
import { InputError, messageOf } from "../base/errors.ts";
import { entriesOf } from "../base/files.ts";
import { ensureCurrentUnlessBusy } from "../measure/current.ts";
import type { Study } from "../study/study.ts";
import { assertFinished, assertQueriedCurrent } from "../study/summaries.ts";
import { CORE_TABLES, type CoreTable } from "./core-tables.ts";
import { type Dataset, loadDataset } from "./dataset.ts";

interface Rows {
  columns: string[];
  rows: Record<string, Exclude<Cell, undefined>>[];
}

/** Runs SQL. Users' text goes in through `$1`, `$2`…, never into the statement. */
export type Query = (sql: string, parameters?: (string | number)[]) => Promise<Rows>;

/**
 * The one door to DuckDB. The database lives in memory and is loaded from the measurements, so it is never stale and
 * locks no file. Each other CSV in `reports` becomes a view of the same name.
 */
export async function withDatabase<T>(
  dataset: Dataset,
  use: (query: Query) => Promise<T>,
  reports?: string,
  tables: CoreTable[] = CORE_TABLES,
): Promise<T> {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  const connection = await instance.connect();
  try {
    for (const table of tables) {
      const columns = Object.entries(table.columns);
      await connection.run(
        `CREATE TABLE ${table.name} (${columns.map(([name, type]) => `"${name}" ${type}`).join(", ")})`,
      );
      const appender = await connection.createAppender(table.name);
      for (const row of table.rows(dataset)) {
        for (const [name] of columns) {
          const value = row[name];
          if (typeof value === "string") appender.appendVarchar(value);
          else if (typeof value === "number") appender.appendInteger(value);
          else if (typeof value === "boolean") appender.appendBoolean(value);
          else appender.appendNull();
        }
        appender.endRow();
      }
      appender.closeSync();
    }
    for (const file of reports ? entriesOf(reports, "file") : []) {
      const name = /^(\w+)\.csv$/.exec(file)?.[1];
      if (!name || CORE_TABLES.some((table) => table.name === name)) continue;
      const path = join(reports!, file).replaceAll("'", "''").replace(/[*?[]/g, "[$&]");
      await connection.run(
        `CREATE VIEW "${name}" AS FROM read_csv('${path}', header = true, delim = ',', quote = '"', escape = '"', sample_size = -1)`,
      );
    }
    return await use(async (sql, parameters) => {
      const result = await connection.runAndReadAll(sql, parameters);
      const columns = result.deduplicatedColumnNames();
      return {
        columns,
        rows: result
          .getRows()
          .map((row) => Object.fromEntries(row.map((value, index) => [columns[index], cellOf(value)]))),
      };
    });
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** A user's SQL, on the measurements and on the tables in `summary_reports/`. */
export async function queryStudy(study: Study, sql: string, parameters?: (string | number)[]): Promise<Rows> {
  assertFinished(study);
  await ensureCurrentUnlessBusy(study);
  const live = CORE_TABLES.map(({ name }) => name);
  assertQueriedCurrent(study, sql, live);
  const refuse = (error: unknown): never => {
    throw new InputError(`${messageOf(error)}\nSHOW TABLES lists the tables.`);
  };
  const reports = join(study.root, "summary_reports");
  return withDatabase(loadDataset(study), (query) => query(sql, parameters).catch(refuse), reports);
}

function cellOf(value: unknown): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || value === null) return value as Cell;
  return "toDouble" in value ? Number(String(value)) : String(value);
}
