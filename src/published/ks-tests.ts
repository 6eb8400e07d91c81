import type { Metrics } from "../formats/structure.ts";
import { mean } from "../stats/descriptive.ts";
import { kolmogorovSmirnov } from "../stats/kolmogorov-smirnov.ts";
import { hasReason } from "../stats/result.ts";
import { type CountedFile, type GeneratedFile, modelsIn } from "./generated-files.ts";
import { type Outputs, orNull, type Row, table } from "./output.ts";

const AGAINST_PEOPLE = ["ast_depth", "resource_count", "resource_diversity"] as const;
const AMONG_MODELS = ["resource_count", "resource_diversity", "ast_depth", "iam_complexity"] as const;

/** Kolmogorov-Smirnov tests of the structural metrics. Files without resources stay in, as published. */
export function ksTests(files: GeneratedFile[], people: CountedFile[]): Outputs {
  const models = modelsIn(files);
  const values = (metric: keyof Metrics, keep: (file: GeneratedFile) => boolean): number[] =>
    files.filter(keep).map(({ metrics }) => metrics[metric]);
  const againstPeople = models.flatMap((model) =>
    AGAINST_PEOPLE.map((metric) => {
      const ours = values(metric, (file) => file.model === model);
      const theirs = people.map(({ metrics }) => metrics[metric]);
      return {
        model,
        metric,
        ...test("ks_statistic", ours, theirs, "the study has no files of the paper's human corpus"),
        model_mean: orNull(mean(ours)),
        human_mean: orNull(mean(theirs)),
      };
    }),
  );
  const againstOthers = models.flatMap((model) =>
    AMONG_MODELS.map((metric) => {
      const own = values(metric, (file) => file.model === model);
      const others = values(metric, (file) => file.model !== model);
      const result = test("ks_stat", own, others, "there is no other model");
      return { comparison: "model_vs_others", model, metric, ...result };
    }),
  );
  const betweenSets = models.flatMap((model) =>
    AMONG_MODELS.map((metric) => {
      const simple = values(metric, (file) => file.model === model && file.set === "simple");
      const complex = values(metric, (file) => file.model === model && file.set === "complex");
      const result = test("ks_stat", simple, complex, "the model lacks files in one of the two sets");
      return { comparison: "simple_vs_complex", model, metric, ...result };
    }),
  );
  return {
    "ks_test_human_baseline.csv": table("model,metric,ks_statistic,p_value,model_mean,human_mean", againstPeople),
    "ks_test_human_baseline.json": againstPeople,
    "ks_test_results.json": [...againstOthers, ...betweenSets],
  };
}

function test(key: string, a: number[], b: number[], lack: string): Row {
  const result = kolmogorovSmirnov(a, b);
  return hasReason(result) ? { [key]: null, p_value: null, note: lack } : { [key]: result.d, p_value: result.p };
}
