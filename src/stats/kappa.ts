import { at } from "./arrays.ts";
import { dot, sum } from "./descriptive.ts";
import { completePairs, isPresent, requireSameLength } from "./pairs.ts";
import { notFinite, type Result, type Undefined } from "./result.ts";
import { tQuantile } from "./tails.ts";

type Label = string | number | boolean;
type Ratings<T> = readonly (T | null | undefined)[];

/** `n` counts the subjects used. The 95% interval takes the subjects as sampled and the raters as fixed. */
export type Kappa = { kappa: number; low: number; high: number; n: number };

/** Per subject: how far its ratings differ from each other, and from ratings drawn by chance. */
type Disagreement = { observed: number[]; chance: number[] };

/** Fleiss' (1971) unweighted kappa. Rows are subjects and columns are raters; only complete rows count. */
export function fleissKappa(table: readonly Ratings<Label>[]): Result<Kappa> {
  requireSameLength(...table);
  const subjects = table.filter((row): row is Label[] => row.every(isPresent));
  if (subjects.length === 0) return { reason: "no subject was rated by everyone" };
  const raters = at(subjects, 0).length;
  if (raters < 2) return { reason: "fewer than 2 raters" };
  return kappaOf(subjects, (rows, labels) => {
    const shares = tally(rows.flat(), labels).map((count) => count / (rows.length * raters));
    const counts = rows.map((row) => tally(row, labels));
    return {
      observed: counts.map((row) => (raters ** 2 - dot(row, row)) / (raters * (raters - 1))),
      chance: counts.map((row) => 1 - dot(row, shares) / raters),
    };
  });
}

/** Cohen's (1960) kappa over complete pairs. */
export function cohenKappa(a: Ratings<Label>, b: Ratings<Label>): Result<Kappa> {
  return weightedKappa(a, b, (steps) => (steps === 0 ? 0 : 1));
}

/**
 * Cohen's kappa with quadratic weights. As in scikit-learn, distances are positions among the labels that occur:
 * if nobody gave a 3, then 2 and 4 are one step apart.
 */
export function quadraticKappa(a: Ratings<number>, b: Ratings<number>): Result<Kappa> {
  return weightedKappa(a, b, (steps) => steps ** 2);
}

function weightedKappa(a: Ratings<Label>, b: Ratings<Label>, penalty: (steps: number) => number): Result<Kappa> {
  const [first, second] = completePairs(a, b);
  if (first.length === 0) return { reason: "no complete pairs" };
  const pairs = first.map((label, i) => [label, at(second, i)]);
  return kappaOf(pairs, (rows, labels) => {
    const distance = (x: Label, y: Label): number => penalty(labels.indexOf(x) - labels.indexOf(y));
    /** The mean distance from a label to these ratings. */
    const meanDistanceTo = (ratings: Label[]): ((label: Label) => number) => {
      const totals = tally(ratings, labels);
      const means = labels.map((x) => {
        const distances = labels.map((y) => distance(x, y));
        return dot(distances, totals) / ratings.length;
      });
      return (label) => at(means, labels.indexOf(label));
    };
    const rated = rows.map((row) => ({ first: at(row, 0), second: at(row, 1) }));
    const toFirst = meanDistanceTo(rated.map(({ first }) => first));
    const toSecond = meanDistanceTo(rated.map(({ second }) => second));
    return {
      observed: rated.map(({ first, second }) => distance(first, second)),
      chance: rated.map(({ first, second }) => (toSecond(first) + toFirst(second)) / 2),
    };
  });
}

/**
 * The usual interval is far too narrow when a label is rare, and has no width when everyone agrees. So, as Clopper and
 * Pearson's limits allow for one more success or failure, ours are the widest that one more subject could give,
 * whose raters alternate between any two labels or agree on one.
 */
function kappaOf(subjects: Label[][], measure: (rows: Label[][], labels: Label[]) => Disagreement): Result<Kappa> {
  const labels = [...new Set(subjects.flat())].sort((x, y) => (x < y ? -1 : 1));
  const invalid = invalidLabels(labels);
  if (invalid) return invalid;
  const n = subjects.length;
  const { kappa } = linearised(measure(subjects, labels));
  const extras = labels.flatMap((x) => labels.map((y) => at(subjects, 0).map((_, rater) => (rater % 2 === 0 ? x : y))));
  const fits = extras.map((extra) => linearised(measure([...subjects, extra], labels)));
  const t = tQuantile(0.975, n);
  const limits = [kappa, ...fits.flatMap((fit) => [fit.kappa - t * fit.error, fit.kappa + t * fit.error])];
  return { kappa, low: Math.max(-1, Math.min(...limits)), high: Math.min(1, Math.max(...limits)), n };
}

/** Kappa with Gwet's (2008) standard error, which does not assume that kappa is 0. */
function linearised({ observed, chance }: Disagreement): { kappa: number; error: number } {
  const n = observed.length;
  const ratio = sum(observed) / sum(chance);
  const expected = sum(chance) / n;
  const influence = observed.map((own, i) => (own - ratio * (2 * at(chance, i) - expected)) / expected);
  return { kappa: 1 - ratio, error: Math.sqrt(dot(influence, influence) / (n * (n - 1))) };
}

function invalidLabels(labels: Label[]): Undefined | undefined {
  if (labels.length === 1) return { reason: "all ratings are the same" };
  return notFinite(labels.filter((label) => typeof label === "number"));
}

function tally(ratings: Label[], labels: Label[]): number[] {
  return labels.map((label) => ratings.filter((rating) => rating === label).length);
}
