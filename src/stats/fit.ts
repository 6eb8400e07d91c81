import { at, valueAt } from "./arrays.ts";
import { solve, symmetricRows } from "./cholesky.ts";
import { dot } from "./descriptive.ts";
import type { Design } from "./design.ts";
import type { Position } from "./scoring.ts";

/** A fitted log-linear model. Take estimates and tests from it with `contrast`. */
export type Fit = {
  /** Null where the design does not identify the coefficient on its own. */
  coefficients: (number | null)[];
  /** The fitted mean of each row, offset included. */
  fitted: number[];
  n: number;
  rank: number;
  iterations: number;
  /** In a rank-deficient design this and the covariances mean something only along estimable contrasts. */
  solution: number[];
  covariance: number[][];
  /** The inverse information: the covariance if the assumed variance and correlation were true. */
  modelCovariance: number[][];
  /** Column lengths. The directions below apply to coefficients multiplied by these. */
  scales: number[];
  nullSpace: number[][];
  /** Directions that one cluster alone determines. Only the Mancl-DeRouen covariance looks for them. */
  singleClusterSpace: number[][];
};

/** Whether these weights on the coefficients have no component along any of the unit directions. */
export function avoids(directions: number[][], scales: number[], weights: readonly number[]): boolean {
  const scaled = weights.map((weight, j) => weight / at(scales, j));
  return directions.every((direction) => dot(direction, scaled) ** 2 <= 1e-14 * dot(scaled, scaled));
}

/** The fit at a converged position, with the model-based covariance from the factor of its information. */
export function describeFit(design: Design, position: Position, factor: Float64Array): Fit {
  const { scales, nullSpace } = design;
  const units = scales.map((_, j) => scales.map((_, k) => Number(j === k)));
  const inverse = new Float64Array(factor.length);
  for (const [j, unit] of units.entries()) inverse.set(solve(factor, Float64Array.from(unit)), j * scales.length);
  const covariance = symmetricRows(inverse, scales);
  const solution = scales.map((scale, j) => valueAt(position.solution, j) / scale);
  return {
    coefficients: solution.map((value, j) => (avoids(nullSpace, scales, at(units, j)) ? value : null)),
    fitted: [...position.eta].map(Math.exp),
    n: design.y.length,
    rank: scales.length - nullSpace.length,
    iterations: position.iterations,
    solution,
    covariance,
    modelCovariance: covariance,
    scales,
    nullSpace,
    singleClusterSpace: [],
  };
}
