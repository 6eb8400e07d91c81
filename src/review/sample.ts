import { itemAt, sortedBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { sum } from "../stats/descriptive.ts";
import { type Random, shuffled } from "../stats/random.ts";

interface Stratum<T> {
  items: T[];
  /** Its share of the sample is in proportion to this, as far as it has items. */
  weight: number;
}

/** A simple random sample of each stratum. Each gives at least one item, and the rest go by Sainte-Laguë's rule. */
export function stratifiedSample<T>(strata: Stratum<T>[], size: number, random: Random): T[][] {
  if (size < strata.length)
    throw new InputError(`--size: ${size} cannot cover the ${strata.length} strata. Give at least ${strata.length}.`);
  const shares = strata.map((stratum) => ({ ...stratum, count: 1 }));
  const total = Math.min(size, sum(strata.map(({ items }) => items.length)));
  for (let given = strata.length; given < total; given++) {
    const open = shares.filter(({ items, count }) => count < items.length);
    const byClaim = sortedBy(open, ({ weight, count }) => -weight / (count + 0.5));
    itemAt(byClaim, 0).count++;
  }
  return shares.map(({ items, count }) => shuffled(items, random).slice(0, count));
}
