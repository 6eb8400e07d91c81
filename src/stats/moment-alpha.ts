import { at } from "./arrays.ts";
import { sum, variance } from "./descriptive.ts";
import { buildDesign, type CountData } from "./design.ts";
import { maximiseLikelihood } from "./glm.ts";
import { hasReason, type Result } from "./result.ts";

/** `source` says which rule gave the value; see `momentAlpha`. */
type MomentAlpha = { alpha: number; source: "residuals" | "counts" | "default"; n: number };

/**
 * GenIaC-SecBench's one-pass estimate of the NB2 dispersion: the mean of ((y - μ)² - μ) / μ² from a GLM with
 * alpha 1, capped at 50. If that fit fails or the mean is not positive, it uses the mean and sample variance of the
 * raw counts, and 1 if those show no overdispersion.
 */
export function momentAlpha(data: Omit<CountData, "alpha">): Result<MomentAlpha> {
  const design = buildDesign({ ...data, alpha: 1 });
  if (hasReason(design)) return design;
  const { y } = data;
  const n = y.length;
  const position = maximiseLikelihood(design);
  if (!hasReason(position)) {
    const means = [...position.eta].map(Math.exp);
    const alpha = sum(means.map((mu, i) => ((at(y, i) - mu) ** 2 - mu) / mu ** 2)) / n;
    if (alpha > 0) return { alpha: Math.min(alpha, 50), source: "residuals", n };
  }
  const mean = sum(y) / n;
  const spread = variance(y);
  if (hasReason(spread) || spread <= mean) return { alpha: 1, source: "default", n };
  return { alpha: Math.min(Math.max((spread - mean) / mean ** 2, 0.001), 50), source: "counts", n };
}
