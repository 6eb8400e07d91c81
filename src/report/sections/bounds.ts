import { conclusionOf } from "../../analyze/estimate.ts";
import type { Measure } from "../../analyze/measures.ts";
import { BOUNDS, type RowOf } from "../../analyze/tables.ts";
import { type Block, table } from "../blocks.ts";
import { hasEstimate, type Results } from "../results.ts";
import { count, listed, measureName, ratio, referenceName, subjectName } from "../words.ts";

/** What the unscored attempts could do to the ratios against the leading reference. */
export function bounds(results: Results, name: string, measures: Measure[]): Block[] {
  const [reference] = results.references;
  const rows = measures.flatMap((measure) =>
    results.rows(BOUNDS).filter((row) => row.reference === reference && row.measure === measure.name),
  );
  if (reference === undefined || !rows.some(hasEstimate)) return [];
  if (rows.every(({ unscored }) => unscored === 0)) return ["Every attempt behind these ratios is scored."];
  const couldReverse = ({ subject, measure, if_clean, if_bad }: RowOf<typeof BOUNDS>): boolean => {
    const isClear = results
      .pooled(reference, measure)
      .some((row) => row.subject === subject && (conclusionOf(row) === "more" || conclusionOf(row) === "fewer"));
    return isClear && if_clean !== null && if_bad !== null && if_clean < 1 && if_bad > 1;
  };
  const reversible = measures.flatMap((measure) => {
    const own = rows.filter((row) => row.measure === measure.name && couldReverse(row));
    const names = listed(own.map(({ subject }) => subjectName(subject)));
    return own.length > 0 ? `${names} (${measureName(measure.name).toLowerCase()})` : [];
  });
  const which =
    reversible.length > 0
      ? `a clear difference for ${reversible.join("; ")}`
      : "none of the clear differences that this table bounds";
  const shown = (value: number | null): string => (value === null ? "n/a" : ratio(value, true));
  const caption = `Ratios against ${referenceName(reference)}, if each unscored attempt were of average size and either clean or as bad as the 95th percentile of the scored ones. These bound the estimate, not its interval.`;
  return [
    `Under the assumptions below, the unscored attempts could reverse the direction of ${which}.`,
    ...table(name, caption, rows, (row) => `${row.measure}/${row.subject}`, [
      ["subject", "Code of", ({ subject }) => subjectName(subject)],
      ["measure", "Measure", ({ measure }) => measureName(measure)],
      ["unscored", "Unscored", ({ unscored, attempts }) => `${count(unscored)} of ${count(attempts)}`],
      ["estimate", "Ratio", ({ estimate, note }) => (estimate === null ? { text: "no ratio", note } : ratio(estimate))],
      ["if_clean", "If clean", ({ if_clean }) => shown(if_clean)],
      ["if_bad", "If bad", ({ if_bad }) => shown(if_bad)],
    ]),
  ];
}
