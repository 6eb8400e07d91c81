import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { z } from "zod";
import { groupBy } from "../base/collections.ts";
import { checked, InputError } from "../base/errors.ts";
import { isFolder, readText, writeAtomic } from "../base/files.ts";
import { readJsonLines, writeJson } from "../base/json.ts";
import { notify } from "../base/terminal.ts";
import { type Cell, cellId, listCells, readReply, writeReply } from "../study/cells.ts";
import { keyword, safeName, typedName } from "../study/names.ts";
import {
  IMPORTED_PROMPTS,
  readScenarioFile,
  readScenarios,
  type Scenario,
  scenarioFileName,
  WORDINGS,
} from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { endingOf } from "./extract/ending.ts";
import { extract, MAX_REPLY_LENGTH } from "./extract/extract.ts";
import { listedRequirements } from "./listed-requirements.ts";
import { type Imported, readIacEval } from "./read-iac-eval.ts";

interface ImportOptions {
  /** The label for an IaC-Eval file, and for lines that name no model. */
  model?: string;
  /** Overwrite replies and human answers that differ from those in the study. */
  replace?: boolean;
}

/** Reads every file before it writes anything, so bad input changes nothing. Returns the count of each status. */
export async function importOutputs(
  study: Study,
  paths: string[],
  options: ImportOptions = {},
): Promise<Record<string, number>> {
  const scenarios = readScenarios(study);
  const imported = paths.flatMap((path) => readPath(path, scenarios, options)).map(withinLimit);
  assertNoClash(study, imported, options.replace);
  if (!options.replace) assertSameAnswers(study, imported);

  await writeScenarios(study, scenarios, imported, options);
  const pasted = imported.filter(({ reply }) => /^(resource)?\u00a0|:\u00a0\S+$/m.test(reply));
  if (pasted[0]) {
    const cause = "no-break spaces, as text copied from a web page has. Code with them does not parse";
    notify(
      `${pasted[0].where}: ${pasted.length} replies hold ${cause}. If the model did not write them, replace them.`,
    );
  }
  const counts: Record<string, number> = {};
  for (const { cell, reply, finish_reason = null, source_valid, scenario, answer } of imported) {
    const asked = (scenario ?? scenarios.get(cell.scenario_id))?.format ?? null;
    const { files, ...extraction } = extract(reply, asked, endingOf(finish_reason));
    const { status } = extraction;
    writeReply(study, cell, files, { ...extraction, reply, finish_reason, source_valid });
    if (answer) writeAtomic(answerFile(study, cell), answer);
    counts[status] = (counts[status] ?? 0) + 1;
  }
  return counts;
}

/** Adds new scenarios, and requirements to those that were imported without. Others are changed only by `replace`. */
async function writeScenarios(
  study: Study,
  known: Map<string, Scenario>,
  imported: Imported[],
  { replace }: ImportOptions,
): Promise<void> {
  const scenarios = new Map<string, Scenario>();
  const requirements = new Map<string, Record<string, string>>();
  for (const { scenario, answer, listed } of imported) {
    if (!scenario) continue;
    const { id } = scenario;
    scenarios.set(id, known.get(id) ?? scenario);
    const isSettled = requirements.has(id) || (known.get(id)?.requirements && !replace);
    if (answer && listed && !isSettled) requirements.set(id, await listedRequirements(listed, answer));
  }
  for (const [set, members] of groupBy(scenarios.values(), (scenario) => scenario.set)) {
    const file = join(study.root, IMPORTED_PROMPTS, scenarioFileName(set));
    const added = members
      .filter(({ id }) => !known.has(id))
      .map(({ id, provider, tool, prompt }) => ({ id, provider, tool, prompt }));
    const entries = [...(existsSync(file) ? readScenarioFile(file) : []), ...added].map((entry) => {
      const found = requirements.get(entry.id) ?? {};
      return Object.keys(found).length > 0 ? { ...entry, requirements: found } : entry;
    });
    if (entries.length > 0) writeJson(file, entries);
  }
}

/** The study keeps enough of a reply to show that it is too long. Every later run would have to read the rest. */
function withinLimit(one: Imported): Imported {
  if (one.reply.length <= MAX_REPLY_LENGTH) return one;
  notify(`${one.where}: over the limit of ${MAX_REPLY_LENGTH} characters, so this reply counts as truncated.`);
  return { ...one, reply: one.reply.slice(0, MAX_REPLY_LENGTH + 1) };
}

function answerFile({ root }: Study, { scenario_id }: Cell): string {
  return join(root, "human_reference/answers", scenario_id, "main.tf");
}

