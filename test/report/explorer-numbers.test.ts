import fc from "fast-check";
import { expect, it } from "vitest";
import { datasetOf } from "../../src/analyze/dataset.ts";
import { compareFlaws } from "../../src/analyze/flaw-ratio.ts";
import { seriousCategories, seriousControls } from "../../src/analyze/flaw-tables.ts";
import { ISSUES_PER_TASK, OBSERVED_EXPECTED, SERIOUS_FLAWS, SIZE_MATCHED } from "../../src/analyze/measures.ts";
import { modelSides, referenceSides, scannersOf } from "../../src/analyze/sides.ts";
import { statistics } from "../../src/analyze/statistics.ts";
import {
  COMPARISONS,
  CONTROL_EXCESS,
  readTable,
  SERIOUS_CATEGORIES,
  SERIOUS_CONTROLS,
} from "../../src/analyze/tables.ts";
import { flawsOf } from "../../src/analyze/tallies.ts";
import { groupBy, sortedBy } from "../../src/base/collections.ts";
import { withDatabase } from "../../src/database/database.ts";
import { ANSWERS, dataOf, numbersOf, SEVERITY_SCOPES } from "../../src/report/explorer/client/numbers.ts";
import { pageContents } from "../../src/report/explorer/contents.ts";
import { toJson } from "../../src/report/explorer/payload.ts";
import { humanSpread } from "../../src/report/results.ts";
import { sum } from "../../src/stats/descriptive.ts";
import { writeSources } from "../../src/study/sources.ts";
import { madeUpStudy } from "./explorer-study.ts";

const NONE = { reference: "answers", format: "", cloud: "", scanner: "", severity: "" };
const study = madeUpStudy(1);
await statistics(study);
const pageData = async (selection = {}, limits = undefined, of = study) =>
  dataOf(JSON.parse(toJson((await pageContents(of, selection, limits)).payload)));
const data = await pageData();
const onPage = (name) => data.measures.find((measure) => measure.name === name);

const views = fc.record({
  subject: fc.constantFrom("alpha", "beta"),
  reference: fc.constantFrom("answers", "baseline", "paper"),
  format: fc.constantFrom("", "terraform", "cloudformation"),
  cloud: fc.constantFrom("", "aws", "azure"),
  scanner: fc.constantFrom("", "checkov", "trivy"),
  severity: fc.constantFrom("", "medium", "high", "critical"),
});

/** Gives `use` a function that answers a view as the analysis does, from the database. */
function withAnalysis(use) {
  return withDatabase(study, {}, async (database) => {
    const dataset = await datasetOf(database, study.config.seed);
    const fetched = new Map();
    return use(async ({ subject, reference, format, cloud, scanner }, estimator, scope) => {
      const model = modelSides(dataset).find(({ name }) => name === subject);
      const people = referenceSides(dataset).find(({ name }) => name === reference);
      const view = { scanners: scannersOf(dataset, people).filter((name) => !scanner || name === scanner), scope };
      const key = JSON.stringify(view);
      if (!fetched.has(estimator)) fetched.set(estimator, new Map());
      if (!fetched.get(estimator).has(key)) fetched.get(estimator).set(key, await estimator(database, view));
      const isChosen = (one) => (!format || one.format === format) && (!cloud || one.cloud === cloud);
      return {
        tallies: fetched.get(estimator).get(key),
        ours: model.artifacts.filter(isChosen),
        theirs: people.artifacts.filter(isChosen),
      };
    });
  });
}

async function estimateIn(analysis, view, { estimator, scope }) {
  const { tallies, ours, theirs } = await analysis(view, estimator, scope);
  return tallies.estimate(ours, theirs);
}

/** The page adds in another order, which moves the last digits, and with them the order of ties. */
function comparable({ categories, controls }) {
  const rounded = (row) =>
    Object.entries(row).map(([key, value]) => [key, typeof value === "number" ? Math.round(value * 1e7) + 0 : value]);
  return [...categories, ...sortedBy(controls, ({ control }) => control)].map(rounded);
}

