import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJson, writeJson } from "../base/json.ts";
import { assertReadable } from "../base/store.ts";
import type { Study } from "../study/study.ts";
import type { Bill } from "./bill.ts";
import type { Endpoint } from "./providers/provider.ts";

export interface BatchJob {
  format_version: number;
  model_label: string;
  dataset: string;
  n_requests: number;
  thinking_mode: "adaptive" | "budget" | null;
  estimated_cost_usd: number | null;
  max_cost_usd: number | null;
  /** `submitting` is written before the vendor is asked, so the batch may or may not exist. */
  status: "submitting" | "submitted" | "collected";
  submitted_at: string;
  endpoint: Endpoint;
  /** What finds the batch again if its id was lost. */
  trace: string;
  /** Starts the id of each request, so that no other batch can pass for this one. */
  prefix: string;
  /** The vendor's id of the model. Each has a queue of its own. */
  model?: string;
  max_tokens?: number;
  /** The size of its prompts. */
  bytes?: number;
  /** The same, with those of the model's batches that were open when it was sent. */
  queued_bytes?: number;
  /** Set if it failed for the limit on the account's queue: the bytes of prompts that the queue is taken to hold. */
  room_bytes?: number;
  /** The calls that it holds, until they are collected. */
  calls: Bill[];
}

const FILE = "batch_jobs.json";

/** By batch id. The jobs of a downloaded study have no status: they are kept and never collected. */
export function readBatchJobs({ root }: Study): Record<string, BatchJob> {
  const file = join(root, FILE);
  const jobs = existsSync(file) ? readJson(file, z.record(z.string(), z.looseObject({}))) : {};
  for (const { format_version } of Object.values(jobs)) if (format_version) assertReadable(file, format_version);
  return jobs as unknown as Record<string, BatchJob>;
}

export function openBatches(study: Study): [string, BatchJob][] {
  return Object.entries(readBatchJobs(study)).filter(([, job]) => job.format_version && job.status !== "collected");
}

/** Sets jobs, and removes those given as undefined, in one write. */
export function updateBatchJobs(study: Study, changes: Record<string, BatchJob | undefined>): void {
  writeJson(join(study.root, FILE), { ...readBatchJobs(study), ...changes });
}
