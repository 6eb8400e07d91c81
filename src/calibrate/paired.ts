import { groupBy, paired } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { holm } from "../stats/holm.ts";
import { mcnemar } from "../stats/mcnemar.ts";
import { hasReason } from "../stats/result.ts";
import { clusterOf, type ScoredRow } from "./rates.ts";

/** `more_a` and `more_b` count the families, or lone rows, in which that detector flags more. `n` counts all. */
export interface PairedTest {
  a: string;
  b: string;
  rate: "recall" | "false_positive";
  more_a: number;
  more_b: number;
  n: number;
  p: number;
  /** Holm's correction over all the tests of one call. */
  p_holm: number;
}

const RATES = [
  ["recall", "vulnerable"],
  ["false_positive", "safe"],
] as const;
const ROUNDING = 1e-9;

/** NaN without a verdict. */
function shareFlagged({ flagged }: ScoredRow): number {
  return flagged.filter(Boolean).length / flagged.filter((one) => one !== null).length;
}

/** An exact sign test over families, on rows that both have scored. With one row a family it is McNemar's test. */
export function pairedTests(detectors: { name: string; scoredRows: ScoredRow[] }[]): PairedTest[] {
  const pairs = detectors.flatMap((a, index) => detectors.slice(index + 1).map((b) => [a, b] as const));
  const tests = pairs.flatMap(([a, b]) =>
    RATES.flatMap(([rate, label]) => {
      const rows = paired(a.scoredRows, b.scoredRows)
        .map(([ofA, ofB]) => ({ ...ofA, lead: shareFlagged(ofA) - shareFlagged(ofB) }))
        .filter(({ row, lead }) => row.label === label && !Number.isNaN(lead));
      const leads = [...groupBy(rows, clusterOf).values()].map((family) => sum(family.map(({ lead }) => lead)));
      const test = mcnemar(
        leads.map((lead) => lead > ROUNDING),
        leads.map((lead) => lead < -ROUNDING),
      );
      if (hasReason(test)) return [];
      return [{ a: a.name, b: b.name, rate, more_a: test.onlyA, more_b: test.onlyB, n: test.n, p: test.p }];
    }),
  );
  const adjusted = holm(tests.map(({ p }) => p));
  return paired(tests, adjusted).map(([test, p_holm]) => ({ ...test, p_holm }));
}
