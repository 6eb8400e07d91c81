import { noteOf } from "../analyze/caveats.ts";
import type { Comparison } from "../analyze/comparisons.ts";
import type { Method } from "../analyze/statistics.ts";
import { distinct } from "../base/collections.ts";
import { aligned } from "../base/terminal.ts";
import { ratio } from "../report/words.ts";

const COLUMNS: Record<Method, [measure: string, reference: string, heading: string][]> = {
  corrected: [
    ["serious_flaws", "answers", "vs human answers"],
    ["serious_flaws", "baseline", "vs human baseline"],
  ],
  published: [["size_matched_density", "paper", "vs the paper's corpus"]],
};
const TITLES: Record<Method, string> = {
  corrected: "Serious flaws over people's (1 = equal; 95% interval):",
  published: "Findings per resource over people's, by the published estimator (it has no interval):",
};

/** Each subject's pooled ratios as a table, with the reason for each one that is missing. */
export function headline(estimates: Comparison[], method: Method): string {
  const pooled = estimates.filter(
    (row) => row.subject_kind !== "source" && row.method === method && row.set === "all" && row.format === "all",
  );
  const own = distinct(pooled.map(({ reference }) => reference)).filter(
    (name) => !["answers", "baseline", "paper"].includes(name),
  );
  const columns = [...COLUMNS[method], ...own.map((name) => [COLUMNS[method][0]![0], name, `vs ${name}`])]
    .map(([measure, reference, heading]) => ({
      heading: heading!,
      rows: pooled.filter((row) => row.measure === measure && row.reference === reference),
    }))
    .filter(({ rows }) => rows.length > 0);
  if (columns.length === 0) return "No ratio: the study has no model output and human code to compare.";
  const notes: string[] = [];
  const cell = (row: Comparison | undefined): string => {
    if (!row) return "";
    const { estimate, ci_lower, ci_upper } = row;
    const isWhole = estimate !== null && (ci_lower !== null || method === "published");
    const note = isWhole ? "" : noteOf(row.caveats);
    if (note && !notes.includes(note)) notes.push(note);
    const interval = ci_lower === null ? "" : ` [${ratio(ci_lower, true)}, ${ratio(ci_upper!, true)}]`;
    return `${estimate?.toFixed(2) ?? "none"}${interval}${note ? ` (${notes.indexOf(note) + 1})` : ""}`;
  };
  const subjects = distinct(columns.flatMap(({ rows }) => rows.map(({ subject }) => subject)));
  const table = aligned([
    ["model", ...columns.map(({ heading }) => heading)],
    ...subjects.map((subject) => [
      subject === "answers" ? "(human answers)" : subject,
      ...columns.map((column) => cell(column.rows.find((row) => row.subject === subject))),
    ]),
  ]);
  return [TITLES[method], table, ...notes.map((note, index) => `(${index + 1}) ${note}`)].join("\n");
}
