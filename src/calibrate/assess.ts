import { distinct, groupBy, itemAt, lookUp, paired, sortedBy } from "../base/collections.ts";
import { mean, sum } from "../stats/descriptive.ts";
import { hasReason } from "../stats/result.ts";
import type { Classifier } from "./classes.ts";
import { type Failure, isFailure, type Run, totalCost } from "./detector.ts";
import { type Joined, joined } from "./join.ts";
import { familiesPassed, type Rate, rateOver, type Score, type ScoredRow, scoreOf } from "./rates.ts";
import type { Row, Truth } from "./truth.ts";

interface RunScore extends Score {
  /** `partial`: some cases or targets have no verdict. `failed`: none has one. */
  status: "ok" | "partial" | "failed";
  findings: number | null;
  /** Findings that match no row. They cost nothing. */
  uncovered: number | null;
  cost_usd: number | null;
  failures: (Failure & { unit: string })[];
}

export interface Assessment extends Score {
  detector: string;
  version: string | null;
  /** Recall if every row without a verdict was a miss. */
  recall_at_worst: Rate;
  families_passed: Rate;
  /** Cases again, with any finding counting whatever its class. */
  any_class?: Score;
  /** Spans again, with the class required to agree. */
  same_class?: Score;
  by_class: Record<string, Score>;
  by_group: Record<string, Score>;
  without_group: Record<string, Score>;
  failed_runs: number;
  cost_usd: number | null;
  runs: RunScore[];
  repeats?: { union: Score; intersection: Score; jaccard_rows: number | null; jaccard_findings: number | null };
  /** `flagged` has an entry for each run, and `found` counts those that are true. */
  rows: (Omit<Row, "cwes"> & { flagged: (boolean | null)[]; found: number | null })[];
}

export function assess(
  { kind, rows }: Truth,
  detector: string,
  runs: Run[],
  classes: Classifier,
): { assessment: Assessment; scoredRows: ScoredRow[]; uncovered: Joined["uncovered"] } {
  const byClass = runs.map((run) => joined(rows, run, classes.agrees));
  const byPlace = runs.map((run) => joined(rows, run, () => true));
  const main = kind === "cases" ? byClass : byPlace;
  const other = kind === "cases" ? byPlace : byClass;
  const scoredRowsOf = (joins: Joined[]): ScoredRow[] =>
    rows.map((row, index) => ({ row, flagged: joins.map(({ flagged }) => itemAt(flagged, index)) }));
  const scoredRows = scoredRowsOf(main);
  const split = (keysOf: (row: Row) => string[]): [string, ScoredRow[]][] => {
    const pairs = scoredRows.flatMap((scoredRow) => keysOf(scoredRow.row).map((key) => ({ key, scoredRow })));
    const parts = sortedBy(
      groupBy(pairs, ({ key }) => key),
      ([key]) => key,
    );
    return parts.map(([key, own]) => [key, own.map(({ scoredRow }) => scoredRow)]);
  };
  const scored = (parts: [string, ScoredRow[]][]): Record<string, Score> =>
    Object.fromEntries(parts.map(([key, own]) => [key, scoreOf(own)]));
  const groups = split(({ group }) => [group]);
  const others = groups.length > 1 ? groups : [];
  const runScores = paired(runs, main).map(([run, join]) => runScore(run, join, scoredRowsOf([join])));
  const usable = runScores.flatMap(({ status }, index) => (status === "failed" ? [] : [index]));
  const assessment: Assessment = {
    detector,
    version: distinct(runs.flatMap(({ version }) => version ?? [])).join(", ") || null,
    ...scoreOf(scoredRows),
    recall_at_worst: rateOver(scoredRows, ({ row, flagged }) =>
      row.label === "vulnerable" ? flagged.map(Boolean) : [],
    ),
    families_passed: familiesPassed(scoredRows),
    [kind === "cases" ? "any_class" : "same_class"]: scoreOf(scoredRowsOf(other)),
    by_class: scored(split((row) => (row.classes.length > 0 ? row.classes : ["(none)"]))),
    by_group: scored(groups),
    without_group: scored(others.map(([name]) => [name, scoredRows.filter(({ row }) => row.group !== name)])),
    failed_runs: runs.length - usable.length,
    cost_usd: totalCost(runs),
    runs: runScores,
    repeats: usable.length > 1 ? repeatsOf(scoredRows, runs, usable) : undefined,
    rows: scoredRows.map(({ row: { cwes: _, ...row }, flagged }) => {
      const found = flagged.every((one) => one === null) ? null : flagged.filter(Boolean).length;
      return { ...row, flagged, found };
    }),
  };
  return { assessment, scoredRows, uncovered: main.flatMap(({ uncovered }) => uncovered) };
}

function runScore({ verdicts, cost }: Run, { uncovered }: Joined, scoredRows: ScoredRow[]): RunScore {
  const failures = [...verdicts].flatMap(([unit, verdict]) => (isFailure(verdict) ? [{ unit, ...verdict }] : []));
  const status = failures.length === 0 ? "ok" : failures.length < verdicts.size ? "partial" : "failed";
  const findings = sum([...verdicts.values()].map((verdict) => (isFailure(verdict) ? 0 : verdict.length)));
  return {
    status,
    ...scoreOf(scoredRows),
    findings: status === "failed" ? null : findings,
    uncovered: status === "failed" ? null : uncovered.length,
    cost_usd: cost,
    failures,
  };
}

/** Over the cases or targets that have a verdict in every usable run. */
function repeatsOf(scoredRows: ScoredRow[], runs: Run[], usable: number[]): Assessment["repeats"] {
  const complete = scoredRows.filter(({ flagged }) => usable.every((run) => flagged[run] !== null));
  const merged = (how: "some" | "every"): Score =>
    scoreOf(complete.map(({ row, flagged }) => ({ row, flagged: [usable[how]((run) => flagged[run])] })));
  const units = distinct(complete.map(({ row }) => row.unit));
  const findingsOf = (run: number): string[] =>
    units.flatMap((unit) => {
      const verdict = lookUp(itemAt(runs, run).verdicts, unit);
      return isFailure(verdict)
        ? []
        : verdict.map(({ file, lines, names }) => [unit, file, lines?.[0], names[0]].join("\n"));
    });
  return {
    union: merged("some"),
    intersection: merged("every"),
    jaccard_rows: meanJaccard(usable.map((run) => new Set(complete.filter(({ flagged }) => flagged[run])))),
    jaccard_findings: meanJaccard(usable.map((run) => new Set(findingsOf(run)))),
  };
}

/** The mean over pairs of runs. Two empty sets have no index. */
function meanJaccard<T>(sets: Set<T>[]): number | null {
  const indices = sets.flatMap((a, index) =>
    sets.slice(0, index).flatMap((b) => {
      const shared = [...a].filter((item) => b.has(item)).length;
      return a.size + b.size > 0 ? [shared / (a.size + b.size - shared)] : [];
    }),
  );
  const result = mean(indices);
  return hasReason(result) ? null : result;
}
