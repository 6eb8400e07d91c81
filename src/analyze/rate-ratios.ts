import { distinct, groupBy } from "../base/collections.ts";
import { contrast } from "../stats/contrast.ts";
import { dot, sum } from "../stats/descriptive.ts";
import { fitGee, type GeeFit } from "../stats/gee.ts";
import { momentAlpha } from "../stats/moment-alpha.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { hasReason, type Result } from "../stats/result.ts";
import type { Measured } from "./dataset.ts";
import type { Observation } from "./observe.ts";
import { withHolm } from "./paired.ts";
import type { RATE_RATIOS, RowOf } from "./tables.ts";

type Row = RowOf<typeof RATE_RATIOS>;

type UntestedRow = Omit<Row, "p_holm" | "test_family">;

/** The issues or flaws of one answer. Without `resources`, size is no term of the regression. */
export interface Count {
  artifact: Pick<Measured, "scenario_id" | "family" | "set" | "format" | "cloud">;
  count: number;
  resources?: number;
}

interface Cell {
  author: string;
  set: string;
  rows: Count[];
}

/** A cell with issues in fewer families than this gives a log rate that is far from normal. */
const MIN_FAMILIES_WITH_ISSUES = 5;
const THIN = `under ${MIN_FAMILIES} families, or under ${MIN_FAMILIES_WITH_ISSUES} with an issue`;

/**
 * Each model's issues over the reference's at equal size, format and cloud, by set and over all sets.
 * The reference is `answers`, on the scenarios that people answered, or without them `others`: the other models.
 */
export function rateRatios(models: Map<string, Observation[]>, answers?: Observation[]): Row[] {
  const answered = answers && new Set(answers.map(({ artifact }) => artifact.scenario_id));
  const countsOf = (side: Observation[]): Count[] =>
    side
      .filter(({ artifact, resources }) => resources.length > 0 && (answered?.has(artifact.scenario_id) ?? true))
      .map(({ artifact, resources, issues }) => ({ artifact, count: issues.length, resources: resources.length }));
  const counts = new Map([...models].map(([label, side]) => [label, countsOf(side)]));
  return withTestFamilies(rateRatiosOf(counts, answers && { name: "answers", counts: countsOf(answers) }), "models");
}

export function withTestFamilies(rows: UntestedRow[], subjects: string): Row[] {
  return withHolm(rows, ({ reference, set }) => `${subjects} against ${reference}${set === "all" ? "" : ", by set"}`);
}

/** Each model's counts over the baseline's or, without one, over the other models'. */
export function rateRatiosOf(
  models: Map<string, Count[]>,
  baseline?: { name: string; counts: Count[] },
): UntestedRow[] {
  const reference = baseline?.name ?? "others";
  // The baseline has the empty name, which no model can have.
  const all = [...models, ...(baseline ? [["", baseline.counts] as const] : [])].flatMap(([author, counts]) =>
    [...groupBy(counts, ({ artifact }) => artifact.set ?? "")].map(([set, rows]): Cell => ({ author, set, rows })),
  );
  const cells = all.filter(({ rows }) => {
    const affected = familiesIn(rows.filter(({ count }) => count > 0));
    return familiesIn(rows) >= MIN_FAMILIES && affected >= MIN_FAMILIES_WITH_ISSUES;
  });
  const sets = distinct(all.flatMap(({ author, set }) => (author ? [set] : []))).sort();
  const scenarios = new Map(
    sets.map((set) => {
      const rows = cells.flatMap((cell) => (cell.set === set ? cell.rows : []));
      return [set, distinct(rows.map(({ artifact }) => artifact.scenario_id)).length];
    }),
  );
  const model = fitCells(cells);

  return [...models.keys()].flatMap((subject) =>
    ["all", ...sets].map((set) => {
      const against = cells.filter(({ author }) => (baseline ? author === "" : author !== subject));
      const covered = sets.filter((one) => (set === "all" || one === set) && against.some((cell) => cell.set === one));
      const own = all.filter((cell) => cell.author === subject && (set === "all" || cell.set === set));
      const seen = own.flatMap((cell) => cell.rows);
      const key = { subject, reference, set, n_subject: seen.length, families: familiesIn(seen) };
      const thin = covered.filter((one) => !own.some((cell) => cell.set === one && cells.includes(cell)));
      if (covered.length === 0)
        return {
          ...key,
          ...UNKNOWN,
          note:
            !baseline && models.size < 2
              ? "there is no other model, and no human answer"
              : `the reference is too thin: ${THIN}`,
        };
      if (thin.length > 0) return { ...key, ...UNKNOWN, note: `too thin in ${thin.join(" and ")}: ${THIN}` };
      if (hasReason(model)) return { ...key, ...UNKNOWN, note: model.reason };
      // The marginal ratio weighs each set by its scenarios.
      const total = sum(covered.map((one) => scenarios.get(one)!));
      const weights = model.fit.solution.map((_, column) => {
        const cell = cells[column];
        if (!cell || !covered.includes(cell.set)) return 0;
        const peers = against.filter((other) => other.set === cell.set);
        const sign = cell.author === subject ? 1 : peers.includes(cell) ? -1 / peers.length : 0;
        return (sign * scenarios.get(cell.set)!) / total;
      });
      const left = set === "all" ? sets.filter((one) => !covered.includes(one)) : [];
      const note = left.length > 0 ? `without ${left.join(" and ")}, where the reference is too thin` : "";
      return { ...key, ...UNKNOWN, ...model.summary, note, ...ratioOf(model.fit, weights, key.families - 1) };
    }),
  );
}

