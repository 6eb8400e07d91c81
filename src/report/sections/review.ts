import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJson } from "../../base/json.ts";
import { type Block, type Entry, heading, table } from "../blocks.ts";
import type { Results } from "../results.ts";
import { capitalised, count, orUnknown, percent, plural, span } from "../words.ts";

const PRECISION = {
  name: "finding_precision",
  columns: {
    review: "text",
    group: "text",
    class: "text",
    sampled: "number",
    decided: "number",
    note: "text",
    precision: "number?",
    ci_lower: "number?",
    ci_upper: "number?",
    kappa: "number?",
    precision_min: "number?",
    precision_max: "number?",
  },
} as const;

const value = z.number().nullish();
const interval = z.looseObject({ ci_lower: value, ci_upper: value, note: z.string().nullish() });
/** The file that comes with the published dataset has no intervals. */
const agreement = z.looseObject({
  n_raters: z.number(),
  n_scenarios_common: z.number(),
  fleiss_kappa: z.record(z.string(), value),
  fleiss_kappa_ci: z.record(z.string(), interval).optional(),
  human_vs_judge: z
    .record(z.string(), z.looseObject({ exact_agreement: value, kappa: value, kappa_ci: interval.optional() }))
    .optional(),
});

const fileOf = ({ study }: Results, name: string): string => join(study.root, "summary_reports", name);
const fixed = (known: number): string => known.toFixed(2);

function withInterval(
  estimate: number | null | undefined,
  limits: z.infer<typeof interval> | undefined,
  format = fixed,
): Entry {
  const note = limits?.note ?? undefined;
  if (typeof estimate !== "number") return { text: "undefined", note };
  if (typeof limits?.ci_lower !== "number" || typeof limits.ci_upper !== "number")
    return { text: format(estimate), note };
  const parts = { estimate: format(estimate), lower: format(limits.ci_lower), upper: format(limits.ci_upper) };
  return { text: `${parts.estimate} [${parts.lower}, ${parts.upper}]`, note, parts };
}

function precisionRows(results: Results) {
  const rows = existsSync(fileOf(results, `${PRECISION.name}.csv`)) ? results.rows(PRECISION) : [];
  return rows.filter((row) => row.class === "all");
}

export function hasPrecision(results: Results): boolean {
  return precisionRows(results).some(({ decided }) => decided > 0);
}

function scenarioRatings(results: Results): Block[] {
  const file = fileOf(results, "human_agreement_metrics.json");
  if (!existsSync(file)) return [];
  const {
    n_raters,
    n_scenarios_common,
    fleiss_kappa,
    fleiss_kappa_ci,
    human_vs_judge = {},
  } = readJson(file, agreement);
  const raters = results.quote("review/raters", n_raters);
  const scenarios = results.quote("review/scenarios", n_scenarios_common);
  const caption = `Agreement of ${plural(raters, "rater")} on ${plural(scenarios, "scenario")}, and of their consensus with the judge, with 95% intervals. They rated the scenarios' text, not code.`;
  const sameAsJudge = (name: string): Entry => {
    const judged = human_vs_judge[name];
    return judged ? orUnknown(judged.exact_agreement, percent) : "n/a";
  };
  const kappaWithJudge = (name: string): Entry => {
    const judged = human_vs_judge[name];
    return judged ? withInterval(judged.kappa, judged.kappa_ci) : "n/a";
  };
  return table("agreement", caption, Object.keys(fleiss_kappa), (name) => name, [
    ["criterion", "Criterion", (name) => capitalised(name.replaceAll("_", " "))],
    ["fleiss", "Fleiss' kappa", (name) => withInterval(fleiss_kappa[name], fleiss_kappa_ci?.[name])],
    ["exact", "Same as the judge", sameAsJudge],
    ["judge", "Kappa with the judge", kappaWithJudge],
  ]);
}

export function review(results: Results): Block[] {
  const caption =
    "The share of sampled findings that the raters confirmed, with 95% intervals. The ratios are not corrected for it.";
  const blocks = [
    ...table("precision", caption, precisionRows(results), (row) => `${row.review}/${row.group}`, [
      ["review", "Sample", (row) => row.review],
      ["group", "Code of", ({ group }) => group],
      ["decided", "Decided", ({ decided, sampled }) => `${count(decided)} of ${count(sampled)}`],
      ["precision", "Confirmed", (row) => withInterval(row.precision, row, percent)],
      [
        "bounds",
        "With the undecided",
        (row) => span(orUnknown(row.precision_min, percent), orUnknown(row.precision_max, percent)),
      ],
      ["kappa", "Fleiss' kappa", ({ kappa }) => withInterval(kappa, undefined)],
    ]),
    ...scenarioRatings(results),
  ];
  return blocks.length > 0 ? [heading("Review"), ...blocks] : [];
}
