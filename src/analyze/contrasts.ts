// Models, arms and wordings against each other.
import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { type Dataset, type Measured, ofModel } from "./dataset.ts";
import { isMain, type Measure, PAIRED_MEASURES, type PairedEstimator } from "./measures.ts";
import type { Observation } from "./observe.ts";
import { type PairedEstimate, withHolm } from "./paired.ts";
import { PASS_RATE, type PassRule, passesOf, passRatio, passRule } from "./passes.ts";
import { modelSides, observedIn, type Side } from "./sides.ts";
import type { ARMS, PAIRS, RowOf, WORDING_EFFECTS } from "./tables.ts";

export interface Effect extends PairedEstimate {
  measure: string;
}

/** The ratio of serious flaws, the ratio of pass rates, and then the other measures given. */
export function effectsOf(
  dataset: Dataset,
  rule: PassRule,
  subject: Measured[],
  reference: Measured[],
  measures: Measure<PairedEstimator>[] = PAIRED_MEASURES.filter(isMain),
): Effect[] {
  const effects = measures.map(({ name, estimator, scope }) => {
    const view = { scanners: dataset.scanners, scope };
    return { measure: name, ...estimator(observedIn(dataset, subject, view), observedIn(dataset, reference, view)) };
  });
  const passes = passRatio(rule, passesOf(rule, subject), passesOf(rule, reference));
  return effects.toSpliced(1, 0, { measure: PASS_RATE, ...passes });
}

/** Every two models once, measure by measure. */
export function pairs(dataset: Dataset): RowOf<typeof PAIRS>[] {
  const models = modelSides(dataset);
  const rule = passRule(dataset, models);
  const rows = models.flatMap((subject, index) =>
    models.slice(index + 1).flatMap((reference) => between(dataset, rule, subject, reference)),
  );
  const byMeasure = [...groupBy(rows, ({ measure }) => measure).values()].flat();
  return withHolm(byMeasure, ({ measure }) => `pairs of models, ${measure}`);
}

function between(
  dataset: Dataset,
  rule: PassRule,
  subject: Side,
  reference: Side,
): (Effect & { subject: string; reference: string })[] {
  return effectsOf(dataset, rule, subject.artifacts, reference.artifacts).map((effect) => ({
    subject: subject.name,
    reference: reference.name,
    ...effect,
  }));
}

/** Suffixes of labels. `-t1` is the standard arm at the thinking arm's temperature. */
const ARM_CONTRASTS = [
  { contrast: "cot", subject: "-cot", reference: "" },
  { contrast: "thinking", subject: "-thinking", reference: "" },
  { contrast: "thinking_at_equal_temperature", subject: "-thinking", reference: "-t1" },
  { contrast: "thinking_over_cot", subject: "-thinking", reference: "-cot" },
  { contrast: "temperature", subject: "-t1", reference: "" },
];

export function arms(dataset: Dataset): RowOf<typeof ARMS>[] {
  const models = modelSides(dataset);
  const rule = passRule(dataset, models);
  const bases = new Set(dataset.models.map((label) => label.replace(/-(cot|thinking|t1)$/, "")));
  const rows = [...bases].flatMap((base) =>
    ARM_CONTRASTS.flatMap(({ contrast, ...suffixes }) => {
      const subject = models.find(({ name }) => name === base + suffixes.subject);
      const reference = models.find(({ name }) => name === base + suffixes.reference);
      if (!subject || !reference) return [];
      return between(dataset, rule, subject, reference).map((row) => ({ contrast, ...row }));
    }),
  );
  return withHolm(rows, ({ measure }) => `reasoning arms, ${measure}`);
}

/** Each other wording over the default one, on the flaws that neither asked for; the requested ones are counted apart. */
export function wordings(dataset: Dataset): RowOf<typeof WORDING_EFFECTS>[] {
  const rows = dataset.models.flatMap((subject) => {
    const byWording = groupBy(ofModel(dataset, subject), ({ wording }) => wording ?? "default");
    const standard = byWording.get("default") ?? [];
    byWording.delete("default");
    return [...byWording].flatMap(([wording, attempts]) => {
      const rule = passRule(dataset, [
        { name: wording, artifacts: attempts },
        { name: "default", artifacts: standard },
      ]);
      const requests = requestsIn(observedIn(dataset, attempts).filter(({ isWhole }) => isWhole));
      return effectsOf(dataset, rule, attempts, standard).map((effect) => ({
        subject,
        wording,
        ...requests,
        ...effect,
      }));
    });
  });
  return withHolm(rows, ({ measure }) => `wordings, ${measure}`);
}

function requestsIn(
  answers: Observation[],
): Pick<RowOf<typeof WORDING_EFFECTS>, "flaws_requested" | "flaws_delivered" | "requested_issues"> {
  return {
    flaws_requested: sum(answers.map(({ artifact }) => artifact.breaks.length)),
    flaws_delivered: sum(answers.map(({ requested }) => new Set(requested.map(({ control }) => control.id)).size)),
    requested_issues: sum(answers.map(({ requested }) => requested.length)),
  };
}
