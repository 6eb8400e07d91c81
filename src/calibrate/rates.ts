import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { hasReason } from "../stats/result.ts";
import { weightedShare } from "../stats/weighted-share.ts";
import type { Label, Row } from "./truth.ts";

/** A row, and whether each run flagged it. Null is a run with no verdict on it. */
export interface ScoredRow {
  row: Row;
  flagged: (boolean | null)[];
}

/** `hits` of `n`, summed over runs, with a 95% interval. Null where `n` is 0. */
export interface Rate {
  hits: number;
  n: number;
  estimate: number | null;
  low: number | null;
  high: number | null;
}

/** Counts are means over the runs that gave any verdict, and null if none did. */
export interface Score {
  tp: number | null;
  fp: number | null;
  fn: number | null;
  tn: number | null;
  precision: number | null;
  recall: number | null;
  rates: Record<"recall" | "false_positive" | "warning" | "precision", Rate>;
}

/** Rows that are not independent have the same key. */
export function clusterOf({ row }: ScoredRow): unknown {
  return row.family ?? row;
}

/** Takes the trials of a cluster to be perfectly correlated, so neither repeats nor variants narrow the interval. */
export function rateOf(clusters: boolean[][]): Rate {
  const counts = clusters
    .filter((trials) => trials.length > 0)
    .map((trials) => ({ hits: trials.filter(Boolean).length, size: trials.length }));
  const hits = sum(counts.map((count) => count.hits));
  const n = sum(counts.map((count) => count.size));
  const share = weightedShare(counts.map((count) => ({ population: count.size, n: 1, hits: count.hits / count.size })));
  if (hasReason(share)) return { hits, n, estimate: null, low: null, high: null };
  return { hits, n, estimate: hits / n, low: share.low, high: share.high };
}

export function rateOver(scoredRows: ScoredRow[], trialsOf: (scoredRow: ScoredRow) => boolean[]): Rate {
  return rateOf([...groupBy(scoredRows, clusterOf).values()].map((cluster) => cluster.flatMap(trialsOf)));
}

export function scoreOf(scoredRows: ScoredRow[]): Score {
  const share = (label: Label): Rate =>
    rateOver(scoredRows, ({ row, flagged }) => (row.label === label ? flagged.filter((one) => one !== null) : []));
  const recall = share("vulnerable");
  const false_positive = share("safe");
  const warning = share("warning");
  const precision = rateOver(scoredRows, ({ row, flagged }) =>
    row.label === "warning" ? [] : flagged.filter(Boolean).map(() => row.label === "vulnerable"),
  );
  const runs = scoredRows[0]?.flagged.filter((_, run) =>
    scoredRows.some(({ flagged }) => flagged[run] !== null),
  ).length;
  const perRun = (count: number): number | null => (runs ? count / runs : null);
  return {
    tp: perRun(recall.hits),
    fp: perRun(false_positive.hits),
    fn: perRun(recall.n - recall.hits),
    tn: perRun(false_positive.n - false_positive.hits),
    precision: precision.estimate,
    recall: recall.estimate,
    rates: { recall, false_positive, warning, precision },
  };
}

/** A family passes a run that flags all its positives and none of its safe members. */
export function familiesPassed(scoredRows: ScoredRow[]): Rate {
  const twins = scoredRows.filter(({ row }) => row.family !== null);
  return rateOf(
    [...groupBy(twins, clusterOf).values()].map((members) =>
      [...members[0].flagged.keys()]
        .filter((run) => members.every(({ flagged }) => flagged[run] !== null))
        .map((run) => members.every(({ row, flagged }) => flagged[run] === (row.label !== "safe"))),
    ),
  );
}
