import { expect, test } from "vitest";
import { loadDataset, ofModel, ofReference } from "../../src/analyze/dataset.ts";
import { SERIOUS_FLAWS } from "../../src/analyze/measures.ts";
import { observedIn } from "../../src/analyze/sides.ts";
import { PACKAGE_ROOT } from "../../src/base/files.ts";
import { openStudy } from "../../src/study/study.ts";
import { expectAgreement, readReference } from "./agreement.ts";

const REMEDY = "If the data, the catalogue or the kinds changed, run python test/reference/shipped_flaws.py";

test("the shipped study's serious flaws agree with an independent script", () => {
  const { models } = readReference("shipped-flaws.json");
  const dataset = loadDataset(openStudy(PACKAGE_ROOT));
  const observed = (artifacts) => observedIn(dataset, artifacts, { scanners: dataset.scanners, scope: "serious" });
  const people = observed(ofReference(dataset, "answers"));

  expect(dataset.models, REMEDY).toEqual(Object.keys(models));
  for (const model of dataset.models) {
    const ratio = SERIOUS_FLAWS.estimator.estimate(observed(ofModel(dataset, model)), people);
    const actual = { ...ratio, low: ratio.ci_lower, high: ratio.ci_upper, p: ratio.p_value };
    expectAgreement(actual, models[model], 1e-5, `${REMEDY}. ${model}`);
  }
}, 120_000);
