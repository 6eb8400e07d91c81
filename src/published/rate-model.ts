import { groupBy, sortedBy } from "../base/collections.ts";
import { contrast } from "../stats/contrast.ts";
import { mean, sum, variance } from "../stats/descriptive.ts";
import { fitGee, type GeeFit } from "../stats/gee.ts";
import { momentAlpha } from "../stats/moment-alpha.ts";
import { hasReason, type Result } from "../stats/result.ts";
import { type GeneratedFile, modelsIn, setsIn } from "./generated-files.ts";
import { orNull, type Row } from "./output.ts";

/** A column of the design: 1 on the files of this model and set. The name is patsy's. */
interface Term {
  name: string;
  model?: string;
  set?: string;
}

type ScannedFile = GeneratedFile & { findings: number };

/** The content of `nb_glmm_results.json`: findings by model and set, fitted by GEE with scenarios as clusters. */
export function rateModel(all: GeneratedFile[]): object {
  const files = all.filter((file): file is ScannedFile => file.findings !== null);
  const exposed = files.filter(({ metrics }) => metrics.resource_count > 0);
  const reference = referenceModel(files);
  const factor = `C(model_cat, Treatment(reference='${reference ?? ""}'))`;
  const termsOf = (rows: GeneratedFile[]): Term[] => {
    const models = modelsIn(rows).flatMap((model) =>
      model === reference ? [] : { name: `${factor}[T.${model}]`, model },
    );
    const sets = setsIn(rows)
      .slice(1)
      .map((set) => ({ name: `C(complexity_cat)[T.${set}]`, set }));
    const both = sets.flatMap((set) =>
      models.map((model) => ({ ...model, ...set, name: `${model.name}:${set.name}` })),
    );
    return [{ name: "Intercept" }, ...models, ...sets, ...both];
  };
  const dispersion =
    exposed.length === 0
      ? { reason: "no scanned file with resources" }
      : momentAlpha({ ...countData(exposed, termsOf(exposed)), offset: offsets(exposed) });
  const alpha = hasReason(dispersion) ? dispersion : dispersion.alpha;
  return {
    _schema: "geniac-secbench/nb_glmm/v2",
    specification: {
      primary_model: "NB2 GEE with a log link, an exchangeable correlation within scenarios and a sandwich covariance",
      formula: `total_vulns ~ ${factor} * C(complexity_cat)`,
      reference_model: reference ?? null,
      nb_alpha: orNull(alpha),
      offset: "log(resource_count)",
      interpretation:
        "A model's irr compares its findings per resource with the reference model's, in one set only: " +
        `${setsIn(exposed)[0] ?? "none"}.`,
      rows_total: files.length,
      rows_zero_exposure_excluded: files.length - exposed.length,
      rows_fitted: exposed.length,
      rows_not_scanned: all.length - files.length,
      outcome_filtering: "None, except that a model with no finding at all in a set has no estimate there.",
    },
    overdispersion: overdispersion(files.map(({ findings }) => findings)),
    models: {
      nb_with_offset: { label: "NB2 with offset (primary)", ...fitted(exposed, termsOf(exposed), alpha, true) },
      nb_without_offset: { label: "NB2 without offset", ...fitted(files, termsOf(files), alpha, false) },
      poisson_without_offset: { label: "Poisson without offset", ...fitted(files, termsOf(files), 0, false) },
    },
  };
}

/** Of the models with files in every set, if any: the most files, then the best balance, then the first label. */
function referenceModel(files: GeneratedFile[]): string | undefined {
  const sets = setsIn(files);
  const candidates = modelsIn(files).map((model) => {
    const counts = sets.map((set) => files.filter((file) => file.model === model && file.set === set).length);
    const balance = Math.min(...counts) / Math.max(...counts);
    return { model, balance, total: sum(counts) };
  });
  const complete = candidates.filter(({ balance }) => balance > 0);
  // Balance is at most 1, so half of it only breaks ties.
  return sortedBy(complete.length > 0 ? complete : candidates, ({ total, balance }) => -total - balance / 2)[0]?.model;
}

function countData(files: ScannedFile[], terms: Term[]): { y: number[]; x: number[][] } {
  return {
    y: files.map(({ findings }) => findings),
    x: files.map((file) =>
      terms.map(({ model = file.model, set = file.set }) => Number(model === file.model && set === file.set)),
    ),
  };
}

function offsets(files: GeneratedFile[]): number[] {
  return files.map(({ metrics }) => Math.log(metrics.resource_count));
}

function fitted(files: ScannedFile[], terms: Term[], alpha: Result<number>, hasOffset: boolean): object {
  const failure = (error: string): object => ({
    fit_failed: true,
    converged: false,
    n_observations: files.length,
    coefficients: {},
    error,
  });
  if (hasReason(alpha)) return failure(alpha.reason);
  // A group of zeros has its estimate at minus infinity, and would keep every other from converging.
  const groups = [...groupBy(files, ({ model, set }) => `${model} in ${set}`)].map(([name, own]) => ({
    name,
    own,
    isClean: own.every(({ findings }) => findings === 0),
  }));
  const kept = groups.flatMap(({ own, isClean }) => (isClean ? [] : own));
  if (kept.length === 0) return failure(files.length === 0 ? "no scanned file" : "every count is zero");
  const fit = fitGee({
    ...countData(kept, terms),
    offset: hasOffset ? offsets(kept) : undefined,
    alpha,
    clusters: kept.map(({ scenario_id }) => scenario_id),
    correlation: "exchangeable",
    covariance: "sandwich",
  });
  if (hasReason(fit)) return failure(fit.reason);
  const dropped = groups.filter(({ isClean }) => isClean).map(({ name }) => name);
  return {
    fit_failed: false,
    converged: true,
    n_observations: kept.length,
    coefficients: Object.fromEntries(terms.map(({ name }, index) => [name, coefficient(fit, index)])),
    note: dropped.length > 0 ? `Left out for having no findings: ${dropped.join(", ")}.` : undefined,
  };
}

function coefficient(fit: GeeFit, index: number): Row {
  const beta = fit.coefficients[index] ?? null;
  const point = { beta, irr: beta === null ? null : Math.exp(beta) };
  const test = contrast(
    fit,
    fit.solution.map((_, column) => Number(column === index)),
  );
  if (hasReason(test)) return { ...point, ci_lower: null, ci_upper: null, p_value: null, note: test.reason };
  return { ...point, ci_lower: Math.exp(test.low), ci_upper: Math.exp(test.high), p_value: test.p };
}

function overdispersion(counts: number[]): Row {
  const centre = orNull(mean(counts));
  const spread = orNull(variance(counts));
  const ratio = centre && spread !== null ? spread / centre : null;
  const lack = spread === null ? "fewer than 2 scanned files" : "every count is zero";
  return {
    mean: centre,
    variance: spread,
    variance_to_mean_ratio: ratio,
    poisson_assumption_holds: ratio === null ? null : Math.abs(ratio - 1) < 0.5,
    note: ratio === null ? lack : "Of the raw totals, so differences between models and sizes count as dispersion.",
  };
}
