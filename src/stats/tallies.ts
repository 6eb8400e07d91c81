/** A count over an exposure, in one cell of one family. */
export interface Tally {
  family: string;
  cell: number;
  count: number;
  exposure: number;
}

/** Two sides' tallies, summed by family and cell. A family that is on both sides has one entry for both. */
export interface Packed {
  /** Sorted within each pool, so that nothing depends on the order of the rows. */
  families: string[];
  /** Ranges of families that were sampled apart: one if the sides share any family, else one per side. */
  pools: [from: number, to: number][];
  /** The number of families on the side that has fewer. */
  fewest: number;
  /** Family i holds the entries from `starts[i]` up to `starts[i + 1]`. */
  starts: number[];
  cells: number[];
  /** Four numbers per entry: the subject's count and exposure, then the reference's. */
  values: number[];
  /** The same four numbers per cell. */
  totals: number[];
}

export function pack(subject: Tally[], reference: Tally[]): Packed {
  const sides = [subject, reference].map((tallies) => {
    const byFamily = new Map<string, Tally[]>();
    for (const tally of tallies) byFamily.get(tally.family)?.push(tally) ?? byFamily.set(tally.family, [tally]);
    return byFamily;
  });
  const [ours, theirs] = sides.map((side) => [...side.keys()].sort()) as [string[], string[]];
  const families = [...new Set([...ours, ...theirs])];
  const [starts, cells, values, totals]: [number[], number[], number[], number[]] = [[0], [], [], []];
  const indexes = new Map<number, number>();
  const latestEntry: number[] = [];
  for (const family of families) {
    const start = cells.length;
    for (let side = 0; side < 2; side++) {
      for (const { cell, count, exposure } of sides[side]!.get(family) ?? []) {
        let index = indexes.get(cell);
        if (index === undefined) {
          index = latestEntry.push(-1) - 1;
          indexes.set(cell, index);
          totals.push(0, 0, 0, 0);
        }
        if (latestEntry[index]! < start) {
          latestEntry[index] = cells.push(index) - 1;
          values.push(0, 0, 0, 0);
        }
        const [entry, total] = [4 * latestEntry[index]! + 2 * side, 4 * index + 2 * side];
        values[entry]! += count;
        values[entry + 1]! += exposure;
        totals[total]! += count;
        totals[total + 1]! += exposure;
      }
    }
    starts.push(cells.length);
  }
  const split = families.length === ours.length + theirs.length ? ours.length : 0;
  const pools: Packed["pools"] = [[split, families.length]];
  if (split > 0) pools.unshift([0, split]);
  return { families, pools, fewest: Math.min(ours.length, theirs.length), starts, cells, values, totals };
}
