// The appendix of the measures that count every issue, whatever its severity.
import type { Comparison } from "../../analyze/comparisons.ts";
import { conclusionOf } from "../../analyze/estimate.ts";
import { ISSUES_PER_TASK, type Measure, OBSERVED_EXPECTED, SIZE_MATCHED } from "../../analyze/measures.ts";
import { CONTROL_EXCESS, RATE_RATIOS } from "../../analyze/tables.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Block, type Column, heading, ratioEntry, subheading, table } from "../blocks.ts";
import { controlsFigure, excessesOf } from "../figures/controls.ts";
import { sensitivityGrid } from "../figures/grids.ts";
import { issueRatiosFigure, rateRatioFigure } from "../figures/ratios.ts";
import { type Counting, countingsOf } from "../issue-countings.ts";
import { dominance, estimatesOf, humanSpread, isClear, ofModels, type Results, range } from "../results.ts";
import { count, measureName, orUnknown, percent, pValue, ratio, referenceName, subjectName } from "../words.ts";
import { issueContrasts, issueRanking } from "./between-models.ts";
import { bounds } from "./bounds.ts";
import { peopleAgainstPeople } from "./people.ts";
import { conclusionsTable, rateRatiosTable, sturdiness } from "./robustness.ts";

const MAIN = [OBSERVED_EXPECTED, ISSUES_PER_TASK];
const MOST_CONTROLS = 3;

export function issues(results: Results): Block[] {
  const { references, contents } = results;
  const terms = [
    "An issue is one control that one resource breaks, counted once however many scanners report it.",
    "These measures weigh all issues alike, so they say how tidy code is and not how dangerous.",
    "Housekeeping issues, such as missing tags and descriptions, are no weakness;",
    contents.housekeeping ? "they count here unless a result says otherwise." : "this study leaves them out.",
  ];
  const points = [
    ...references.flatMap((reference) => MAIN.flatMap((measure) => finding(results, reference, measure))),
    ...coverage(results),
    ...amongPeople(results),
  ];
  return [
    heading("Appendix: issues of every severity"),
    terms.join(" "),
    ...(points.length > 0 ? [{ kind: "list", items: points } as const] : []),
    issueRatiosFigure(results),
    ...references.flatMap((reference) =>
      countingsOf(results).flatMap((counting) => ratiosTable(results, reference, counting)),
    ),
    rateRatioFigure(results),
    ...rateRatiosTable(
      "rate_ratios",
      "Rate ratios of issues at equal size, format and cloud, whatever the resource types, with 95% intervals.",
      results.rows(RATE_RATIOS),
    ),
    subheading("How sure these ratios are"),
    ...peopleAgainstPeople(results, "people", OBSERVED_EXPECTED),
    sensitivityGrid(results),
    ...references.flatMap((reference) => conclusionsTable(results, `conclusions_${reference}`, reference, MAIN)),
    ...bounds(results, "bounds", MAIN),
    subheading("Controls of every severity"),
    ...controls(results),
    subheading("Issues between models, arms and wordings"),
    ...issueRanking(results),
    ...issueContrasts(results),
  ];
}

/** One measure against one reference: its verdicts with housekeeping and without, then what weakens them. */
function finding(results: Results, reference: string, measure: Measure): string[] {
  const counted = countingsOf(results).map(({ title, byType, perTask }) => {
    const { name } = measure === ISSUES_PER_TASK ? perTask : byType;
    return { title, key: `answer/${reference}/${name}`, rows: ofModels(results.pooled(reference, name)) };
  });
  const all = counted.flatMap(({ rows }) => rows);
  if (estimatesOf(all).length === 0) return [];
  const sentences = [
    `Against ${referenceName(reference)}, ${measure === ISSUES_PER_TASK ? "per task" : "on the same resource types"}.`,
    ...counted.map(({ title, key, rows }) => `${title}: ${tally(results, key, rows)}.`),
    dominance(all.filter(conclusionOf)),
    sturdiness(results, reference, measure),
  ];
  return [sentences.filter(Boolean).join(" ")];
}

const VERDICTS = {
  more: "more",
  fewer: "fewer",
  undecided: "no clear difference",
  no_interval: "no interval",
  refused: "no ratio",
};

/** The range of the models' ratios, and how many have each verdict. */
function tally(results: Results, key: string, rows: Comparison[]): string {
  const verdicts = rows.map((row) => conclusionOf(row) ?? (row.estimate === null ? "refused" : "no_interval"));
  const counts = Object.entries(VERDICTS).flatMap(([verdict, words]) => {
    const size = verdicts.filter((one) => one === verdict).length;
    const quoted = results.quote(`${key}/${verdict}`, size);
    return size > 0 ? `${words} for ${quoted}` : [];
  });
  const estimates = estimatesOf(rows);
  if (estimates.length === 0) return "no ratio";
  const limits = rows.flatMap(({ ci_lower, ci_upper }) => [ci_lower ?? [], ci_upper ?? []].flat());
  const asLimit = (value: number): string => ratio(value, true);
  const reach = limits.length > 0 ? `, 95% intervals within ${range(results, `${key}/interval`, limits, asLimit)}` : "";
  return `${range(results, key, estimates)} times people's${reach} (${counts.join(", ")})`;
}

