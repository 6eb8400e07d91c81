import { distinct, groupBy } from "../base/collections.ts";
import { mean, median } from "../stats/descriptive.ts";
import { friedman } from "../stats/friedman.ts";
import { holm } from "../stats/holm.ts";
import { isPresent } from "../stats/pairs.ts";
import { hasReason, type Result } from "../stats/result.ts";
import { skillingsMack } from "../stats/skillings-mack.ts";
import { type Wilcoxon, wilcoxon } from "../stats/wilcoxon.ts";
import { type GeneratedFile, modelsIn, setsIn } from "./generated-files.ts";
import { orNull, type Row } from "./output.ts";

const METRIC = "total_vulns_norm";
const MIN_PAIRS = 3;
/** The endings of two labels of one model. */
const ARM_PAIRS = [
  { first: "", second: "-thinking", label: "standard against thinking" },
  { first: "", second: "-cot", label: "standard against chain of thought" },
  { first: "-cot", second: "-thinking", label: "chain of thought against thinking" },
];

/** Densities, with a row per scenario and a column per model. */
type Blocks = (number | null)[][];

/** The content of `statistical_results.json`. */
export function rankTests(files: GeneratedFile[]): object {
  const all = modelsIn(files);
  const present = setsIn(files);
  const models = all.filter((model) => setsIn(files.filter((file) => file.model === model)).length === present.length);
  const perSet = (make: (files: GeneratedFile[], set: string) => object): object =>
    Object.fromEntries(
      distinct(["simple", "complex", ...present]).map((set) => {
        const own = files.filter((file) => file.set === set);
        return [set, make(own, set)];
      }),
    );
  const contrasts = distinct(all.map((model) => model.replace(/-(cot|thinking)$/, "")))
    .flatMap((base) => ARM_PAIRS.map(({ first, second, label }) => ({ arms: [base + first, base + second], label })))
    .filter(({ arms }) => arms.every((arm) => all.includes(arm)))
    .map(({ arms, label }) => [arms.join("__vs__"), { label, strata: perSet((own) => contrast(blocksOf(own, arms))) }]);
  return {
    _schema: "geniac-secbench/omnibus/v2",
    metric: METRIC,
    model_set: models,
    models_excluded_for_incomplete_strata: all.filter((model) => !models.includes(model)),
    primary_test: "Skillings-Mack",
    strata: perSet((own, set) => stratum(blocksOf(own, models), set, models)),
    reasoning_contrasts: Object.fromEntries(contrasts),
  };
}

/** Repeated samples of one scenario are averaged, so that they do not pass for further blocks. */
function blocksOf(files: GeneratedFile[], models: string[]): Blocks {
  const known = files.filter(({ density, model }) => density !== null && models.includes(model));
  const meanOf = (own: GeneratedFile[]): number | null => orNull(mean(own.flatMap(({ density }) => density ?? [])));
  return [...groupBy(known, ({ scenario_id }) => scenario_id).values()].map((block) =>
    models.map((model) => meanOf(block.filter((file) => file.model === model))),
  );
}

/** Two models' densities in the scenarios where both have one. The tables call the models a and b. */
interface Pairs {
  a: number[];
  b: number[];
  differences: number[];
}

function pairsOf(blocks: Blocks, columnA: number, columnB: number): Pairs {
  const pairs: Pairs = { a: [], b: [], differences: [] };
  for (const block of blocks) {
    const a = block[columnA];
    const b = block[columnB];
    if (!isPresent(a) || !isPresent(b)) continue;
    pairs.a.push(a);
    pairs.b.push(b);
    pairs.differences.push(a - b);
  }
  return pairs;
}

function signedRank(a: number[], b: number[]): Result<Wilcoxon> {
  return a.length < MIN_PAIRS ? { reason: `fewer than ${MIN_PAIRS} complete pairs` } : wilcoxon(a, b);
}

function stratum(blocks: Blocks, set: string, models: string[]): object {
  const primary = skillingsMack(blocks);
  const secondary = friedman(blocks);
  const n_blocks = blocks.filter((block) => block.every(isPresent)).length;
  const blocks_discarded = blocks.length - n_blocks;
  const lack = blocks.length === 0 ? "no scanned file with resources" : models.length < 2 && "fewer than 2 models";
  return {
    stratum: set,
    metric: METRIC,
    model_set: models,
    n_scenarios_in_stratum: blocks.length,
    coverage_per_model: Object.fromEntries(
      models.map((model, index) => [model, blocks.filter((block) => isPresent(block[index])).length]),
    ),
    primary_omnibus: {
      test: "Skillings-Mack",
      ...(hasReason(primary)
        ? { statistic: null, df: null, p_value: null, error: lack || primary.reason }
        : { statistic: primary.statistic, df: primary.df, p_value: primary.p }),
      n_blocks_used: blocks.filter((block) => block.filter(isPresent).length >= 2).length,
      n_treatments: models.length,
      models,
      note: "Ranks the models within each scenario that has two or more densities. Ties are not corrected for.",
    },
    secondary_omnibus: {
      test: "Friedman (complete cases)",
      n_blocks,
      n_treatments: models.length,
      blocks_discarded,
      ...(hasReason(secondary)
        ? { error: lack || secondary.reason }
        : {
            statistic: secondary.statistic,
            p_value: secondary.p,
            kendalls_w: secondary.kendallW,
            pct_blocks_discarded: (100 * blocks_discarded) / blocks.length,
            models,
          }),
    },
    post_hoc: postHoc(blocks, models),
  };
}

/** A pair that cannot be tested enters Holm's family with p = 1. */
function postHoc(blocks: Blocks, models: string[]): Row[] {
  const rows = models.flatMap((model_a, first) =>
    models.slice(first + 1).map((model_b) => {
      const { a, b, differences } = pairsOf(blocks, first, models.indexOf(model_b));
      const test = signedRank(a, b);
      const pair = { model_a, model_b, n_pairs: a.length };
      if (hasReason(test)) return { ...pair, p_value: a.length < MIN_PAIRS ? null : 1, note: test.reason };
      const median_diff = orNull(median(differences));
      return { ...pair, statistic: test.statistic, p_value: test.p, median_diff };
    }),
  );
  return holm(rows.map(({ p_value }) => p_value ?? 1)).map((adjusted, index) => ({
    ...rows[index],
    p_adjusted_holm: adjusted,
    significant_005: adjusted < 0.05,
  }));
}

function contrast(blocks: Blocks): Row {
  const { a, b } = pairsOf(blocks, 0, 1);
  const test = signedRank(a, b);
  const mean_a = orNull(mean(a));
  const mean_b = orNull(mean(b));
  const means = { n_pairs: a.length, mean_a, mean_b };
  if (hasReason(test)) return { ...means, statistic: null, p_value: null, pct_change: null, note: test.reason };
  const change =
    mean_a && mean_b !== null
      ? { pct_change: (100 * (mean_b - mean_a)) / mean_a }
      : { pct_change: null, note: "the first arm has no findings" };
  return { ...means, statistic: test.statistic, p_value: test.p, ...change };
}
