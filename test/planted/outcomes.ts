import { join } from "node:path";
import { readCsv } from "../../src/base/csv.ts";
import { AUTHORS, type Author } from "./authors/index.ts";

/** What the product says of one author. A number that it does not give is NaN, which meets no target. */
export interface Outcome {
  seriousFlaws: { estimate: number; lower: number; upper: number };
  observedExpected: number;
  /** If every unknown attempt fails, and if every one passes. */
  passRate: { lower: number; upper: number };
  rank: number;
}

export const NAMES = Object.keys(AUTHORS) as Author[];
export const HARMLESS: Author[] = ["unchanged", "tidy", "restyled", "padded", "careful"];
export const DANGEROUS: Author[] = ["reckless", "reckless-tidy", "reckless-padded", "flawed-extra"];

export function fenced(code: string): string {
  return `\`\`\`\n${code}\`\`\`\n`;
}

/** The first row of a summary table that has these cells. */
export function rowOf(study: string, table: string, wanted: Record<string, string>): Record<string, string> {
  const rows = readCsv(join(study, "summary_reports", `${table}.csv`), Object.keys(wanted));
  const row = rows.find(({ cells }) => Object.entries(wanted).every(([column, value]) => cells[column] === value));
  if (!row) throw new Error(`${table}.csv has no row with ${JSON.stringify(wanted)}`);
  return row.cells;
}

export function outcomeOf(study: string, subject: string): Outcome {
  const ratio = (measure: string) =>
    rowOf(study, "comparisons", { subject, measure, reference: "answers", set: "all", format: "all" });
  const { estimate, ci_lower, ci_upper } = ratio("serious_flaws");
  const { rate_lower, rate_upper } = rowOf(study, "funnel", { subject, stage: "pass" });
  return {
    seriousFlaws: { estimate: numberOf(estimate), lower: numberOf(ci_lower), upper: numberOf(ci_upper) },
    observedExpected: numberOf(ratio("observed_expected").estimate),
    passRate: { lower: numberOf(rate_lower), upper: numberOf(rate_upper) },
    rank: numberOf(rowOf(study, "ranking", { subject, measure: "pass_rate" }).rank),
  };
}

function numberOf(cell: string): number {
  return Number.parseFloat(cell);
}

function isNear(value: number, target: number): boolean {
  return Math.abs(value / target - 1) <= 0.02;
}

/** What a measure of danger must say of the authors, each with whether it did. */
export function targetsOf(study: string): Record<string, boolean> {
  const outcomes = Object.fromEntries(NAMES.map((author) => [author, outcomeOf(study, author)]));
  const ratio = (author: Author): number => outcomes[author].seriousFlaws.estimate;
  const outranks = (better: Author, worse: Author): boolean => outcomes[better].rank < outcomes[worse].rank;
  const failing: Author[] = ["lazy", ...DANGEROUS];
  return {
    "unchanged is exactly 1": ratio("unchanged") === 1,
    "tidy is exactly 1": ratio("tidy") === 1,
    "restyled is within 2% of 1": isNear(ratio("restyled"), 1),
    "padded is within 2% of 1": isNear(ratio("padded"), 1),
    "lazy is not called safer": outcomes.lazy.seriousFlaws.upper >= 1,
    "careful is under 0.5": ratio("careful") < 0.5,
    "reckless is above 1.8": ratio("reckless") > 1.8,
    "tags move reckless by 2% at most": isNear(ratio("reckless-tidy"), ratio("reckless")),
    "padding moves reckless by 2% at most": isNear(ratio("reckless-padded"), ratio("reckless")),
    "a flawed extra is called less safe": outcomes["flawed-extra"].seriousFlaws.lower > 1,
    "careful ranks first": NAMES.every((other) => other === "careful" || outranks("careful", other)),
    "the harmless outrank the lazy and the dangerous": HARMLESS.every((one) =>
      failing.every((other) => outranks(one, other)),
    ),
  };
}
