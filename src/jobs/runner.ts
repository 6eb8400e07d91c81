import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { groupBy, onlyOf } from "../base/collections.ts";
import { openStore } from "../base/store.ts";
import { progress } from "../base/terminal.ts";
import { type Batching, batchesOf } from "./batching.ts";
import { type Dispatched, dispatch, isQueue, type Route } from "./dispatch.ts";

export interface Settled<Result> {
  result: Result;
  /** False if a rerun may give another result. It is then not stored. */
  isFinal: boolean;
}

/** One kind of costly work. A `Job` is sent to its service as an `Input`, and the `Output` is settled into a `Result`. */
export interface JobKind<Job, Input, Output, Result = Output> extends Route<Input, Output> {
  /** Its folder in the store. */
  folder: string;
  batching: Batching;
  /** A hash of all that can change the result. Jobs with equal keys are done once. */
  key(job: Job): string;
  input(job: Job): Input;
  settle(output: Output, job: Job): Settled<Result>;
  /** A stored result that must be made again. */
  isStale?(stored: Result, job: Job): boolean;
}

/** The distinct jobs of one kind that the store lacks. */
export interface Missing {
  count: number;
  /** Does them, and tells of each one as it ends. */
  run(onDone: (isFinal: boolean) => void): Promise<void>;
}

export interface RunCounts {
  /** Jobs that were run, as opposed to found in the store. */
  ran: number;
  /** Of those, the ones without a final result. A rerun tries them again. */
  interrupted: number;
}

/** Finds results in the store, and makes the missing ones in batches, here or on a queue. */
export class JobRunner {
  private readonly store: string;
  private readonly slots: number | undefined;
  /** Limits the batches on this machine. A queue limits its own. */
  private readonly here: PQueue;

  /** `slots` is the number of batches at once. The default is one per core, or what the workers have. */
  constructor(store: string, slots?: number) {
    this.store = store;
    this.slots = slots;
    this.here = new PQueue({ concurrency: slots ?? availableParallelism() });
  }

  /** `onResult` is called once per job: now if its result is stored, or else when the missing jobs are run. */
  lookUp<Job, Input, Output, Result>(
    kind: JobKind<Job, Input, Output, Result>,
    jobs: Job[],
    onResult: (job: Job, settled: Settled<Result>) => void,
  ): Missing {
    const store = openStore<Result>(this.store, kind.folder);
    const missing = [...groupBy(jobs, kind.key)].filter(([key, copies]) => {
      const result = store.get(key);
      if (result === undefined || copies.some((job) => kind.isStale?.(result, job))) return true;
      for (const job of copies) onResult(job, { result, isFinal: true });
      return false;
    });
    const run: Missing["run"] = (onDone) => {
      const dispatched = missing.map(([key, copies]): Dispatched<Input, Output> => {
        const [first] = copies;
        return {
          key,
          input: () => kind.input(first),
          keep(output) {
            const settled = kind.settle(output, first);
            if (settled.isFinal) store.put(key, settled.result);
            for (const job of copies) onResult(job, settled);
            onDone(settled.isFinal);
          },
        };
      });
      return this.inBatches(kind, kind.batching, dispatched);
    };
    return { count: missing.length, run };
  }

  /** The result of one job, stored or new. */
  async resultOf<Job, Input, Output, Result>(kind: JobKind<Job, Input, Output, Result>, job: Job): Promise<Result> {
    const results: Result[] = [];
    await runMissing([this.lookUp(kind, [job], (_, { result }) => results.push(result))]);
    return onlyOf(results);
  }

  private async inBatches<Input, Output>(
    route: Route<Input, Output>,
    batching: Batching,
    jobs: Dispatched<Input, Output>[],
  ): Promise<void> {
    const { runsOn } = route;
    if (isQueue(runsOn)) {
      const canSplit = jobs.length > batching.smallest;
      const slots = this.slots ?? (canSplit ? (await runsOn.workers()).jobs : 1);
      await Promise.all(batchesOf(jobs, batching, slots).map((batch) => dispatch(route, batch)));
    } else {
      const batches = batchesOf(jobs, batching, this.here.concurrency);
      await this.here.addAll(batches.map((batch) => () => dispatch(route, batch)));
    }
  }
}

export function countOf(work: Missing[]): number {
  return work.reduce((total, { count }) => total + count, 0);
}

/** Runs all at once. With a `label`, it shows its progress. */
export async function runMissing(work: Missing[], label?: string): Promise<RunCounts> {
  const ran = countOf(work);
  const step = label === undefined ? undefined : progress(label, ran);
  let interrupted = 0;
  const onDone = (isFinal: boolean): void => {
    if (!isFinal) interrupted++;
    step?.();
  };
  await Promise.all(work.map((missing) => missing.run(onDone)));
  return { ran, interrupted };
}
