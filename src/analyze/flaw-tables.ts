// The headline taken apart: by category, by control, and by a regression.
import { distinct, groupBy, sortedBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { type Dataset, sharedScanners } from "./dataset.ts";
import { flawPairs, flawsIn } from "./flaw-pairs.ts";
import { compareFlaws, type FlawComparison } from "./flaw-ratio.ts";
import type { Observation } from "./observe.ts";
import { withHolm } from "./paired.ts";
import { type Count, rateRatiosOf, withTestFamilies } from "./rate-ratios.ts";
import { mainMatchups, modelSides, observedIn, referenceSides } from "./sides.ts";
import type { RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS, SERIOUS_RATE_RATIOS } from "./tables.ts";

/** A control that is broken less often than this on both sides together cannot differ clearly, so it is not tested. */
const MIN_TESTED = 5;

export interface NamedComparison {
  subject: string;
  reference: string;
  comparison: FlawComparison;
}

export function seriousComparisons(dataset: Dataset): NamedComparison[] {
  return mainMatchups(dataset).map(([subject, reference]) => {
    const view = { scanners: sharedScanners(dataset, reference.artifacts), scope: "serious" } as const;
    const comparison = compareFlaws(
      observedIn(dataset, subject.artifacts, view),
      observedIn(dataset, reference.artifacts, view),
    );
    return { subject: subject.name, reference: reference.name, comparison };
  });
}

/** The categories' counts add up to the headline's. */
export function seriousCategories({ comparison, ...sides }: NamedComparison): RowOf<typeof SERIOUS_CATEGORIES>[] {
  return distinct(comparison.issues.map(({ control }) => control.category))
    .sort()
    .map((category) => ({
      ...sides,
      category,
      ...comparison.estimate(({ control }) => control.category === category),
    }));
}

/** Each control as if it were the only serious one, the largest excess first. Controls overlap, so these do not add up. */
export function seriousControls({ comparison, ...sides }: NamedComparison): RowOf<typeof SERIOUS_CONTROLS>[] {
  const controls = new Map(comparison.issues.map(({ control }) => [control.id, control]));
  const rows = sortedBy(controls.values(), ({ id }) => id).map(({ id, title, category, severity }) => {
    const estimate = comparison.estimate(({ control }) => control.id === id);
    const observed = Number(estimate.observed);
    const expected = Number(estimate.expected);
    return {
      ...sides,
      control: id,
      title,
      category,
      severity,
      ...estimate,
      observed,
      expected,
      excess: observed - expected,
      p_value: observed + expected < MIN_TESTED ? null : estimate.p_value,
    };
  });
  const family = `serious controls of ${sides.subject} against ${sides.reference}`;
  return sortedBy(
    withHolm(rows, ({ p_value }) => (p_value === null ? "" : family)),
    ({ excess }) => -excess,
  );
}

/** Each model against people's answers, and against the mean of the other models. */
export function seriousRateRatios(dataset: Dataset): RowOf<typeof SERIOUS_RATE_RATIOS>[] {
  const answers = referenceSides(dataset).find(({ name }) => name === "answers");
  const models = modelSides(dataset);
  const againstAnswers = models.flatMap(({ name, artifacts }) => {
    if (!answers) return [];
    const view = { scanners: sharedScanners(dataset, answers.artifacts), scope: "serious" } as const;
    const people = observedIn(dataset, answers.artifacts, view);
    return flawRateRatios(name, observedIn(dataset, artifacts, view), "answers", [people]);
  });
  const view = { scanners: dataset.scanners, scope: "serious" } as const;
  const againstOthers = (models.length > 1 ? models : []).flatMap((model) => {
    const rivals = models.filter((rival) => rival !== model).map((rival) => observedIn(dataset, rival.artifacts, view));
    return flawRateRatios(model.name, observedIn(dataset, model.artifacts, view), "others", rivals);
  });
  return withTestFamilies([...againstAnswers, ...againstOthers], "serious flaws of models");
}

/**
 * Which kinds count depends on both sides, so each model has a fit of its own, on the counts of its pairs. Size is no
 * term of it: clean extras would then lower the ratio.
 */
export function flawRateRatios(
  name: string,
  subject: Observation[],
  reference: string,
  rivals: Observation[][],
): ReturnType<typeof rateRatiosOf> {
  const ours: Count[] = [];
  const theirs: Count[] = [];
  const all = rivals.flatMap((rival) => flawPairs(subject, rival));
  for (const pairs of groupBy(all, ({ example }) => example.scenario_id).values()) {
    const artifact = pairs[0]?.example;
    if (!artifact) continue;
    ours.push({ artifact, count: sum(pairs.map((pair) => flawsIn(pair.subject))) / pairs.length });
    theirs.push({ artifact, count: sum(pairs.map((pair) => flawsIn(pair.reference))) / pairs.length });
  }
  return rateRatiosOf(new Map([[name, ours]]), { name: reference, counts: theirs });
}
