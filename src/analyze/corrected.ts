import type { Database } from "../database/database.ts";
import { balance } from "./balance.ts";
import { bounds } from "./bounds.ts";
import { bridge } from "./bridge.ts";
import { type Comparison, comparisons } from "./comparisons.ts";
import { arms, type Effect, effectsOf, pairs, wordings } from "./contrasts.ts";
import { excessByControl } from "./control-excess.ts";
import type { Dataset } from "./dataset.ts";
import { answerAll } from "./estimators.ts";
import { seriousRateRatios } from "./flaw-rate-ratios.ts";
import { compareFlaws } from "./flaw-ratio.ts";
import { seriousCategories, seriousControls } from "./flaw-tables.ts";
import { funnel } from "./funnel.ts";
import { PAIRED_MEASURES } from "./measures.ts";
import { passesOf, passRule } from "./passes.ts";
import { placebo } from "./placebo.ts";
import { power } from "./power.ts";
import { issueRanking, passRanking } from "./ranking.ts";
import { rateRatios } from "./rate-ratios.ts";
import { repeats } from "./repeats.ts";
import type { View } from "./scopes.ts";
import { secureAtK } from "./secure-at-k.ts";
import { conclusions, sensitivity } from "./sensitivity.ts";
import { answersSide, mainMatchups, matchupOf, modelSides, scannersOf } from "./sides.ts";
import { byType, type Matching } from "./standardise.ts";
import * as tables from "./tables.ts";
import { flawsOf, sharesByType, totalsOf } from "./tallies.ts";

type Emit = <T extends tables.SummaryTable>(table: T, rows: tables.RowOf<T>[]) => void;

/** Makes every table of the corrected method, and returns the comparisons. One that does not apply has no rows. */
export async function correctedTables(dataset: Dataset, emit: Emit): Promise<Comparison[]> {
  const estimates = await comparisons(dataset);
  const grid = await sensitivity(dataset, estimates);
  const paired = await pairs(dataset);
  const repeated = await repeats(dataset);
  const drivers = await flawDrivers(dataset);

  emit(tables.COMPARISONS, estimates);
  emit(
    tables.SERIOUS_CATEGORIES,
    drivers.flatMap(({ categories }) => categories),
  );
  emit(
    tables.SERIOUS_CONTROLS,
    drivers.flatMap(({ controls }) => controls),
  );
  emit(tables.SERIOUS_RATE_RATIOS, await seriousRateRatios(dataset));
  emit(tables.RATE_RATIOS, await issueRateRatios(dataset));
  emit(tables.BRIDGE, await bridge(dataset, estimates));
  emit(tables.PLACEBO, await placebo(dataset));
  emit(tables.SENSITIVITY, grid);
  emit(tables.CONCLUSIONS, conclusions(grid));
  emit(tables.CONTROL_EXCESS, await controlExcess(dataset));
  emit(tables.FUNNEL, funnel(dataset));
  emit(tables.PAIRS, paired);
  emit(tables.RANKING, ranking(dataset, paired));
  emit(tables.ARMS, await arms(dataset));
  emit(tables.WORDING_EFFECTS, await wordings(dataset));
  emit(tables.REPEATS, repeated);
  emit(tables.SECURE_AT_K, secureAtK(dataset));
  emit(tables.BOUNDS, await bounds(dataset, estimates));
  emit(tables.POWER, power(paired.length > 0 ? paired : await effectsAgainstAnswers(dataset), repeated));
  emit(tables.BALANCE, await balance(dataset));
  return estimates;
}

interface FlawDrivers {
  categories: tables.RowOf<typeof tables.SERIOUS_CATEGORIES>[];
  controls: tables.RowOf<typeof tables.SERIOUS_CONTROLS>[];
}

function flawDrivers(dataset: Dataset): Promise<FlawDrivers[]> {
  const requests = mainMatchups(dataset).map(({ subject, reference, scanners }) => ({
    subject,
    reference,
    estimator: flawsOf,
    view: { scanners, scope: "serious" } as const,
  }));
  return answerAll(dataset, requests, ({ subject, reference }, flaws) => {
    const comparison = compareFlaws(flaws, subject.artifacts, reference.artifacts);
    const named = { subject: subject.name, reference: reference.name, comparison };
    return { categories: seriousCategories(named), controls: seriousControls(named) };
  });
}

async function controlExcess(dataset: Dataset): Promise<tables.RowOf<typeof tables.CONTROL_EXCESS>[]> {
  const estimator = async (database: Database, view: View): Promise<Matching> =>
    byType(await sharesByType(database, view, "all"));
  const requests = mainMatchups(dataset).map((matchup) => ({
    ...matchup,
    estimator,
    view: { scanners: matchup.scanners },
  }));
  const rows = await answerAll(dataset, requests, ({ subject, reference }, matching) =>
    excessByControl(
      { subject: subject.name, reference: reference.name },
      matching,
      subject.artifacts,
      reference.artifacts,
    ),
  );
  return rows.flat();
}

function ranking(dataset: Dataset, paired: tables.RowOf<typeof tables.PAIRS>[]): tables.RowOf<typeof tables.RANKING>[] {
  const models = modelSides(dataset);
  const rule = passRule(models);
  const passes = new Map(models.map(({ name, artifacts }) => [name, passesOf(rule, artifacts)]));
  const ofIssues = PAIRED_MEASURES.filter(({ scope }) => scope === "all");
  return [
    ...passRanking(rule, passes, paired),
    ...ofIssues.flatMap(({ name }) => issueRanking(name, dataset.models, paired)),
  ];
}

async function issueRateRatios(dataset: Dataset): Promise<tables.RowOf<typeof tables.RATE_RATIOS>[]> {
  const models = modelSides(dataset);
  const answers = answersSide(dataset);
  const rows = answers
    ? rateRatios(await totalsOf(dataset, { scanners: scannersOf(dataset, answers) }), models, answers)
    : [];
  if (answers && models.length < 2) return rows;
  return [...rows, ...rateRatios(await totalsOf(dataset, { scanners: dataset.scanners }), models)];
}

function effectsAgainstAnswers(dataset: Dataset): Promise<Effect[]> {
  const answers = answersSide(dataset);
  const contrasts = modelSides(dataset).flatMap((model) =>
    answers ? { ...matchupOf(dataset, model, answers), rule: passRule([model, answers]), labels: {} } : [],
  );
  return effectsOf(dataset, contrasts);
}
