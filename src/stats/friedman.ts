import { at } from "./arrays.ts";
import { dot, midranks, sum, tieTerm } from "./descriptive.ts";
import { isPresent, type Observation, requireSameLength } from "./pairs.ts";
import { notFinite, type Result } from "./result.ts";
import { chiSquareSurvival } from "./tails.ts";

export type Friedman = { statistic: number; df: number; p: number; kendallW: number; blocks: number };

/** Friedman's test, corrected for ties, on the complete blocks. Rows are blocks and columns are treatments. */
export function friedman(table: readonly (readonly Observation[])[]): Result<Friedman> {
  requireSameLength(...table);
  const blocks = table.filter((row): row is number[] => row.every(isPresent));
  const n = blocks.length;
  if (n < 2) return { reason: "fewer than 2 complete blocks" };
  const k = at(blocks, 0).length;
  if (k < 3) return { reason: "fewer than 3 treatments" };
  const invalid = notFinite(blocks.flat());
  if (invalid) return invalid;
  const untied = 1 - sum(blocks.map(tieTerm)) / (n * (k ** 3 - k));
  if (untied === 0) return { reason: "the values in every block are equal" };
  const ranks = blocks.map(midranks);
  const deviations = Array.from({ length: k }, (_, j) => sum(ranks.map((row) => at(row, j) - (k + 1) / 2)));
  const statistic = (12 * dot(deviations, deviations)) / (n * k * (k + 1) * untied);
  const df = k - 1;
  return { statistic, df, p: chiSquareSurvival(statistic, df), kendallW: statistic / (n * df), blocks: n };
}
