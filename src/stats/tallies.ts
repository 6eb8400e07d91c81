/** A count over an exposure, in one cell of one family. */
export interface Tally {
  family: string;
  cell: number;
  count: number;
  exposure: number;
}

export interface Amount {
  count: number;
  exposure: number;
}

/** What each side has in one cell. */
export interface Sides {
  subject: Amount;
  reference: Amount;
}

/** What one family has in one cell. */
export interface Entry extends Sides {
  /** What all families have there. Entries of one cell share this object. */
  cell: Sides;
}

export interface Family {
  name: string;
  entries: Entry[];
}

/** Two sides' tallies, summed by family and cell. A family that is on both sides is one family. */
export interface CrossTable {
  cells: Sides[];
  /** Their order depends on their names alone, not on the order of the tallies. */
  families: Family[];
  /** The families again, in the sets that were sampled apart: one if the sides share any family, else one per side. */
  pools: Family[][];
  /** The number of families on the side that has fewer. */
  fewestFamilies: number;
}

/** While a table is built, a cell knows its entry for the last family that had one. */
interface OpenCell {
  total: Sides;
  family?: Family;
  entry?: Entry;
}

export function crossTabulate(subject: Tally[], reference: Tally[]): CrossTable {
  const ofSubject = byFamily(subject);
  const ofReference = byFamily(reference);
  const names = new Set([...[...ofSubject.keys()].sort(), ...[...ofReference.keys()].sort()]);
  const cells = new Map<number, OpenCell>();
  const families: Family[] = [];
  for (const name of names) {
    const family: Family = { name, entries: [] };
    for (const tally of ofSubject.get(name) ?? []) {
      const entry = entryOf(family, tally.cell, cells);
      add(entry.subject, tally);
      add(entry.cell.subject, tally);
    }
    for (const tally of ofReference.get(name) ?? []) {
      const entry = entryOf(family, tally.cell, cells);
      add(entry.reference, tally);
      add(entry.cell.reference, tally);
    }
    families.push(family);
  }
  const isDisjoint = ofSubject.size > 0 && families.length === ofSubject.size + ofReference.size;
  return {
    cells: [...cells.values()].map(({ total }) => total),
    families,
    pools: isDisjoint ? [families.slice(0, ofSubject.size), families.slice(ofSubject.size)] : [families],
    fewestFamilies: Math.min(ofSubject.size, ofReference.size),
  };
}

export function rateOf({ count, exposure }: Amount): number {
  return count / exposure;
}

function byFamily(tallies: Tally[]): Map<string, Tally[]> {
  const families = new Map<string, Tally[]>();
  for (const tally of tallies) {
    const own = families.get(tally.family);
    if (own) own.push(tally);
    else families.set(tally.family, [tally]);
  }
  return families;
}

/** The family's entry for a cell. An entry or a cell that is new starts empty. */
function entryOf(family: Family, id: number, cells: Map<number, OpenCell>): Entry {
  let cell = cells.get(id);
  if (!cell) {
    cell = { total: { subject: nothing(), reference: nothing() } };
    cells.set(id, cell);
  }
  if (!cell.entry || cell.family !== family) {
    cell.family = family;
    cell.entry = { subject: nothing(), reference: nothing(), cell: cell.total };
    family.entries.push(cell.entry);
  }
  return cell.entry;
}

function nothing(): Amount {
  return { count: 0, exposure: 0 };
}

function add(total: Amount, { count, exposure }: Tally): void {
  total.count += count;
  total.exposure += exposure;
}