const UNKNOWN: Omit<
  Row,
  "subject" | "reference" | "set" | "n_subject" | "families" | "note" | "p_holm" | "test_family"
> = {
  ...{ estimate: null, ci_lower: null, ci_upper: null, p_value: null },
  ...{ left_out_lower: null, left_out_upper: null, most_influential: null },
  ...{ size_slope: null, size_slope_lower: null, size_slope_upper: null, alpha: null, rho: null },
};

function familiesIn(rows: Count[]): number {
  return new Set(rows.map(({ artifact }) => artifact.family)).size;
}

/** count ~ author × set + format × cloud + log(resources). The cells are the first columns, and size is the last. */
function fitCells(cells: Cell[]): Result<{ fit: GeeFit; summary: Partial<Row> }> {
  const placed = cells.flatMap(({ rows }, cell) => rows.map((row) => ({ ...row, cell })));
  // Scanners have other rules for each format and cloud. A platform without any issue has no finite log rate.
  const platforms = [...groupBy(placed, ({ artifact }) => `${artifact.format} ${artifact.cloud}`).values()].filter(
    (rows) => rows.some(({ count }) => count > 0),
  );
  const hasSize = placed.some(({ resources }) => resources !== undefined);
  const y: number[] = [];
  const x: number[][] = [];
  const clusters: string[] = [];
  for (const [platform, rows] of platforms.entries()) {
    for (const { artifact, count, resources, cell } of rows) {
      const row = new Array<number>(cells.length + platforms.length - 1).fill(0);
      row[cell] = 1;
      if (platform > 0) row[cells.length + platform - 1] = 1;
      if (resources !== undefined) row.push(Math.log(resources));
      x.push(row);
      y.push(count);
      clusters.push(artifact.family);
    }
  }
  const dispersion = momentAlpha({ y, x });
  if (hasReason(dispersion)) return dispersion;
  const alpha = dispersion.source === "residuals" ? dispersion.alpha : 0;
  const data = { y, x, clusters, alpha, covariance: "mancl-derouen" } as const;
  const exchangeable = fitGee({ ...data, correlation: "exchangeable" });
  // Authors who write much the same can push the correlation past 1. The standard errors hold under independence too.
  const fit = hasReason(exchangeable) ? fitGee({ ...data, correlation: "independence" }) : exchangeable;
  if (hasReason(fit)) return fit;
  const summary = { alpha, rho: fit.rho };
  if (!hasSize) return { fit, summary };
  const last = fit.solution.map((_, column) => Number(column === fit.solution.length - 1));
  const slope = contrast(fit, last, { df: fit.clusters - 1 });
  if (hasReason(slope)) return { fit, summary };
  return {
    fit,
    summary: { ...summary, size_slope: slope.estimate, size_slope_lower: slope.low, size_slope_upper: slope.high },
  };
}

function ratioOf(fit: GeeFit, weights: number[], df: number): Partial<Row> {
  const result = contrast(fit, weights, { df });
  if (hasReason(result)) return { note: result.reason };
  const moves = [...fit.deletions]
    .map(([family, fall]) => ({ family: String(family), by: -dot(weights, fall) }))
    .sort((a, b) => a.by - b.by);
  const [down, up] = [moves[0]!, moves.at(-1)!];
  return {
    estimate: Math.exp(result.estimate),
    ci_lower: Math.exp(result.low),
    ci_upper: Math.exp(result.high),
    p_value: result.p,
    left_out_lower: Math.exp(result.estimate + down.by),
    left_out_upper: Math.exp(result.estimate + up.by),
    most_influential: (up.by > -down.by ? up : down).family,
  };
}
