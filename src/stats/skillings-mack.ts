import { at } from "./arrays.ts";
import { dot, midranks } from "./descriptive.ts";
import { isPresent, type Observation, requireSameLength } from "./pairs.ts";
import { notFinite, type Result } from "./result.ts";
import { pseudoSolve, range } from "./spectrum.ts";
import { chiSquareSurvival } from "./tails.ts";

type SkillingsMack = { statistic: number; df: number; p: number; blocks: number };

/**
 * Skillings and Mack's (1981) rank test for incomplete blocks. Rows are blocks and columns are treatments.
 * Blocks with fewer than 2 values are skipped. Ties take midranks with no correction, which is conservative.
 */
export function skillingsMack(table: readonly (readonly Observation[])[]): Result<SkillingsMack> {
  requireSameLength(...table);
  const observed = table.map((row) => row.filter(isPresent));
  const invalid = notFinite(observed.flat());
  if (invalid) return invalid;
  const blocks = table.filter((_, i) => at(observed, i).length >= 2);
  if (blocks.length === 0) return { reason: "no block has 2 values" };
  if (observed.every((values) => new Set(values).size <= 1)) return { reason: "the values in every block are equal" };

  const scores = at(blocks, 0).map(() => 0);
  const covariance = scores.map(() => scores.map(() => 0));
  for (const block of blocks) {
    const present = [...block.keys()].filter((j) => isPresent(block[j]));
    const k = present.length;
    const ranks = midranks(block.filter(isPresent));
    for (const [position, j] of present.entries()) {
      scores[j] = at(scores, j) + Math.sqrt(12 / (k + 1)) * (at(ranks, position) - (k + 1) / 2);
      const row = at(covariance, j);
      for (const other of present) row[other] = at(row, other) + (other === j ? k - 1 : -1);
    }
  }
  const axes = range(covariance);
  const statistic = dot(scores, pseudoSolve(axes, scores));
  return { statistic, df: axes.length, p: chiSquareSurvival(statistic, axes.length), blocks: blocks.length };
}
