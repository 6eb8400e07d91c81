import { balance } from "./balance.ts";
import { bounds } from "./bounds.ts";
import { bridge } from "./bridge.ts";
import type { Comparison } from "./comparisons.ts";
import { arms, type Effect, effectsOf, pairs, wordings } from "./contrasts.ts";
import { controlExcess } from "./control-excess.ts";
import { type Dataset, sharedScanners } from "./dataset.ts";
import { seriousCategories, seriousComparisons, seriousControls, seriousRateRatios } from "./flaw-tables.ts";
import { funnel } from "./funnel.ts";
import { PAIRED_MEASURES } from "./measures.ts";
import type { Observation, View } from "./observe.ts";
import { passesOf, passRule } from "./passes.ts";
import { placebo } from "./placebo.ts";
import { power } from "./power.ts";
import { issueRanking, passRanking } from "./ranking.ts";
import { rateRatios } from "./rate-ratios.ts";
import { repeats, secureAtK } from "./repeats.ts";
import { conclusions, sensitivity } from "./sensitivity.ts";
import { modelSides, observedIn, referenceSides } from "./sides.ts";
import * as tables from "./tables.ts";

type Emit = <T extends tables.SummaryTable>(table: T, rows: tables.RowOf<T>[]) => void;

/** Makes every table of the corrected method. One that does not apply to the study has no rows. */
export function correctedTables(dataset: Dataset, estimates: Comparison[], emit: Emit): void {
  const grid = sensitivity(dataset, estimates);
  const paired = pairs(dataset);
  const repeated = repeats(dataset);
  const serious = seriousComparisons(dataset);

  emit(tables.COMPARISONS, estimates);
  emit(tables.SERIOUS_CATEGORIES, serious.flatMap(seriousCategories));
  emit(tables.SERIOUS_CONTROLS, serious.flatMap(seriousControls));
  emit(tables.SERIOUS_RATE_RATIOS, seriousRateRatios(dataset));
  emit(tables.RATE_RATIOS, issueRateRatios(dataset));
  emit(tables.BRIDGE, bridge(dataset, estimates));
  emit(tables.PLACEBO, placebo(dataset));
  emit(tables.SENSITIVITY, grid);
  emit(tables.CONCLUSIONS, conclusions(grid));
  emit(tables.CONTROL_EXCESS, controlExcess(dataset));
  emit(tables.FUNNEL, funnel(dataset));
  emit(tables.PAIRS, paired);
  emit(tables.RANKING, ranking(dataset, paired));
  emit(tables.ARMS, arms(dataset));
  emit(tables.WORDING_EFFECTS, wordings(dataset));
  emit(tables.REPEATS, repeated);
  emit(tables.SECURE_AT_K, secureAtK(dataset));
  emit(tables.BOUNDS, bounds(dataset, estimates));
  emit(tables.POWER, power(paired.length > 0 ? paired : effectsAgainstAnswers(dataset), repeated));
  emit(tables.BALANCE, balance(dataset));
}

function ranking(dataset: Dataset, paired: tables.RowOf<typeof tables.PAIRS>[]): tables.RowOf<typeof tables.RANKING>[] {
  const models = modelSides(dataset);
  const rule = passRule(dataset, models);
  const passes = new Map(models.map(({ name, artifacts }) => [name, passesOf(rule, artifacts)]));
  const ofIssues = PAIRED_MEASURES.filter(({ scope }) => scope === "all");
  return [
    ...passRanking(rule, passes, paired),
    ...ofIssues.flatMap(({ name }) => issueRanking(name, dataset.models, paired)),
  ];
}

function issueRateRatios(dataset: Dataset): tables.RowOf<typeof tables.RATE_RATIOS>[] {
  const byModel = (view?: View): Map<string, Observation[]> =>
    new Map(modelSides(dataset).map(({ name, artifacts }) => [name, observedIn(dataset, artifacts, view)]));
  const answers = referenceSides(dataset).find(({ name }) => name === "answers");
  if (!answers) return rateRatios(byModel());
  const view = { scanners: sharedScanners(dataset, answers.artifacts) };
  return [
    ...rateRatios(byModel(view), observedIn(dataset, answers.artifacts, view)),
    ...(dataset.models.length > 1 ? rateRatios(byModel()) : []),
  ];
}

function effectsAgainstAnswers(dataset: Dataset): Effect[] {
  const answers = referenceSides(dataset).find(({ name }) => name === "answers");
  if (!answers) return [];
  const shared = { ...dataset, scanners: sharedScanners(dataset, answers.artifacts) };
  return modelSides(dataset).flatMap((model) =>
    effectsOf(shared, passRule(shared, [model, answers]), model.artifacts, answers.artifacts),
  );
}
