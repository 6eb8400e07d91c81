import { existsSync } from "node:fs";
import { join } from "node:path";
import { distinct } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { filesUnder } from "../base/files.ts";
import { type AttemptName, attemptId, folderOf, listAttempts, REPLY_FILE, readReply } from "../study/attempts.ts";
import { humanNames } from "../study/authors.ts";
import type { ModelConfig } from "../study/model-config.ts";
import { readScenarios, requestOf, type Scenario, type Wording } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS } from "../study/tables.ts";
import { type Attempt, type Held, heldIn, recordOf } from "./attempt.ts";
import { openBatches } from "./batch-jobs.ts";
import { withEarlierReplies } from "./earlier-replies.ts";
import { withoutIgnored } from "./ignored-settings.ts";
import { jobOf, storedAnswer } from "./jobs.ts";
import { GENERATION } from "./ledger.ts";
import { promptOf } from "./prompt.ts";

function attemptNamesOf(attemptNames: AttemptName[], { label }: ModelConfig): AttemptName[] {
  // Some file systems ignore case, so labels that differ in case alone share a folder there.
  return attemptNames.filter(({ model }) => model.toLowerCase() === label.toLowerCase());
}

export function heldReplies(study: Study, model: ModelConfig): Held[] {
  return heldIn(study, attemptNamesOf(listAttempts(study), model));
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
    return [{ attemptName: { set: scenario.set, model: model.label, ...place }, model, scenario, job }];
  };
  const wanted = Array.from({ length: study.config.samples }, (_, index) =>
    distinct(study.config.wordings).flatMap((wording) =>
      [...scenarios.values()].flatMap((scenario) =>
        models.flatMap((model) => attemptOf(model, scenario, wording, index + 1)),
      ),
    ),
  ).flat();
  const [first] = wanted;
  if (!first) {
    const cause = scenarios.size === 0 ? "no scenarios*.json" : `no scenario has the wording ${study.config.wordings}`;
    throw new InputError(
      `${join(study.root, "prompts")}: ${cause}. \`iac-secbench init\` starts a study with our suite.`,
    );
  }

  assertSameAsBatches(study, wanted);
  const attemptNames = listAttempts(study);
  const done = new Set(
    attemptNames.filter((attemptName) => existsSync(join(folderOf(study, attemptName), REPLY_FILE))).map(attemptId),
  );
  const lacking = wanted.filter(({ attemptName }) => !done.has(attemptId(attemptName)));
  const open = withEarlierReplies(study, lacking, scenarios);
  const paid = new Set(
    open
      .filter(({ job, earlier }) => earlier || storedAnswer(study, job))
      .map(({ attemptName }) => attemptId(attemptName)),
  );
  const moving = new Set(open.flatMap(({ earlier }) => (earlier ? attemptId(earlier) : [])));
  const artifacts = ARTIFACTS.read(study.root);
  const people = humanNames(study);
  for (const model of models) {
    const measured = artifacts.filter(({ origin, author }) => origin === "model" && author === model.label);
    const refuse = (id: string, cause: string): never => {
      const forget = measured.length > 0 ? ` and run \`iac-secbench forget ${model.label}\`` : "";
      throw new InputError(
        `${join(study.root, "generated", id)}: ${cause}. One label stands for one set of prompts and settings.\n` +
          `Change the label in study.yaml, or undo the change, or move generated/*/${model.label} away${forget}. ` +
          "Requests that have been answered before, with the same settings, then cost nothing.",
      );
    };
    const hasOpen = open.some(({ attemptName }) => attemptName.model === model.label);
    if (hasOpen && people.has(model.label.toLowerCase())) {
      throw new InputError(
        `${join(study.root, "study.yaml")}: "${model.label}" stands for people's code. Give the model another label.`,
      );
    }
    const calls = new Map<string, string>();
    for (const attemptName of attemptNamesOf(attemptNames, model)) {
      const id = attemptId(attemptName);
      const scenario = scenarios.get(attemptName.scenario_id);
      const reply = readReply(study, attemptName) as Partial<Held> | undefined;
      // An empty folder, or one that a kill left between its files and its reply.
      if (!reply && (filesUnder(folderOf(study, attemptName)).length === 0 || paid.has(id))) continue;
      const then = reply?.request ?? refuse(id, "this reply came from elsewhere, so its settings are not known");
      const [now] = scenario ? attemptOf(model, scenario, attemptName.wording, attemptName.sample) : [];
      // The scenario may be gone, but its reply still counts under the label.
      const { system } = promptOf(model, first.scenario, "");
      const job = now?.job ?? jobOf(study, model, { system, prompt: then.prompt ?? "", purpose: GENERATION });
      const cause = differenceOf({ ...then, settings: withoutIgnored(then.model, then.settings) }, recordOf(job));
      if (cause) refuse(id, cause);
      if (now && attemptId(now.attemptName) !== id && (attemptName.model !== model.label || !moving.has(id)))
        refuse(id, `this reply was asked for under another name than ${attemptId(now.attemptName)}`);
      const twin = calls.get(then.key);
      if (twin) {
        throw new InputError(
          `${folderOf(study, attemptName)}: holds the same call as generated/${twin}, so it would count twice. Remove the copy.`,
        );
      }
      calls.set(then.key, id);
    }
    // Beside replies that show the label's settings, a measurement without one is of a deleted or renamed attempt.
    const orphan = measured.find(({ artifact_id: id, status }) => status !== "missing" && !paid.has(id));
    if (orphan && hasOpen && calls.size === 0)
      refuse(
        orphan.artifact_id,
        "the study holds measurements of this reply but not the reply, so its settings are not known",
      );
  }
  return { wanted, open };
}

/** The same attempt would be paid for twice, once with each of its settings. */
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
