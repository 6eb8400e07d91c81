import { csvText, longCsv } from "../base/csv.ts";
import { notify } from "../base/terminal.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import { readLock, writeLock } from "../study/lock.ts";
import { withOutputs } from "../study/outputs.ts";
import type { Study } from "../study/study.ts";
import { type Comparison, comparisons } from "./comparisons.ts";
import { CORE_TABLES } from "./core-tables.ts";
import { correctedTables } from "./corrected.ts";
import { type Query, withDatabase } from "./database.ts";
import { loadDataset, type Selection } from "./dataset.ts";
import { collectSooner } from "./heap.ts";
import { SUMMARIES, SUMMARY_INPUTS } from "./summaries.ts";
import { tableText } from "./tables.ts";

export type Method = "corrected" | "published";

export interface StatisticsOptions extends Omit<Selection, "preferStored" | "housekeeping"> {
  method?: Method;
}

const EXPORTED = ["artifacts", "scans", "findings", "issues"];

/** Rebuilds `summary_reports/` from the measurement tables. */
export async function statistics(
  study: Study,
  { method = "corrected", ...selection }: StatisticsOptions = {},
): Promise<Comparison[]> {
  collectSooner();
  lockCatalogue(study);
  const dataset = loadDataset(study, { ...selection, preferStored: method === "published" });
  return withOutputs(study, "statistics", async (write) => {
    for (const { name, columns, rows } of CORE_TABLES.filter(({ name }) => EXPORTED.includes(name)))
      write(`summary_reports/${name}.csv`, longCsv(Object.keys(columns), rows(dataset)));
    const summarise = async (query: Query): Promise<void> => {
      for (const [name, sql] of Object.entries(SUMMARIES)) {
        const { columns, rows } = await query(sql);
        write(`summary_reports/${name}.csv`, csvText(columns, rows));
      }
    };
    await withDatabase(dataset, summarise, undefined, SUMMARY_INPUTS);
    const estimates = comparisons(dataset);
    correctedTables(dataset, estimates, (table, rows) =>
      write(`summary_reports/${table.name}.csv`, tableText(table, rows)),
    );
    return estimates;
  });
}

/** Issues are derived anew from findings on every run, so two catalogues never mix; but the numbers may move. */
function lockCatalogue({ root }: Study): void {
  const [lock, { version }] = [readLock(root), catalogue()];
  if (lock.catalogue && lock.catalogue !== version) {
    notify(
      `The control catalogue has changed (${lock.catalogue} to ${version}). All issues are counted again, so ratios may move.`,
    );
  }
  if (lock.catalogue !== version) writeLock(root, { ...lock, catalogue: version });
}
