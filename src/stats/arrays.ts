// Reading past the end of an array gives undefined, which arithmetic would turn into NaN. These throw instead.
// Files with inner loops bind them to constants: Vitest reads an import through a getter at each call, which makes the
// simulations in the tests four times as slow.

export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  return item === undefined ? outOfRange(index) : item;
}

/** `at` for the inner loops of a fit. It is as quick as plain indexing only while it sees one kind of array. */
export function valueAt(vector: Float64Array, index: number): number {
  return vector[index] ?? outOfRange(index);
}

export function addAt(vector: Float64Array, index: number, amount: number): void {
  vector[index] = valueAt(vector, index) + amount;
}

function outOfRange(index: number): never {
  throw new RangeError(`There is no element at index ${index}`);
}
