// What goes wrong: the serious flaws by category, and the controls behind them.
import type { Comparison } from "../../analyze/comparisons.ts";
import { CRITICAL_FLAWS, SERIOUS_FLAWS } from "../../analyze/measures.ts";
import { type RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../analyze/tables.ts";
import { groupBy, sortedBy } from "../../base/collections.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Block, type Column, type Entry, heading, leftOut, ratioEntry, table } from "../blocks.ts";
import { controlsFigure, excessesOf } from "../figures/controls.ts";
import { verdictStrips } from "../figures/ratios.ts";
import { isCompared } from "../leaderboard.ts";
import { inRankOrder, isClear, ofModels, type Results, whyNoRatio } from "../results.ts";
import { amount, capitalised, count, percent, pValue, referenceName, subjectName } from "../words.ts";

type Category = RowOf<typeof SERIOUS_CATEGORIES>;

const MOST_CONTROLS = 3;

export function flaws(results: Results): Block[] {
  const [reference] = results.references;
  const compared = ofModels(results.pooled(reference, SERIOUS_FLAWS.name)).filter(isCompared);
  if (reference === undefined || compared.length === 0) {
    const reason = whyNoRatio(results) ?? "no model can be compared with people";
    return [leftOut("serious_categories", reason), leftOut("serious_controls", reason)];
  }
  return [
    heading("What goes wrong"),
    "An answer has at most one flaw for each kind of component, such as bucket or database, and each category. Critical flaws are the worst of the serious ones.",
    ...totals(results, reference),
    ...categories(results, reference, inRankOrder(results, compared)),
    ...controls(results, reference),
  ];
}

function sides({ observed, expected }: Pick<Comparison, "observed" | "expected">): string {
  return observed === null || expected === null ? "n/a" : `${amount(observed)} : ${amount(expected)}`;
}

/** Serious and critical flaws against one reference. */
export function totals(results: Results, reference: string): Block[] {
  const critical = results.pooled(reference, CRITICAL_FLAWS.name);
  const rows = inRankOrder(results, results.pooled(reference, SERIOUS_FLAWS.name)).map((serious) => ({
    serious,
    critical: critical.find(({ subject }) => subject === serious.subject),
  }));
  const basis =
    reference === "answers"
      ? "Counts are the model's, then people's; repeats are averaged."
      : "Counts are those found, then those expected at people's rate for the same kinds of component. Such a ratio is context, and ranks no model.";
  const caption = `Flaws over those in ${referenceName(reference)}, with 95% intervals. ${basis}`;
  return table(`flaws_${reference}`, caption, rows, ({ serious }) => serious.subject, [
    ["subject", "Code of", ({ serious }) => subjectName(serious.subject)],
    [SERIOUS_FLAWS.name, "Serious flaws", ({ serious }) => ratioEntry(serious)],
    ["serious_counts", "Counts", ({ serious }) => sides(serious)],
    [CRITICAL_FLAWS.name, "Critical flaws", ({ critical }) => ratioEntry(critical)],
    ["critical_counts", "Counts", ({ critical }) => (critical ? sides(critical) : "n/a")],
    ["artifacts", "Attempts used", ({ serious }) => count(serious.n_subject)],
  ]);
}

function categories(results: Results, reference: string, models: Comparison[]): Block[] {
  const rows = results
    .rows(SERIOUS_CATEGORIES)
    .filter((row) => row.reference === reference && models.some(({ subject }) => subject === row.subject));
  const flawsIn = (some: Category[]): number => sum(some.flatMap(({ observed }) => observed ?? []));
  const commonestFirst = sortedBy(
    groupBy(rows, ({ category }) => category),
    ([, own]) => -flawsIn(own),
  );
  const [commonest] = commonestFirst;
  if (!commonest) return [leftOut("serious_categories", "neither the models nor people have a serious flaw")];
  const [name, ofCommonest] = commonest;
  const share = (): string => results.quote("flaws/commonest_share", percent(flawsIn(ofCommonest) / flawsIn(rows)));
  const entryOf = (row: Category | undefined): Entry => {
    if (!row) return "none on either side";
    const cell = ratioEntry({ ...row, caveats: [] });
    return { ...cell, text: `${cell.text}, ${sides(row)}` };
  };
  const columns = commonestFirst.map(
    ([category, own]): Column<Comparison> => [
      category,
      capitalised(category),
      ({ subject }) => entryOf(own.find((row) => row.subject === subject)),
    ],
  );
  const strips = [
    { label: "All serious flaws", rows: models },
    { label: "Critical flaws", rows: ofModels(results.pooled(reference, CRITICAL_FLAWS.name)) },
    ...commonestFirst.map(([category, own]) => ({ group: "By category", label: capitalised(category), rows: own })),
  ];
  return [
    ...(flawsIn(rows) > 0 ? [`The commonest category is ${name}, with ${share()} of the models' serious flaws.`] : []),
    verdictStrips("serious_categories", `Flaws over those in ${referenceName(reference)}.`, strips),
    ...table(
      "serious_categories",
      "Serious flaws by category: the ratio, its 95% interval, and the counts, which add up to those above. There is no ratio where people have none.",
      models,
      ({ subject }) => subject,
      [["subject", "Model", ({ subject }) => subject], ...columns],
    ),
  ];
}

function controls(results: Results, reference: string): Block[] {
  const models = excessesOf(results, results.rows(SERIOUS_CONTROLS), SERIOUS_FLAWS);
  const clear = models.filter(({ isCompared }) => isCompared).map(({ excesses }) => excesses.filter(isClear));
  const having = results.quote("serious_controls/models", clear.filter((own) => own.length > 0).length);
  const compared = results.quote("serious_controls/compared", clear.length);
  return [
    `A control is one security requirement. Models that break a serious one clearly more often than people: ${having} of ${compared}.`,
    controlsFigure(results, models, {
      name: "serious_controls",
      title: "Excess serious flaws",
      caption: `The serious controls that each model breaks most in excess of ${referenceName(reference)}, named by what they require. Beside each bar: the model's flaws, and people's.`,
    }),
    ...table(
      "serious_controls",
      `Up to ${MOST_CONTROLS} controls per model whose excess is clear after Holm's correction within the model. Controls overlap, so they do not add up. serious_controls.csv has all.`,
      clear.flatMap((own) => own.slice(0, MOST_CONTROLS)),
      (row) => `${row.subject}/${row.control}`,
      [
        ["subject", "Model", ({ subject }) => subject],
        ["title", "Control that is broken", ({ title }) => title],
        ["severity", "Severity", ({ severity }) => severity ?? "unknown"],
        ["observed", "Flaws", ({ observed }) => amount(observed)],
        ["expected", "People's", ({ expected }) => amount(expected)],
        ["p_holm", "p (Holm)", ({ p_holm }) => pValue(p_holm)],
      ],
    ),
  ];
}
