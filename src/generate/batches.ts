import { randomUUID } from "node:crypto";
import { groupBy } from "../base/collections.ts";
import { FORMAT_VERSION } from "../base/store.ts";
import { notify } from "../base/terminal.ts";
import { sum } from "../stats/descriptive.ts";
import type { ProviderName } from "../study/model-config.ts";
import type { Study } from "../study/study.ts";
import type { Attempt } from "./attempt.ts";
import { type BatchJob, openBatches, readBatchJobs, updateBatchJobs } from "./batch-jobs.ts";
import { isTooLarge, queueOf, roomAfter } from "./batch-queue.ts";
import { charged, dollars } from "./bill.ts";
import { callNeed, endpointOf, PROVIDERS } from "./call.ts";
import { estimate } from "./estimate.ts";
import { bytesOf, settle } from "./jobs.ts";
import { ledgerOf } from "./ledger.ts";
import { checkEnding } from "./providers/check-reply.ts";
import { shown } from "./providers/connection.ts";
import { failureOf } from "./providers/faults.ts";
import type { Batches, EndedBatch, Failure } from "./providers/provider.ts";

/** Well under both vendors' limits on requests and bytes. */
const BATCH_SIZE = 5000;
/** How long a new batch may take to show in the vendor's list. */
const LISTING_DELAY = 2 * 60_000;
const CLOCK_SKEW = 60 * 60_000;

function batchesAt(provider: ProviderName): Batches {
  const { batches } = PROVIDERS[provider];
  if (!batches) throw new Error(`${provider} has no batches`);
  return batches;
}

/** Batches by model and set, with as many calls as the account's queue holds and the cap allows at their dearest. */
export async function submitBatches(study: Study, attempts: Attempt[]): Promise<void> {
  const stopped = new Set<string>();
  for (const group of groupBy(attempts, ({ attemptName }) => `${attemptName.set}/${attemptName.model}`).values()) {
    const [first] = group;
    if (stopped.has(callNeed(first.job.request))) continue;
    const fault = await submitInParts(study, withinCap(study, first, withinQueue(study, first, group)));
    if (fault?.failure === "provider" || fault?.retry_after) stopped.add(callNeed(first.job.request));
  }
}

function withinQueue(study: Study, first: Attempt, group: Attempt[]): Attempt[] {
  const { waiting, room } = queueOf(study, first.job.request);
  let queued = waiting;
  const allowed = group.filter(({ job }) => {
    const isAlone = queued === 0;
    queued += bytesOf(job.request);
    return isAlone || queued <= room;
  });
  if (allowed.length < group.length) {
    notify(
      `${first.attemptName.model}: ${group.length - allowed.length} calls held back, as the account's batch queue has no room for them. Run again once the batches are collected.`,
    );
  }
  return allowed;
}

function withinCap(study: Study, first: Attempt, group: Attempt[]): Attempt[] {
  let left = ledgerOf(study).left();
  const allowed = group.filter(({ job }) => {
    const dearest = charged(job.max_cost, true) ?? 0;
    left -= dearest;
    return dearest === 0 || left >= 0;
  });
  if (allowed.length < group.length) {
    notify(
      `${first.attemptName.model}: ${group.length - allowed.length} calls held back, as at their dearest they would pass the spending cap of $${study.config.max_cost_usd}. Run again once the batches are collected, or raise max_cost_usd.`,
    );
  }
  return allowed;
}

/** A batch that is rejected for its size is halved. Returns the fault that left calls unsent, if one did. */
async function submitInParts(study: Study, attempts: Attempt[]): Promise<Failure | undefined> {
  let size = BATCH_SIZE;
  let sent = 0;
  while (sent < attempts.length) {
    const part = attempts.slice(sent, sent + size);
    const fault = await submit(study, part);
    if (!fault) sent += part.length;
    else if (isTooLarge(fault) && part.length > 1) size = Math.ceil(part.length / 2);
    else return fault;
  }
  return undefined;
}

