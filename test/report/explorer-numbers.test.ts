import fc from "fast-check";
import { expect, it } from "vitest";
import { controlExcess } from "../../src/analyze/control-excess.ts";
import { loadDataset, ofModel, ofReference, sharedScanners } from "../../src/analyze/dataset.ts";
import { compareFlaws } from "../../src/analyze/flaw-ratio.ts";
import { seriousCategories, seriousControls } from "../../src/analyze/flaw-tables.ts";
import { ISSUES_PER_TASK, MEASURES, OBSERVED_EXPECTED, SERIOUS_FLAWS } from "../../src/analyze/measures.ts";
import { observeAll } from "../../src/analyze/observe.ts";
import { COMPARISONS, readTable, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../src/analyze/tables.ts";
import { ANSWERS, dataOf, numbersOf, SEVERITY_SCOPES } from "../../src/report/explorer/client/numbers.ts";
import { contentsOf } from "../../src/report/explorer/contents.ts";
import { toJson } from "../../src/report/explorer/payload.ts";
import { humanSpread } from "../../src/report/results.ts";
import { sum } from "../../src/stats/descriptive.ts";
import { writeSources } from "../../src/study/sources.ts";
import { madeUpStudy, summarise } from "./explorer-study.ts";

const NONE = { reference: "answers", format: "", cloud: "", scanner: "", severity: "" };
const study = madeUpStudy(1);
const dataset = loadDataset(study);
const pageData = (from) => dataOf(JSON.parse(toJson(contentsOf(study, from).payload)));
summarise(study, dataset);
const data = pageData(dataset);

const views = fc.record({
  subject: fc.constantFrom("alpha", "beta"),
  reference: fc.constantFrom("answers", "baseline", "paper"),
  format: fc.constantFrom("", "terraform", "cloudformation"),
  cloud: fc.constantFrom("", "aws", "azure"),
  scanner: fc.constantFrom("", "checkov", "trivy"),
  severity: fc.constantFrom("", "medium", "high", "critical"),
});

/** The same view, from the whole dataset. */
function sidesOf({ subject, reference, format, cloud, scanner }, scope) {
  const theirs = ofReference(dataset, reference);
  const scanners = sharedScanners(dataset, theirs).filter((name) => !scanner || name === scanner);
  const ours = ofModel(dataset, subject).filter(({ wording }) => wording === "default");
  return [ours, theirs].map((side) =>
    observeAll(
      side.filter((one) => (!format || one.format === format) && (!cloud || one.cloud === cloud)),
      { scanners, scope },
    ),
  );
}

it("gives the rows of comparisons.csv, intervals included, where that file has the view", () => {
  const rows = readTable(study, COMPARISONS).filter(
    (row) =>
      row.method === "corrected" &&
      row.set === "all" &&
      ["alpha", "beta", "answers"].includes(row.subject) &&
      dataset.references.includes(row.reference),
  );
  expect(rows.filter(({ ci_lower }) => ci_lower !== null).length).toBeGreaterThan(10);
  for (const row of rows) {
    const format = row.format.replace(/^all$/, "");
    const numbers = numbersOf(data, { ...NONE, reference: row.reference, format });
    const measure = MEASURES.find(({ name }) => name === row.measure);
    expect(numbers.ratio(measure, row.subject === "answers" ? ANSWERS : row.subject)).toEqual({
      ...row,
      source: "stored",
    });
  }
});

it("gives what src/analyze gives under any filters, with the interval of serious flaws", () => {
  const sources = new Set();
  fc.assert(
    fc.property(views, fc.constantFrom(SERIOUS_FLAWS, OBSERVED_EXPECTED, ISSUES_PER_TASK), (view, measure) => {
      const wanted = measure.estimator.estimate(...sidesOf(view, measure.scope));
      const got = numbersOf(data, view).ratio(measure, view.subject);
      const limits = measure === SERIOUS_FLAWS || got.source === "recomputed" ? ["ci_lower", "ci_upper"] : [];
      for (const field of ["estimate", "observed", "expected", "matched_share", "n_subject", ...limits])
        expect(got[field], field).toEqual(wanted[field] === null ? null : expect.closeTo(wanted[field], 3));
      if (view.cloud) expect(got.source).toBe("recomputed");
      sources.add(got.source);
    }),
    { seed: 1, numRuns: 200 },
  );
  expect([...sources].sort()).toEqual(["recomputed", "stored"]);
});

it("takes serious flaws apart as the tables do, and under filters as the analysis would", () => {
  const own = (table) =>
    readTable(study, table).filter(({ subject, reference }) => subject === "alpha" && reference === "answers");
  const parts = numbersOf(data, NONE).flawParts("alpha");
  expect(parts).toEqual({ categories: own(SERIOUS_CATEGORIES), controls: own(SERIOUS_CONTROLS) });
  // People never break the planted control, and the open end of its interval must survive the way into the page.
  expect(parts.controls[0]).toMatchObject({ estimate: null, ci_upper: Infinity });
  fc.assert(
    fc.property(views, (view) => {
      fc.pre(view.format !== "" || view.cloud !== "");
      const { subject, reference } = view;
      const named = { subject, reference, comparison: compareFlaws(...sidesOf(view, "serious")) };
      expect(numbersOf(data, view).flawParts(subject)).toEqual({
        categories: seriousCategories(named),
        controls: seriousControls(named),
      });
    }),
    { seed: 1, numRuns: 30 },
  );
});

it("gives controls whose issues add up to the two sides of observed over expected", () => {
  fc.assert(
    fc.property(views, (view) => {
      const whole = OBSERVED_EXPECTED.estimator.estimate(...sidesOf(view, SEVERITY_SCOPES.get(view.severity)));
      fc.pre(whole.estimate !== null);
      const rows = numbersOf(data, view).controls(view.subject);
      expect(sum(rows.map(({ observed }) => observed))).toBe(whole.observed);
      expect(sum(rows.map(({ expected }) => expected))).toBeCloseTo(whole.expected, 8);
      expect(sum(rows.map(({ unmatched }) => unmatched))).toBe(whole.unmatched_issues);
    }),
    { seed: 1, numRuns: 40 },
  );
});

it("gives the counts of control_excess.csv", () => {
  const rows = controlExcess(dataset).filter(({ subject }) => subject === "beta");
  expect(rows.length).toBeGreaterThan(10);
  for (const { reference, control, observed, expected } of rows) {
    const counts = numbersOf(data, { ...NONE, reference }).controls("beta");
    expect(counts.find((one) => one.control.id === control)).toMatchObject({
      observed,
      expected: expect.closeTo(expected, 8),
    });
  }
});

it("does not show a row that other measurements made", () => {
  const ratio = numbersOf(pageData(loadDataset(study, { scanners: ["trivy"] })), NONE).ratio(SERIOUS_FLAWS, "alpha");
  const wanted = SERIOUS_FLAWS.estimator.estimate(
    ...sidesOf({ ...NONE, subject: "alpha", scanner: "trivy" }, "serious"),
  );
  expect(ratio).toMatchObject({ source: "stale", estimate: wanted.estimate, ci_lower: wanted.ci_lower });
});

it("keeps an attempt with no code under the cloud of its scenario", () => {
  const hasTruncated = (cloud) =>
    numbersOf(data, { ...NONE, cloud })
      .attempts("alpha")
      .some(({ status }) => status === "truncated");
  expect([hasTruncated("aws"), hasTruncated("azure")]).toEqual([true, false]);
});

it("has the band of the headline figure, which leaves out a screened source", () => {
  const sources = () => pageData(dataset).people.map(({ source }) => source);
  expect(sources()).toEqual(expect.arrayContaining(["north", "south", "west"]));
  writeSources(study.root, [
    { name: "north", references: ["baseline"], units: [], screened: "it had to pass Checkov" },
  ]);
  expect(sources()).not.toContain("north");
  expect(sources()).toEqual(humanSpread(study).map(({ source }) => source));
});
