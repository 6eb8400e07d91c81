import { csvParts } from "../base/csv.ts";
import { notify } from "../base/terminal.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import type { Sql } from "../database/connection.ts";
import { withDatabase } from "../database/database.ts";
import { EXPORTED_TABLES } from "../database/schema.ts";
import type { Selection } from "../database/selection.ts";
import { readLock, writeLock } from "../study/lock.ts";
import { withOutputs } from "../study/outputs.ts";
import type { Study } from "../study/study.ts";
import type { Comparison } from "./comparisons.ts";
import { correctedTables } from "./corrected.ts";
import { datasetOf } from "./dataset.ts";
import { SUMMARIES } from "./summaries.ts";
import { tableText } from "./tables.ts";

export type Method = "corrected" | "published";

export interface StatisticsOptions extends Omit<Selection, "preferStored" | "housekeeping"> {
  method?: Method;
}

/** Holds the fingerprint of the database that the tables beside it were made from. */
export const FINGERPRINT_FILE = "summary_reports/.fingerprint";

export function selectionOf({ method, models, scanners }: StatisticsOptions): Selection {
  return { models, scanners, preferStored: method === "published" };
}

/** Rebuilds `summary_reports/` from the measurement tables. */
export async function statistics(study: Study, options: StatisticsOptions = {}): Promise<Comparison[]> {
  lockCatalogue(study);
  return withDatabase(study, selectionOf(options), (database) =>
    withOutputs(study, "statistics", async (write, writeLong) => {
      const exported = EXPORTED_TABLES.map((name) => [name, `FROM ${name}`] as const);
      for (const [name, statement] of [...exported, ...Object.entries(SUMMARIES)])
        await writeLong(`summary_reports/${name}.csv`, csvOf(database.sql, statement));
      const estimates = await correctedTables(await datasetOf(database, study.config.seed), (table, rows) =>
        write(`summary_reports/${table.name}.csv`, tableText(table, rows)),
      );
      write(FINGERPRINT_FILE, database.fingerprint);
      return estimates;
    }),
  );
}

async function* csvOf(sql: Sql, statement: string): AsyncIterable<string> {
  const described = await sql.all<{ column_name: string }>(`DESCRIBE ${statement}`);
  const columns = described.map(({ column_name }) => column_name);
  yield* csvParts(columns, sql.batches<Record<string, unknown>>(statement));
}

/** Issues are derived anew from findings whenever the catalogue changes, so two never mix; but the numbers may move. */
function lockCatalogue({ root }: Study): void {
  const lock = readLock(root);
  const { version } = catalogue();
  if (lock.catalogue === version) return;
  if (lock.catalogue) {
    notify(
      `The control catalogue has changed (${lock.catalogue} to ${version}). All issues are counted again, so ratios may move.`,
    );
  }
  writeLock(root, { ...lock, catalogue: version });
}
