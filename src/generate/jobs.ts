import { InputError } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import { openStore } from "../base/store.ts";
import type { ModelConfig } from "../study/model-config.ts";
import type { Study } from "../study/study.ts";
import { ASSUMED_MAX_TOKENS, type Bill, BYTES_PER_TOKEN, charged, costOf } from "./bill.ts";
import { endpointOf, settingsOf } from "./call.ts";
import { withoutIgnored } from "./ignored-settings.ts";
import { FAILED, ledgerOf } from "./ledger.ts";
import { priceOf } from "./prices.ts";
import type { CallResult, Completion, Failure, ModelRequest, Prompt, Usage } from "./providers/provider.ts";
import { versionConflict } from "./versions.ts";

export interface Question extends Prompt {
  /** What the call is for, such as `judge`. It goes into the usage log. */
  purpose: string;
  /** What is asked about. Equal prompts with different ids get replies of their own. */
  scenario_id?: string;
  wording?: string;
  /** From 1. Each sample is a call of its own. */
  sample?: number;
}

export interface Job extends Bill {
  model: ModelConfig;
  series: string;
  request: ModelRequest;
  /** The server's address as it is on record, which outlasts a move. */
  address: string;
}

export interface Answer extends Completion {
  /** US dollars, or null without a price or the vendor's counts. */
  cost: number | null;
  batch: boolean;
  answered_at: string;
}

export function jobOf(study: Study, model: ModelConfig, question: Question): Job {
  const { system = "", prompt, purpose, scenario_id = null, wording = null, sample = 1 } = question;
  const settings = settingsOf(model);
  const request = {
    ...endpointOf(model, study.config),
    model: model.model,
    settings: withoutIgnored(model.model, settings),
    max_tokens: model.max_tokens,
    system,
    prompt,
  };
  const about = { model: model.label, scenario_id, wording, sample, purpose };
  const address = model.moved_from?.replace(/\/+$/, "") ?? request.base_url;
  // The key has the settings as the study gives them, so that it outlasts news of which ones a model ignores.
  const key = hashOf([about, request.provider, address, request.model, settings, system, prompt]);
  const series = hashOf([model.label, purpose, request.provider, address, request.model]);
  return { key, series, about, model, request, address, ...pricesOf(study, model, request) };
}

export function bytesOf({ system = "", prompt }: Prompt): number {
  return Buffer.byteLength(system + prompt);
}

/** As they stand now. A price can change during a run. */
export function pricesOf({ config }: Study, model: ModelConfig, prompt: Prompt): Pick<Bill, "price" | "max_cost"> {
  const bytes = bytesOf(prompt);
  // No token is shorter than a byte, and the reply may fill its limit.
  const mostInput = bytes + 50;
  return {
    price: priceOf(config, model, bytes / BYTES_PER_TOKEN),
    max_cost: costOf(priceOf(config, model, mostInput), mostInput, model.max_tokens ?? ASSUMED_MAX_TOKENS),
  };
}

export function assertPriced({ root, config }: Study, model: ModelConfig): void {
  if (config.max_cost_usd === undefined || priceOf(config, model)) return;
  throw new InputError(
    `${root}/study.yaml: max_cost_usd cannot hold, as ${model.label} has no price. Add to prices, in dollars per million tokens: "${model.label}": { input: 0, output: 0 }`,
  );
}

export function storedAnswer(study: Study, { key }: Bill): Answer | undefined {
  return openStore<Answer>(study.store, "answers").get(key);
}

function costAt({ price }: Bill, usage: Usage, batch: boolean): number | null {
  return charged(costOf(price, usage.prompt_tokens, usage.completion_tokens), batch);
}

/**
 * Takes the result of a call into the study. A reply is stored first and logged second, so that a kill between the two
 * loses nothing. A failure that may have been billed is logged, so that the cap counts it. `batchedAt` is when the
 * call's batch was sent, if it had one.
 */
export function settle(study: Study, bill: Bill, given: CallResult, batchedAt?: string): Answer | Failure {
  const batch = batchedAt !== undefined;
  const now = new Date().toISOString();
  const result = "failure" in given ? given : fromSameModel(study, bill, given);
  if ("failure" in result) {
    const { usage } = result;
    if (!usage) return result;
    const failed = { ...bill, about: { ...bill.about, purpose: FAILED } };
    const cost = costAt(bill, usage, batch);
    // A batch may be collected twice, and its own time makes that one call in the log.
    logAnswer(study, failed, { usage, finish_reason: FAILED, cost, batch, answered_at: batchedAt ?? now });
    return result;
  }
  const answer = storedAnswer(study, bill) ?? {
    ...result,
    cost: costAt(bill, result.usage, batch),
    batch,
    answered_at: now,
  };
  openStore<Answer>(study.store, "answers").put(bill.key, answer);
  logAnswer(study, bill, answer);
  return answer;
}

/** Another model's reply is no answer for this label. It was paid for, so it is kept apart. */
function fromSameModel(study: Study, bill: Bill, completion: Completion): CallResult {
  const conflict = versionConflict(study, bill, completion.model_version);
  if (!conflict) return completion;
  openStore(study.store, "set-aside").put(hashOf([bill.key, completion]), { ...bill.about, ...completion });
  return { failure: "model", message: conflict, usage: completion.usage };
}

type Logged = Pick<Answer, "usage" | "finish_reason" | "cost" | "batch" | "answered_at">;

export function logAnswer(study: Study, bill: Bill, { usage, finish_reason, cost, batch, answered_at }: Logged): void {
  ledgerOf(study).record({
    ...bill.about,
    ...usage,
    finish_reason,
    batch,
    cost_usd: cost,
    max_cost_usd: cost === null ? (charged(bill.max_cost, batch) ?? undefined) : undefined,
    request: bill.key,
    answered_at,
  });
}
