import type { Tally } from "./tallies.ts";

type Amount = Omit<Tally, "family">;

/** Returns a function that gives the count which the reference's rate in each cell predicts for some exposure. */
export function expectedCount(reference: readonly Amount[]): (subject: readonly Amount[]) => number {
  const totals = new Map<number, { count: number; exposure: number }>();
  for (const { cell, count, exposure } of reference) {
    const total = totals.get(cell) ?? { count: 0, exposure: 0 };
    total.count += count;
    total.exposure += exposure;
    totals.set(cell, total);
  }
  return (subject) => {
    let expected = 0;
    for (const { cell, exposure } of subject) {
      if (exposure === 0) continue;
      const total = totals.get(cell);
      if (!total?.exposure) throw new RangeError("a cell of the subject is not in the reference");
      expected += (exposure * total.count) / total.exposure;
    }
    return expected;
  };
}
