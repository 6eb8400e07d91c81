import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Dataset, loadDataset, type Selection } from "../analyze/dataset.ts";
import { groupBy } from "../base/collections.ts";
import { csvText, longCsv } from "../base/csv.ts";
import { writeAtomic } from "../base/files.ts";
import { aligned, print } from "../base/terminal.ts";
import { DATASET_FOLDER } from "../study/download.ts";
import { ORIGINALS_FOLDER, withOutputs } from "../study/outputs.ts";
import { ruleTitles } from "../study/rule-titles.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { STORED_RULES } from "../study/tables.ts";
import { descriptives } from "./descriptives.ts";
import { type Difference, differences } from "./differences.ts";
import { attemptsOf, generatedFiles } from "./generated-files.ts";
import { generatedTables } from "./generated-tables.ts";
import { humanFiles, humanTables } from "./human-tables.ts";
import { ksTests } from "./ks-tests.ts";
import type { CsvTable, Outputs } from "./output.ts";
import { classify, promptTables } from "./prompt-classes.ts";
import { rankTests } from "./rank-tests.ts";
import { rateModel } from "./rate-model.ts";
import { auditScheme, sizeMatched } from "./size-matched.ts";

const FOLDER = "summary_reports";
const DIFFERENCES = `${FOLDER}/download_differences.csv`;

/** Writes the tables of GenIaC-SecBench and, in a download, lists how they differ from those that came with it. */
export async function published(study: Study, { models, scanners }: Selection = {}): Promise<void> {
  const { root } = study;
  const dataset = loadDataset(study, { models, scanners, preferStored: true });
  const isDownload =
    existsSync(join(root, DATASET_FOLDER)) ||
    dataset.artifacts.some(({ allScans }) => allScans.some(({ rules }) => rules === STORED_RULES));
  const isFirst = !existsSync(join(root, DIFFERENCES));
  const { papers, further } = outputsOf(study, dataset);
  const outputs = Object.entries(papers);
  const original = (name: string): string => join(root, ORIGINALS_FOLDER, FOLDER, name);
  await withOutputs(study, "published", async (write) => {
    for (const [name, content] of outputs) {
      const [bytes, file] = [bytesOf(name, content), join(root, FOLDER, name)];
      // `write` keeps no copy of a file that equals ours, but a later run may not equal it.
      if (isDownload && isFirst && existsSync(file) && !existsSync(original(name)) && readFileSync(file).equals(bytes))
        writeAtomic(original(name), bytes);
      write(`${FOLDER}/${name}`, bytes);
    }
    for (const [name, content] of Object.entries(further)) write(`${FOLDER}/${name}`, bytesOf(name, content));
    if (!isDownload) return;
    const compared = outputs.filter(([name]) => existsSync(original(name)));
    const found = compared.flatMap(([name, content]) => differences(name, original(name), content));
    write(DIFFERENCES, csvText(["table", "row", "column", "theirs", "ours", "note"], found));
    print(verdict(compared.length, found, Boolean(models ?? scanners)));
  });
}

/** The files that the paper stores, and further ones for what it only draws or states. */
function outputsOf(study: Study, dataset: Dataset): { papers: Outputs; further: Outputs } {
  const [all, titles, scenarios] = [generatedFiles(dataset), ruleTitles(study), readScenarios(study)];
  // Another wording is another prompt: its files are listed, and stay out of every test.
  const isDefault = ({ artifact }: { artifact: Dataset["artifacts"][number] }): boolean =>
    artifact.wording === "default";
  const files = all.filter(isDefault);
  const keywords = new Map(
    files.flatMap(({ artifact }) => {
      const scenario = scenarios.get(artifact.scenario_id!);
      return scenario ? [[scenario.id.toLowerCase(), classify(scenario.prompt).prompt_class] as const] : [];
    }),
  );
  const papers = {
    ...generatedTables(dataset, all, titles),
    ...humanTables(dataset, titles),
    ...ksTests(files, humanFiles(dataset)),
    "statistical_results.json": rankTests(files),
    "nb_glmm_results.json": rateModel(files),
    ...promptTables(attemptsOf(dataset).filter(isDefault), scenarios),
  };
  const schemes = { keywords, audit: auditScheme(study.root, files) };
  return { papers, further: { ...sizeMatched(dataset, files, schemes), ...descriptives(study.root, files) } };
}

function bytesOf(name: string, content: object): Buffer {
  if (name.endsWith(".csv")) return longCsv((content as CsvTable).columns, (content as CsvTable).rows);
  return Buffer.from(`${JSON.stringify(content, (_, value) => (value === Infinity ? "Infinity" : value), 2)}\n`);
}

function verdict(compared: number, found: Difference[], isSelection: boolean): string {
  if (compared === 0) return "The download came with no summary tables to compare with.";
  const tables = `summary tables that came with the download (kept in ${ORIGINALS_FOLDER}/)`;
  if (found.length === 0) return `No difference from the ${compared} ${tables}.`;
  const rows = [...groupBy(found, ({ table }) => table)].map(([name, all]) => {
    const { row = "", column, theirs, ours, note } = all[0]!;
    const what = column ? `${column} is ${theirs || (theirs ?? "blank")} there, ${ours ?? "blank"} here` : note;
    return [name, `${all.length}`, `${row && `${row}: `}${what}`];
  });
  return [
    `${rows.length} of the ${compared} ${tables} differ from ours. ${DIFFERENCES} lists every difference.`,
    ...(isSelection ? ["--model or --scanner leaves out data that those tables hold."] : []),
    aligned([["table", "differences", "the first"], ...rows]),
  ].join("\n");
}
