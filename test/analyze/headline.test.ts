import { expect, test } from "vitest";
import { statistics } from "../../src/analyze/statistics.ts";
import { headline, publishedHeadline } from "../../src/cli/headline.ts";
import { leaderboard, opening } from "../../src/report/leaderboard.ts";
import { answersOf, studyOf, times } from "./studies.ts";

/** Answers with a serious flaw in the first `flawed` of 30 scenarios. */
const author = (name, flawed) =>
  answersOf(name, ({ scenario }) => ({ resources: [scenario < flawed ? ["bucket", "H1"] : ["bucket"]] }));

async function boardOf(answers) {
  const study = studyOf(answers);
  await statistics(study);
  return leaderboard(study);
}

test("the terminal gives each model's two numbers, by rank", { timeout: 60_000 }, async () => {
  const board = await boardOf([...author("answers", 15), ...author("reckless", 30), ...author("safe", 0)]);
  const text = headline(board);
  expect(text.replaceAll("\n", " ")).toContain(opening(board).answer.join(" "));
  expect(text).toMatch(
    /^safe +0\.00 \[0\.00, 0\.\d\d\] +100% \[\d\d%, 100%\] +1 \(1\)\nreckless +2\.00 .* 0% .* 2 \(2\)$/m,
  );
  expect(text).toMatch(/^\(human answers\) +50% /m);
});

test("21 models fit one screen, under an opening of at most 150 words", { timeout: 120_000 }, async () => {
  const models = times(21, (index) => author(`vendor-model-${index}-instruct`, index + 5));
  const board = await boardOf([...author("answers", 15), ...models.flat()]);
  const lines = headline(board).split("\n");
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(120);
  const { answer, terms } = opening(board);
  expect([...answer, ...terms].join(" ").split(" ").length).toBeLessThanOrEqual(150);
  expect(answer.join(" ")).toContain("No model clearly passes most often");
});

test("the opening names more critical flaws behind an equal total, and who may be first", async () => {
  const grave = answersOf("grave", ({ scenario }) => ({ resources: [scenario < 15 ? ["bucket", "C1"] : ["bucket"]] }));
  const board = await boardOf([...author("answers", 15), ...author("alike", 15), ...grave]);
  expect(opening(board).answer.slice(0, 4)).toEqual([
    "Against people's answers to the same scenarios, alike and grave show no clear difference in serious flaws.",
    "The ratios are 1.00 times people's.",
    "Counting only critical flaws, grave has clearly more.",
    "No model clearly passes most often: alike and grave could each be first.",
  ]);
}, 60_000);

test("replies without code are not mistaken for a scan that is still to run", { timeout: 60_000 }, async () => {
  const text = headline(await boardOf([...answersOf("m", () => ({ status: "refused" })), ...answersOf("answers")]));
  expect(text).toMatch(/no model has code that parses/);
  expect(text).not.toMatch(/--phase scan/);
});

test("the published estimator keeps its own table", async () => {
  const paper = answersOf("x", () => ({ reference: "paper" }));
  const rows = await statistics(studyOf([...answersOf("m"), ...answersOf("few", undefined, 5), ...paper]));
  expect(publishedHeadline(rows).split("\n")).toEqual([
    "Findings per resource over people's, by the published estimator (it has no interval):",
    "Scanners: trivy",
    "model  vs the paper's corpus",
    "few    none (1)",
    "m      1.00",
    "(1) fewer than 20 files in strata that both sides have",
  ]);
});
