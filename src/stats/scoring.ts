// The estimating equations that the GLM and the GEE share.
import * as arrays from "./arrays.ts";
import { addOuter, factorise, solve } from "./cholesky.ts";
import { type Design, predict } from "./design.ts";

const { addAt, at, valueAt } = arrays;

/** Scaled coefficients, and the log means that they give, offset included. */
export type Position = { solution: Float64Array; eta: Float64Array; iterations: number };

/** With Z the rows times `roots`, and R the working correlation: information Z'R⁻¹Z and score Z'R⁻¹`residuals`. */
export type Working = { roots: Float64Array; residuals: Float64Array };
type Equations = { information: Float64Array; score: Float64Array };

/** A move of the coefficients, what it does to each log mean, and the largest of those changes. */
export type Step = { move: Float64Array; change: Float64Array; largest: number };

/** A fit has converged when no fitted mean moves by more than this share of itself. */
export const CONVERGED = 1e-9;

/** Pearson residuals and the square roots of the expected weights. */
export function pearsonWorking({ y, alpha }: Design, eta: Float64Array): Working {
  const roots = new Float64Array(y.length);
  const residuals = new Float64Array(y.length);
  for (let i = 0; i < y.length; i++) {
    const mu = Math.exp(valueAt(eta, i));
    const deviation = Math.sqrt(mu + alpha * mu * mu);
    roots[i] = mu / deviation;
    residuals[i] = (valueAt(y, i) - mu) / deviation;
  }
  return { roots, residuals };
}

/**
 * Sums the equations over clusters of row numbers. The exchangeable inverse has the closed form
 * (I - c11') / (1 - ρ) with c = ρ / (1 + (n - 1)ρ), so no n-by-n matrix is built.
 */
export function equations(
  { rows, scales }: Design,
  { roots, residuals }: Working,
  clusters: readonly (readonly number[])[],
  rho: number,
  into: Equations = { information: new Float64Array(scales.length ** 2), score: new Float64Array(scales.length) },
): Equations {
  const size = scales.length;
  const information = into.information.fill(0);
  const score = into.score.fill(0);
  const totals = new Float64Array(size);
  const inflation = 1 / (1 - rho);
  for (const cluster of clusters) {
    totals.fill(0);
    let residualTotal = 0;
    for (const i of cluster) {
      const row = at(rows, i);
      const root = valueAt(roots, i);
      const residual = valueAt(residuals, i);
      residualTotal += residual;
      for (const { column, value } of row) {
        const z = root * value;
        const weighted = inflation * z * root;
        addAt(totals, column, z);
        addAt(score, column, inflation * z * residual);
        for (const other of row) {
          if (other.column > column) break;
          addAt(information, column * size + other.column, weighted * other.value);
        }
      }
    }
    if (rho === 0) continue;
    const shared = (inflation * rho) / (1 + (cluster.length - 1) * rho);
    addOuter(information, totals, -shared);
    for (let j = 0; j < size; j++) addAt(score, j, -shared * valueAt(totals, j) * residualTotal);
  }
  return into;
}

/**
 * The information with the design's null space filled in. That makes it invertible and changes nothing for
 * estimable contrasts, since no score has a component there.
 */
export function completed({ scales, nullSpace }: Design, information: Float64Array): Float64Array {
  const size = scales.length;
  const typical = scales.reduce((total, _, j) => total + valueAt(information, j * size + j) / size, 0);
  const result = information.slice();
  for (const direction of nullSpace) addOuter(result, Float64Array.from(direction), typical);
  return result;
}

/** The Cholesky factor of the completed information, unless the weights have made it singular. */
export function informationFactor(design: Design, information: Float64Array): Float64Array | undefined {
  const factor = completed(design, information);
  return factorise(factor, design.scales.length, 1e-11) ? factor : undefined;
}

/** The step that solves the linearised equations, if they have a finite solution. */
export function scoringStep(design: Design, { information, score }: Equations): Step | undefined {
  const factor = informationFactor(design, information);
  if (!factor) return undefined;
  const move = solve(factor, score);
  const change = predict(design, move);
  let largest = 0;
  for (const value of change) largest = Math.max(largest, Math.abs(value));
  return Number.isFinite(largest) ? { move, change, largest } : undefined;
}

export function advance({ solution, eta, iterations }: Position, step: Step, fraction: number): Position {
  return {
    solution: moved(solution, step.move, fraction),
    eta: moved(eta, step.change, fraction),
    iterations: iterations + 1,
  };
}

function moved(from: Float64Array, direction: Float64Array, fraction: number): Float64Array {
  const result = from.slice();
  for (let i = 0; i < result.length; i++) addAt(result, i, fraction * valueAt(direction, i));
  return result;
}
