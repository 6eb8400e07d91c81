// A verdict under other choices of analysis, for any measure.
import type { Measure } from "../../analyze/measures.ts";
import { CONCLUSIONS, type RATE_RATIOS, type RowOf, SENSITIVITY } from "../../analyze/tables.ts";
import { distinct, groupBy, sortedBy } from "../../base/collections.ts";
import { type Block, type Entry, ratioEntry, table } from "../blocks.ts";
import { estimatesOf, type Results, range } from "../results.ts";
import {
  conclusionName,
  measureName,
  noteText,
  pValue,
  ratio,
  referenceName,
  span,
  subjectName,
  variantName,
} from "../words.ts";

type Verdict = RowOf<typeof CONCLUSIONS>;
type Variant = RowOf<typeof SENSITIVITY>;

/** The variants of a verdict's analysis that have an interval. */
function variantsOf({ rows }: Results, { subject, reference, measure }: Verdict): Variant[] {
  return rows(SENSITIVITY).filter(
    (row) => row.subject === subject && row.reference === reference && row.measure === measure && row.conclusion,
  );
}

function dissenting(results: Results, verdict: Verdict): Variant[] {
  return variantsOf(results, verdict).filter(({ conclusion }) => conclusion !== verdict.conclusion);
}

/** Whether the verdicts hold in the sensitivity grid and, for each other verdict, the choice that gives it most often. */
export function sturdiness(results: Results, reference: string, measure: Measure): string | undefined {
  const { quote, contents } = results;
  const tried = results
    .rows(CONCLUSIONS)
    .filter((row) => row.reference === reference && row.measure === measure.name && row.survives !== null)
    .filter(({ subject }) => contents.models.includes(subject));
  if (tried.length === 0) return undefined;
  const changed = tried.flatMap((verdict) => dissenting(results, verdict));
  if (changed.length === 0) return "No other choice of analysis that could be tested changes the verdict.";
  const key = `sensitivity/${reference}/${measure.name}`;
  const examples = [...groupBy(changed, ({ conclusion }) => `${conclusion}`)].flatMap(([conclusion, own]) => {
    const byChoice = groupBy(own, ({ factor, level }) => variantName(factor, level));
    return sortedBy(byChoice, ([, rows]) => -rows.length)
      .slice(0, 1)
      .map(([choice, rows]) => {
        const labels = rows.map(({ subject }) => subject);
        const who = rows.length === 1 ? labels.join() : `${quote(`${key}/${conclusion}`, rows.length)} models`;
        const ratios = estimatesOf(rows);
        const size = ratios.length === rows.length ? ` (${range(results, `${key}/${conclusion}`, ratios)} times)` : "";
        return `"${choice}" gives ${conclusionName(conclusion)} for ${who}${size}`;
      });
  });
  const fragile = quote(`${key}/fragile`, distinct(changed.map(({ subject }) => subject)).length);
  const whose = tried.length === 1 ? "" : ` for ${fragile} of ${quote(`${key}/tried`, tried.length)} models`;
  return `Other choices of analysis change the verdict${whose}: ${examples.join("; ")}.`;
}

export function conclusionsTable(results: Results, name: string, reference: string, measures: Measure[]): Block[] {
  const rows = measures.flatMap((measure) =>
    results.rows(CONCLUSIONS).filter((row) => row.reference === reference && row.measure === measure.name),
  );
  if (!rows.some(({ conclusion }) => conclusion)) return [];
  const survival = (row: Verdict): Entry => {
    if (row.survives === null) return "untested";
    if (row.survives) return "yes";
    const choices = dissenting(results, row).map(({ factor, level }) => variantName(factor, level));
    return { text: "no", note: `the verdict changes under: ${choices.join("; ")}` };
  };
  const reach = (row: Verdict): string => {
    if (row.lowest === null || row.highest === null) return "n/a";
    const isEndless = variantsOf(results, row).some(({ estimate, ci_lower }) => estimate === null && ci_lower !== 0);
    return span(ratio(row.lowest), ratio(isEndless ? Infinity : row.highest));
  };
  const caption = `Verdicts against ${referenceName(reference)}, under one other choice at a time. A stricter choice leaves less to count and a wider interval, so a verdict can lapse without the ratio moving. Only variants with an interval count; conclusions.csv lists the rest.`;
  return table(name, caption, rows, (row) => `${row.measure}/${row.subject}`, [
    ["subject", "Code of", ({ subject }) => subjectName(subject)],
    ["measure", "Measure", ({ measure }) => measureName(measure)],
    [
      "verdict",
      "Verdict",
      (row) => (row.conclusion ? conclusionName(row.conclusion) : { text: "none", note: noteText(row) }),
    ],
    ["survives", "Survives", survival],
    [
      "agreeing",
      "Variants agreeing",
      ({ agreeing, variants }) => (variants > 0 ? `${agreeing} of ${variants}` : "n/a"),
    ],
    ["range", "Range of ratios", reach],
  ]);
}

export function rateRatiosTable(name: string, caption: string, rows: RowOf<typeof RATE_RATIOS>[]): Block[] {
  return table(
    name,
    `${caption} The last column is the range of the ratio as each family is left out in turn.`,
    rows.filter(({ set }) => set === "all"),
    (row) => `${row.reference}/${row.subject}`,
    [
      ["subject", "Model", ({ subject }) => subject],
      ["reference", "Against", ({ reference }) => (reference === "answers" ? "Human answers" : "The other models")],
      ["ratio", "Rate ratio", (row) => ({ ...ratioEntry({ ...row, caveats: [] }), note: row.note })],
      ["p_holm", "p (Holm)", ({ p_holm }) => pValue(p_holm)],
      [
        "left_out",
        "One family left out",
        ({ left_out_lower: lower, left_out_upper: upper }) =>
          lower === null || upper === null ? "n/a" : span(ratio(lower), ratio(upper)),
      ],
    ],
  );
}
