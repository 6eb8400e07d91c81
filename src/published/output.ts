import type { CsvValue } from "../base/csv.ts";
import type { Sql } from "../database/connection.ts";
import { hasReason, type Result } from "../stats/result.ts";

export type Row = Record<string, CsvValue>;

export interface CsvTable {
  columns: string[];
  /** The rows, some at a time. */
  batches(): AsyncIterable<Row[]> | Iterable<Row[]>;
}

/** The files of `summary_reports/`, by name. */
export type Outputs = Record<`${string}.csv`, CsvTable> & Record<`${string}.json`, object>;

export function isTable(content: object): content is CsvTable {
  return "batches" in content;
}

/** `columns` is the header line. */
export function table(columns: string, rows: Row[]): CsvTable {
  return { columns: columns.split(","), batches: () => [rows] };
}

/** A table that is read from the database while it is written. `added` gives the columns that the statement lacks. */
export function listing<Selected extends Row>(
  columns: string,
  sql: Sql,
  statement: string,
  added?: (row: Selected) => Row,
): CsvTable {
  async function* batches(): AsyncIterable<Row[]> {
    for await (const rows of sql.batches<Selected>(statement))
      yield added ? rows.map((row) => Object.assign(row, added(row))) : rows;
  }
  return { columns: columns.split(","), batches };
}

export function orNull(result: Result<number>): number | null {
  return hasReason(result) ? null : result;
}
