import * as arrays from "./arrays.ts";
import { symmetricRows } from "./cholesky.ts";
import { requireSameLength } from "./pairs.ts";
import { notFinite, type Result } from "./result.ts";
import { spectrum } from "./spectrum.ts";

const { addAt, at, valueAt } = arrays;

/** Counts whose mean is exp(x·β + offset) and whose variance is μ + αμ². */
export type CountData = {
  y: readonly number[];
  /** One row per count. Include a column of ones for an intercept. */
  x: readonly (readonly number[])[];
  /** On the log scale. */
  offset?: readonly number[];
  /** The NB2 dispersion, held fixed. Absent or 0 means Poisson. */
  alpha?: number;
};

/** A predictor that is not zero. */
type Predictor = { column: number; value: number };

/** Checked data. Rows are stored without their zeros, since indicator columns make most entries zero. */
export type Design = {
  y: Float64Array;
  offset: Float64Array;
  alpha: number;
  /** Values are divided by the length of their column, so that no tolerance depends on units. */
  rows: Predictor[][];
  /** The length of each column. */
  scales: number[];
  /** Orthonormal directions, in scaled coefficients, that change no fitted value. */
  nullSpace: number[][];
};

// Singular values of X'X, relative to the largest. Between these two, rounding would decide the answer.
const DEPENDENT = 1e-12;
const WELL_CONDITIONED = 1e-9;

export function buildDesign({ y, x, offset = y.map(() => 0), alpha = 0 }: CountData): Result<Design> {
  requireSameLength(y, x, offset);
  if (!(alpha >= 0 && alpha < Infinity)) throw new RangeError(`Expected an alpha of at least 0, got ${alpha}`);
  if (y.length === 0) return { reason: "no rows" };
  const invalid = notFinite(y, offset);
  if (invalid) return invalid;
  if (y.some((count) => count < 0)) return { reason: "a count is negative" };
  if (y.every((count) => count === 0)) return { reason: "every count is zero" };

  const firstRow = at(x, 0);
  const size = firstRow.length;
  for (const row of x) {
    if (row.length !== size) requireSameLength(firstRow, row);
  }
  const rows = x.map(withoutZeros);
  if (!rows.every((row) => row.every(({ value }) => Number.isFinite(value)))) {
    return { reason: "a predictor is not a finite number" };
  }
  if (rows.every((row) => row.length === 0)) return { reason: "every predictor is zero" };
  const gram = gramMatrix(rows, size);
  const scales = Array.from({ length: size }, (_, j) => Math.sqrt(valueAt(gram, j * size + j)) || 1);
  if (!scales.every(Number.isFinite)) return { reason: "a predictor is too large" };
  for (const row of rows) {
    for (const predictor of row) predictor.value /= at(scales, predictor.column);
  }

  const axes = spectrum(symmetricRows(gram, scales));
  const largest = at(axes, 0).value;
  const weak = axes.filter((axis) => axis.value < WELL_CONDITIONED * largest);
  if (weak.some((axis) => axis.value > DEPENDENT * largest)) {
    return { reason: "the predictors are nearly collinear" };
  }
  if (y.length <= size - weak.length) return { reason: "no more rows than coefficients" };
  const nullSpace = weak.map((axis) => axis.vector);
  return {
    y: Float64Array.from(y),
    offset: Float64Array.from(offset),
    alpha,
    rows,
    scales,
    nullSpace,
  };
}

function withoutZeros(row: readonly number[]): Predictor[] {
  const predictors: Predictor[] = [];
  let column = 0;
  for (const value of row) {
    if (value !== 0) predictors.push({ column, value });
    column++;
  }
  return predictors;
}

/** The lower triangle of X'X. */
function gramMatrix(rows: Predictor[][], size: number): Float64Array {
  const gram = new Float64Array(size * size);
  for (const row of rows) {
    for (const { column, value } of row) {
      for (const other of row) {
        if (other.column > column) break;
        addAt(gram, column * size + other.column, value * other.value);
      }
    }
  }
  return gram;
}

/** Xβ for scaled coefficients, without the offset. */
export function predict({ rows }: Design, coefficients: Float64Array): Float64Array {
  const result = new Float64Array(rows.length);
  let i = 0;
  for (const row of rows) {
    let total = 0;
    for (const { column, value } of row) total += value * valueAt(coefficients, column);
    result[i++] = total;
  }
  return result;
}
