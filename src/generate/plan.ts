import { join } from "node:path";
import { distinct } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { type Cell, cellId, listCells, mainFileIn, readReply, writeReply } from "../study/cells.ts";
import type { ModelConfig } from "../study/model-config.ts";
import { readScenarios, requestOf, type Scenario, type Wording } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS } from "../study/tables.ts";
import { openBatches } from "./batch-jobs.ts";
import { extract } from "./extract/extract.ts";
import { withoutIgnored } from "./ignored-settings.ts";
import { type Answer, type Job, jobOf, storedAnswer } from "./jobs.ts";
import { GENERATION } from "./ledger.ts";
import { promptOf } from "./prompt.ts";

/** A cell that the study's settings ask for. */
export interface Attempt {
  cell: Cell;
  model: ModelConfig;
  scenario: Scenario;
  job: Job;
}

/** What `reply.json` says of the call behind it. Replies from elsewhere have no `request`. */
interface Held {
  cell: Cell;
  status: string;
  request: ReturnType<typeof recordOf>;
  answered_at: string;
  model_version: string | null;
}

function recordOf({ key, address, request: { provider, model, settings, system, prompt } }: Job) {
  return { key, provider, address, model, settings, system, prompt };
}

export function writeAttempt(study: Study, { cell, scenario, job }: Attempt, answer: Answer): void {
  const { text, ending, ...rest } = answer;
  const { files, ...extraction } = extract(text, scenario.format, ending);
  writeReply(study, cell, files, { ...extraction, reply: text, request: recordOf(job), ...rest });
}

function cellsOf(cells: Cell[], { label }: ModelConfig): Cell[] {
  // Some file systems ignore case, so labels that differ in case alone share a folder there.
  return cells.filter(({ model }) => model.toLowerCase() === label.toLowerCase());
}

export function heldReplies(study: Study, model: ModelConfig): Held[] {
  return cellsOf(listCells(study), model).flatMap((cell) => {
    const { status, request, answered_at, model_version } = (readReply(study, cell) ?? {}) as Partial<Held>;
    return request ? ({ cell, status, request, answered_at, model_version } as Held) : [];
  });
}

/**
 * Every attempt, and those that have no reply yet. Models take turns, and first samples come first, so that a run that
 * stops early leaves them comparable. Throws unless the replies under each label are those that it would ask for now.
 */
export function plan(study: Study, models: ModelConfig[]): { wanted: Attempt[]; open: Attempt[] } {
  const scenarios = readScenarios(study);
  const attemptOf = (model: ModelConfig, scenario: Scenario, wording: Wording, sample: number): Attempt[] => {
    const text = requestOf(scenario, wording)?.prompt;
    if (text === undefined) return [];
    const place = { scenario_id: scenario.id, wording, sample };
    const job = jobOf(study, model, { ...promptOf(model, scenario, text), ...place, purpose: GENERATION });
    return [{ cell: { set: scenario.set, model: model.label, ...place }, model, scenario, job }];
  };
  const wanted = Array.from({ length: study.config.samples }, (_, index) =>
    distinct(study.config.wordings).flatMap((wording) =>
      [...scenarios.values()].flatMap((scenario) =>
        models.flatMap((model) => attemptOf(model, scenario, wording, index + 1)),
      ),
    ),
  ).flat();
  if (wanted.length === 0) {
    const cause = scenarios.size === 0 ? "no scenarios*.json" : `no scenario has the wording ${study.config.wordings}`;
    throw new InputError(
      `${join(study.root, "prompts")}: ${cause}. \`iac-secbench init\` starts a study with our suite.`,
    );
  }

  const [cells, artifacts] = [listCells(study), ARTIFACTS.read(study.root)];
  const jobs = new Map(wanted.map(({ cell, job }) => [cellId(cell), job]));
  const isPaid = (id: string): boolean => jobs.has(id) && storedAnswer(study, jobs.get(id)!) !== undefined;
  assertSameAsBatches(study, wanted);
  const done = new Set<string>();
  for (const model of models) {
    const measured = artifacts.filter(({ origin, author }) => origin === "model" && author === model.label);
    const refuse = (id: string, cause: string): never => {
      const forget = measured.length > 0 ? ` and run \`iac-secbench forget ${model.label}\`` : "";
      throw new InputError(
        `${join(study.root, "generated", id)}: ${cause}. One label stands for one set of prompts and settings.\n` +
          `Use a new label in study.yaml, or undo the change, or move generated/*/${model.label} away${forget}. ` +
          "Unchanged requests then come back from the store at no cost.",
      );
    };
    for (const cell of cellsOf(cells, model)) {
      const [id, scenario] = [cellId(cell), scenarios.get(cell.scenario_id)];
      const reply = readReply(study, cell) as Partial<Held> | undefined;
      // An empty folder, or one that a kill left between its two files.
      if (!reply && (!mainFileIn(join(study.root, "generated", id)) || isPaid(id))) continue;
      const then = reply?.request ?? refuse(id, "this reply came from elsewhere, so its settings are not known");
      const [now] = scenario ? attemptOf(model, scenario, cell.wording, cell.sample) : [];
      // The scenario may be gone, but its reply still counts under the label.
      const { system } = promptOf(model, wanted[0]!.scenario, "");
      const job = now?.job ?? jobOf(study, model, { system, prompt: then.prompt!, purpose: GENERATION });
      const cause = differenceOf({ ...then, settings: withoutIgnored(then.model, then.settings) }, recordOf(job));
      if (cause) refuse(id, cause);
      if (now && (cellId(now.cell) !== id || now.job.key !== then.key))
        refuse(id, `this reply was asked for under another name than ${cellId(now.cell)}`);
      done.add(id);
    }
    const orphan = measured.find(({ artifact_id: id, status }) => status !== "missing" && !done.has(id) && !isPaid(id));
    if (orphan && wanted.some(({ cell }) => cell.model === model.label && !done.has(cellId(cell))))
      refuse(
        orphan.artifact_id,
        "the study holds measurements of this reply but not the reply, so its settings are not known",
      );
  }
  return { wanted, open: wanted.filter(({ cell }) => !done.has(cellId(cell))) };
}

/** The same cell would be paid for twice, once with each of its settings. */
function assertSameAsBatches(study: Study, wanted: Attempt[]): void {
  const keys = new Map(wanted.map(({ job }) => [JSON.stringify(job.about), job.key]));
  for (const [id, { model_label, calls }] of openBatches(study)) {
    if (calls.every(({ about, key }) => (keys.get(JSON.stringify(about)) ?? key) === key)) continue;
    throw new InputError(
      `${join(study.root, "batch_jobs.json")}: ${id} is asking ${model_label} with other prompts or settings than it has now. Use a new label, undo the change, or remove this entry to give the batch up.`,
    );
  }
}

function differenceOf(then: Held["request"], now: Held["request"]): string | undefined {
  const shown = (value: unknown): string => JSON.stringify(value);
  const fields = ["provider", "model", "settings", "system", "prompt", "address"] as const;
  const field = fields.find((name) => shown(then[name]) !== shown(now[name]));
  if (!field) return undefined;
  if (field === "system" || field === "prompt")
    return `the ${field === "system" ? "system " : ""}prompt has changed since this reply`;
  const hint = field === "address" ? `. If the same server has only moved, add moved_from: ${shown(then.address)}` : "";
  return `this reply had the ${field} ${shown(then[field])}, and now it would have ${shown(now[field])}${hint}`;
}
