import { splitInTurn } from "../base/collections.ts";

/** How the jobs of one kind are split into batches. */
export interface Batching {
  /** Below this many jobs, another batch costs more in start-up than it saves. */
  smallest: number;
  largest: number;
  /** Keep neighbours together. Otherwise jobs are dealt in turn, which spreads a run of slow ones. */
  keepsNeighbours?: boolean;
}

export const UNBATCHED: Batching = { smallest: 1, largest: 1 };

/** As few batches as `largest` allows, in a multiple of the slots so that none waits for the last. */
export function batchesOf<Job>(jobs: Job[], { smallest, largest, keepsNeighbours }: Batching, slots: number): Job[][] {
  if (jobs.length === 0) return [];
  const busySlots = Math.min(slots, Math.ceil(jobs.length / smallest));
  const rounds = Math.max(1, Math.ceil(jobs.length / largest / busySlots));
  const count = rounds * busySlots;
  if (!keepsNeighbours) return splitInTurn(jobs, count);
  const size = Math.ceil(jobs.length / count);
  const batches: Job[][] = [];
  for (let start = 0; start < jobs.length; start += size) batches.push(jobs.slice(start, start + size));
  return batches;
}
