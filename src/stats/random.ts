import { createHash } from "node:crypto";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { at } from "./arrays.ts";

/** Draws uniformly from [0, 1). */
export type Random = () => number;

/** A generator for one named use of a seed. Seed and name are hashed, since nearby raw seeds give nearby draws. */
export function seeded(seed: number, stream: string): Random {
  const digest = createHash("sha256").update(`${seed}/${stream}`).digest();
  const generator = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => digest.readInt32LE(offset)));
  return () => uniformFloat64(generator);
}

/** A copy in random order (Fisher-Yates). */
export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let i = result.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    const picked = at(result, j);
    result[j] = at(result, i);
    result[i] = picked;
  }
  return result;
}
