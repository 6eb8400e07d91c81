// Whether the tables that `statistics` wrote to `summary_reports/` are whole, and of the present measurements.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../base/errors.ts";
import { readText, writeAtomic } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { writtenBy } from "./outputs.ts";
import type { Study } from "./study.ts";
import { ARTIFACTS, SCANS, VERDICTS } from "./tables.ts";

const FOLDER = "summary_reports";
const UNFINISHED = `${FOLDER}/.unfinished`;
const MADE_FROM = `${FOLDER}/.made-from`;

/** All of a study that the statistics depend on. */
function inputsOf({ root, config }: Study): string {
  const tables = [ARTIFACTS, SCANS, VERDICTS].map((table) => table.checksum(root));
  return JSON.stringify([...tables, config.scanners, config.housekeeping, config.seed]);
}

/** The summary tables are replaced one by one, so a run that stops among them leaves old numbers beside new ones. */
export async function whileRebuilding<T>(study: Study, rebuild: () => Promise<T>): Promise<T> {
  writeAtomic(join(study.root, UNFINISHED), "");
  const result = await rebuild();
  writeAtomic(join(study.root, MADE_FROM), inputsOf(study));
  rmSync(join(study.root, UNFINISHED));
  return result;
}

export function assertFinished({ root }: Study): void {
  if (!existsSync(join(root, UNFINISHED))) return;
  throw new InputError(
    `${join(root, FOLDER)}: a run stopped while it wrote these tables, or is at it now. Run --phase statistics.`,
  );
}

export function assertSummariesCurrent(study: Study): void {
  const file = join(study.root, MADE_FROM);
  if (!existsSync(file) || readText(file) === inputsOf(study)) return;
  throw new InputError(
    `${join(study.root, FOLDER)}: made from other measurements or settings than the study has now. ` +
      "Run --phase scan if files have changed, and then --phase statistics,report.",
  );
}

/** For SQL that may read summary tables. Those in `live` come straight from the measurements, so they are current. */
export function assertQueriedCurrent(study: Study, sql: string, live: string[]): void {
  const words = new Set(sql.toLowerCase().match(/\w+/g));
  const names = writtenBy(study, ["statistics", "published"]).map((path) => basename(path, ".csv"));
  const named = names.find((name) => words.has(name) && !live.includes(name));
  if (named === undefined) return;
  if (existsSync(join(study.root, MADE_FROM))) assertSummariesCurrent(study);
  else notify(`${named}: an earlier release made this table, so it may be out of date. Run --phase statistics.`);
}
