import { describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/base/files.ts";
import { published } from "../../src/published/published.ts";
import { sum } from "../../src/stats/descriptive.ts";
import { exportStudy } from "../../src/study/copy-study.ts";
import { studyAt } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { seededDownload } from "../reference/published-study.ts";
import { readReference } from "../stats/agreement.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";
import { analysed, expectReference, output } from "./outputs.ts";

describe("the published tables agree with pandas, SciPy and statsmodels", () => {
  test("on a seeded download with twelve models, from its raw files and again from its tables alone", async () => {
    const [study, expected] = [emptyStudy(seededDownload()), readReference("published-expected/seeded.json")];
    expect(await analysed(study)).toContain("No difference");
    expectReference(study, expected);
    const { strata, reasoning_contrasts } = output(study, "statistical_results.json");
    expect(strata.simple.post_hoc).toHaveLength(66);
    expect(Object.keys(reasoning_contrasts)).toHaveLength(4);

    const exported = scratch();
    exportStudy(study, exported);
    await analysed(studyAt(exported));
    expectReference({ root: exported }, expected);
    expect(output({ root: exported }, "master_results.csv")).toEqual(output(study, "master_results.csv"));
  });

  test("on the shipped study", async () => {
    const [root, scanners] = [scratch(), ["checkov", "trivy"]];
    const expected = readReference("published-expected/shipped.json");
    exportStudy(studyAt(PACKAGE_ROOT), root);
    const counters = ARTIFACTS.read(root).flatMap((artifact) => Object.values(artifact.published ?? {}));
    const scans = SCANS.read(root).filter(({ scanner }) => scanners.includes(scanner));
    const inputs = [counters.flatMap((one) => Object.values(one ?? {})), scans.map((one) => one.findings?.length ?? 0)];
    const remedy = "The shipped study was measured again. Run test/reference/published.py.";
    expect(inputs.map(sum), remedy).toEqual(expected.inputs);
    await published(studyAt(root), { scanners });
    expectReference({ root }, expected);
  });
});
