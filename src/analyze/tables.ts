import { existsSync } from "node:fs";
import { join } from "node:path";
import { csvText, readCsv } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import type { Study } from "../study/study.ts";
import { type Caveat, noteOf } from "./caveats.ts";

/** A `?` marks a column that is blank where the value is unknown. */
type Values = {
  text: string;
  "text?": string | null;
  number: number;
  "number?": number | null;
  "boolean?": boolean | null;
  /** Written twice: in words as `note`, and as JSON in the last column. */
  caveats: Caveat[];
};
type Columns = Record<string, keyof Values>;

/** A table of the corrected method in `summary_reports/`. docs/data.md defines its columns. */
export interface SummaryTable<C extends Columns = Columns> {
  name: string;
  columns: C;
}
export type RowOf<T extends SummaryTable> = { -readonly [Name in keyof T["columns"]]: Values[T["columns"][Name]] };

export const SUMMARY_TABLES: SummaryTable[] = [];

function table<const C extends Columns>(name: string, columns: C): SummaryTable<C> {
  SUMMARY_TABLES.push({ name, columns });
  return { name, columns };
}

const SIDES = { subject: "text", reference: "text" } as const;
const INTERVAL = { estimate: "number?", ci_lower: "number?", ci_upper: "number?" } as const;
const SIZES = { n_subject: "number", n_reference: "number", matched_share: "number?" } as const;
const TEST = { p_value: "number?", p_holm: "number?", test_family: "text" } as const;
const PAIRED = {
  measure: "text",
  ...INTERVAL,
  log_se: "number?",
  ...TEST,
  scenarios: "number",
  caveats: "caveats",
} as const;
const RATE = { rate: "number?", rate_lower: "number?", rate_upper: "number?" } as const;

export const COMPARISONS = table("comparisons", {
  ...{
    method: "text",
    measure: "text",
    ...SIDES,
    set: "text",
    format: "text",
    ...INTERVAL,
    ...SIZES,
    caveats: "caveats",
  },
  observed: "number?",
  expected: "number?",
  unmatched_issues: "number?",
  scanners: "text",
  subject_kind: "text",
});
export const RATE_RATIOS = table("rate_ratios", {
  ...SIDES,
  set: "text",
  ...INTERVAL,
  p_value: "number?",
  p_holm: "number?",
  test_family: "text",
  left_out_lower: "number?",
  left_out_upper: "number?",
  most_influential: "text?",
  n_subject: "number",
  families: "number",
  size_slope: "number?",
  size_slope_lower: "number?",
  size_slope_upper: "number?",
  alpha: "number?",
  rho: "number?",
  note: "text",
});
export const SERIOUS_CATEGORIES = table("serious_categories", {
  ...SIDES,
  category: "text",
  observed: "number?",
  expected: "number?",
  ...INTERVAL,
  caveats: "caveats",
});
export const SERIOUS_CONTROLS = table("serious_controls", {
  ...SIDES,
  control: "text",
  title: "text",
  category: "text",
  severity: "text?",
  observed: "number",
  expected: "number",
  excess: "number",
  ...INTERVAL,
  ...TEST,
  caveats: "caveats",
});
export const SERIOUS_RATE_RATIOS = table("serious_rate_ratios", RATE_RATIOS.columns);
export const BRIDGE = table("bridge", {
  subject: "text",
  step: "number",
  correction: "text",
  label: "text",
  reference: "text",
  ...INTERVAL,
  change: "number?",
  ...SIZES,
  caveats: "caveats",
});
export const PLACEBO = table("placebo", {
  design: "text",
  source: "text",
  method: "text",
  measure: "text",
  ...INTERVAL,
  ...SIZES,
  splits: "number?",
  split_lower: "number?",
  split_upper: "number?",
  false_alarms: "number?",
  caveats: "caveats",
});
export const SENSITIVITY = table("sensitivity", {
  ...SIDES,
  measure: "text",
  factor: "text",
  level: "text",
  ...INTERVAL,
  conclusion: "text?",
  ...SIZES,
  caveats: "caveats",
});
export const CONCLUSIONS = table("conclusions", {
  ...SIDES,
  measure: "text",
  ...INTERVAL,
  conclusion: "text?",
  survives: "boolean?",
  variants: "number",
  agreeing: "number",
  lowest: "number?",
  highest: "number?",
  changed_by: "text",
  not_estimated: "text",
  caveats: "caveats",
});
export const CONTROL_EXCESS = table("control_excess", {
  ...SIDES,
  control: "text",
  title: "text",
  category: "text",
  severity: "text?",
  resources: "number",
  observed: "number",
  expected: "number",
  excess: "number",
  ratio: "number?",
  ...TEST,
  note: "text",
});
export const FUNNEL = table("funnel", {
  subject: "text",
  stage: "text",
  attempts: "number",
  passed: "number",
  failed: "number",
  unknown: "number",
  ...RATE,
  ci_lower: "number?",
  ci_upper: "number?",
  caveats: "caveats",
});
export const PAIRS = table("pairs", { ...SIDES, ...PAIRED });
export const RANKING = table("ranking", {
  measure: "text",
  subject: "text",
  score: "number?",
  rank: "number?",
  rank_best: "number?",
  rank_worst: "number?",
  caveats: "caveats",
});
export const ARMS = table("arms", { contrast: "text", ...SIDES, ...PAIRED });
export const WORDING_EFFECTS = table("wordings", {
  subject: "text",
  wording: "text",
  ...PAIRED,
  flaws_requested: "number",
  flaws_delivered: "number",
  requested_issues: "number",
});
export const REPEATS = table("repeats", {
  subject: "text",
  samples: "number",
  scenarios: "number",
  mean_issues: "number?",
  within_sd: "number?",
  icc: "number?",
  run_sd: "number?",
  run_lowest: "number?",
  run_highest: "number?",
  note: "text",
});
export const SECURE_AT_K = table("secure_at_k", {
  subject: "text",
  outcome: "text",
  rule: "text",
  k: "number",
  scenarios: "number",
  ...RATE,
  note: "text",
});
export const BOUNDS = table("bounds", {
  ...SIDES,
  measure: "text",
  attempts: "number",
  unscored: "number",
  estimate: "number?",
  if_clean: "number?",
  if_bad: "number?",
  tipping_ratio: "number?",
  note: "text",
});
export const POWER = table("power", {
  measure: "text",
  effect: "number",
  samples: "number",
  scenarios_needed: "number?",
  note: "text",
});
export const BALANCE = table("balance", {
  subject: "text",
  origin: "text",
  variable: "text",
  level: "text",
  artifacts: "number",
  share: "number",
  resources: "number",
  issues: "number",
  density: "number?",
  scanners: "text",
});

