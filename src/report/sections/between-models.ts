// Models, arms, wordings and repeats against each other.
import { SERIOUS_FLAWS } from "../../analyze/measures.ts";
import { PASS_RATE } from "../../analyze/passes.ts";
import { ARMS, PAIRS, RANKING, REPEATS, type RowOf, WORDING_EFFECTS } from "../../analyze/tables.ts";
import { distinct, groupBy } from "../../base/collections.ts";
import { type Block, type Column, heading, ratioEntry, table } from "../blocks.ts";
import { armsFigure } from "../figures/ratios.ts";
import { isClear, type Results } from "../results.ts";
import { count, measureName, noteText, orUnknown, pValue, ratio, shownRank, span } from "../words.ts";

const isHeadline = ({ measure }: { measure: string }): boolean =>
  measure === SERIOUS_FLAWS.name || measure === PASS_RATE;
const isOfIssues = (row: { measure: string }): boolean => !isHeadline(row);

export function clearPairs({ rows, quote }: Results, measure: string): string | undefined {
  const tested = rows(PAIRS).filter((pair) => pair.measure === measure && pair.p_holm !== null);
  if (tested.length === 0) return undefined;
  const clear = quote(`pairs/${measure}/clear`, tested.filter(isClear).length);
  const all = quote(`pairs/${measure}/tested`, tested.length);
  return `${measureName(measure)}: ${clear} of ${all} pairs of models differ clearly after Holm's correction.`;
}

export function issueRanking(results: Results): Block[] {
  const ranks = results.rows(RANKING).filter(isOfIssues);
  if (results.contents.models.length < 2) return ["There are no two models to rank."];
  if (ranks.every(({ rank }) => rank === null))
    return ["No two models have enough scored scenarios in common to be ordered. pairs.csv gives the reasons."];
  const measures = [...groupBy(ranks, ({ measure }) => measure)];
  const items = measures.flatMap(([measure, own]) => {
    const pairs = clearPairs(results, measure);
    const contenders = own.filter(({ rank_best }) => rank_best === 1).length;
    const first = results.quote(`pairs/${measure}/may_be_first`, contenders);
    return pairs ? `${pairs} Models that could have the fewest issues: ${first}.` : [];
  });
  const columns = measures.flatMap(([measure, own]): Column<string>[] => {
    const rowOf = (model: string): RowOf<typeof RANKING> | undefined => own.find(({ subject }) => subject === model);
    return [
      [
        `${measure}/rank`,
        `${measureName(measure)}: rank`,
        (model) => {
          const row = rowOf(model);
          return row ? { text: shownRank(row), note: noteText(row) } : "n/a";
        },
      ],
      [
        `${measure}/score`,
        "Score",
        (model) => {
          const score = rowOf(model)?.score ?? null;
          return score === null ? "n/a" : ratio(score);
        },
      ],
    ];
  });
  const caption =
    "Models by their issues on shared scenarios, which is no order of safety. Rank 1 has the fewest, which per task may mean that it builds least. In brackets are the ranks that no clear pair rules out. The score is the geometric mean of its ratios to all ranked models.";
  const order = distinct(ranks.map(({ subject }) => subject));
  return [
    { kind: "list", items },
    ...table("ranking", caption, order, (model) => model, [["subject", "Model", (model) => model], ...columns]),
  ];
}

const PAIRED: Column<Omit<RowOf<typeof PAIRS>, "reference">>[] = [
  ["measure", "Measure", ({ measure }) => measureName(measure)],
  ["ratio", "Ratio", ratioEntry],
  ["p_holm", "p (Holm)", ({ p_holm }) => pValue(p_holm)],
  ["scenarios", "Scenarios", ({ scenarios }) => count(scenarios)],
];

function armsTable(name: string, caption: string, rows: RowOf<typeof ARMS>[]): Block[] {
  return table(name, caption, rows, (row) => `${row.subject}/${row.contrast}/${row.measure}`, [
    ["subject", "Arm", ({ subject }) => subject],
    ["reference", "Over", ({ reference }) => reference],
    ...PAIRED,
  ]);
}

function wordingsTable(name: string, caption: string, rows: RowOf<typeof WORDING_EFFECTS>[]): Block[] {
  return table(name, caption, rows, (row) => `${row.subject}/${row.wording}/${row.measure}`, [
    ["subject", "Model", ({ subject }) => subject],
    ["wording", "Wording", ({ wording }) => wording],
    ...PAIRED,
    [
      "delivered",
      "Requested flaws delivered",
      (row) => (row.flaws_requested > 0 ? `${count(row.flaws_delivered)} of ${count(row.flaws_requested)}` : "n/a"),
    ],
  ]);
}

export function contrasts({ rows }: Results): Block[] {
  const arms = rows(ARMS).filter(isHeadline);
  const wordings = rows(WORDING_EFFECTS).filter(isHeadline);
  const direction = "Fewer serious flaws, below 1, and a higher pass rate, above 1, are better.";
  return [
    heading("Reasoning and wording"),
    armsFigure(
      "serious_arms",
      `One arm of a model over another, on the scenarios that both answered. ${direction}`,
      arms,
    ),
    ...armsTable("serious_arms", `One arm over another, with 95% intervals. ${direction}`, arms),
    ...wordingsTable(
      "serious_wordings",
      `Another wording over the default one, with 95% intervals, without the flaws that a prompt asked for. ${direction}`,
      wordings,
    ),
    ...(wordings.length === 0 ? ["No model was given a second wording of the prompts."] : []),
  ];
}

export function issueContrasts({ rows }: Results): Block[] {
  const arms = rows(ARMS).filter(isOfIssues);
  const repeats = rows(REPEATS).filter(({ samples }) => samples > 1);
  const fixed = (value: number | null): string => orUnknown(value, (known) => known.toFixed(2));
  return [
    armsFigure(
      "reasoning_arms",
      "Issues of one arm of a model over another, on the scenarios that both answered.",
      arms,
    ),
    ...armsTable("arms", "Issues of one arm over another, with 95% intervals.", arms),
    ...wordingsTable(
      "wordings",
      "Issues under another wording over the default one, with 95% intervals, without the flaws that a prompt asked for.",
      rows(WORDING_EFFECTS).filter(isOfIssues),
    ),
    ...table(
      "repeats",
      "Issues per task over repeated samples, on the scenarios with at least two that were wholly scanned.",
      repeats,
      ({ subject }) => subject,
      [
        ["subject", "Model", ({ subject }) => subject],
        ["samples", "Samples", ({ samples }) => count(samples)],
        ["scenarios", "Scenarios", ({ scenarios }) => count(scenarios)],
        ["mean", "Mean", ({ mean_issues }) => fixed(mean_issues)],
        ["within_sd", "SD within a scenario", ({ within_sd }) => fixed(within_sd)],
        [
          "runs",
          "Lowest to highest run",
          (row) => ({
            text: span(fixed(row.run_lowest), fixed(row.run_highest)),
            note: row.run_lowest === null ? row.note : "",
          }),
        ],
      ],
    ),
    ...(repeats.length === 0
      ? ["No model has repeated samples, so the study cannot show how much a rerun would differ."]
      : []),
  ];
}
