import { itemAt, onlyOf, paired } from "../base/collections.ts";
import type { JobQueue } from "../queue/coordinator.ts";
import type { Service } from "./service.ts";

/** Where the jobs of one kind go. */
export interface Route<Input, Output> {
  /** This machine's service, or a queue whose workers have one. */
  runsOn: Service<Input, Output> | JobQueue;
  /** What a worker must offer to take them. */
  need: string;
  /** What stands for the output of a job whose worker failed. */
  lost(reason: string): Output;
  /** An output that says only that the job failed. One that an earlier run left on the queue is not used. */
  isFailure?(output: Output): boolean;
}

export interface Dispatched<Input, Output> {
  /** Keeps jobs with equal inputs apart on a queue, such as the samples of one prompt. */
  key: string;
  /** Plain JSON with no path of this machine. It is made only when the job is about to run. */
  input(): Input;
  /** A queue holds the output until this has returned, so a run that is killed finds it again. */
  keep(output: Output): void;
}

export function isQueue<Input, Output>(runsOn: Route<Input, Output>["runsOn"]): runsOn is JobQueue {
  return "workers" in runsOn;
}

/** Does one job, and gives what `keep` made of its output. */
export async function dispatchOne<Input, Output, Kept>(
  route: Route<Input, Output>,
  key: string,
  input: Input,
  keep: (output: Output) => Kept,
): Promise<Kept> {
  const kept: Kept[] = [];
  await dispatch(route, [{ key, input: () => input, keep: (output) => kept.push(keep(output)) }]);
  return onlyOf(kept);
}

/** Does one batch, here or on a worker, and gives each job its output. */
export function dispatch<Input, Output>(
  { runsOn, need, lost, isFailure }: Route<Input, Output>,
  batch: Dispatched<Input, Output>[],
): Promise<void> {
  if (!isQueue(runsOn)) {
    const inputs = batch.map((job) => job.input());
    return runsOn.run(inputs, (output, index) => itemAt(batch, index).keep(output));
  }
  return runsOn.run<Output[]>({
    need,
    input: () => batch.map((job) => ({ key: job.key, input: job.input() })),
    lost: (reason) => batch.map(() => lost(reason)),
    isFailure: (outputs) => outputs.some((output) => isFailure?.(output)),
    keep(outputs) {
      for (const [job, output] of paired(batch, outputs)) job.keep(output);
    },
  });
}
