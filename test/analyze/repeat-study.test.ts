import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { flawRateRatios } from "../../src/analyze/flaw-tables.ts";
import { isMain, PAIRED_MEASURES, SERIOUS_FLAWS } from "../../src/analyze/measures.ts";
import { withHolm } from "../../src/analyze/paired.ts";
import { PASS_RATE, passesOf, passRatio } from "../../src/analyze/passes.ts";
import { rateRatios } from "../../src/analyze/rate-ratios.ts";
import { groupBy } from "../../src/base/collections.ts";
import { seeded, shuffled } from "../../src/stats/random.ts";

const PERMUTATIONS = Number(process.env.PERMUTATIONS ?? 100);
const LABELS = ["a", "b", "c", "d", "e"];
const { types, artifacts, withoutCode } = JSON.parse(
  readFileSync(new URL("repeat-study.json", import.meta.url), "utf8"),
);

function issuesOn(resource, resource_type, [count, ...categories]) {
  return Array.from({ length: count }, (_, index) => ({
    resource,
    resource_type,
    control: { id: "c", category: categories[index], severity: index < categories.length ? "high" : "low" },
  }));
}

/** One answer as the analysis sees it, in each scope. */
function answerOf({ scenario, family, set, components, hasUnreadPart, onNoResource }) {
  const resources = [];
  const issues = issuesOn("", "(artifact)", onNoResource);
  const unexamined = hasUnreadPart ? ["module"] : [];
  const placed = components.map(({ kind, isOrphan, isUnexamined, resources: own }, position) => {
    const addresses = own.map(([type, ...counted], index) => {
      const address = `${position}.${index}`;
      if (isUnexamined) unexamined.push(address);
      else {
        resources.push({ address, type: types[type] });
        issues.push(...issuesOn(address, types[type], counted));
      }
      return address;
    });
    return { kind, isOrphan, addresses };
  });
  const serious = issues.filter(({ control }) => control.severity === "high");
  const isWhole = unexamined.length === 0;
  const identity = { scenario_id: scenario, family, set, format: "terraform", cloud: "aws", breaks: [] };
  const artifact = { ...identity, components: placed, issues, passes: serious.length > 0 ? false : isWhole || null };
  const all = { artifact, resources, issues, unexamined, isWhole };
  return { artifact, all, serious: { ...all, issues: serious } };
}

const failures = withoutCode.map((attempt) => ({ artifact: { ...attempt, passes: false } }));
const scenarios = [
  ...groupBy([...artifacts.map(answerOf), ...failures], ({ artifact }) => artifact.scenario_id).values(),
];
// The study has no requirements and no verdicts, so an answer passes if it parses and has no serious flaw.
const RULE = { caveats: [], outcomeOf: ({ passes }) => passes };

function relabelled(random) {
  const orders = scenarios.map((samples) => shuffled(samples, random));
  return LABELS.map((label, index) => {
    const answers = orders.map((samples) => samples[index]);
    const attempts = answers.map(({ artifact }) => artifact);
    return {
      label,
      all: answers.flatMap(({ all }) => all ?? []),
      serious: answers.flatMap(({ serious }) => serious ?? []),
      passes: passesOf(RULE, attempts),
    };
  });
}

function* testsOf(models) {
  for (const [index, subject] of models.entries()) {
    for (const reference of models.slice(index + 1)) {
      for (const { name, estimator, scope } of PAIRED_MEASURES.filter(isMain))
        yield { name, ...estimator(subject[scope], reference[scope]) };
      yield { name: PASS_RATE, ...passRatio(RULE, subject.passes, reference.passes) };
    }
    const rivals = models.filter((rival) => rival !== subject).map(({ serious }) => serious);
    const [overall] = flawRateRatios(subject.label, subject.serious, "others", rivals);
    yield { name: "rate ratios of serious flaws", ...overall };
  }
  for (const row of rateRatios(new Map(models.map(({ label, all }) => [label, all]))))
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
  const mended = subject.serious.map((answer) => ({ ...answer, issues: [] }));
  expect(SERIOUS_FLAWS.estimator.estimate(mended, reference.serious).p_value).toBeLessThan(0.05);
});