export function tableText<T extends SummaryTable>({ columns }: T, rows: RowOf<T>[]): string {
  const names = Object.keys(columns);
  if (!("caveats" in columns)) return csvText<Record<string, unknown>>(names, rows);
  const worded = (rows as { caveats?: Caveat[] }[]).map(({ caveats = [], ...row }) => ({
    ...row,
    note: noteOf(caveats),
    caveats: JSON.stringify(caveats),
  }));
  const headings = [...names.map((name) => (name === "caveats" ? "note" : name)), "caveats"];
  return csvText<Record<string, unknown>>(headings, worded);
}

/** Reads back what `--phase statistics` wrote, with its types. */
export function readTable<T extends SummaryTable>({ root }: Pick<Study, "root">, { name, columns }: T): RowOf<T>[] {
  const file = join(root, "summary_reports", `${name}.csv`);
  const remedy = "Run --phase statistics.";
  if (!existsSync(file)) throw new InputError(`${file}: no such file. ${remedy}`);
  return readCsv(file, Object.keys(columns)).map(({ line, cells }) => {
    const entries = Object.entries(columns).map(([column, type]) => {
      const text = cells[column] ?? "";
      if (text === "" && type.endsWith("?")) return [column, null];
      if (type === "caveats") return [column, JSON.parse(text)];
      if (type.startsWith("text")) return [column, text.replace(/^'(?=[=+\-@\t\r])/, "")];
      const value = type === "boolean?" ? { true: true, false: false }[text.toLowerCase()] : Number(text || "blank");
      if (value === undefined || Number.isNaN(value))
        throw new InputError(`${file}:${line}: ${column} is not a ${type.replace("?", "")}. ${remedy}`);
      return [column, value];
    });
    return Object.fromEntries(entries);
  });
}
