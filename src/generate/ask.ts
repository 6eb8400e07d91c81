import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError } from "../base/errors.ts";
import { openStore } from "../base/store.ts";
import { notify } from "../base/terminal.ts";
import { dispatchOne, type Route } from "../jobs/dispatch.ts";
import { modelNamed } from "../study/config.ts";
import type { ModelConfig } from "../study/model-config.ts";
import type { Study } from "../study/study.ts";
import { dollars } from "./bill.ts";
import { type CallInput, callNeed, callService, settingsOf } from "./call.ts";
import {
  type Answer,
  assertPriced,
  type Job,
  jobOf,
  logAnswer,
  pricesOf,
  type Question,
  settle,
  storedAnswer,
} from "./jobs.ts";
import { EVERY_MODEL, type Lane, laneOf } from "./lane.ts";
import { ledgerOf } from "./ledger.ts";
import type { CallResult, Failure } from "./providers/provider.ts";
import { versionConflict } from "./versions.ts";

export type { Answer, Question };

/** No reply was had and nothing was stored, so a rerun asks again. The user has been told why, once per cause. */
export class NoAnswer extends Error {}

export interface Asker {
  model: ModelConfig;
  /** Rejects with `NoAnswer`. A refusal or a truncation is an answer: see `ending`. Ask all at once; calls queue. */
  ask(question: Question): Promise<Answer>;
  /** The answer if it has been paid for already. Calls nobody. */
  stored(question: Question): Answer | undefined;
}

/** `model` is a label in `study.yaml`, a preset's name, or settings. */
export function asker(study: Study, model: string | ModelConfig): Asker {
  const config = typeof model === "string" ? modelNamed(study.config, model) : model;
  if (!config) {
    const labels = study.config.models.map(({ label }) => label).join(", ") || "none";
    throw new InputError(`${study.root}/study.yaml: no model or preset "${model}". Its models: ${labels}.`);
  }
  assertPriced(study, config);
  return {
    model: config,
    ask: async (question) => answer(study, jobOf(study, config, question)),
    stored: (question) => storedAnswer(study, jobOf(study, config, question)),
  };
}

const FAILURES_IN_A_ROW = 5;
/** Seconds. */
const LONGEST_WAIT = 300;
/** By key, so that a question that is asked twice at once is paid for once. */
const underWay = new WeakMap<Study, Map<string, Promise<Answer>>>();

export async function answer(study: Study, job: Job): Promise<Answer> {
  const lane = laneOf(study, job.request);
  const stored = storedAnswer(study, job);
  if (stored) {
    logAnswer(study, job, stored);
    const conflict = versionConflict(study, job, stored.model_version);
    if (conflict) throw noAnswer(lane, `${job.about.model}: a stored reply is left out (${conflict}).`);
    return stored;
  }
  const calls = underWay.get(study) ?? new Map<string, Promise<Answer>>();
  const call = calls.get(job.key) ?? queued(study, job, lane).finally(() => calls.delete(job.key));
  underWay.set(study, calls.set(job.key, call));
  return call;
}

function noAnswer(lane: Lane, message: string): NoAnswer {
  lane.tellOnce(message);
  return new NoAnswer(message);
}

/** Calls that failed in earlier runs go last, so that a few prompts cannot stop a model at the same place in every run. */
async function queued(study: Study, job: Job, lane: Lane): Promise<Answer> {
  const { label } = job.model;
  if (JSON.stringify(job.request.settings) !== JSON.stringify(settingsOf(job.model)))
    lane.tellOnce(`${label}: ${job.request.model} ignores temperature, top-p and top-k, so they are not sent.`);
  const failedRuns = openStore<number>(study.store, "failed-runs");
  const earlier = failedRuns.get(job.key) ?? 0;
  if (earlier > 0) await nextTurn();
  const run = async (): Promise<Answer> => {
    const result = await withRetries(study, job, lane);
    if (!("failure" in result)) {
      lane.failures.delete(label);
      return result;
    }
    failedRuns.put(job.key, earlier + 1);
    stopIfHopeless(job, lane, result);
    const { scenario_id } = job.about;
    const which = scenario_id && (result.failure === "transport" || result.usage) ? ` to ${scenario_id}` : "";
    throw noAnswer(lane, lane.whyStopped(label) ?? `${label}: no reply${which} (${result.message}).`);
  };
  return lane.queue.add(run, { priority: -earlier });
}

