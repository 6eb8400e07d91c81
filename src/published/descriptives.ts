import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { groupBy } from "../base/collections.ts";
import { readJsonLines } from "../base/json.ts";
import { type Correlation, pearson, spearman } from "../stats/correlation.ts";
import { mean, median } from "../stats/descriptive.ts";
import { isPresent } from "../stats/pairs.ts";
import { hasReason, type Result } from "../stats/result.ts";
import { type GeneratedFile, validityOf } from "./generated-files.ts";
import { type Outputs, orNull, type Row, table } from "./output.ts";

const usage = z.looseObject({
  model: z.string(),
  scenario_id: z.coerce.string(),
  completion_tokens: z.number().nullish(),
  reasoning_tokens: z.number().nullish(),
});

/** What the paper states only in its text: means per model and set, and two correlations. */
export function descriptives(root: string, files: GeneratedFile[]): Outputs {
  const file = join(root, "generation_usage.jsonl");
  const calls = groupBy(
    existsSync(file) ? readJsonLines(file, usage).map(({ value }) => value) : [],
    ({ model, scenario_id }) => `${model}/${scenario_id}`,
  );
  const isValidated = files.some(({ verdict }) => verdict);
  const validShare = (own: GeneratedFile[]): number | null =>
    over(mean, own, (one) => {
      const isValid = validityOf(one, isValidated);
      return isValid === null ? null : Number(isValid);
    });
  const means = [...groupBy(files, ({ model, set }) => `${model}/${set}`).values()].map((own) => {
    const used = own.flatMap(({ model, folder }) => calls.get(`${model}/${folder}`) ?? []);
    const [first] = own;
    return {
      model: first?.model,
      dataset: first?.set,
      files: own.length,
      mean_resources: over(mean, own, ({ metrics }) => metrics.resource_count),
      mean_findings: over(mean, own, ({ findings }) => findings),
      mean_density: over(mean, own, ({ density }) => density),
      median_density: over(median, own, ({ density }) => density),
      valid_share: validShare(own),
      median_reasoning_tokens: over(median, used, (call) => call.reasoning_tokens),
      median_completion_tokens: over(median, used, (call) => call.completion_tokens),
    };
  });
  const arms = [...groupBy(files, ({ model }) => model).values()];
  const validShares = arms.map(validShare);
  const meanDensities = arms.map((own) => over(mean, own, ({ density }) => density));
  const sizes = files.map(({ metrics }) => metrics.resource_count);
  const densities = files.map(({ density }) => density);
  const row = (variables: string, method: string, result: Result<Correlation>): Row => {
    if (!hasReason(result)) return { variables, method, n: result.n, coefficient: result.r, p_value: result.p };
    return {
      variables,
      method,
      note: variables === "validity_density" && !isValidated ? "no validator has run" : result.reason,
    };
  };
  return {
    "summary_model_dataset.csv": table(
      "model,dataset,files,mean_resources,mean_findings,mean_density,median_density,valid_share," +
        "median_reasoning_tokens,median_completion_tokens",
      means,
    ),
    "summary_correlations.csv": table("variables,method,n,coefficient,p_value,note", [
      row("resources_density", "spearman", spearman(sizes, densities)),
      row("validity_density", "pearson", pearson(validShares, meanDensities)),
      row("validity_density", "spearman", spearman(validShares, meanDensities)),
    ]),
  };
}

/** A summary of the values that are known; null if none is. */
function over<T>(summary: typeof mean, items: T[], pick: (item: T) => number | null | undefined): number | null {
  return orNull(summary(items.map(pick).filter(isPresent)));
}