/** Every model of the study is compared with the answers, so one file must not change them unasked. */
function assertSameAnswers(study: Study, imported: Imported[]): void {
  const answers = new Map<string, string>();
  for (const { where, cell, answer } of imported) {
    if (!answer) continue;
    const file = answerFile(study, cell);
    if (!answers.has(file)) answers.set(file, existsSync(file) ? readText(file) : answer);
    if (answers.get(file) !== answer)
      throw new InputError(
        `${where}: ${cell.scenario_id} already has another Reference output. Make them equal, or pass --replace.`,
      );
  }
}

function readPath(path: string, scenarios: Map<string, Scenario>, options: ImportOptions): Imported[] {
  if (isFolder(path)) {
    const files = (readdirSync(path, { recursive: true }) as string[])
      .sort()
      .map((name) => join(path, name))
      .filter((file) => /\.(csv|jsonl)$/i.test(file));
    const outputs = files.filter((file) => /llm.output|"reply"/i.test(readText(file)));
    for (const file of files) if (!outputs.includes(file)) notify(`${file}: holds no replies; skipped.`);
    if (outputs.length === 0)
      throw new InputError(`${path}: no IaC-Eval result CSV or JSONL of replies in this folder.`);
    return outputs.flatMap((file) => readPath(file, scenarios, options));
  }
  const replies = /\.(jsonl?|ndjson)$/i.test(path)
    ? readReplyLines(path, scenarios, options)
    : readIacEval(path, labelFor(path, options));
  if (replies.length === 0) throw new InputError(`${path}: holds no replies.`);
  return replies;
}

/** IaC-Eval's own runs are stored as `<model>/result.csv`. */
function labelFor(file: string, { model }: ImportOptions): string {
  const { name } = parse(file);
  const label = model ?? (/^results?$/i.test(name) ? basename(dirname(resolve(file))) : name);
  return checked(safeName, label.normalize(), () => `${file}: the model's label (set it with --model)`);
}

function readReplyLines(file: string, scenarios: Map<string, Scenario>, options: ImportOptions): Imported[] {
  const line = z
    .object({
      model: options.model ? typedName.default(options.model) : typedName,
      scenario_id: typedName,
      reply: z.string().nullable(),
      sample: z.coerce.number().int().positive("samples count from 1").nullish(),
      wording: keyword(z.enum(WORDINGS)).nullish(),
      finish_reason: z.string().nullish(),
    })
    // Vendors give null for a refusal. Without a reason, it may as well be a call that failed.
    .refine(({ reply, finish_reason }) => reply !== null || finish_reason, "a reply of null needs a finish_reason");
  const seen = new Map<string, number>();
  const replies = readJsonLines(file, line).map(
    ({ line, value: { reply, finish_reason, sample, wording, ...named } }): Imported => {
      const set = scenarios.get(named.scenario_id)?.set ?? "imported";
      const first: Cell = { ...named, set, wording: wording ?? "default", sample: 1 };
      seen.set(cellId(first), (seen.get(cellId(first)) ?? 0) + 1);
      return {
        where: `${file}:${line}`,
        cell: { ...first, sample: sample ?? seen.get(cellId(first))! },
        reply: reply ?? "",
        finish_reason,
      };
    },
  );
  const unknown = replies.filter(({ cell }) => !scenarios.has(cell.scenario_id));
  if (unknown[0]) {
    notify(
      `${unknown[0].where}: ${unknown.length} replies answer scenarios that are not in prompts/, such as "${unknown[0].cell.scenario_id}". They form the set "imported".`,
    );
  }
  return replies;
}

function assertNoClash(study: Study, imported: Imported[], replace = false): void {
  // Some file systems ignore case, so names that differ in case alone would share a folder there.
  const spellings = new Map(listCells(study).map((cell) => [cellId(cell).toLowerCase(), cellId(cell)]));
  const existing = new Set(spellings.values());
  const claimed = new Map<string, Imported>();
  for (const one of imported) {
    const id = cellId(one.cell);
    const [spelling = id, rival] = [spellings.get(id.toLowerCase()), claimed.get(id)];
    if (spelling !== id)
      throw new InputError(`${one.where}: ${id} differs from ${spelling} in letter case alone. Use one spelling.`);
    if (rival && rival.reply !== one.reply)
      throw new InputError(
        `${one.where}: ${rival.where} has another reply for ${id}. Give them different samples or models.`,
      );
    if (!replace && existing.has(id) && readReply(study, one.cell)?.reply !== one.reply) {
      throw new InputError(
        `${one.where}: the study has another reply for ${id}. Use another label or sample, or pass --replace.`,
      );
    }
    spellings.set(id.toLowerCase(), id);
    claimed.set(id, one);
  }
}
