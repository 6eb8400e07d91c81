import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { isFault, messageOf } from "../base/errors.ts";
import { PACKAGE_VERSION } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { type Advert, BEAT_MS, KEYS, PREFIX, packed, queueName, unpacked } from "./connection.ts";

/** Answers the jobs of one need. */
export interface Handler {
  /** Names all of this machine that can change the result, such as a scanner with its rules. */
  need: string;
  /** Shown to coordinators, which may have no other way to learn what the need stands for. */
  about?: unknown;
  /** Calls to models wait for a server, and so take none of the cores' slots. */
  pool: "jobs" | "calls";
  run(input: unknown): Promise<unknown>;
}

export interface ServeOptions {
  jobs: number;
  calls: number;
  /** Seconds of silence after which a job goes to another worker. */
  lease: number;
}

/** A job that this worker has taken. */
interface Held {
  job: Job;
  id: string;
  /** Proves to BullMQ that the job is ours. */
  token: string;
  isRunning: boolean;
}

const IDLE_MS = 200;
const RESULT_SECONDS = 7 * 24 * 3600;
/** A job may outlive this many workers. One that outlives more is taken to be what kills them. */
const MOST_DEATHS = 4;

/** Takes jobs until the process ends. Rejects on a fault of this machine, such as a full disk; its jobs go to others. */
export async function serve(redis: Redis, handlers: Handler[], options: ServeOptions): Promise<never> {
  const me = randomUUID();
  const lease = options.lease * 1000;
  const offers = handlers.map(({ need, about, pool }) => ({ need, about, slots: options[pool] }));
  const advert: Advert = { release: PACKAGE_VERSION, jobs: options.jobs, offers };
  const held = new Set<Held>();
  const beat = (): Promise<unknown> =>
    Promise.all([
      redis.set(KEYS.worker(me), JSON.stringify(advert), "PX", lease),
      ...[...held].flatMap(({ job, id, token, isRunning }) => [
        job.extendLock(token, lease),
        isRunning && redis.set(KEYS.running(id), me, "PX", lease),
      ]),
    ]);
  const keepBeating = async (): Promise<never> => {
    for (;;) {
      await beat();
      await sleep(BEAT_MS);
    }
  };
  // After an outage, every worker gets the time to say what it is running before any takes a job.
  let opensAt = 0;
  redis.on("ready", () => (opensAt = Date.now() + 3 * BEAT_MS));

  const perform = async (state: Held, { need, run }: Handler): Promise<void> => {
    const { job, id, token } = state;
    const started = Date.now();
    held.add(state);
    try {
      // The server may have forgotten that a worker has this job, and a model's reply must not be paid for twice.
      while (Date.now() < opensAt || !(await redis.set(KEYS.running(id), me, "PX", lease, "NX"))) await sleep(IDLE_MS);
      state.isRunning = true;
      if (!(await redis.exists(KEYS.result(id)))) {
        if (job.deferredFailure) throw new Error(`${MOST_DEATHS + 1} workers ended while they had it`);
        const output = await run(unpacked(job.data));
        await redis.set(KEYS.result(id), packed(output), "EX", RESULT_SECONDS);
        notify(`${need}: a job done in ${((Date.now() - started) / 1000).toFixed(1)} s`);
      }
      await job.moveToCompleted(null, token, false).catch(isNoLongerOurs);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).syscall && !isFault(error, "badPath")) throw error;
      notify(`${need}: a job failed: ${messageOf(error)}`);
      await job.moveToFailed(error as Error, token, false).catch(isNoLongerOurs);
    } finally {
      held.delete(state);
      if (state.isRunning) await redis.del(KEYS.running(id));
    }
  };

  const settings = { lockDuration: lease, stalledInterval: lease / 2, maxStalledCount: MOST_DEATHS };
  const lanes = handlers.map((handler) => ({
    handler,
    worker: new Worker(queueName(handler.need), null, { connection: redis, prefix: PREFIX, ...settings }),
  }));
  // The connection's own listeners tell of its faults.
  await Promise.all(lanes.map(({ worker }) => worker.on("error", () => {}).startStalledCheckTimer()));

  // Jobs are fetched by hand, since several queues share the slots.
  const fill = async (pool: Handler["pool"], fail: (error: unknown) => void): Promise<never> => {
    const busy = new Set<Promise<unknown>>();
    for (;;) {
      let isIdle = true;
      for (const { handler, worker } of lanes.filter((lane) => lane.handler.pool === pool)) {
        while (busy.size >= options[pool]) await Promise.race(busy);
        const token = randomUUID();
        const job = await worker.getNextJob(token, { block: false });
        if (!job?.id) continue;
        isIdle = false;
        const taken = { job, id: job.id, token, isRunning: false };
        const work: Promise<unknown> = perform(taken, handler).then(() => busy.delete(work), fail);
        busy.add(work);
      }
      if (isIdle) await sleep(IDLE_MS);
    }
  };
  return new Promise((_, fail) => {
    for (const pool of ["jobs", "calls"] as const) fill(pool, fail).catch(fail);
    keepBeating().catch(fail);
  });
}

/** The server has lost the job or given it to another worker, who will find the result. */
function isNoLongerOurs(): void {}
