import { MIN_FAMILIES } from "./ratio.ts";
import { type CountRatio, countRatio, requireCount, TOO_FEW_FAMILIES } from "./score-interval.ts";
import { chiSquareSurvival, normalQuantile } from "./tails.ts";

/** What two authors have on one scenario. A mean over repeats may be a fraction. */
export interface Pair {
  family: string;
  subject: number;
  reference: number;
}

/** All that the test needs to know of the families' totals. */
interface Sums {
  /** The smaller of a family's two counts is taken as shared, and the rest as one side's alone. */
  shared: number;
  subjectOnly: number;
  referenceOnly: number;
  subjectSquares: number;
  referenceSquares: number;
  products: number;
}

const Z = normalQuantile(0.975);

/**
 * The ratio of two totals over the same scenarios. Swapping the sides inverts it.
 *
 * The interval holds the ratios that Nam and Blackwelder's score test for paired proportions does not reject, once
 * its variance is multiplied by the design effect of the families.
 */
export function pairedCountRatio(pairs: readonly Pair[]): CountRatio {
  const families = byFamily(pairs);
  const sums = sumsOf(families);
  const observed = sums.shared + sums.subjectOnly;
  const expected = sums.shared + sums.referenceOnly;
  if (families.length < MIN_FAMILIES) return countRatio(observed, expected, TOO_FEW_FAMILIES);

  const low = 1 / upperLimit(swapped(sums));
  const high = upperLimit(sums);
  const p = chiSquareSurvival(chiSquare(sums, 1), 1);
  const se = observed > 0 && expected > 0 ? Math.log(high / low) / (2 * Z) : null;
  return countRatio(observed, expected, { low, high, p, se });
}

function byFamily(pairs: readonly Pair[]): Pair[] {
  const totals = new Map<string, Pair>();
  for (const { family, subject, reference } of pairs) {
    requireCount(subject);
    requireCount(reference);
    const total = totals.get(family);
    if (total) {
      total.subject += subject;
      total.reference += reference;
    } else {
      totals.set(family, { family, subject, reference });
    }
  }
  return [...totals.values()];
}

function sumsOf(families: Pair[]): Sums {
  const sums = { shared: 0, subjectOnly: 0, referenceOnly: 0, subjectSquares: 0, referenceSquares: 0, products: 0 };
  for (const { subject, reference } of families) {
    const shared = Math.min(subject, reference);
    sums.shared += shared;
    sums.subjectOnly += subject - shared;
    sums.referenceOnly += reference - shared;
    sums.subjectSquares += subject * subject;
    sums.referenceSquares += reference * reference;
    sums.products += subject * reference;
  }
  return sums;
}

function swapped(sums: Sums): Sums {
  return {
    shared: sums.shared,
    subjectOnly: sums.referenceOnly,
    referenceOnly: sums.subjectOnly,
    subjectSquares: sums.referenceSquares,
    referenceSquares: sums.subjectSquares,
    products: sums.products,
  };
}

/** The test statistic for the claim that the true ratio is `ratio`. */
function chiSquare(sums: Sums, ratio: number): number {
  // The statistic is the same from either side, but the variance's formula loses its digits at small ratios.
  if (ratio < 1) return chiSquare(swapped(sums), 1 / ratio);
  const excess = (1 - ratio) * sums.shared + sums.subjectOnly - ratio * sums.referenceOnly;
  if (excess === 0) return 0;
  return excess ** 2 / (designEffect(sums, ratio) * independentVariance(sums, ratio));
}

/** The variance of subject - ratio × reference if flaws are independent, at the likeliest rates with that ratio. */
function independentVariance({ shared, subjectOnly, referenceOnly }: Sums, ratio: number): number {
  const total = shared + subjectOnly + referenceOnly;
  // The likeliest count for the reference alone is the larger root of a quadratic.
  const quadratic = 1 + ratio;
  const linear = ratio ** 2 * (shared + referenceOnly) - (total + referenceOnly);
  const constant = (1 - ratio) * referenceOnly * total;
  const likeliest = (Math.sqrt(linear ** 2 - 4 * quadratic * constant) - linear) / (2 * quadratic);
  return (1 + ratio) * likeliest + (ratio - 1) * total;
}

/**
 * The sum of squares of subject - ratio × reference, taken family by family, over the same taken flaw by flaw. It is
 * above 1 where flaws come together, and below 1 where counts are means over repeats.
 */
function designEffect(sums: Sums, ratio: number): number {
  const overFamilies = sums.subjectSquares - 2 * ratio * sums.products + ratio ** 2 * sums.referenceSquares;
  const overFlaws = (1 - ratio) ** 2 * sums.shared + sums.subjectOnly + ratio ** 2 * sums.referenceOnly;
  // One unshared flaw adds `ratio` on average. Without that floor, sides in exact proportion would give a point.
  return Math.max(overFamilies, ratio) / Math.max(overFlaws, ratio);
}

/** The ratio above the estimate at which the test starts to reject, by bisection. */
function upperLimit(sums: Sums): number {
  const expected = sums.shared + sums.referenceOnly;
  if (expected === 0) return Infinity;
  const isRejected = (ratio: number): boolean => chiSquare(sums, ratio) > Z ** 2;
  let inside = (sums.shared + sums.subjectOnly) / expected;
  // Trying 1 first puts the limit on the side of 1 that the p-value gives.
  let outside = Math.max(1, inside);
  while (!isRejected(outside)) {
    inside = outside;
    outside *= 2;
  }
  while (outside - inside > 1e-12 * outside) {
    const middle = (inside + outside) / 2;
    if (isRejected(middle)) outside = middle;
    else inside = middle;
  }
  return inside;
}
