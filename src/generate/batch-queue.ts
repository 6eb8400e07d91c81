import { sum } from "../stats/descriptive.ts";
import type { Study } from "../study/study.ts";
import { type BatchJob, readBatchJobs } from "./batch-jobs.ts";
import { callNeed } from "./call.ts";
import type { Failure, ModelRequest } from "./providers/provider.ts";

// An account may have only so much waiting in batches. No vendor tells the limit until a batch has passed it.

const OVER_LIMIT = /(token|request)_limit_exceeded|enqueued|queue/i;
/** Low for prose, so that a batch sized by it fits. */
const BYTES_PER_TOKEN = 3;
/** A limit rises with the account's tier, and others may have filled the queue, so what was learnt of it lapses. */
const REMEMBERED_FOR = 7 * 24 * 60 * 60_000;

/** The bytes of prompts that wait in a model's queue, and those that it is known to hold at most. */
export function queueOf(study: Study, request: ModelRequest): { waiting: number; room: number } {
  const jobs = Object.values(readBatchJobs(study)).filter(
    (job) => job.model === request.model && callNeed(job.endpoint) === callNeed(request),
  );
  const open = jobs.filter(({ status }) => status !== "collected");
  const recent = jobs.filter(({ submitted_at }) => Date.now() < Date.parse(submitted_at) + REMEMBERED_FOR);
  return {
    waiting: sum(open.flatMap(({ bytes }) => bytes ?? [])),
    room: Math.min(...recent.flatMap(({ room_bytes }) => room_bytes ?? [])),
  };
}

/** What the state of an ended batch says of the queue's room: the limit that it names, or else half of what failed. */
export function roomAfter({ queued_bytes }: BatchJob, state: string): number | undefined {
  if (!queued_bytes || !OVER_LIMIT.test(state)) return undefined;
  const tokens = /([\d,]+) enqueued tokens/.exec(state)?.[1]?.replaceAll(",", "");
  const named = Number(tokens) * BYTES_PER_TOKEN;
  return named < queued_bytes ? named : Math.floor(queued_bytes / 2);
}

/** Whether a smaller batch may be taken where this one was rejected. A 429 that names a wait is about our pace. */
export function isTooLarge({ failure, status, message, retry_after }: Failure): boolean {
  if (failure === "provider" || status === undefined || status >= 500) return false;
  return status === 413 || OVER_LIMIT.test(message) || (status === 429 && retry_after === undefined);
}