async function submit(study: Study, attempts: Attempt[]): Promise<Failure | undefined> {
  const [first] = attempts;
  if (!first) return undefined;
  const { model, attemptName } = first;
  const endpoint = endpointOf(model, study.config);
  const prefix = randomUUID().slice(0, 8);
  const bytes = sum(attempts.map(({ job }) => bytesOf(job.request)));
  const { cost, max_cost } = estimate(study, attempts, true);
  const provisional = `unconfirmed-${prefix}`;
  let entry: BatchJob | undefined;
  try {
    const requests = new Map(attempts.map(({ job }) => [`${prefix}-${job.key}`, job.request]));
    const id = await batchesAt(model.provider).submit(endpoint, requests, (trace) => {
      entry = {
        format_version: FORMAT_VERSION,
        model_label: model.label,
        dataset: attemptName.set,
        n_requests: attempts.length,
        thinking_mode: model.thinking === "adaptive" ? "adaptive" : model.thinking ? "budget" : null,
        estimated_cost_usd: cost,
        max_cost_usd: max_cost,
        status: "submitting",
        submitted_at: new Date().toISOString(),
        endpoint,
        trace,
        prefix,
        model: model.model,
        max_tokens: model.max_tokens,
        bytes,
        queued_bytes: bytes + queueOf(study, first.job.request).waiting,
        calls: attempts.map(({ job: { key, series, about, price, max_cost } }) => ({
          key,
          series,
          about,
          price,
          max_cost,
        })),
      };
      updateBatchJobs(study, { [provisional]: entry });
    });
    if (!entry) throw new Error(`${id} was created without a record of its calls`);
    updateBatchJobs(study, { [provisional]: undefined, [id]: { ...entry, status: "submitted" } });
    notify(
      `${model.label}: submitted ${id}, with ${attempts.length} calls of the set ${attemptName.set} (${dollars(cost)} estimated).`,
    );
    return undefined;
  } catch (error) {
    const fault = failureOf(error);
    // Only a rejection proves that no batch exists. After anything else, the next run looks for it.
    const isRejected = fault.status !== undefined && fault.status < 500 && fault.status !== 408;
    if (entry && isRejected) updateBatchJobs(study, { [provisional]: undefined });
    const step = entry && !isRejected ? "confirmed" : "submitted";
    notify(
      `${model.label}: its batch of ${attempts.length} calls was not ${step} (${shown(fault.message, endpoint)}).`,
    );
    return fault;
  }
}

/** Stores the replies of the batches that have ended. Calls that failed or expired are open again. */
export async function collectBatches(study: Study, labels: string[] | undefined): Promise<void> {
  for (const [name, job] of openBatches(study)) {
    if (labels && !labels.includes(job.model_label)) continue;
    const vendor = batchesAt(job.endpoint.provider);
    try {
      if (job.status === "submitting") await recover(study, vendor, name, job);
      else {
        const ended = await vendor.collect(job.endpoint, name);
        if (ended) keep(study, name, name, job, ended);
        else notify(`${job.model_label}: ${name} is still running.`);
      }
    } catch (error) {
      const message = shown(failureOf(error).message, job.endpoint);
      notify(
        `${job.model_label}: ${name} was not collected (${message}). To give it up, remove it from batch_jobs.json.`,
      );
    }
  }
}

/** A run ended between asking for a batch and noting its id. Its calls wait until the batch is found or ruled out. */
async function recover(study: Study, vendor: Batches, name: string, job: BatchJob): Promise<void> {
  const known = readBatchJobs(study);
  const submitted = Date.parse(job.submitted_at);
  let isUnsettled = Date.now() < submitted + LISTING_DELAY;
  for (const id of await vendor.find(job.endpoint, job.trace, submitted - CLOCK_SKEW)) {
    if (id in known) continue;
    const ended = await vendor.collect(job.endpoint, id);
    if (!ended) isUnsettled = true;
    else if ([...ended.replies.keys()].every((request) => request.startsWith(job.prefix)))
      return keep(study, name, id, job, ended);
  }
  if (!isUnsettled) updateBatchJobs(study, { [name]: undefined });
  const verdict = isUnsettled
    ? "may be running, so its calls wait"
    : "never reached the vendor, so its calls are open again";
  notify(`${job.model_label}: the batch of ${job.submitted_at} was not confirmed and ${verdict}.`);
}

function keep(study: Study, name: string, id: string, job: BatchJob, { state, replies }: EndedBatch): void {
  const faults = job.calls.flatMap((bill) => {
    const reply = replies.get(`${job.prefix}-${bill.key}`) ?? { failure: "request", message: "no result" };
    const result = settle(study, bill, checkEnding(reply, job.max_tokens), job.submitted_at);
    return "failure" in result ? shown(result.message, job.endpoint) : [];
  });
  const collected: BatchJob = { ...job, status: "collected", calls: [], room_bytes: roomAfter(job, state) };
  updateBatchJobs(study, { [name]: undefined, [id]: collected });
  const causes = [...groupBy(faults, String)]
    .slice(0, 3)
    .map(([message, same]) => `; ${same.length} without: ${message}`);
  notify(`${job.model_label}: ${id} (${state}) gave ${job.calls.length - faults.length} replies${causes.join("")}`);
}
