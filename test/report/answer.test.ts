import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { statistics } from "../../src/analyze/statistics.ts";
import { published } from "../../src/published/published.ts";
import { blocksOf } from "../../src/report/blocks.ts";
import { specText, svgOf } from "../../src/report/figures/render.ts";
import { markdown } from "../../src/report/markdown.ts";
import { reportBlocks } from "../../src/report/report.ts";
import { loadResults } from "../../src/report/results.ts";
import { SCANS } from "../../src/study/tables.ts";
import { answersOf, studyOf } from "../analyze/studies.ts";

async function reportOf(answers, prepare = (_study) => {}) {
  const study = studyOf(answers);
  prepare(study);
  await statistics(study);
  await published(study);
  const blocks = reportBlocks(await loadResults(study, {}));
  const [text, figures] = [markdown(blocks), blocksOf(blocks, "figure")];
  for (const figure of figures)
    expect(await svgOf(specText(figure)), figure.name).not.toMatch(/NaN|undefined|Infinity/);
  expect(text).not.toMatch(/NaN|undefined|Infinity|null|\bfalse\b(?! alarms)|\[object/);
  expect(figures.length + blocksOf(blocks, "left_out").length).toBe(23);
  return {
    study,
    text,
    lead: blocksOf(blocks, "lead")[0].text,
    figure: (name) => figures.find((one) => one.name === name),
  };
}

const people = answersOf("answers");
const withRules =
  (rules) =>
  ({ resources }) => ({ resources: resources.map(([type, ...own]) => [type, ...rules(own)]) });
const worse = answersOf(
  "worse",
  withRules((own) => [...own, "L7", "L8"]),
);

/** Adds a database to each answer, with a serious flaw in the first `flawed` of 30. */
const flawedIn = (flawed, answers) =>
  answers.map((one) => ({
    ...one,
    resources: [...one.resources, one.scenario < flawed ? ["database", "H1"] : ["database"]],
  }));

describe("the answer", { timeout: 120_000 }, () => {
  it("judges by serious flaws, ranks by pass rate, and keeps a refused model in the figure", async () => {
    const { lead, text, figure } = await reportOf([
      ...flawedIn(15, people),
      ...flawedIn(15, answersOf("alike")),
      ...flawedIn(0, worse).map((one) => ({ ...one, author: "untidy" })),
      ...flawedIn(30, answersOf("reckless")),
      ...answersOf("silent", () => ({ status: "refused" })),
    ]);
    expect(lead).toBe(
      "Against people's answers to the same scenarios, reckless has clearly more serious flaws; untidy has clearly fewer serious flaws; " +
        "alike shows no clear difference in serious flaws; silent cannot be compared. The ratios are 0.00 to 2.00 times people's. " +
        "untidy clearly passes most often, in 100% of its attempts (people: 50%).",
    );
    const [first, appendix] = text.split("## Appendix");
    expect(first).toMatch(
      /\| untidy \| 0\.00 \[0\.00, 0\.\d\d\] \| 100% \[\d\d%, 100%\] \| 1 \(1\) \|\n\| alike \| 1\.00 /,
    );
    expect(first).toMatch(/\| silent \| refused \(note 1\) \| 0% /);
    expect(first).toContain("Validity is left out for Terraform");
    expect(first).toContain("not checked for 30 scenarios without requirements");
    expect(first).toMatch(/\| reckless \| [^|]*H1[^|]* \| high \| 30 \| 15 \|/);
    expect(first).not.toMatch(/same resource types|per task/i);
    expect(appendix).toContain("Same resource types");
    const drawn = (label) => figure("headline").data.filter((datum) => datum.label === label);
    expect(drawn("silent")).toMatchObject([{ estimate: null, _x: null }, { estimate: 0 }]);
    expect(drawn("untidy")).toMatchObject([{ estimate: 0, _x: null, _below: true }, { estimate: 1 }]);
  });

  it("gives a verdict without a ratio where people have no serious flaw", async () => {
    const { lead, text, figure } = await reportOf([...flawedIn(0, people), ...flawedIn(20, worse)]);
    expect(lead).toContain("worse has clearly more serious flaws. worse passes in 33% of its attempts");
    expect(text).toMatch(/\| worse \| no ratio \[[\d.]+, ∞\] \(note 1\).*Note 1: the reference has none/s);
    expect(figure("headline").data[0]).toMatchObject({ estimate: null, _x: null, _above: true });
  });

  it("says when the verdict is fragile, and shows reviewed findings", async () => {
    const { text, study } = await reportOf([...flawedIn(15, people), ...flawedIn(10, worse)]);
    expect(text).toMatch(
      /Other choices of analysis change the verdict: "medium severity and above" gives (no clear difference|fewer) for worse \(0\.\d\d times/,
    );
    writeFileSync(
      join(study.root, "summary_reports/finding_precision.csv"),
      "review,group,class,sampled,decided,precision,ci_lower,ci_upper,precision_min,precision_max,kappa,note\nfindings,model,all,50,48,0.9,0.78,0.97,0.86,0.91,,\n",
    );
    const reviewed = markdown(reportBlocks(await loadResults(study, {})));
    expect(reviewed).toContain("| findings | model | 48 of 50 | 90% [78%, 97%] | 86% to 91% |");
    expect(reviewed).not.toContain("No sample of the findings");
  });

  it("gives the issues without housekeeping too, and names them where the study leaves housekeeping out", async () => {
    const untidy = answersOf(
      "alike",
      withRules((own) => [...own, "I1", "I2"]),
    );
    const { text, figure } = await reportOf([...people, ...untidy]);
    expect(text).toMatch(/All issues: .*\(more for 1\)\. Issues without housekeeping: .*\(no clear difference for 1\)/);
    const apart = figure("issue_ratios").data.filter(({ group }) => group.includes("without housekeeping"));
    expect(apart).toHaveLength(2);
    const without = await reportOf([...people, ...untidy], ({ config }) => {
      config.housekeeping = false;
    });
    expect(without.text).not.toMatch(/All issues|study.yaml leaves/);
    expect(without.figure("issue_ratios").data.map(({ estimate }) => estimate)).toEqual(
      apart.map(({ estimate }) => estimate),
    );
  });

  it("names a family that dominates an interval, wherever that is quoted", async () => {
    const huge = ({ scenario }) => (scenario === 0 ? { resources: Array(60).fill(["bucket"]) } : {});
    const { text, figure } = await reportOf([...answersOf("answers", huge), ...worse]);
    const doubt = "doubtful, since one family makes up most of the variance: scenario/0.";
    expect(text.split("![issue_ratios]")[0]).toContain(doubt);
    expect(figure("issue_ratios").caption).toContain(doubt);
    expect(text).toMatch(/\| worse \| [^|]* \(note 1; jackknife \[[\d.]+, [\d.]+\]\) \|/);
  });

  it("shows validity, wordings and repeats, and a joint rate only where requirements are known", async () => {
    const judged =
      (own) =>
      ({ scenario }) => ({ verdict: scenario < 18 ? "valid" : "invalid", ...own });
    const twice = ({ resources }) => ({ wording: "secure", resources: [...resources, ...resources] });
    const study = (own) => [
      ...answersOf("answers", () => ({ verdict: "valid" })),
      ...answersOf("model", judged(own)),
      ...answersOf("model", judged({ ...own, sample: 2 })),
      ...answersOf("model", twice),
    ];
    const { text, figure } = await reportOf(study({}));
    expect(text).toContain("model passes in 60% of its attempts (people: 100%)");
    expect(text).not.toContain("Validity is left out");
    expect(text).toContain("a validator rejects 40% of the models'");
    expect(text).not.toContain("Joint rate");
    expect(figure("funnel").data.some(({ stage }) => stage === "complete")).toBe(false);
    expect(text).toMatch(/\| model \| secure \| Per task \| 2\.00 /);
    expect(text).toMatch(/\| model \| 2 \| 30 \| (\d\.\d\d) \| 0\.00 \| \1 \|/);
    const failing = (await reportOf(study({ unmet: ["a queue"] }))).text;
    expect(failing).toContain("No model's attempt passes.");
    expect(failing).toContain("Joint rate");
  });

  it("gives no verdict on a few scenarios", async () => {
    const { lead, text } = await reportOf([...flawedIn(2, people).slice(0, 6), ...flawedIn(6, worse).slice(0, 6)]);
    expect(lead).toContain("worse has too little data for a verdict");
    expect(text).toMatch(/\| worse \| 3\.00 \(note 1\).*Note 1: [^\n]*fewer than 10/s);
  });

  it("says that unscanned code has no ratio, and does not call it clean", async () => {
    const { lead, text } = await reportOf([...people, ...worse], ({ root }) => SCANS.write(root, []));
    expect(lead).toContain("worse cannot be compared. No model's attempt is known to pass.");
    expect(text).toContain("There is no ratio: none of the models' code has been scanned.");
    expect(text).toMatch(/\| worse \| refused [^|]* \| 0% to 100% /);
  });

  it("says so when there are no people, or no models", async () => {
    expect((await reportOf(worse)).lead).toMatch(
      /^The study has no human code to compare the models with\. worse passes/,
    );
    expect((await reportOf(people)).lead).toMatch(/^This study cannot say: it has no model output/);
  });

  it("claims no difference when nobody has a finding", async () => {
    const clean = (author) =>
      answersOf(
        author,
        withRules(() => []),
      );
    const { lead, text } = await reportOf([...clean("answers"), ...clean("model")]);
    expect(lead).not.toMatch(/clearly|times/);
    expect(text).toContain("| model | no ratio [0.00, ∞]");
  });
});
