import * as arrays from "./arrays.ts";
import { addOuter, factorise, solve, symmetricRows } from "./cholesky.ts";
import { buildDesign, type CountData, type Design } from "./design.ts";
import { describeFit, type Fit } from "./fit.ts";
import { maximiseLikelihood } from "./glm.ts";
import { requireSameLength } from "./pairs.ts";
import { hasReason, type Result } from "./result.ts";
import {
  advance,
  CONVERGED,
  completed,
  equations,
  informationFactor,
  type Position,
  pearsonWorking,
  scoringStep,
} from "./scoring.ts";
import { pseudoSolve, spectrum } from "./spectrum.ts";

const { addAt, at, valueAt } = arrays;

export type GeeData = CountData & {
  /** The cluster of each row. Rows may come in any order. */
  clusters: readonly (string | number)[];
  correlation: "independence" | "exchangeable";
  /** The plain sandwich is too narrow with few clusters; Mancl and DeRouen (2001) correct it for leverage. */
  covariance: "sandwich" | "mancl-derouen";
};

/** `rho` is the working correlation, which independence fixes at 0. */
export type GeeFit = Fit & {
  clusters: number;
  rho: number;
  /** Mancl-DeRouen only: by cluster, how far the coefficients fall without it, to one scoring step. */
  deletions: Map<string | number, Float64Array>;
};

const MAX_ITERATIONS = 300;

/** Liang and Zeger's (1986) estimating equations for Poisson or NB2 counts with a log link, as in statsmodels. */
export function fitGee(data: GeeData): Result<GeeFit> {
  requireSameLength(data.y, data.clusters);
  const design = buildDesign(data);
  if (hasReason(design)) return design;
  const byLabel = rowsByCluster(data.clusters);
  const clusters = [...byLabel.values()];
  if (clusters.length < 2) return { reason: "fewer than 2 clusters" };
  const start = maximiseLikelihood(design);
  if (hasReason(start)) return start;
  const position =
    data.correlation === "exchangeable" ? solveExchangeable(design, clusters, start) : { ...start, rho: 0 };
  if (hasReason(position)) return position;

  const { rho } = position;
  const { scales } = design;
  const working = pearsonWorking(design, position.eta);
  const total = equations(design, working, clusters, rho);
  const factor = informationFactor(design, total.information);
  if (!factor) return { reason: "the information matrix is singular" };
  const fit = describeFit(design, position, factor);

  // Both covariances sum the outer products of each cluster's influence: B⁻¹Uᵢ for the plain sandwich. By Woodbury's
  // identity, Mancl and DeRouen's B⁻¹Dᵢ'Vᵢ⁻¹(I - Hᵢ)⁻¹rᵢ is (B - Bᵢ)⁻¹Uᵢ, which needs no n-by-n inverse.
  const whole = completed(design, total.information);
  const covariance = new Float64Array(whole.length);
  const deletions: GeeFit["deletions"] = new Map();
  for (const [label, rows] of byLabel) {
    const { information, score } = equations(design, working, [rows], rho, total);
    if (data.covariance === "sandwich") {
      addOuter(covariance, solve(factor, score), 1);
    } else {
      const { influence, lost } = leaveOneOut(whole, information, score);
      addOuter(covariance, influence, 1);
      fit.singleClusterSpace.push(...lost);
      deletions.set(
        label,
        influence.map((value, j) => value / at(scales, j)),
      );
    }
  }
  return { ...fit, covariance: symmetricRows(covariance, scales), clusters: clusters.length, rho, deletions };
}

function rowsByCluster(labels: GeeData["clusters"]): Map<string | number, number[]> {
  const clusters = new Map<string | number, number[]>();
  for (const [row, label] of labels.entries()) {
    const rows = clusters.get(label);
    if (rows) rows.push(row);
    else clusters.set(label, [row]);
  }
  return clusters;
}

/** Alternates between the moment estimate of the correlation and a scoring step. */
function solveExchangeable(design: Design, clusters: number[][], start: Position): Result<Position & { rho: number }> {
  let position = start;
  while (position.iterations < MAX_ITERATIONS) {
    const working = pearsonWorking(design, position.eta);
    const rho = exchangeableCorrelation(working.residuals, clusters, design.scales.length);
    if (hasReason(rho)) return rho;
    const step = scoringStep(design, equations(design, working, clusters, rho));
    if (!step) break;
    // A fit that is still moving this late is usually oscillating, which half steps cure.
    position = advance(position, step, Math.min(position.iterations < 30 ? 1 : 0.5, 2 / step.largest));
    if (step.largest < CONVERGED) return { ...position, rho };
  }
  return { reason: "the fit did not converge" };
}

/** As in statsmodels, degrees of freedom are lost for every column, whether or not the design has full rank. */
function exchangeableCorrelation(residuals: Float64Array, clusters: number[][], columns: number): Result<number> {
  let squares = 0;
  let squaredTotals = 0;
  let pairs = 0;
  let largest = 0;
  for (const rows of clusters) {
    let total = 0;
    for (const i of rows) {
      total += valueAt(residuals, i);
      squares += valueAt(residuals, i) ** 2;
    }
    squaredTotals += total ** 2;
    pairs += (rows.length * (rows.length - 1)) / 2;
    largest = Math.max(largest, rows.length);
  }
  if (Math.min(pairs, residuals.length) <= columns) {
    return { reason: "too few rows share a cluster to estimate their correlation" };
  }
  const dispersion = squares / (residuals.length - columns);
  if (dispersion < 1e-16) return { reason: "the model fits every count exactly" };
  const rho = (squaredTotals - squares) / 2 / (dispersion * (pairs - columns));
  if (rho < 1 && rho > -1 / (largest - 1)) return rho;
  return { reason: "the estimated correlation within clusters is outside its possible range" };
}

/** (B - Bᵢ)⁻¹Uᵢ, and the directions about which nothing is known without this cluster. */
function leaveOneOut(
  whole: Float64Array,
  own: Float64Array,
  score: Float64Array,
): { influence: Float64Array; lost: number[][] } {
  const size = score.length;
  const rest = whole.slice();
  for (let k = 0; k < rest.length; k++) addAt(rest, k, -valueAt(own, k));
  if (factorise(rest, size, 1e-6, whole)) return { influence: solve(rest, score), lost: [] };
  const ones = Array.from(score, () => 1);
  // The failed factorisation has overwritten part of `rest`.
  const remaining = whole.map((value, k) => value - valueAt(own, k));
  const axes = spectrum(symmetricRows(remaining, ones));
  const floor = 1e-11 * Math.max(...ones.map((_, j) => valueAt(whole, j * size + j)));
  const kept = axes.filter((axis) => axis.value > floor);
  return {
    influence: Float64Array.from(pseudoSolve(kept, [...score])),
    lost: axes.slice(kept.length).map((axis) => axis.vector),
  };
}
