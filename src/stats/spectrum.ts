import { SingularValueDecomposition } from "ml-matrix";
import { at } from "./arrays.ts";
import { dot } from "./descriptive.ts";

/** A unit vector, and the factor by which a matrix stretches it. */
type Axis = { value: number; vector: number[] };

/**
 * The axes of a symmetric positive semi-definite matrix, largest first. Rank is always judged from these singular
 * values: elimination can invert a singular matrix without complaint.
 */
export function spectrum(matrix: number[][]): Axis[] {
  const svd = new SingularValueDecomposition(matrix, { computeLeftSingularVectors: false });
  const vectors = svd.rightSingularVectors;
  return svd.diagonal.map((value, j) => ({ value, vector: vectors.getColumn(j) }));
}

/** The axes that are more than rounding error. Their number is the rank. */
export function range(matrix: number[][]): Axis[] {
  const axes = spectrum(matrix);
  return axes.filter((axis) => axis.value > 1e-11 * at(axes, 0).value);
}

/** M⁺v, for the pseudo-inverse of the matrix M that has these axes. */
export function pseudoSolve(axes: readonly Axis[], vector: readonly number[]): number[] {
  let solution = vector.map(() => 0);
  for (const axis of axes) {
    const length = dot(axis.vector, vector) / axis.value;
    solution = solution.map((value, j) => value + length * at(axis.vector, j));
  }
  return solution;
}
