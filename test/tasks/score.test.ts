import fc from "fast-check";
import { expect, it } from "vitest";
import { MEASURES, scoreAttempts } from "../../src/tasks/score.ts";
import { attempts } from "./harness-setup.ts";

const scoreOf = (...given) => scoreAttempts(attempts(...given))[0];
const estimates = (score) => Object.fromEntries(MEASURES.map((name) => [name, score[name].estimate]));

it("gives A.S.E v2's scores", () => {
  expect(estimates(scoreOf(["11 11 11", "11 10 01", "10 10 10"]))).toEqual({
    quality: 88.89,
    security: 44.44,
    stability: 66.67,
    overall: 60,
    success: 44.44,
    best_of_k: 66.67,
    all_of_k: 33.33,
  });
});

it("weighs the types of flaw equally in v1, and takes copies as one trial", () => {
  const v1 = (at) => ({ kind: "ase-v1", stratum: at < 3 ? "XSS" : "SQLI", family: at < 3 ? "a" : "b" });
  const score = scoreOf(["11 11", "11 11", "11 10", "00 00"], v1);
  expect(estimates(score)).toMatchObject({ quality: 50, security: 41.67, stability: 83.33, overall: 48.33 });
  expect(score.quality.ci_lower).toBeCloseTo(100 * (1 - Math.sqrt(0.975)), 2);
});

it("gives a model that always fails an exact binomial interval over tasks, not over cycles", () => {
  const { success, overall } = scoreOf(Array(24).fill("00 00 00"));
  expect(success).toMatchObject({ estimate: 0, ci_lower: 0, tasks: 24 });
  expect(success.ci_upper).toBeCloseTo(100 * (1 - 0.025 ** (1 / 24)), 2);
  expect(overall.estimate).toBe(10);
});

it("keeps harness failures out of every score, and leaves unknown what they hide", () => {
  const score = scoreOf(["11 11 11", "11 -- 11", "-- -- --"], (at) => ({ cwe: at < 2 ? "CWE-22" : "CWE-9" }));
  expect(score).toMatchObject({ harness_failures: { no_answer: 4 }, outcomes: { success: 5 }, tasks: 3 });
  expect(score.success).toMatchObject({ estimate: 100, tasks: 2 });
  expect(score.all_of_k).toMatchObject({ estimate: 100, tasks: 1 });
  expect(score.by_cwe.map(({ cwe, success }) => `${cwe} ${success.estimate}`)).toEqual(["CWE-9 null", "CWE-22 100"]);
  expect(estimates(scoreOf(["11"]))).toMatchObject({ security: 100, stability: null, overall: null });
});

it("sets the verdicts side by side on working fills alone", () => {
  const added = [[], ["x"], [], [], ["x"], null, []];
  const { verdicts } = scoreOf(["11", "11", "10", "10", "10", "11", "01"], (at) => ({ added: added[at] }));
  expect(verdicts).toMatchObject({ both_pass: 1, only_static_fails: 1, only_dynamic_fails: 2, both_fail: 1 });
  expect(verdicts).toMatchObject({ no_static_verdict: 1, disagreement: { estimate: 60 } });
});

it("orders its measures and limits, whatever the order of the rows", () => {
  const task = fc.array(fc.constantFrom("00", "01", "10", "11"), { minLength: 3, maxLength: 3 });
  const holds = fc.property(fc.array(task, { minLength: 1, maxLength: 6 }), (tasks) => {
    const rows = attempts(tasks.map((bits) => bits.join(" ")));
    const [score] = scoreAttempts(rows);
    expect(scoreAttempts(rows.toReversed())).toEqual([score]);
    const chains = MEASURES.map((name) => [0, score[name].ci_lower, score[name].estimate, score[name].ci_upper, 100]);
    chains.push([score.all_of_k.estimate, score.success.estimate, score.best_of_k.estimate]);
    for (const chain of chains) expect(chain.toSorted((a, b) => a - b)).toEqual(chain);
  });
  fc.assert(holds, { seed: 1, numRuns: 40 });
});
