/** Returns a function that computes its value once for each key. */
export function remembered<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, { value: V }>();
  return (key) => {
    const result = results.get(key) ?? { value: compute(key) };
    results.set(key, result);
    return result.value;
  };
}
