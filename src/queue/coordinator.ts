import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import PQueue from "p-queue";
import { distinct } from "../base/collections.ts";
import { messageOf, TryLater } from "../base/errors.ts";
import { hashOf, PACKAGE_VERSION } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { type Advert, BEAT_MS, connect, KEYS, type Offer, PREFIX, packed, queueName, unpacked } from "./connection.ts";

/** What one worker is given at a time. */
interface RemoteJob<Output> {
  need: string;
  /** Plain JSON with no path of this machine. It is made only when a worker is about to be free. */
  input(): unknown;
  /** What stands for the output if the job fails, or ends one worker after another. */
  lost(reason: string): Output;
  /** An output that says no more than that the job failed. One that an earlier run left is not used. */
  isFailure?(output: Output): boolean;
  /** The output stays on the server until this has returned, so a run that is killed finds it again. */
  keep(output: Output): void;
}

export interface JobQueue {
  /** What the workers offer, and how many jobs they run at once. Waits for the first worker. */
  workers(): Promise<{ jobs: number; offers: Offer[] }>;
  /** Waits for a worker with the need, however long that takes. Run all jobs at once; they queue. */
  run<Output>(job: RemoteJob<Output>): Promise<void>;
  close(): Promise<void>;
}

/** The jobs of one need. The gate holds back those that no worker is about to be free for. */
interface Lane {
  queue: Queue;
  gate: PQueue;
}

/** Jobs on the server per free slot: one to run and one to follow. A killed run leaves no more than these behind. */
const AHEAD = 2;
/** A worker that has just found the server again has not yet announced itself. */
const PATIENCE_MS = 3 * BEAT_MS;

/** Connects when first used. Equal jobs of one `owner` are one job. */
export function openQueue(url: string, owner: () => string): JobQueue {
  let connection: Promise<Redis> | undefined;
  const server = (): Promise<Redis> => (connection ??= connect(url));
  const lanes = new Map<string, Lane>();
  const laneOf = (redis: Redis, need: string): Lane => {
    const known = lanes.get(need);
    if (known) return known;
    const queue = new Queue(queueName(need), { connection: redis, prefix: PREFIX });
    // The connection's own listeners tell of its faults.
    queue.on("error", () => {});
    const lane = { queue, gate: new PQueue({ concurrency: 1 }) };
    lanes.set(need, lane);
    return lane;
  };
  let seen: { at: number; adverts: Promise<Advert[]> } | undefined;
  const adverts = (): Promise<Advert[]> => {
    if (!seen || Date.now() - seen.at > BEAT_MS) seen = { at: Date.now(), adverts: server().then(advertsOn) };
    return seen.adverts;
  };
  const lacking = new Map<string, { since: number; told?: string }>();
  /** The workers with a need, or with any. Says so when there has been none for a while. */
  const fit = async (need = ""): Promise<Advert[]> => {
    const all = await adverts();
    const found = all.filter(
      ({ release, offers }) => release === PACKAGE_VERSION && (!need || offers.some((one) => one.need === need)),
    );
    const lack = lacking.get(need) ?? { since: Date.now() };
    if (found.length > 0) lacking.delete(need);
    else lacking.set(need, lack);
    const message = found.length === 0 && Date.now() - lack.since > PATIENCE_MS && waitingFor(need, all);
    if (message && message !== lack.told) notify(message);
    lack.told = message || undefined;
    return found;
  };

  return {
    async workers() {
      while ((await fit()).length === 0) await sleep(BEAT_MS / 4);
      const all = await fit();
      return { jobs: Math.max(1, sum(all.map(({ jobs }) => jobs))), offers: all.flatMap(({ offers }) => offers) };
    },
    async run(job) {
      const { need } = job;
      const redis = await server();
      const { queue, gate } = laneOf(redis, need);
      const watch = async (): Promise<void> => {
        const offers = (await fit(need)).flatMap((worker) => worker.offers.filter((one) => one.need === need));
        gate.concurrency = Math.max(1, AHEAD * sum(offers.map(({ slots }) => slots)));
      };
      return gate.add(() => see(redis, queue, owner(), job, watch)).catch(blameServer);
    },
    async close() {
      const redis = await connection?.catch(() => undefined);
      await Promise.all([...lanes.values()].map(({ queue }) => queue.close()));
      redis?.disconnect();
    },
  };
}

/** Sees one job through. It is added whenever the server has neither it nor its result, as after a restart. */
async function see<Output>(
  redis: Redis,
  queue: Queue,
  owner: string,
  { need, input, lost, isFailure, keep }: RemoteJob<Output>,
  watch: () => Promise<void>,
): Promise<void> {
  const data = packed(input());
  const id = `j${hashOf([owner, queue.name, data])}`;
  let isAdded = false;
  for (let wait = 10; ; wait = Math.min(wait * 1.2, BEAT_MS)) {
    await watch();
    // A worker stores the result before it ends the job, so the state is read first.
    const state = await queue.getJobState(id);
    if (state === "unknown" || state === "failed") {
      const text = await redis.get(KEYS.result(id));
      let output = intact<Output>(text);
      // A failure that an earlier run left is tried again.
      if (output !== undefined && !isAdded && isFailure?.(output)) output = undefined;
      if (output === undefined && state === "failed" && isAdded) {
        notify(`A job for ${need} failed: ${(await queue.getJob(id))?.failedReason}`);
        output = lost("its worker failed");
      }
      if (output !== undefined) keep(output);
      if (state === "failed") await queue.remove(id);
      if (text !== null) await redis.del(KEYS.result(id));
      if (output !== undefined) return;
      await queue.add("job", data, { jobId: id, removeOnComplete: true, removeOnFail: 100 });
      isAdded = true;
    }
    await sleep(wait);
  }
}

/** A damaged result counts as absent, as in the store. */
function intact<Output>(text: string | null): Output | undefined {
  try {
    return text === null ? undefined : (unpacked(text) as Output);
  } catch {
    return undefined;
  }
}

async function advertsOn(redis: Redis): Promise<Advert[]> {
  const keys = new Set<string>();
  for await (const some of redis.scanStream({ match: KEYS.worker("*"), count: 10_000 }))
    for (const key of some) keys.add(key);
  const texts = keys.size > 0 ? await redis.mget([...keys]) : [];
  return texts.flatMap((text) => (text ? JSON.parse(text) : []));
}

function waitingFor(need: string, adverts: Advert[]): string {
  const have = adverts.flatMap(({ release, offers }) =>
    release === PACKAGE_VERSION ? offers.map((one) => one.need) : `release ${release}, not ${PACKAGE_VERSION}`,
  );
  const state = have.length > 0 ? `Those on the queue have: ${distinct(have).join("; ")}.` : "None is on the queue.";
  return `Waiting for a worker${need && ` with ${need}`}. ${state} \`iac-secbench worker\` starts one.`;
}

function blameServer(error: Error): never {
  throw error.name === "ReplyError" ? new TryLater(`The queue refused a command: ${messageOf(error)}`) : error;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