function coverage(results: Results): string[] {
  const { quote, contents } = results;
  const [reference] = results.references;
  const rows = ofModels(results.pooled(reference, OBSERVED_EXPECTED.name)).filter(({ estimate }) => estimate !== null);
  if (rows.length === 0) return [];
  const shares = rows.flatMap(({ matched_share }) => matched_share ?? []);
  const inside = sum(rows.flatMap(({ observed }) => observed ?? []));
  const outside = sum(rows.flatMap(({ unmatched_issues }) => unmatched_issues ?? []));
  const housekeeping = sum(
    results
      .rows(CONTROL_EXCESS)
      .filter((row) => row.reference === reference && contents.models.includes(row.subject) && row.severity === "info")
      .map(({ observed }) => observed),
  );
  const sentences = [
    `The first ratio covers ${range(results, "answer/matched", shares, percent)} of a model's scanned resources.`,
    `It leaves out ${quote("answer/unmatched_issues", count(outside))} of the models' ${quote("answer/issues", count(inside + outside))} issues, which are on types that people rarely use or on no resource.`,
    housekeeping > 0 &&
      `Of the rest, ${quote("answer/informational", percent(housekeeping / inside))} are housekeeping.`,
  ];
  return [sentences.filter(Boolean).join(" ")];
}

function amongPeople(results: Results): string[] {
  const spread = estimatesOf(humanSpread(results.study, OBSERVED_EXPECTED.name));
  if (spread.length === 0) return [];
  const sources = results.quote("people/sources", spread.length);
  return [
    `For scale, ${sources} human sources have ${range(results, "people", spread)} times the issues of the other people, on the same resource types.`,
  ];
}

function ratiosTable(results: Results, reference: string, counting: Counting): Block[] {
  const { byType, perTask, tableName, title } = counting;
  const hasSize = byType === OBSERVED_EXPECTED;
  // Both countings give their columns the same keys.
  const sources = [
    { key: OBSERVED_EXPECTED.name, measure: byType },
    { key: ISSUES_PER_TASK.name, measure: perTask },
    ...(hasSize ? [{ key: SIZE_MATCHED.name, measure: SIZE_MATCHED }] : []),
  ];
  const ratios = sources.flatMap(({ key, measure }): Column<Comparison>[] => {
    const own = results.pooled(reference, measure.name);
    if (own.length === 0) return [];
    return [[key, measureName(key), (row) => ratioEntry(own.find(({ subject }) => subject === row.subject))]];
  });
  const bySize = hasSize ? " Same size compares issues per resource among files of one size, format and cloud." : "";
  const caption = `${title} over those in ${referenceName(reference)}, with 95% intervals.${bySize} The last three columns belong to the first ratio.`;
  return table(`${tableName}_${reference}`, caption, results.pooled(reference, byType.name), ({ subject }) => subject, [
    ["subject", "Code of", ({ subject }) => subjectName(subject)],
    ...ratios,
    [
      "issues",
      "Issues : expected",
      ({ observed, expected }) =>
        observed === null || expected === null ? "n/a" : `${count(observed)} : ${count(expected)}`,
    ],
    ["artifacts", "Attempts used", ({ n_subject }) => count(n_subject)],
    ["matched", "Resources matched", ({ matched_share }) => orUnknown(matched_share, percent)],
  ]);
}

function controls(results: Results): Block[] {
  const models = excessesOf(results, results.rows(CONTROL_EXCESS), OBSERVED_EXPECTED);
  const clear = models.filter(({ isCompared }) => isCompared).map(({ excesses }) => excesses.filter(isClear));
  const having = results.quote("controls/models", clear.filter((own) => own.length > 0).length);
  const compared = results.quote("controls/compared", clear.length);
  return [
    ...(clear.length > 0 ? [`Models with a clear excess on at least one control: ${having} of ${compared}.`] : []),
    controlsFigure(results, models, {
      name: "controls",
      title: "Excess issues",
      caption: `The controls that each model breaks most in excess of ${referenceName(results.references[0] ?? "")}, named by what they require. Beside each bar: the model's issues, and people's on the same resource types.`,
    }),
    ...table(
      "controls",
      `Up to ${MOST_CONTROLS} controls per model whose excess is clear after Holm's correction within the model. Expected is what people have on the same resource types. control_excess.csv has all.`,
      clear.flatMap((own) => own.slice(0, MOST_CONTROLS)),
      (row) => `${row.subject}/${row.control}`,
      [
        ["subject", "Model", ({ subject }) => subject],
        ["title", "Control that is broken", ({ title }) => title],
        ["severity", "Severity", ({ severity }) => severity ?? "unknown"],
        ["observed", "Issues", ({ observed }) => count(observed)],
        ["expected", "Expected", ({ expected }) => expected.toFixed(1)],
        ["p_holm", "p (Holm)", ({ p_holm }) => pValue(p_holm)],
      ],
    ),
  ];
}