function storedRatios() {
  return readTable(study, COMPARISONS).filter(
    (row) =>
      row.method === "corrected" &&
      row.measure !== SIZE_MATCHED.name &&
      row.set === "all" &&
      ["alpha", "beta", "answers"].includes(row.subject) &&
      ["answers", "baseline", "paper"].includes(row.reference),
  );
}

const SAMPLED = { whole: 100, sampled: 40 };

it.each([
  ["all artifacts", undefined],
  ["a sample", SAMPLED],
])(
  "gives the rows of comparisons.csv, intervals included, where that file has the view: with %s",
  async (_, limits) => {
    const own = await pageData({}, limits);
    const rows = storedRatios();
    expect(rows.filter(({ ci_lower }) => ci_lower !== null).length).toBeGreaterThan(10);
    for (const row of rows) {
      const format = row.format.replace(/^all$/, "");
      const numbers = numbersOf(own, { ...NONE, reference: row.reference, format });
      expect(numbers.ratio(onPage(row.measure), row.subject === "answers" ? ANSWERS : row.subject)).toEqual({
        ...row,
        source: "stored",
      });
    }
  },
);

it("gives what src/analyze gives under any filters, with the interval of serious flaws", async () => {
  const sources = new Set();
  const measures = fc.constantFrom(SERIOUS_FLAWS, OBSERVED_EXPECTED, ISSUES_PER_TASK);
  await withAnalysis((analysis) =>
    fc.assert(
      fc.asyncProperty(views, measures, async (view, measure) => {
        const wanted = await estimateIn(analysis, view, measure);
        const got = numbersOf(data, view).ratio(onPage(measure.name), view.subject);
        const limits = measure === SERIOUS_FLAWS || got.source === "recomputed" ? ["ci_lower", "ci_upper"] : [];
        for (const field of ["estimate", "observed", "expected", "matched_share", "n_subject", ...limits])
          expect(got[field], field).toEqual(wanted[field] === null ? null : expect.closeTo(wanted[field], 3));
        if (view.cloud) expect(got.source).toBe("recomputed");
        sources.add(got.source);
      }),
      { seed: 1, numRuns: 200 },
    ),
  );
  expect([...sources].sort()).toEqual(["recomputed", "stored"]);
});

it("takes serious flaws apart as the tables do, and under filters as the analysis would", async () => {
  const own = (table) =>
    readTable(study, table).filter(({ subject, reference }) => subject === "alpha" && reference === "answers");
  const parts = numbersOf(data, NONE).flawParts("alpha");
  expect(parts).toEqual({ categories: own(SERIOUS_CATEGORIES), controls: own(SERIOUS_CONTROLS) });
  // People never break the planted control, and the open end of its interval must survive the way into the page.
  expect(parts.controls[0]).toMatchObject({ estimate: null, ci_upper: Infinity });
  await withAnalysis((analysis) =>
    fc.assert(
      fc.asyncProperty(views, async (view) => {
        fc.pre(view.format !== "" || view.cloud !== "");
        const { subject, reference } = view;
        const { tallies, ours, theirs } = await analysis(view, flawsOf, "serious");
        const named = { subject, reference, comparison: compareFlaws(tallies, ours, theirs) };
        expect(comparable(numbersOf(data, view).flawParts(subject))).toEqual(
          comparable({ categories: seriousCategories(named), controls: seriousControls(named) }),
        );
      }),
      { seed: 1, numRuns: 30 },
    ),
  );
});

it("gives controls whose issues add up to the two sides of observed over expected", async () => {
  await withAnalysis((analysis) =>
    fc.assert(
      fc.asyncProperty(views, async (view) => {
        const whole = await estimateIn(analysis, view, {
          ...OBSERVED_EXPECTED,
          scope: SEVERITY_SCOPES.get(view.severity),
        });
        fc.pre(whole.estimate !== null);
        const rows = numbersOf(data, view).controls(view.subject);
        expect(sum(rows.map(({ observed }) => observed))).toBe(whole.observed);
        expect(sum(rows.map(({ expected }) => expected))).toBeCloseTo(whole.expected, 8);
        expect(sum(rows.map(({ unmatched }) => unmatched))).toBe(whole.unmatched_issues);
      }),
      { seed: 1, numRuns: 40 },
    ),
  );
});

