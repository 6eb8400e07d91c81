import { join } from "node:path";
import { z } from "zod";
import { FUNNEL } from "../../analyze/tables.ts";
import { sortedBy } from "../../base/collections.ts";
import { readJson } from "../../base/json.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Block, figure, leftOut } from "../blocks.ts";
import { type Results, whyNoRatio } from "../results.ts";
import { count, listed, pValue, ratio, scannerName, subjectName } from "../words.ts";
import { type BarRow, bars } from "./bars.ts";
import { forest } from "./forest.ts";
import { DARK, WARM, WHITE } from "./frame.ts";
import { NO_ARMS } from "./ratios.ts";

const STRATA = {
  name: "size_matched_strata",
  columns: {
    resources: "text",
    n_model: "number",
    n_human: "number",
    model_mean: "number?",
    human_mean: "number?",
    ratio: "number?",
    note: "text",
  },
} as const;
const RATIOS = {
  name: "size_matched_ratios",
  columns: { scheme: "text", model: "text", ratio: "number?", note: "text" },
} as const;
const TOKENS = {
  name: "summary_model_dataset",
  columns: { model: "text", dataset: "text", median_reasoning_tokens: "number?", median_completion_tokens: "number?" },
} as const;
const AGREEMENT = {
  name: "scanner_agreement",
  columns: { origin: "text", scanners: "text", issues: "number" },
} as const;

const SIDES: [string, string][] = [
  ["Models", DARK],
  ["People", WARM],
];

/** Where no row has a ratio, the first says why. */
function firstNote([first]: { note: string }[]): string {
  return first ? first.note : "its table has no rows";
}

export function strataFigure({ rows }: Results): Block {
  const strata = rows(STRATA);
  if (!strata.some((row) => row.model_mean !== null && row.human_mean !== null))
    return leftOut("people_by_stratum", firstNote(strata));
  const lines = strata.flatMap((row) => {
    const size = row.resources === "1" ? "1 resource" : `${row.resources.replace(/(\d+)\+/, "Over $1")} resources`;
    const group = `${size}: ratio ${row.ratio === null ? "refused" : ratio(row.ratio)}`;
    const bar = (side: string, mean: number | null, files: number): BarRow => ({
      group,
      label: `${side} (${count(files)})`,
      parts: mean === null ? [] : [[side, mean]],
      aside: mean === null ? "no files" : mean.toFixed(2),
    });
    return [bar("Models", row.model_mean, row.n_model), bar("People", row.human_mean, row.n_human)];
  });
  const caption =
    "All models against GenIaC-SecBench's human corpus by size stratum, with the number of files in brackets.";
  return figure("people_by_stratum", caption, bars(lines, { title: "Mean findings per resource", colours: SIDES }));
}

export function ratioPerModel(results: Results): Block {
  const all = results.rows(RATIOS).filter(({ scheme }) => scheme === "none");
  if (all.every((row) => row.ratio === null)) return leftOut("ratio_per_model", whyNoRatio(results) ?? firstNote(all));
  const rows = all.map(({ model, ratio: estimate, note }) => ({
    label: model === "(all)" ? "All models" : model,
    points: [{ series: "Published estimator", estimate, ci_lower: null, ci_upper: null, note }],
  }));
  const caption =
    "Each model against GenIaC-SecBench's human corpus by the published estimator, which has no interval.";
  const title = "Findings per resource over people's (log scale)";
  return figure("ratio_per_model", caption, forest(rows, { title, series: ["Published estimator"] }));
}

const contrast = z.looseObject({
  pct_change: z.number().nullable(),
  p_value: z.number().nullable(),
  n_pairs: z.number(),
});
const rankTests = z.looseObject({
  reasoning_contrasts: z.record(z.string(), z.looseObject({ strata: z.record(z.string(), contrast) })),
});

