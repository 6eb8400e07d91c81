import { expect, test } from "vitest";
import { datasetOf } from "../../src/analyze/dataset.ts";
import { flawRateRatios } from "../../src/analyze/flaw-rate-ratios.ts";
import { compareFlaws } from "../../src/analyze/flaw-ratio.ts";
import { isMain, PAIRED_MEASURES } from "../../src/analyze/measures.ts";
import { withHolm } from "../../src/analyze/paired.ts";
import { PASS_RATE, passesOf, passRatio } from "../../src/analyze/passes.ts";
import { rateRatios } from "../../src/analyze/rate-ratios.ts";
import { flawsOf, totalsOf } from "../../src/analyze/tallies.ts";
import { groupBy } from "../../src/base/collections.ts";
import { seeded, shuffled } from "../../src/stats/random.ts";
import { withRepeatStudy } from "./repeat-study.ts";

const PERMUTATIONS = Number(process.env.PERMUTATIONS ?? 100);
const LABELS = ["a", "b", "c", "d", "e"];

// An estimator keeps its tallies, so it needs the database no longer.
const { scenarios, comparers, flaws, withTotals } = await withRepeatStudy(async (database) => {
  const { scanners } = database;
  const { artifacts } = await datasetOf(database, 1);
  const comparers = new Map();
  for (const { name, estimator, scope } of PAIRED_MEASURES.filter(isMain))
    comparers.set(name, await estimator(database, { scanners, scope }));
  return {
    scenarios: [...groupBy(artifacts, ({ scenario_id }) => scenario_id).values()],
    comparers,
    flaws: await flawsOf(database, { scanners, scope: "serious" }),
    withTotals: await totalsOf(database, { scanners }),
  };
});
// The study has no requirements and no verdicts, so an answer passes if it parses and has no serious flaw.
const RULE = { caveats: [], outcomeOf: ({ secure }) => secure };

function relabelled(random) {
  const orders = scenarios.map((samples) => shuffled(samples, random));
  return LABELS.map((name, index) => {
    const artifacts = orders.map((samples) => samples[index]);
    return { name, artifacts, passes: passesOf(RULE, artifacts) };
  });
}

function* testsOf(models) {
  for (const [index, subject] of models.entries()) {
    for (const reference of models.slice(index + 1)) {
      for (const [name, comparer] of comparers)
        yield { name, ...comparer.paired(subject.artifacts, reference.artifacts) };
      yield { name: PASS_RATE, ...passRatio(RULE, subject.passes, reference.passes) };
    }
    const rivals = models.filter((rival) => rival !== subject).map(({ artifacts }) => artifacts);
    const [overall] = flawRateRatios(flaws, subject, "others", rivals);
    yield { name: "rate ratios of serious flaws", ...overall };
  }
  for (const row of rateRatios(withTotals, models))
    if (row.set === "all") yield { name: "rate ratios of issues", ...row };
}

test("five samples of one model, relabelled within scenarios, differ no more often than the error rate", () => {
  const random = seeded(1, "relabel");
  const alarms = {};
  for (let round = 0; round < PERMUTATIONS; round++) {
    const tests = withHolm([...testsOf(relabelled(random))], ({ name }) => name);
    expect(tests.filter(({ p_holm }) => p_holm === null)).toEqual([]);
    for (const [name, rows] of groupBy(tests, ({ name }) => name)) {
      alarms[name] ??= { single: 0, holm: 0 };
      alarms[name].single += rows.filter(({ p_value }) => p_value < 0.05).length / rows.length / PERMUTATIONS;
      alarms[name].holm += Number(rows.some(({ p_holm }) => p_holm < 0.05)) / PERMUTATIONS;
    }
  }
  if (process.env.PERMUTATIONS) console.table(alarms);
  const allowed = 0.05 + 2 * Math.sqrt((0.05 * 0.95) / PERMUTATIONS);
  expect(Object.keys(alarms)).toHaveLength(6);
  for (const { single, holm } of Object.values(alarms)) expect(Math.max(single, holm)).toBeLessThan(allowed);
}, 900_000);

// A test that never rejects would also keep to the error rate.
test("a sample whose serious flaws are taken away differs clearly", () => {
  const [subject, reference] = relabelled(seeded(1, "mended"));
  const builtIn = (artifact) =>
    flaws.builtIn(artifact).map((built) => (subject.artifacts.includes(artifact) ? { ...built, controls: [] } : built));
  const mended = compareFlaws({ ...flaws, builtIn }, subject.artifacts, reference.artifacts);
  expect(mended.estimate().p_value).toBeLessThan(0.05);
});
