import * as arrays from "./arrays.ts";
import { sum } from "./descriptive.ts";
import type { Random } from "./random.ts";
import { type CrossTable, type Family, rateOf, type Sides } from "./tallies.ts";

const { addAt, valueAt } = arrays;

/**
 * A total over the families that are drawn. Each time that the family at a position in `families` is drawn, it adds
 * the amount at the same index of `amounts`. Families that add nothing are not listed.
 */
interface Terms {
  families: number[];
  amounts: number[];
}

/** The three totals from which a cell's expected count follows. */
interface CellTerms {
  subjectExposure: Terms;
  referenceCount: Terms;
  referenceExposure: Terms;
  /** The reference's rate over all families, for a draw that leaves it no exposure here. */
  overallRate: number;
}

/** The standardised ratio in each draw of families with replacement, sorted. */
export function bootstrapRatios(table: CrossTable, random: Random, draws: number): Float64Array {
  const { families } = table;
  const subjectCount = noTerms();
  for (const [family, { entries }] of families.entries()) {
    addTerm(subjectCount, family, sum(entries.map(({ subject }) => subject.count)));
  }
  const cells = termsByCell(table.cells, families);
  const timesDrawn = new Float64Array(families.length);
  const ratios = new Float64Array(draws);
  for (let draw = 0; draw < draws; draw++) {
    drawFamilies(table.pools, random, timesDrawn);
    const observed = total(subjectCount, timesDrawn);
    const expected = expectedIn(cells, timesDrawn);
    ratios[draw] = expected > 0 ? observed / expected : Infinity;
  }
  return ratios.sort();
}

/** Leaves out the cells in which no draw can expect anything. */
function termsByCell(cells: Sides[], families: Family[]): CellTerms[] {
  const byCell = new Map<Sides, CellTerms>();
  for (const cell of cells) {
    if (cell.reference.count === 0 || cell.subject.exposure === 0) continue;
    byCell.set(cell, {
      subjectExposure: noTerms(),
      referenceCount: noTerms(),
      referenceExposure: noTerms(),
      overallRate: rateOf(cell.reference),
    });
  }
  for (const [family, { entries }] of families.entries()) {
    for (const { subject, reference, cell } of entries) {
      const terms = byCell.get(cell);
      if (!terms) continue;
      addTerm(terms.subjectExposure, family, subject.exposure);
      addTerm(terms.referenceCount, family, reference.count);
      addTerm(terms.referenceExposure, family, reference.exposure);
    }
  }
  return [...byCell.values()];
}

function noTerms(): Terms {
  return { families: [], amounts: [] };
}

function addTerm(terms: Terms, family: number, amount: number): void {
  if (amount === 0) return;
  terms.families.push(family);
  terms.amounts.push(amount);
}

/** Draws from each pool as many families as it has, and overwrites `timesDrawn`. */
function drawFamilies(pools: Family[][], random: Random, timesDrawn: Float64Array): void {
  timesDrawn.fill(0);
  let first = 0;
  for (const { length: size } of pools) {
    // One random number has digits enough for two picks: the second takes the fraction that the first left over.
    for (let picks = 0; picks < size; picks += 2) {
      const position = random() * size;
      const pick = Math.floor(position);
      addAt(timesDrawn, first + pick, 1);
      if (picks + 1 < size) addAt(timesDrawn, first + Math.floor((position - pick) * size), 1);
    }
    first += size;
  }
}

function expectedIn(cells: CellTerms[], timesDrawn: Float64Array): number {
  let expected = 0;
  for (const cell of cells) {
    const referenceExposure = total(cell.referenceExposure, timesDrawn);
    const rate = referenceExposure > 0 ? total(cell.referenceCount, timesDrawn) / referenceExposure : cell.overallRate;
    expected += total(cell.subjectExposure, timesDrawn) * rate;
  }
  return expected;
}

function total({ families, amounts }: Terms, timesDrawn: Float64Array): number {
  let result = 0;
  for (let i = 0; i < families.length; i++) {
    const family = families[i];
    const amount = amounts[i];
    if (family === undefined || amount === undefined) throw new RangeError("a term is missing");
    result += valueAt(timesDrawn, family) * amount;
  }
  return result;
}
