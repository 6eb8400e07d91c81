// The regression on serious flaws.
import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { flawPairs, flawsIn } from "./flaw-pairs.ts";
import type { Flaws } from "./flaws.ts";
import { type Count, rateRatiosOf, withTestFamilies } from "./rate-ratios.ts";
import { answersSide, modelSides, type Side, scannersOf } from "./sides.ts";
import type { RowOf, SERIOUS_RATE_RATIOS } from "./tables.ts";
import { flawsOf } from "./tallies.ts";

/** Each model against people's answers, and against the mean of the other models. */
export async function seriousRateRatios(dataset: Dataset): Promise<RowOf<typeof SERIOUS_RATE_RATIOS>[]> {
  const answers = answersSide(dataset);
  const models = modelSides(dataset);
  const rows: ReturnType<typeof rateRatiosOf> = [];
  if (answers) {
    const flaws = await flawsOf(dataset, { scanners: scannersOf(dataset, answers), scope: "serious" });
    rows.push(...models.flatMap((model) => flawRateRatios(flaws, model, "answers", [answers.artifacts])));
  }
  if (models.length > 1) {
    const flaws = await flawsOf(dataset, { scanners: dataset.scanners, scope: "serious" });
    const rivalsOf = (model: Side): Measured[][] => models.filter((one) => one !== model).map((one) => one.artifacts);
    rows.push(...models.flatMap((model) => flawRateRatios(flaws, model, "others", rivalsOf(model))));
  }
  return withTestFamilies(rows, "serious flaws of models");
}

/**
 * Which kinds count depends on both sides, so each model has a fit of its own, on the counts of its pairs. Size is no
 * term of it: clean extras would then lower the ratio.
 */
export function flawRateRatios(
  flaws: Flaws,
  subject: Side,
  reference: string,
  rivals: Measured[][],
): ReturnType<typeof rateRatiosOf> {
  const ours: Count[] = [];
  const theirs: Count[] = [];
  const all = rivals.flatMap((rival) => flawPairs(flaws, subject.artifacts, rival));
  for (const pairs of groupBy(all, ({ example }) => example.scenario_id).values()) {
    const artifact = pairs[0]?.example;
    if (!artifact) continue;
    ours.push({ artifact, count: sum(pairs.map((pair) => flawsIn(pair.subject))) / pairs.length });
    theirs.push({ artifact, count: sum(pairs.map((pair) => flawsIn(pair.reference))) / pairs.length });
  }
  return rateRatiosOf(new Map([[subject.name, ours]]), { name: reference, counts: theirs });
}
