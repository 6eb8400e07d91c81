import { join } from "node:path";
import { expect, test } from "vitest";
import { exportStudy } from "../../src/study/copy-study.ts";
import { studyAt } from "../../src/study/study.ts";
import { scratch } from "../support/scratch.ts";
import { answersOf, compareIn, comparisonsOf, studyOf, times } from "./studies.ts";

// The model is tidier than people, and has one more flaw of unknown severity on each bucket.
const base = answersOf("answers");
const adding = (author, rules) =>
  base.map((one) => ({ ...one, author, resources: one.resources.map((resource) => [...resource, ...rules]) }));
const answers = [
  ...adding(
    "answers",
    times(3, (index) => `I${index}`),
  ),
  ...adding("m", ["U1"]),
];
const buckets = base.flatMap(({ resources }) => resources).length;
const flaws = base.flatMap(({ resources }) => resources.flatMap((one) => one.slice(1))).length;
const [withAll, without] = [(flaws + buckets) / (flaws + 3 * buckets), (flaws + buckets) / flaws];
const rowOf = (rows, name) => rows.find(({ measure }) => measure === name);

test("issues are counted with housekeeping and without", async () => {
  const rows = await comparisonsOf(studyOf(answers));
  for (const measure of ["observed_expected", "issues_per_task"]) {
    expect(rowOf(rows, measure).estimate).toBeCloseTo(withAll, 12);
    expect(rowOf(rows, `security_${measure}`).estimate).toBeCloseTo(without, 12);
  }
});

test("issues of unknown severity are no serious flaws, and leave a pass unknown", async () => {
  const { effects, coverage } = await compareIn(studyOf(answers), "m", "answers");
  expect(rowOf(effects, "serious_flaws").caveats).toContainEqual({ kind: "unrated", count: buckets });
  expect(coverage.map(({ passed }) => passed)).toEqual([0, 30]);
});

test("a study can leave housekeeping out, and so does its export", async () => {
  const copy = join(scratch({}), "copy");
  exportStudy(studyOf(answers, "housekeeping: false\n"), copy);
  const rows = await comparisonsOf(studyAt(copy));
  const { estimate, ci_lower } = rowOf(await comparisonsOf(studyOf(answers)), "security_observed_expected");
  expect(rowOf(rows, "observed_expected")).toMatchObject({ estimate, ci_lower });
});
