// How much a model's issues per task vary from one sample of a scenario to the next.
import { distinct, groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import type { Dataset } from "./dataset.ts";
import { modelSides, type Side } from "./sides.ts";
import type { REPEATS, RowOf } from "./tables.ts";
import { totalsOf, type WithTotals } from "./tallies.ts";

type Row = RowOf<typeof REPEATS>;

const UNKNOWN = { mean_issues: null, within_sd: null, icc: null, run_sd: null, run_lowest: null, run_highest: null };

const average = (values: number[]): number => sum(values) / values.length;

function squaredDeviations(values: number[]): number {
  const mean = average(values);
  return sum(values.map((value) => (value - mean) ** 2));
}

export async function repeats(dataset: Dataset): Promise<Row[]> {
  const withTotals = await totalsOf(dataset, { scanners: dataset.scanners });
  return modelSides(dataset).map((model) => repeatsOf(model, withTotals));
}

function repeatsOf({ name, artifacts }: Side, withTotals: WithTotals): Row {
  const samples = distinct(artifacts.map(({ sample }) => sample)).length;
  const whole = withTotals(artifacts).filter(({ isWhole }) => isWhole);
  const repeated = [...groupBy(whole, ({ artifact }) => artifact.scenario_id).values()].filter(
    ({ length }) => length > 1,
  );
  const row = { subject: name, samples, scenarios: repeated.length, ...UNKNOWN };
  if (repeated.length < 2)
    return { ...row, note: "fewer than 2 scenarios have 2 scored samples: raise samples in study.yaml" };
  const variation = analysisOfVariance(repeated.map((own) => own.map(({ issues }) => issues)));
  const notes = variation.icc === null ? ["every count is the same"] : [];

  // Runs are compared on the scenarios that all of them scored, or a run that lost a hard one would look better.
  const inEveryRun = repeated.filter(({ length }) => length === samples).flat();
  const runs = [...groupBy(inEveryRun, ({ artifact }) => artifact.sample).values()].map((own) =>
    average(own.map(({ issues }) => issues)),
  );
  if (runs.length < 2)
    return { ...row, ...variation, note: [...notes, "no scenario is scored in every run"].join("; ") };
  return {
    ...row,
    ...variation,
    run_sd: Math.sqrt(squaredDeviations(runs) / (runs.length - 1)),
    run_lowest: Math.min(...runs),
    run_highest: Math.max(...runs),
    note: notes.join("; "),
  };
}

/** One-way, for groups of unequal size. */
function analysisOfVariance(groups: number[][]): Pick<Row, "mean_issues" | "within_sd" | "icc"> {
  const all = groups.flat();
  const mean = average(all);
  const within = sum(groups.map(squaredDeviations)) / (all.length - groups.length);
  const between = sum(groups.map((own) => own.length * (average(own) - mean) ** 2)) / (groups.length - 1);
  const size = (all.length - sum(groups.map(({ length }) => length ** 2)) / all.length) / (groups.length - 1);
  const icc = between + within > 0 ? (between - within) / (between + (size - 1) * within) : null;
  return { mean_issues: mean, within_sd: Math.sqrt(within), icc };
}
