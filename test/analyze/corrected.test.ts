import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { noteOf } from "../../src/analyze/caveats.ts";
import { gateFailures } from "../../src/analyze/gate.ts";
import { statistics } from "../../src/analyze/statistics.ts";
import { SUMMARIES } from "../../src/analyze/summaries.ts";
import { readTable, SUMMARY_TABLES } from "../../src/analyze/tables.ts";
import { withDatabase } from "../../src/database/database.ts";
import { answersOf, compareIn, comparisonsOf, rowOf, studyOf, tablesOf, times } from "./studies.ts";

const BY_TYPE = { subject: "m", reference: "answers", measure: "observed_expected" };
const people = answersOf("answers");
const likePeople = (author, change = (_answer) => ({})) => people.map((one) => ({ ...one, author, ...change(one) }));
const adding =
  (rule) =>
  ({ resources }) => ({ resources: resources.map((one) => [...one, rule]) });
const corpus = (author) => answersOf(author, () => ({ reference: "baseline" }), 50);
const total = people.flatMap(({ resources }) => resources.flatMap((one) => one.slice(1))).length;
const buckets = people.flatMap(({ resources }) => resources).length;

describe("a model that breaks one more control on every bucket", () => {
  const study = studyOf([
    ...people,
    ...likePeople("m", adding("H1")),
    ...answersOf("m-cot"),
    ...corpus("x"),
    ...corpus("yy"),
  ]);
  const truth = (total + buckets) / total;
  let tables;
  beforeAll(async () => {
    tables = await tablesOf(study);
  });

  test("has the ratio that the counts give, in every table that states it", () => {
    expect(rowOf(tables.comparisons, BY_TYPE).estimate).toBeCloseTo(truth, 12);
    expect(rowOf(tables.bridge, { subject: "m", correction: "answers" }).estimate).toBeCloseTo(truth, 12);
    expect(rowOf(tables.rate_ratios, { subject: "m", reference: "answers" }).estimate).toBeCloseTo(truth, 1);
    const published = rowOf(tables.comparisons, { subject: "m", method: "published", reference: "baseline" });
    expect(rowOf(tables.bridge, { subject: "m", step: 0 }).estimate).toBe(published.estimate);
    expect(rowOf(tables.conclusions, BY_TYPE)).toMatchObject({ conclusion: "more", survives: true });
    expect(noteOf(rowOf(tables.sensitivity, { ...BY_TYPE, factor: "valid" }).caveats)).toMatch(/validity is unknown/);
  });

  test("has that control as its whole excess, and ranks last", () => {
    const [first, ...rest] = tables.control_excess.filter((row) => row.subject === "m" && row.reference === "answers");
    expect(first).toMatchObject({ control: "H1", observed: buckets, expected: 0, ratio: null });
    expect(first.p_holm).toBeLessThan(0.001);
    for (const { excess } of rest) expect(excess).toBeCloseTo(0, 9);
    expect(rowOf(tables.ranking, { subject: "m", measure: "same_type_rate" })).toMatchObject({
      rank: 2,
      rank_best: 2,
      rank_worst: 2,
    });
    expect(tables.arms[0]).toMatchObject({ contrast: "cot", subject: "m-cot", reference: "m" });
    const byType = { measure: "same_type_rate" };
    expect(rowOf(tables.arms, byType).estimate * rowOf(tables.pairs, byType).estimate).toBeCloseTo(1, 12);
  });

  test("stands beside halves of one source that do not differ", () => {
    const halves = rowOf(tables.placebo, { design: "halves", source: "x", measure: "observed_expected" });
    expect([halves.split_lower < 1, halves.split_upper > 1, halves.false_alarms < 0.12]).toEqual([true, true, true]);
  });

  test("is read back from the files with the same values and types", async () => {
    await statistics(study);
    for (const table of SUMMARY_TABLES) expect(readTable(study, table)).toEqual(tables[table.name]);
  });

  test("has every column defined in docs/data.md", async () => {
    const sections = readFileSync(new URL("../../docs/data.md", import.meta.url), "utf8").split(/^#+ /m);
    const shared = sections.find((text) => text.startsWith("Shared columns"));
    const stored = await withDatabase(study, {}, async ({ sql }) => {
      const shown = await sql.all("SHOW TABLES");
      expect(shown.map(({ name }) => name)).toEqual([
        "artifacts",
        "controls",
        "findings",
        "issues",
        "resources",
        "scans",
      ]);
      const all = [];
      for (const [name, statement] of [...shown.map(({ name }) => [name, name]), ...Object.entries(SUMMARIES)]) {
        const described = await sql.all(`DESCRIBE ${statement}`);
        all.push([name, described.map(({ column_name }) => column_name)]);
      }
      return all;
    });
    const declared = SUMMARY_TABLES.map(({ name, columns }) => [name, Object.keys(columns)]);
    const missing = [...declared, ...stored].flatMap(([name, columns]) => {
      const own = sections.find((text) => text.startsWith(`${name.replace("serious_rate", "rate")}\n`));
      const defined = `${shared}${own}`.match(/^\|[^|]+/gm).join();
      return columns
        .filter((column) => !own || !defined.includes(`\`${column}\``))
        .map((column) => `${name}.${column}`);
    });
    expect(missing).toEqual([]);
  });
});

test("padding moves neither issues by type nor issues per task", async () => {
  const padded = likePeople("m", ({ resources }) => ({ resources: [...resources, ["wiring"]] }));
  const wiring = times(5, (i) => ({ author: "answers", scenario: 99 + i, resources: [["wiring"]] }));
  const rows = await comparisonsOf(studyOf([...people, ...padded, ...wiring]));
  expect(rowOf(rows, BY_TYPE).estimate).toBeCloseTo(1, 12);
  expect(rowOf(rows, { ...BY_TYPE, measure: "issues_per_task" }).estimate).toBeCloseTo(1, 12);
});

test("a flaw that the prompt asks for leaves both sides of a ratio, and is counted apart", async () => {
  const insecure = likePeople("m", () => ({ wording: "insecure", breaks: ["L0", "L9"] }));
  const tables = await tablesOf(studyOf([...people, ...likePeople("m"), ...insecure]));
  expect(rowOf(tables.sensitivity, { ...BY_TYPE, level: "insecure" }).estimate).toBeCloseTo(1, 12);
  expect(rowOf(tables.wordings, { measure: "same_type_rate" })).toMatchObject({
    estimate: 1,
    flaws_requested: 60,
    flaws_delivered: 30,
    requested_issues: buckets,
  });
});

test("the joint rate keeps unknown outcomes apart from passes and failures", async () => {
  const good = { verdict: "valid", unmet: [] };
  const cases = [
    good,
    { ...good, resources: [["bucket", "H1"]] },
    { ...good, unmet: ["a bucket"] },
    { ...good, verdict: "invalid" },
    { status: "truncated" },
    { ...good, resources: [["bucket", "U1"]] },
    { ...good, scan: { status: "failed", findings: null } },
    { ...good, verdict: "unchecked" },
    { verdict: "valid" },
    { status: "missing" },
  ];
  const { funnel, bounds } = await tablesOf(
    studyOf([...people, ...answersOf("m", ({ scenario }) => cases[scenario % 10])]),
  );
  const joint = rowOf(funnel, { subject: "m", stage: "joint" });
  expect(joint).toMatchObject({ passed: 3, failed: 12, unknown: 15, rate: null, rate_lower: 0.1, rate_upper: 0.6 });
  expect(joint.caveats).toContainEqual({ kind: "unknown_outcomes", cause: "requirements", count: 3 });
  const { unscored, if_clean, estimate, if_bad } = rowOf(bounds, BY_TYPE);
  expect([unscored, if_clean < estimate, estimate < if_bad]).toEqual([9, true, true]);
});

test("repeats give the variation within scenarios and secure@k", async () => {
  const run = (sample, rules) => answersOf("m", () => ({ sample, resources: [["bucket", ...rules]] }));
  const tables = await tablesOf(studyOf([...run(1, ["L0"]), ...run(2, ["L0", "H1"]), ...run(3, ["L0", "L1", "H1"])]));
  expect(tables.repeats[0]).toMatchObject({ mean_issues: 2, within_sd: 1, run_sd: 1, run_lowest: 1, run_highest: 3 });
  const rate = (rule, k) => rowOf(tables.secure_at_k, { outcome: "no_high", rule, k }).rate;
  expect([rate("any", 1), rate("any", 2), rate("all", 2)]).toEqual([expect.closeTo(1 / 3), expect.closeTo(2 / 3), 0]);
});

test.each([
  ["an empty study", []],
  ["one model", answersOf("m")],
  ["no findings", ["m", "n", "answers"].flatMap((author) => answersOf(author, () => ({ resources: [["bucket"]] })))],
  ["no overlap", [...corpus("x"), ...answersOf("m", () => ({ format: "arm", resources: [["vault", "L0"]] }))]],
  ["identical answers, which no GEE fits", [...people, ...likePeople("m"), ...likePeople("n")]],
  ["three scenarios", [...people.slice(0, 3), ...answersOf("m", undefined, 3)]],
  ["other rules", [...people, ...answersOf("m", () => ({ scan: { rules: "2/r" } }))]],
  ["no code", [...people, ...answersOf("m", () => ({ status: "refused" })), ...answersOf("n")]],
])("%s gives a reason for each number that is missing", async (_, answers) => {
  const tables = await tablesOf(studyOf(answers));
  for (const { name, columns } of SUMMARY_TABLES) {
    for (const row of tables[name]) {
      for (const [column, type] of Object.entries(columns)) {
        const isFine = type.startsWith("number")
          ? Number.isFinite(row[column]) || (column === "ci_upper" && row[column] === Infinity)
          : row[column] != null;
        if (!isFine && !(type.endsWith("?") && row[column] === null))
          expect.fail(`${name}.${column} is ${row[column]}`);
      }
      if (["estimate", "score", "rate", "scenarios_needed"].some((key) => row[key] === null))
        expect(row.note ?? noteOf(row.caveats), name).not.toBe("");
    }
  }
});

describe("the gate of compare", () => {
  const failures = async (answers, gate = {}, expected = []) => {
    const result = await compareIn(studyOf([...answersOf("older"), ...answers]), "m", "older", expected);
    return gateFailures(result, { limit: 1.6, allowUnscored: 0, required: ["trivy"], ...gate }).join();
  };
  const first = (change) => answersOf("m", ({ scenario }) => (scenario === 0 ? change : {}));

  test("passes an equal model, and fails a worse one", async () => {
    expect(await failures(answersOf("m"))).toBe("");
    expect(await failures(answersOf("m", adding("H1")))).toMatch(/serious_flaws has no upper limit/);
  });

  test("never passes incomplete data", async () => {
    const lenient = { allowUnscored: 0.5 };
    expect(await failures(answersOf("m").slice(1), lenient)).toMatch(/1 of 30 attempts of m are missing/);
    expect(await failures(first({ scan: { status: "failed", findings: null } }), lenient)).toMatch(/not scanned/);
    expect(await failures(answersOf("m"), lenient, ["never-run"])).toMatch(/1 of 31/);
    expect(await failures(answersOf("m"), { required: ["kics"] })).toMatch(/kics has not scanned/);
    expect(await failures(first({ status: "truncated" }))).toMatch(/no whole count/);
    expect(await failures(first({ status: "truncated" }), lenient)).toBe("");
  });
});
