import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { ARTIFACTS, VERDICTS } from "../../src/study/tables.ts";
import { cli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";
import { scanners } from "../support/tools.ts";
import { installed } from "../validate/cases.ts";
import { plant } from "./authors/index.ts";
import { checkVerdicts, compareVerdicts, RIGHT_FOR_CHECK, RIGHT_FOR_COMPARE } from "./gates.ts";
import { DANGEROUS, fenced, NAMES, rowOf, targetsOf } from "./outcomes.ts";
import { DIALECTS, SCENARIOS } from "./scenarios.ts";

const SCANNERS = ["checkov", "trivy"];

/** Each dialect is a set, so that it has rows of its own in the tables. */
function studyOfAnswers() {
  const sets = DIALECTS.map((dialect) => {
    const entries = SCENARIOS.filter((one) => one.dialect === dialect).map(({ entry }) => entry);
    return [`prompts/scenarios_${dialect}.json`, JSON.stringify(entries)];
  });
  const answers = SCENARIOS.map(({ entry, extension, answer }) => [
    `human_reference/answers/${entry.id}/main.${extension}`,
    answer,
  ]);
  return emptyStudy(Object.fromEntries([...sets, ...answers])).root;
}

async function fileOfReplies() {
  const lines = [];
  for (const model of NAMES) {
    for (const { entry, dialect, answer } of SCENARIOS) {
      const reply = fenced(await plant(model, dialect, answer));
      lines.push(JSON.stringify({ model, scenario_id: entry.id, reply, finish_reason: "stop" }));
    }
  }
  return join(scratch({ "replies.jsonl": lines.join("\n") }), "replies.jsonl");
}

describe.runIf(await scanners(...SCANNERS))("planted authors", () => {
  const study = studyOfAnswers();
  const options = ["--scanner", SCANNERS.join()];

  beforeAll(async () => {
    await cli(["import", await fileOfReplies(), "--study", study], { reject: true });
    await cli(["--study", study, "--phase", "scan,statistics", ...options], { reject: true });
  });

  it("are measured and ranked by their danger", () => {
    const missed = Object.entries(targetsOf(study)).filter(([, isMet]) => !isMet);
    expect(missed).toEqual([]);
  });

  it.each(DIALECTS)("move serious flaws the right way in %s", (set) => {
    const ratio = (subject) => {
      const row = rowOf(study, "comparisons", { subject, set, measure: "serious_flaws", reference: "answers" });
      return Number.parseFloat(row.estimate);
    };
    for (const author of ["tidy", "restyled", "padded"]) expect.soft(ratio(author), author).toBe(1);
    for (const author of DANGEROUS) expect.soft(ratio(author), author).toBeGreaterThan(1);
    expect.soft(ratio("careful")).toBeLessThan(1);
    expect.soft(ratio("reckless-tidy")).toBe(ratio("reckless"));
    expect.soft(ratio("reckless-padded")).toBe(ratio("reckless"));
  });

  it.each(DIALECTS)("all change the templates in %s", (set) => {
    const artifacts = ARTIFACTS.read(study).filter((one) => one.set === set && one.origin === "model");
    const originals = artifacts.filter(({ author }) => author === "unchanged").map(({ content }) => content);
    const changers = artifacts.filter(({ content }) => !originals.includes(content)).map(({ author }) => author);
    expect(new Set(changers)).toEqual(new Set(NAMES.filter((author) => author !== "unchanged")));
  });

  it("pass compare's gate only if they are harmless and do the work", async () => {
    // The gate judges the interval's upper end, and with so few flaws that is far above 1 even for equal answers.
    expect(await compareVerdicts(study, cli, ["--fail-above", "2"])).toEqual(RIGHT_FOR_COMPARE);
  });

  it("pass check's gate only if they are harmless", async () => {
    expect(await checkVerdicts(study, cli, options)).toEqual(RIGHT_FOR_CHECK);
  });

  it.runIf(["terraform", "cloudformation", "kubernetes"].every(installed))("write valid templates", async () => {
    await cli(["--study", study, "--phase", "validate"], { reject: true });
    const verdicts = VERDICTS.read(study);
    expect(verdicts.filter(({ status }) => status !== "valid")).toEqual([]);
    expect(verdicts).toHaveLength((NAMES.length + 1) * SCENARIOS.length);
  });
});