it("gives the counts of control_excess.csv, with all artifacts or a sample", async () => {
  const rows = readTable(study, CONTROL_EXCESS).filter(({ subject }) => subject === "beta");
  expect(rows.length).toBeGreaterThan(10);
  for (const own of [data, await pageData({}, SAMPLED)]) {
    for (const { reference, control, observed, expected } of rows) {
      const counts = numbersOf(own, { ...NONE, reference }).controls("beta");
      expect(counts.find((one) => one.control.id === control)).toMatchObject({
        observed,
        expected: expect.closeTo(expected, 3),
      });
    }
  }
});

it("does not show a row that other measurements made", async () => {
  const other = await pageData({ scanners: ["trivy"] });
  const ratio = numbersOf(other, NONE).ratio(onPage(SERIOUS_FLAWS.name), "alpha");
  const view = { ...NONE, subject: "alpha", scanner: "trivy" };
  const wanted = await withAnalysis((analysis) => estimateIn(analysis, view, SERIOUS_FLAWS));
  expect(ratio).toMatchObject({
    source: "stale",
    estimate: expect.closeTo(wanted.estimate, 8),
    ci_lower: expect.closeTo(wanted.ci_lower, 8),
  });
});

it("samples whole scenarios and units by the study's seed, and only above the limit", async () => {
  const ids = ({ artifacts }) => artifacts.map(({ artifact_id }) => artifact_id);
  const sampled = await pageData({}, SAMPLED);
  expect(sampled.sample.total).toBe(data.artifacts.length);
  const groups = groupBy(sampled.artifacts, ({ scenario_id }) => scenario_id);
  expect([...groups.values()].map(({ length }) => length).sort()).toEqual([40, 5, 5, 5, 5, 5, 5, 5, 5]);
  expect(ids(await pageData({}, SAMPLED))).toEqual(ids(sampled));
  const reseeded = { ...study, config: { ...study.config, seed: study.config.seed + 1 } };
  expect(ids(await pageData({}, SAMPLED, reseeded))).not.toEqual(ids(sampled));
  const atLimit = await pageData({}, { ...SAMPLED, whole: data.artifacts.length });
  expect(atLimit.sample).toBeUndefined();
  expect(ids(atLimit)).toEqual(ids(data));
});

it("estimates nothing from a sample", async () => {
  const sampled = await pageData({}, SAMPLED);
  const without = { ...sampled, artifacts: [], byIndex: new Map(), byScenario: new Map() };
  fc.assert(
    fc.property(views, (view) => {
      const answersFrom = (own) => {
        const numbers = numbersOf(own, view);
        return {
          ratios: own.measures.map((measure) => numbers.ratio(measure, view.subject)),
          parts: numbers.flawParts(view.subject),
          controls: numbers.controls(view.subject),
        };
      };
      const answers = answersFrom(sampled);
      expect(answers).toEqual(answersFrom(without));
      if (!view.cloud) return;
      expect(answers.parts).toBeUndefined();
      expect(answers.controls).toBeUndefined();
      for (const ratio of answers.ratios) expect(ratio).toMatchObject({ source: "absent", estimate: null });
    }),
    { seed: 1, numRuns: 50 },
  );
});

it("keeps an attempt with no code under the cloud of its scenario", () => {
  const hasTruncated = (cloud) =>
    numbersOf(data, { ...NONE, cloud })
      .attempts("alpha")
      .some(({ status }) => status === "truncated");
  expect([hasTruncated("aws"), hasTruncated("azure")]).toEqual([true, false]);
});

it("has the band of the headline figure, which leaves out a screened source", async () => {
  const sources = async () => (await pageData()).people.map(({ source }) => source);
  expect(await sources()).toEqual(expect.arrayContaining(["north", "south", "west"]));
  writeSources(study.root, [
    { name: "north", references: ["baseline"], units: [], screened: "it had to pass Checkov" },
  ]);
  expect(await sources()).not.toContain("north");
  expect(await sources()).toEqual(humanSpread(study).map(({ source }) => source));
});
