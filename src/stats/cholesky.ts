// Square matrices here are flat and row-major, and only the lower triangle is read. A fit solves hundreds of
// small systems, which is too many for ml-matrix to allocate.
import * as arrays from "./arrays.ts";

const { addAt, valueAt } = arrays;

/**
 * Overwrites `matrix` with its Cholesky factor. Returns false if a pivot falls below `tolerance` times the same
 * diagonal entry of `reference`: the matrix is then singular, or too close to it.
 */
export function factorise(matrix: Float64Array, size: number, tolerance: number, reference = matrix): boolean {
  for (let i = 0; i < size; i++) {
    const row = i * size;
    for (let j = 0; j <= i; j++) {
      const other = j * size;
      let value = valueAt(matrix, row + j);
      for (let k = 0; k < j; k++) value -= valueAt(matrix, row + k) * valueAt(matrix, other + k);
      if (j < i) matrix[row + j] = value / valueAt(matrix, other + j);
      else if (value > tolerance * Math.abs(valueAt(reference, row + i))) matrix[row + i] = Math.sqrt(value);
      else return false;
    }
  }
  return true;
}

/** The x with Mx = `vector`, given the factor of M. */
export function solve(factor: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length;
  const x = vector.slice();
  for (let i = 0; i < size; i++) {
    let value = valueAt(x, i);
    for (let k = 0; k < i; k++) value -= valueAt(factor, i * size + k) * valueAt(x, k);
    x[i] = value / valueAt(factor, i * size + i);
  }
  for (let i = size - 1; i >= 0; i--) {
    const value = valueAt(x, i) / valueAt(factor, i * size + i);
    x[i] = value;
    for (let k = 0; k < i; k++) addAt(x, k, -valueAt(factor, i * size + k) * value);
  }
  return x;
}

/** Adds `weight` times vv' to the lower triangle. */
export function addOuter(matrix: Float64Array, vector: Float64Array, weight: number): void {
  const size = vector.length;
  for (let i = 0; i < size; i++) {
    const scaled = weight * valueAt(vector, i);
    if (scaled === 0) continue;
    for (let j = 0; j <= i; j++) addAt(matrix, i * size + j, scaled * valueAt(vector, j));
  }
}

/** The full symmetric matrix as rows, with each entry divided by the scales of its row and its column. */
export function symmetricRows(matrix: Float64Array, scales: readonly number[]): number[][] {
  const size = scales.length;
  return scales.map((a, i) => scales.map((b, j) => valueAt(matrix, Math.max(i, j) * size + Math.min(i, j)) / (a * b)));
}
