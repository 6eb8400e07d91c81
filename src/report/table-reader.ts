import { type RowOf, readTable, type SummaryTable } from "../analyze/tables.ts";
import type { Study } from "../study/study.ts";

export type TableReader = <T extends SummaryTable>(table: T) => RowOf<T>[];

/** Returns a function that gives a summary table's rows, and parses each file once. */
export function tableReader(study: Pick<Study, "root">): TableReader {
  const tables = new Map<SummaryTable, unknown>();
  return <T extends SummaryTable>(table: T): RowOf<T>[] => {
    if (!tables.has(table)) tables.set(table, readTable(study, table));
    return tables.get(table) as RowOf<T>[];
  };
}
