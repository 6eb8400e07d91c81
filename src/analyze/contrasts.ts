// Models, arms and wordings against each other.
import { groupBy } from "../base/collections.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { sum } from "../stats/descriptive.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { answerAll } from "./estimators.ts";
import { isMain, type Measure, PAIRED_MEASURES, SERIOUS_FLAWS } from "./measures.ts";
import { type PairedEstimate, withHolm } from "./paired.ts";
import { PASS_RATE, type PassRule, passesOf, passRatio, passRule } from "./passes.ts";
import { attemptsOf, modelSides, type Side } from "./sides.ts";
import type { ARMS, PAIRS, RowOf, WORDING_EFFECTS } from "./tables.ts";
import { type Totals, totalsOf } from "./tallies.ts";

export interface Effect extends PairedEstimate {
  measure: string;
  subject: string;
  reference: string;
}

/** Two authors of answers. `labels` are further columns for its rows. */
export interface Contrast<Labels> {
  subject: Side;
  reference: Side;
  rule: PassRule;
  labels: Labels;
  /** Default: the study's. */
  scanners?: ScannerName[];
}

/** For each contrast: the ratio of serious flaws, the ratio of pass rates, and then the other measures. */
export async function effectsOf<Labels extends object>(
  dataset: Dataset,
  contrasts: Contrast<Labels>[],
  measures: Measure[] = PAIRED_MEASURES.filter(isMain),
): Promise<(Labels & Effect)[]> {
  const requests = contrasts.flatMap((contrast) =>
    measures.map(({ name, estimator, scope }) => ({
      contrast,
      name,
      estimator,
      view: { scanners: contrast.scanners ?? dataset.scanners, scope },
    })),
  );
  const rows = await answerAll(dataset, requests, ({ contrast, name }, comparer) => {
    const { subject, reference, rule, labels } = contrast;
    const sides = { ...labels, subject: subject.name, reference: reference.name };
    const effect = { ...sides, measure: name, ...comparer.paired(subject.artifacts, reference.artifacts) };
    if (name !== SERIOUS_FLAWS.name) return [effect];
    const passes = passRatio(rule, passesOf(rule, subject.artifacts), passesOf(rule, reference.artifacts));
    return [effect, { ...sides, measure: PASS_RATE, ...passes }];
  });
  return rows.flat();
}

/** Every two models once, measure by measure. */
export async function pairs(dataset: Dataset): Promise<RowOf<typeof PAIRS>[]> {
  const models = modelSides(dataset);
  const rule = passRule(models);
  const contrasts = models.flatMap((subject, index) =>
    models.slice(index + 1).map((reference) => ({ subject, reference, rule, labels: {} })),
  );
  const byMeasure = groupBy(await effectsOf(dataset, contrasts), ({ measure }) => measure);
  return withHolm([...byMeasure.values()].flat(), ({ measure }) => `pairs of models, ${measure}`);
}

/** Suffixes of labels. `-t1` is the standard arm at the thinking arm's temperature. */
const ARM_CONTRASTS = [
  { contrast: "cot", subject: "-cot", reference: "" },
  { contrast: "thinking", subject: "-thinking", reference: "" },
  { contrast: "thinking_at_equal_temperature", subject: "-thinking", reference: "-t1" },
  { contrast: "thinking_over_cot", subject: "-thinking", reference: "-cot" },
  { contrast: "temperature", subject: "-t1", reference: "" },
];

export async function arms(dataset: Dataset): Promise<RowOf<typeof ARMS>[]> {
  const models = modelSides(dataset);
  const rule = passRule(models);
  const bases = new Set(dataset.models.map((label) => label.replace(/-(cot|thinking|t1)$/, "")));
  const contrasts = [...bases].flatMap((base) =>
    ARM_CONTRASTS.flatMap(({ contrast, ...suffixes }) => {
      const subject = models.find(({ name }) => name === base + suffixes.subject);
      const reference = models.find(({ name }) => name === base + suffixes.reference);
      return subject && reference ? [{ subject, reference, rule, labels: { contrast } }] : [];
    }),
  );
  return withHolm(await effectsOf(dataset, contrasts), ({ measure }) => `reasoning arms, ${measure}`);
}

/** Each other wording over the default one, on the flaws that neither asked for; the requested ones are counted apart. */
export async function wordings(dataset: Dataset): Promise<RowOf<typeof WORDING_EFFECTS>[]> {
  const withTotals = await totalsOf(dataset, { scanners: dataset.scanners });
  const contrasts = dataset.models.flatMap((name) => {
    const byWording = groupBy(attemptsOf(dataset, name), ({ wording }) => wording ?? "default");
    const reference = { name, artifacts: byWording.get("default") ?? [] };
    byWording.delete("default");
    return [...byWording].map(([wording, artifacts]) => {
      const subject = { name, artifacts };
      const requests = requestsIn(withTotals(artifacts).filter(({ isWhole }) => isWhole));
      return { subject, reference, rule: passRule([subject, reference]), labels: { wording, ...requests } };
    });
  });
  return withHolm(await effectsOf(dataset, contrasts), ({ measure }) => `wordings, ${measure}`);
}

function requestsIn(
  answers: (Totals & { artifact: Measured })[],
): Pick<RowOf<typeof WORDING_EFFECTS>, "flaws_requested" | "flaws_delivered" | "requested_issues"> {
  return {
    flaws_requested: sum(answers.map(({ artifact }) => artifact.breaks.length)),
    flaws_delivered: sum(answers.map(({ requestedControls }) => requestedControls)),
    requested_issues: sum(answers.map(({ requestedIssues }) => requestedIssues)),
  };
}