async function withRetries(study: Study, job: Job, lane: Lane): Promise<Answer | Failure> {
  const { retries = 4 } = study.config.limits[job.request.provider] ?? {};
  for (let attempt = 0; ; attempt++) {
    const result = await withinCap(study, job, lane);
    if (!("failure" in result) || result.failure !== "transport") return result;
    const isLast = attempt >= retries;
    // The server's own wait holds for the next call too, even when this one is given up.
    const wait = result.retry_after ?? (isLast ? 0 : Math.min(2 ** attempt, 60));
    if (wait > LONGEST_WAIT) return result;
    if (wait > 0) notify(`${job.about.model}: waiting ${Math.ceil(wait)} s (${result.message}).`);
    lane.pause(wait);
    if (isLast) return result;
  }
}

/** Each attempt may be billed, so each has to fit under the cap. */
async function withinCap(study: Study, planned: Job, lane: Lane): Promise<Answer | Failure> {
  const job = { ...planned, ...pricesOf(study, planned.model, planned.request) };
  const { label } = job.model;
  // Without a price there is no cap: see `assertPriced`.
  const release = await ledgerOf(study).reserve(job.max_cost ?? 0);
  const atCap = `${label}: stopped at the spending cap of $${study.config.max_cost_usd}, as its next call could cost up to ${dollars(job.max_cost)}. Raise max_cost_usd in study.yaml and run again.`;
  if (!release) lane.stop(label, atCap);
  try {
    if (await lane.turn(label)) return await call(study, job);
    throw noAnswer(lane, lane.whyStopped(label) ?? atCap);
  } finally {
    release?.();
  }
}

/**
 * One attempt, here or on a worker. Limits, retries and the cap stay here, so they hold for all workers together. They
 * stand between the look-up and the call, which is why calls are dispatched one by one and not by a `JobRunner`.
 */
function call(study: Study, job: Job): Promise<Answer | Failure> {
  const { key, request } = job;
  const route: Route<CallInput, CallResult> = {
    runsOn: study.queue ?? callService(request),
    need: callNeed(request),
    lost: (message) => ({ failure: "request", message }),
    isFailure: (result) => "failure" in result,
  };
  return dispatchOne(route, key, request, (result) => settle(study, job, result));
}

/** Stops the calls that would fail in the same way. */
function stopIfHopeless({ model: { label }, request }: Job, lane: Lane, fault: Failure): void {
  // A rejection costs neither time nor money, so any number of them may follow each other.
  const isCostly = fault.failure === "transport" || fault.usage !== undefined;
  const failures = (lane.failures.get(label) ?? 0) + Number(isCostly);
  lane.failures.set(label, failures);
  const stopped = `${label}: stopped (${fault.message}).`;
  if (fault.failure === "provider") {
    const key = request.api_key_env
      ? `the key in ${request.api_key_env} and its quota`
      : "whether it needs api_key_env";
    const advice = `Check ${key}, and run again.`;
    lane.stop(EVERY_MODEL, `${request.provider} at ${request.base_url}: stopped (${fault.message}). ${advice}`);
  } else if (fault.failure === "model") {
    const advice = ` Check that ${request.base_url} serves "${request.model}" to you and has not retired it, and its quota.`;
    lane.stop(label, fault.status ? stopped + advice : stopped);
  } else if (fault.retry_after !== undefined && fault.retry_after > LONGEST_WAIT) {
    lane.stop(label, `${stopped} The server asks for a wait of ${Math.ceil(fault.retry_after)} s. Run again after it.`);
  } else if (failures >= FAILURES_IN_A_ROW || /ECONNREFUSED|ENOTFOUND/.test(fault.message)) {
    lane.stop(
      label,
      `${label}: stopped, as ${request.base_url} keeps failing (${fault.message}). Run again when it answers.`,
    );
  }
}
