import { distinct, groupBy } from "../base/collections.ts";
import { contrast } from "../stats/contrast.ts";
import { dot, sum } from "../stats/descriptive.ts";
import { fitGee, type GeeFit } from "../stats/gee.ts";
import { momentAlpha } from "../stats/moment-alpha.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { hasReason, type Result } from "../stats/result.ts";
import type { Measured } from "./dataset.ts";
import { withHolm } from "./paired.ts";
import type { Side } from "./sides.ts";
import type { RATE_RATIOS, RowOf } from "./tables.ts";
import type { WithTotals } from "./tallies.ts";

type Row = RowOf<typeof RATE_RATIOS>;

type UntestedRow = Omit<Row, "p_holm" | "test_family">;

/** The issues or flaws of one answer. Without `resources`, size is no term of the regression. */
export interface Count {
  artifact: Pick<Measured, "scenario_id" | "family" | "set" | "format" | "cloud">;
  count: number;
  resources?: number;
}

/** One author's answers in one set. */
interface Group {
  author: string;
  set: string;
  rows: Count[];
}

/** A group with issues in fewer families than this gives a log rate that is far from normal. */
const MIN_FAMILIES_WITH_ISSUES = 5;
const THIN = `under ${MIN_FAMILIES} families, or under ${MIN_FAMILIES_WITH_ISSUES} with an issue`;

/**
 * Each model's issues over the reference's at equal size, format and cloud, by set and over all sets.
 * The reference is `answers`, on the scenarios that people answered, or without them `others`: the other models.
 */
export function rateRatios(withTotals: WithTotals, models: Side[], answers?: Side): Row[] {
  const answered = answers && new Set(withTotals(answers.artifacts).map(({ artifact }) => artifact.scenario_id));
  const countsOf = ({ artifacts }: Side): Count[] =>
    withTotals(artifacts)
      .filter(({ artifact, resources }) => resources > 0 && (answered?.has(artifact.scenario_id) ?? true))
      .map(({ artifact, resources, issues }) => ({ artifact, count: issues, resources }));
  const counts = new Map(models.map((model) => [model.name, countsOf(model)]));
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
    [...groupBy(counts, ({ artifact }) => artifact.set ?? "")].map(([set, rows]): Group => ({ author, set, rows })),
  );
  const groups = all.filter(({ rows }) => {
    const affected = familiesIn(rows.filter(({ count }) => count > 0));
    return familiesIn(rows) >= MIN_FAMILIES && affected >= MIN_FAMILIES_WITH_ISSUES;
  });
  const sets = distinct(all.flatMap(({ author, set }) => (author ? [set] : []))).sort();
  const setSizes = sets.map((name) => {
    const rows = groups.flatMap((group) => (group.set === name ? group.rows : []));
    return { name, scenarios: distinct(rows.map(({ artifact }) => artifact.scenario_id)).length };
  });
  const regression = fitGroups(groups);

  const rowOf = (subject: string, set: string): UntestedRow => {
    const isWanted = (name: string): boolean => set === "all" || name === set;
    const against = groups.filter(({ author }) => (baseline ? author === "" : author !== subject));
    const covered = setSizes.filter(({ name }) => isWanted(name) && against.some((group) => group.set === name));
    const own = all.filter((group) => group.author === subject && isWanted(group.set));
    const counts = own.flatMap((group) => group.rows);
    const row = { subject, reference, set, n_subject: counts.length, families: familiesIn(counts), ...UNKNOWN };
    if (!baseline && models.size < 2) return { ...row, note: "there is no other model, and no human answer" };
    if (covered.length === 0) return { ...row, note: `the reference is too thin: ${THIN}` };
    const thin = covered.filter(({ name }) => !own.some((group) => group.set === name && groups.includes(group)));
    if (thin.length > 0) return { ...row, note: `too thin in ${thin.map(({ name }) => name).join(" and ")}: ${THIN}` };
    if (hasReason(regression)) return { ...row, note: regression.reason };

    // The marginal ratio weighs each set by its scenarios.
    const total = sum(covered.map(({ scenarios }) => scenarios));
    const weights = regression.fit.solution.map((_, column) => {
      const group = groups[column];
      const size = covered.find(({ name }) => name === group?.set);
      if (!group || !size) return 0;
      if (group.author === subject) return size.scenarios / total;
      const peers = against.filter((other) => other.set === group.set);
      return peers.includes(group) ? -size.scenarios / total / peers.length : 0;
    });
    const left = sets.filter((name) => isWanted(name) && !covered.some((one) => one.name === name));
    const note = left.length > 0 ? `without ${left.join(" and ")}, where the reference is too thin` : "";
    return { ...row, ...regression.summary, note, ...ratioOf(regression.fit, weights, row.families - 1) };
  };
  return [...models.keys()].flatMap((subject) => ["all", ...sets].map((set) => rowOf(subject, set)));
}

const UNKNOWN = {
  estimate: null,
  ci_lower: null,
  ci_upper: null,
  p_value: null,
  left_out_lower: null,
  left_out_upper: null,
  most_influential: null,
  size_slope: null,
  size_slope_lower: null,
  size_slope_upper: null,
  alpha: null,
  rho: null,
};

function familiesIn(rows: Count[]): number {
  return new Set(rows.map(({ artifact }) => artifact.family)).size;
}

/** count ~ author × set + format × cloud + log(resources). The groups are the first columns, and size is the last. */
function fitGroups(groups: Group[]): Result<{ fit: GeeFit; summary: Partial<Row> }> {
  const placed = groups.flatMap(({ rows }, group) => rows.map((row) => ({ ...row, group })));
  // Scanners have other rules for each format and cloud. A platform without any issue has no finite log rate.
  const platforms = [...groupBy(placed, ({ artifact }) => `${artifact.format} ${artifact.cloud}`).values()].filter(
    (rows) => rows.some(({ count }) => count > 0),
  );
  const hasSize = placed.some(({ resources }) => resources !== undefined);
  const y: number[] = [];
  const x: number[][] = [];
  const clusters: string[] = [];
  for (const [platform, rows] of platforms.entries()) {
    for (const { artifact, count, resources, group } of rows) {
      const row = new Array<number>(groups.length + platforms.length - 1).fill(0);
      row[group] = 1;
      if (platform > 0) row[groups.length + platform - 1] = 1;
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
  const down = moves.at(0);
  const up = moves.at(-1);
  if (!down || !up) return { note: "there is no family to leave out" };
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
