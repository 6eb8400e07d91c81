import { distinct, groupBy } from "../base/collections.ts";
import { notify, print, progress } from "../base/terminal.ts";
import { attemptId } from "../study/attempts.ts";
import type { ModelConfig } from "../study/model-config.ts";
import type { Study } from "../study/study.ts";
import { answer, NoAnswer } from "./ask.ts";
import { type Attempt, type Held, writeAttempt } from "./attempt.ts";
import { openBatches } from "./batch-jobs.ts";
import { collectBatches, submitBatches } from "./batches.ts";
import { dollars } from "./bill.ts";
import { PROVIDERS } from "./call.ts";
import { takeEarlierReplies } from "./earlier-replies.ts";
import { estimateTable } from "./estimate.ts";
import { assertPriced, storedAnswer } from "./jobs.ts";
import { callOf, ledgerOf } from "./ledger.ts";
import { heldReplies, plan } from "./plan.ts";
import { keyOf } from "./providers/connection.ts";
import { holdToReplies } from "./versions.ts";

interface GenerateOptions {
  models?: string[];
  dryRun?: boolean;
  batch?: boolean;
}

/** Asks each model for the replies that the study lacks. Returns false if some are still lacking. */
export async function generate(study: Study, options: GenerateOptions = {}): Promise<boolean> {
  const models = study.config.models.filter(({ label }) => options.models?.includes(label) ?? true);
  if (models.length === 0) {
    print(`generate: study.yaml names no ${options.models ? "such " : ""}models, so there is nothing to ask.`);
    return true;
  }
  for (const { label, temperature, extra } of models) {
    if (study.config.samples > 1 && (temperature === 0 || extra?.seed !== undefined))
      notify(`${label}: at temperature 0 or with a fixed seed, its samples will be near copies of each other.`);
  }
  if (options.dryRun) return dryRun(study, models, options.batch ?? false);
  for (const model of models) assertPriced(study, model);
  const { wanted, open: lacking } = plan(study, models);
  takeEarlierReplies(study, lacking);
  const open = lacking.filter(({ earlier }) => !earlier);
  for (const [series, [first]] of groupBy(wanted, ({ job }) => job.series)) {
    const stored = open.flatMap(({ attemptName, model, job }) => {
      const answer = model === first.model ? storedAnswer(study, job) : undefined;
      return answer ? { attemptName, model_version: answer.model_version } : [];
    });
    holdToReplies(study, series, [...heldReplies(study, first.model), ...stored]);
  }
  const restored = open.filter(({ job }) => storedAnswer(study, job)).length;
  if (restored > 0) notify(`generate: ${restored} replies come from the store, where the same requests left them.`);
  await collectBatches(study, options.models);
  await ask(study, open, options.batch ?? false);
  return sumUp(study, models, wanted, open);
}

/** The attempts that have no stored reply and wait in no batch. */
function unpaidOf(study: Study, attempts: Attempt[]): Attempt[] {
  const waiting = new Set(openBatches(study).flatMap(([, { calls }]) => calls.map(({ key }) => key)));
  return attempts.filter(({ job, earlier }) => !earlier && !waiting.has(job.key) && !storedAnswer(study, job));
}

function dryRun(study: Study, models: ModelConfig[], batch: boolean): true {
  const { wanted, open } = plan(study, models);
  const unpaid = unpaidOf(study, open);
  print(estimateTable(study, wanted, unpaid, batch));
  const cap = study.config.max_cost_usd;
  if (cap !== undefined)
    print(`The cap is ${dollars(cap)}, of which ${dollars(Math.max(ledgerOf(study).left(), 0))} is left.`);
  const unpriced = distinct(unpaid.flatMap(({ attemptName, job }) => (job.price ? [] : attemptName.model)));
  if (unpriced.length > 0) notify(`No price for ${unpriced.join(", ")}. Add it under prices in study.yaml.`);
  const unset = distinct(unpaid.flatMap(({ job: { request } }) => (keyOf(request) ? [] : (request.api_key_env ?? []))));
  if (unset.length > 0 && !study.queue) notify(`Not set in the environment: ${unset.join(", ")}.`);
  return true;
}

async function ask(study: Study, open: Attempt[], batch: boolean): Promise<void> {
  const stored = open.filter(({ job }) => storedAnswer(study, job));
  const unpaid = unpaidOf(study, open);
  const isBatched = ({ model }: Attempt): boolean => batch && PROVIDERS[model.provider].batches !== undefined;
  const live = unpaid.filter((attempt) => !isBatched(attempt));
  if (batch && live.length > 0)
    notify(
      `Batches are for Anthropic and OpenAI; asking ${distinct(live.map(({ attemptName }) => attemptName.model)).join(", ")} directly.`,
    );
  await submitBatches(study, unpaid.filter(isBatched));
  const step = progress("generate", stored.length + live.length);
  await Promise.all(
    [...stored, ...live].map(async (attempt) => {
      try {
        writeAttempt(study, attempt, await answer(study, attempt.job));
        step();
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
      }
    }),
  );
}

function sumUp(study: Study, models: ModelConfig[], wanted: Attempt[], open: Attempt[]): boolean {
  const held = new Map(models.map((model) => [model.label, heldReplies(study, model)]));
  const replies = [...held.values()].flat();
  const calls = new Set(replies.map(({ request, answered_at }) => callOf({ request: request.key, answered_at })));
  warnOfSharedCalls(replies);
  const ledger = ledgerOf(study);
  ledger.refile((row) => (held.has(row.model) ? calls.has(callOf(row)) : undefined));

  const statuses = new Map(
    replies.map(({ attemptName, status }) => [attemptId(attemptName), status === "ok" ? "with code" : status]),
  );
  const lacking = wanted.filter(({ attemptName }) => !statuses.has(attemptId(attemptName)));
  if (lacking.length > 0) notify(`generate: ${lacking.length} replies are still to come. Run it again to get them.`);
  const unpaid = new Set(unpaidOf(study, open).map(({ attemptName }) => attemptId(attemptName)));
  const stateOf = (one: Attempt): string =>
    statuses.get(attemptId(one.attemptName)) ??
    (unpaid.has(attemptId(one.attemptName)) ? "without a reply" : "in a batch");
  for (const [label, attempts] of groupBy(wanted, ({ attemptName }) => attemptName.model)) {
    print(
      `generate: ${label}: ${[...groupBy(attempts, stateOf)].map(([state, some]) => `${some.length} ${state}`).join(", ")}`,
    );
    const version = held.get(label)?.find(({ model_version }) => model_version)?.model_version;
    if (version && !attempts.some(({ model }) => version.includes(model.model)))
      notify(`${label}: the server says that its replies come from "${version}".`);
  }
  const unknown = ledger.rows().filter((row) => row.cost_usd === null).length;
  const known = ledger.rows().reduce((total, row) => total + (row.cost_usd ?? 0), 0);
  const spent = [known > 0 && dollars(known), unknown > 0 && `${unknown} calls of unknown cost`].filter(Boolean);
  if (spent.length > 0) print(`generate: this study so far: ${spent.join(" and ")}`);
  return lacking.length === 0;
}

/** A label that took another's replies shares them with it, if that one returns to `study.yaml`. */
function warnOfSharedCalls(replies: Held[]): void {
  const shared = [...groupBy(replies, ({ request }) => request.key).values()].filter(({ length }) => length > 1);
  const byLabels = groupBy(shared, (copies) => copies.map(({ attemptName }) => attemptName.model).join(" and "));
  for (const [labels, { length }] of byLabels)
    notify(`${labels} share ${length} replies. For calls of its own, remove the folders of the label that took them.`);
}
