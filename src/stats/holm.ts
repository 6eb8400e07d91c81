/**
 * Holm's (1979) step-down adjusted p-values, in the order of the input.
 * Enter a test that could not be run as 1 to keep it in the family.
 */
export function holm(pValues: readonly number[]): number[] {
  const invalid = pValues.findIndex((p) => !(p >= 0 && p <= 1));
  if (invalid >= 0) throw new RangeError(`Expected a p-value, got ${pValues[invalid]}`);
  const ascending = pValues.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  const adjusted = [...pValues];
  let highest = 0;
  for (const [step, { p, index }] of ascending.entries()) {
    highest = Math.max(highest, (ascending.length - step) * p);
    adjusted[index] = Math.min(1, highest);
  }
  return adjusted;
}
