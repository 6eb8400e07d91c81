import { expect, test } from "vitest";
import { SERIOUS_FLAWS } from "../../src/analyze/measures.ts";
import { answersSide, attemptsOf } from "../../src/analyze/sides.ts";
import { PACKAGE_ROOT } from "../../src/base/files.ts";
import { openStudy } from "../../src/study/study.ts";
import { withDataset } from "../analyze/studies.ts";
import { expectAgreement, readReference } from "./agreement.ts";

const REMEDY = "If the data, the catalogue or the kinds changed, run python test/reference/shipped_flaws.py";

test("the shipped study's serious flaws agree with an independent script", async () => {
  const { models } = readReference("shipped-flaws.json");
  await withDataset(openStudy(PACKAGE_ROOT), async (dataset) => {
    const flaws = await SERIOUS_FLAWS.estimator(dataset, { scanners: dataset.scanners, scope: "serious" });
    expect(dataset.models, REMEDY).toEqual(Object.keys(models));
    for (const model of dataset.models) {
      const ratio = flaws.estimate(attemptsOf(dataset, model), answersSide(dataset).artifacts);
      const actual = { ...ratio, low: ratio.ci_lower, high: ratio.ci_upper, p: ratio.p_value };
      expectAgreement(actual, models[model], 1e-5, `${REMEDY}. ${model}`);
    }
  });
});
