import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { distinct, groupBy } from "../base/collections.ts";
import { csvParts, csvText } from "../base/csv.ts";
import { writeAtomic } from "../base/files.ts";
import { aligned, print } from "../base/terminal.ts";
import { type Database, withDatabase } from "../database/database.ts";
import type { Selection } from "../database/selection.ts";
import { DATASET_FOLDER } from "../study/download.ts";
import { ORIGINALS_FOLDER, withOutputs } from "../study/outputs.ts";
import { ruleTitles } from "../study/rule-titles.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { descriptives } from "./descriptives.ts";
import { type Difference, differences } from "./differences.ts";
import { generatedFiles } from "./generated-files.ts";
import { generatedTables } from "./generated-tables.ts";
import { humanFiles, humanTables } from "./human-tables.ts";
import { ksTests } from "./ks-tests.ts";
import { isTable, type Outputs } from "./output.ts";
import { classify, promptTables } from "./prompt-classes.ts";
import { rankTests } from "./rank-tests.ts";
import { rateModel } from "./rate-model.ts";
import { auditScheme, sizeMatched } from "./size-matched.ts";

const FOLDER = "summary_reports";
const DIFFERENCES = `${FOLDER}/download_differences.csv`;

/** Gives `use` the database in which a download's own reports count. Without any, that is the study's usual one. */
export function withPublishedDatabase<T>(
  study: Study,
  { models, scanners }: Selection,
  use: (database: Database) => Promise<T>,
): Promise<T> {
  return withDatabase(study, { models, scanners }, (database) =>
    database.hasStored ? withDatabase(study, { models, scanners, preferStored: true }, use) : use(database),
  );
}

/** Writes the tables of GenIaC-SecBench and, in a download, lists how they differ from those that came with it. */
export function published(study: Study, selection: Selection = {}): Promise<void> {
  const { root } = study;
  const original = (name: string): string => join(root, ORIGINALS_FOLDER, FOLDER, name);
  return withPublishedDatabase(study, selection, async (database) => {
    const isDownload = existsSync(join(root, DATASET_FOLDER)) || database.hasStored;
    const isFirst = !existsSync(join(root, DIFFERENCES));
    const { papers, further } = await outputsOf(study, database);
    await withOutputs(study, "published", async (write, writeLong) => {
      const save = async (name: string, content: object): Promise<void> => {
        if (isTable(content)) await writeLong(`${FOLDER}/${name}`, csvParts(content.columns, content.batches()));
        else write(`${FOLDER}/${name}`, jsonText(content));
      };
      for (const [name, content] of Object.entries(papers)) {
        const file = join(root, FOLDER, name);
        const theirs = isDownload && isFirst && existsSync(file) ? readFileSync(file) : undefined;
        await save(name, content);
        // Writing keeps no copy of a file that equals ours, but a later run may not equal it.
        if (theirs && !existsSync(original(name)) && theirs.equals(readFileSync(file)))
          writeAtomic(original(name), theirs);
      }
      for (const [name, content] of Object.entries(further)) await save(name, content);
      if (!isDownload) return;

      const compared = Object.entries(papers).filter(([name]) => existsSync(original(name)));
      const byTable: Difference[][] = [];
      for (const [name, content] of compared) byTable.push(await differences(name, original(name), content));
      const found = byTable.flat();
      write(DIFFERENCES, csvText(["table", "row", "column", "theirs", "ours", "note"], found));
      print(verdict(compared.length, found, Boolean(selection.models ?? selection.scanners)));
    });
  });
}

/** The files that the paper stores, and further ones for what it only draws or states. */
async function outputsOf(study: Study, database: Database): Promise<{ papers: Outputs; further: Outputs }> {
  const files = await generatedFiles(database);
  const people = await humanFiles(database);
  const titles = ruleTitles(study);
  const scenarios = readScenarios(study);
  const keywords = new Map(
    distinct(files.map(({ scenario_id }) => scenario_id))
      .flatMap((id) => scenarios.get(id) ?? [])
      .map(({ id, prompt }) => [id.toLowerCase(), classify(prompt).prompt_class]),
  );
  const papers = {
    ...(await generatedTables(database, titles)),
    ...(await humanTables(database, titles)),
    ...ksTests(files, people),
    "statistical_results.json": rankTests(files),
    "nb_glmm_results.json": rateModel(files),
    ...(await promptTables(database, scenarios)),
  };
  const schemes = { keywords, audit: auditScheme(study.root, files) };
  const further = {
    ...(await sizeMatched(database, files, people, schemes)),
    ...descriptives(study.root, files),
  };
  return { papers, further };
}

function jsonText(content: object): string {
  return `${JSON.stringify(content, (_, value) => (value === Infinity ? "Infinity" : value), 2)}\n`;
}

function inWords({ row = "", column, theirs, ours, note }: Difference): string {
  const what = column ? `${column} is ${theirs ?? "blank"} there, ${ours ?? "blank"} here` : note;
  return `${row && `${row}: `}${what}`;
}

function verdict(compared: number, found: Difference[], isSelection: boolean): string {
  if (compared === 0) return "The download came with no summary tables to compare with.";
  const tables = `summary tables that came with the download (kept in ${ORIGINALS_FOLDER}/)`;
  if (found.length === 0) return `No difference from the ${compared} ${tables}.`;
  const rows = [...groupBy(found, ({ table }) => table)].map(([name, all]) => [
    name,
    `${all.length}`,
    ...all.slice(0, 1).map(inWords),
  ]);
  return [
    `${rows.length} of the ${compared} ${tables} differ from ours. ${DIFFERENCES} lists every difference.`,
    ...(isSelection ? ["--model or --scanner leaves out data that those tables hold."] : []),
    aligned([["table", "differences", "the first"], ...rows]),
  ].join("\n");
}
