import { groupBy } from "../base/collections.ts";
import { aligned } from "../base/terminal.ts";
import { dollars } from "../generate/bill.ts";
import type { Assessment } from "./assess.ts";
import type { Calibration } from "./calibrate.ts";
import type { Rate, Score } from "./rates.ts";

const SHOWN = 5;

const number = (value: number | null): string => (value === null ? "-" : String(Number(value.toFixed(2))));
const percent = (share: number): string => (100 * share).toFixed(0);

function rateText({ hits, n, estimate, low, high }: Rate): string {
  if (estimate === null || low === null || high === null) return "-";
  return `${percent(estimate)}% (${percent(low)}-${percent(high)}) ${hits}/${n}`;
}

function scoreRow([name, { tp, fp, fn, rates }]: [string, Score]): string[] {
  const { recall, false_positive, precision, warning } = rates;
  return [name, ...[tp, fp, fn].map(number), ...[recall, false_positive, precision, warning].map(rateText)];
}

function failuresOf({ runs }: Assessment): string[] {
  return runs.flatMap(({ failures, status }, at) => {
    if (status === "ok") return [];
    const causes = [...groupBy(failures, ({ state, reason }) => `${state} (${reason})`)].map(
      ([cause, [first, ...rest]]) => `  ${first.unit}${rest.length > 0 ? ` and ${rest.length} more` : ""}: ${cause}`,
    );
    const heading = status === "failed" ? "failed" : `has no verdict on ${failures.length}, left out of its rates`;
    return [`Run ${at + 1} ${heading}:`, ...causes.slice(0, SHOWN), ...(causes.length > SHOWN ? ["  …"] : [])];
  });
}

function detectorText(one: Assessment, isCases: boolean): string {
  const heading = `${one.detector}${one.version ? ` (${one.version})` : ""}`;
  if (one.tp === null) return [heading, ...failuresOf(one), "No run gave a verdict, so there is no score."].join("\n");
  const named = (prefix: string, scores: Record<string, Score>): [string, Score][] =>
    Object.keys(scores).length > 1 ? Object.entries(scores).map(([name, score]) => [prefix + name, score]) : [];
  const optional = (name: string, score?: Score): [string, Score][] => (score ? [[name, score]] : []);
  const { runs, repeats } = one;
  const scores: [string, Score][] = [
    [runs.length > 1 ? "all, mean of runs" : "all", one],
    ...optional("all, any class counts", one.any_class),
    ...optional("all, class must agree", one.same_class),
    ...named("run ", Object.fromEntries(runs.map((run, at) => [at + 1, run]))),
    ...named("runs' ", repeats ? { union: repeats.union, intersection: repeats.intersection } : {}),
    ...named(isCases ? "group " : "target ", one.by_group),
    ...named("without ", one.without_group),
    ...named("class ", one.by_class),
  ];
  const columns = ["", "TP", "FP", "FN", "recall", "false positives", "precision", isCases ? "warnings" : "borderline"];
  const lines = [heading, aligned([columns, ...scores.map(scoreRow)]), ""];
  if (one.families_passed.n > 0) lines.push(`Twin families passed: ${rateText(one.families_passed)}`);
  if (repeats) {
    const found = one.rows.filter(({ label }) => label === "vulnerable").map((row) => row.found);
    const tally = Array.from({ length: runs.length + 1 }, (_, k) => `${k}: ${found.filter((n) => n === k).length}`);
    lines.push(
      `Jaccard between runs: ${number(repeats.jaccard_rows)} of rows, ${number(repeats.jaccard_findings)} of findings`,
      `Flaws by how many runs found them: ${tally.join(", ")}`,
    );
  }
  const uncovered = runs.map((run) => `${number(run.uncovered)} of ${number(run.findings)}`);
  lines.push(`Findings that no label covers: ${uncovered.join(", ")}`);
  if (one.cost_usd !== 0) lines.push(`Cost: ${dollars(one.cost_usd)}`);
  if (runs.some(({ status }) => status !== "ok"))
    lines.push(...failuresOf(one), `Recall if each of those was a miss: ${rateText(one.recall_at_worst)}`);
  return lines.join("\n");
}

export function calibrationText(result: Calibration): string {
  const { truth, others, paired, history = [] } = result;
  const isCases = truth.kind === "cases";
  const counts = `${truth.vulnerable} vulnerable, ${truth.safe} safe, ${truth.warning} ${isCases ? "warning" : "borderline"}`;
  const tests = paired.map(({ a, b, rate, more_a, more_b, n, p, p_holm }) => [
    a,
    b,
    rate.replace("_", " "),
    ...[more_a, more_b, n].map(String),
    ...[p, p_holm].map((value) => value.toPrecision(2)),
  ]);
  const past = history.map(({ detector, version, truth: labels, hidden, date, unscored, rates }) => [
    date,
    detector,
    version ?? "-",
    labels + (hidden === false ? ", not hidden" : ""),
    String(unscored),
    ...[rates.recall, rates.false_positive, rates.precision].map(rateText),
  ]);
  const table = (title: string, columns: string[], rows: string[][]): string[] =>
    rows.length > 0 ? [`${title}\n${aligned([columns, ...rows])}`] : [];
  return [
    `Truth ${truth.version}: ${counts}. Rates have 95% intervals.`,
    ...[result, ...others].map((one) => detectorText(one, isCases)),
    ...table("Paired tests", ["A", "B", "rate", "A flags more", "B flags more", "of", "p", "p (Holm)"], tests),
    ...table(
      "History (scores compare only under the same truth)",
      ["date", "detector", "version", "truth", "unscored", "recall", "false positives", "precision"],
      past,
    ),
  ].join("\n\n");
}
