export type NonEmpty<T> = [T, ...T[]];

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The item at an index that the caller knows to be in range, as in a list that was mapped from another. */
export function itemAt<T>(items: readonly T[], index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`There is no item at index ${index} of ${items.length}.`);
  return item;
}

/** The last item of a list that the caller knows to have one, such as the result of `split`. */
export function lastOf<T>(items: readonly T[]): T {
  return itemAt(items, items.length - 1);
}

/** The value of a key that the caller knows to be in the map. */
export function lookUp<K, V>(map: ReadonlyMap<K, V>, key: K): V {
  const value = map.get(key);
  if (value === undefined) throw new RangeError(`There is no entry for ${String(key)}.`);
  return value;
}

/** A sorted copy. Compares code units, so the order is the same in every locale. */
export function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string | number): T[] {
  return [...items]
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0))
    .map(({ item }) => item);
}

/** Splits into `count` parts whose sizes differ by at most one, dealing items in turn. */
export function splitInTurn<T>(items: readonly T[], count: number): T[][] {
  return [...groupBy(items.entries(), ([index]) => index % count).values()].map((part) => part.map(([, item]) => item));
}

/** The answer of a function that gives one per item, and was given one item. */
export function onlyOf<Answer>(answers: readonly Answer[]): Answer {
  const [answer, ...more] = answers;
  if (answer === undefined || more.length > 0) throw new Error(`One item got ${answers.length} answers.`);
  return answer;
}

/** Each item with its own answer, from a function that gives one answer per item, in order. */
export function paired<Item, Answer>(items: readonly Item[], answers: readonly Answer[]): [Item, Answer][] {
  return items.map((item, index) => {
    const answer = answers[index];
    if (answer === undefined) throw new Error(`Item ${index + 1} of ${items.length} got no answer.`);
    return [item, answer];
  });
}