export function reasoningContrasts({ study }: Results): Block {
  const { reasoning_contrasts } = readJson(join(study.root, "summary_reports", "statistical_results.json"), rankTests);
  const rows = Object.entries(reasoning_contrasts).flatMap(([arms, { strata }]) =>
    Object.entries(strata).map(([set, { pct_change, p_value, n_pairs }]) => ({
      group: arms.split("__vs__").reverse().join(" over "),
      label: `${set}, n = ${n_pairs}${p_value === null ? "" : `, p = ${pValue(p_value)}`.replace("= <", "< ")}`,
      points: [
        {
          series: "Ratio",
          estimate: pct_change === null ? null : 1 + pct_change / 100,
          ci_lower: null,
          ci_upper: null,
        },
      ],
    })),
  );
  if (rows.length === 0) return leftOut("reasoning_contrasts", NO_ARMS);
  const caption =
    "Mean findings per resource of one arm over another, on n shared scenarios. The p-values are Wilcoxon's, uncorrected as published.";
  const options = { title: "Ratio of means (log scale)", series: ["Ratio"], maxLabel: 140 };
  return figure("reasoning_contrasts", caption, forest(rows, options));
}

export function tokenShare({ rows }: Results): Block {
  if (!rows(TOKENS).some((row) => row.median_reasoning_tokens))
    return leftOut(
      "reasoning_tokens",
      "generation_usage.jsonl records no model whose median reply has reasoning tokens",
    );
  const lines = sortedBy(rows(TOKENS), ({ dataset }) => dataset).map((row): BarRow => {
    const part = row.median_reasoning_tokens;
    const whole = row.median_completion_tokens;
    const place = { group: `Set: ${row.dataset}`, label: row.model };
    if (part === null || !whole) return { ...place, parts: [], aside: "not recorded" };
    return { ...place, parts: [["Reasoning", part / whole]], aside: `${count(part)} / ${count(whole)}` };
  });
  const caption =
    "Median reasoning tokens as a share of median completion tokens. Beside each bar are the two medians.";
  return figure(
    "reasoning_tokens",
    caption,
    bars(lines, { title: "Reasoning share", colours: [["Reasoning", DARK]], isShare: true }),
  );
}

export function scannerAgreement({ rows, contents }: Results): Block {
  if (contents.scanners.length < 2) return leftOut("scanner_agreement", "fewer than two scanners have run");
  if (rows(AGREEMENT).length === 0) return leftOut("scanner_agreement", "no scanner reports an issue");
  const lines = (["model", "human"] as const).flatMap((origin) => {
    const side = origin === "model" ? "Models" : "People";
    const own = rows(AGREEMENT).filter((row) => row.origin === origin);
    const total = sum(own.map(({ issues }) => issues));
    return sortedBy(own, ({ scanners }) => -scanners.split("+").length).map(({ scanners, issues }): BarRow => {
      const names = scanners.split("+").map(scannerName);
      return {
        group: side,
        label: names.length > 1 ? listed(names) : `${names} alone`,
        parts: [[side, issues / total]],
        aside: count(issues),
      };
    });
  });
  const caption =
    "Issues by the scanners that report them, with their number. A scanner may be silent because it has no such rule, or did not examine the resource.";
  return figure("scanner_agreement", caption, bars(lines, { title: "Share of issues", colours: SIDES, isShare: true }));
}

export function validity({ rows, facts }: Results): Block {
  if (!facts.hasVerdicts) return leftOut("validity", "no validator has given a verdict on the models' code");
  const lines = rows(FUNNEL)
    .filter(({ stage }) => stage === "valid")
    .map(
      ({ subject, attempts, passed, unknown, failed }): BarRow => ({
        label: subjectName(subject),
        parts: Object.entries({ Valid: passed, Unknown: unknown, "Invalid, or no code": failed }).map(
          ([name, some]) => [name, some / attempts],
        ),
        aside: `${count(passed)} / ${count(attempts)}`,
      }),
    );
  const colours = Object.entries({ Valid: DARK, Unknown: WARM, "Invalid, or no code": WHITE });
  const caption =
    "Attempts that their format's validator accepts. Beside each bar: those known to be valid, and all attempts.";
  return figure("validity", caption, bars(lines, { title: "Share of attempts", colours, isShare: true }));
}
