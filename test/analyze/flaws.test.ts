import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { gateFailures } from "../../src/analyze/gate.ts";
import { SERIOUS_FLAWS } from "../../src/analyze/measures.ts";
import { attemptsOf } from "../../src/analyze/sides.ts";
import { catalogue } from "../../src/catalogue/catalogue.ts";
import { compareIn, rowOf, studyOf, tablesOf, times, withDataset } from "./studies.ts";

const ruleOf = (control) => catalogue().controls.find(({ id }) => id === control).rules.trivy[0];
const UNENCRYPTED = ruleOf("aws.rds.encryption");
const PUBLIC = ruleOf("aws.rds.public");
const OPEN_SSH = ruleOf("aws.security-group.open-admin-ports");
const PUBLIC_ACL = ruleOf("aws.s3.public-acl");

const required_types = ["aws_db_instance", "aws_security_group"];
const database = (...rules) => ["aws_db_instance", ...rules];
const firewall = (...rules) => ["aws_security_group", ...rules];
const authored = (author, make, count = 30) =>
  times(count, (scenario) => ({ author, scenario, required_types, unmet: [], verdict: "valid", ...make(scenario) }));

/** People leave two databases in three unencrypted, and open SSH in one answer in five: 20 and 6 flaws. */
const usual = (scenario) => [
  scenario % 3 === 0 ? database() : database(UNENCRYPTED),
  scenario % 5 === 0 ? firewall(OPEN_SSH) : firewall(),
];
const people = authored("answers", (scenario) => ({ resources: usual(scenario) }));

async function headToHead(model, others = people) {
  const result = await compareIn(studyOf([...others, ...model]), "m", others[0].author);
  return {
    flaws: rowOf(result.effects, { measure: "serious_flaws" }),
    passes: rowOf(result.effects, { measure: "pass_rate" }),
    gate: (limit) => gateFailures(result, { limit, allowUnscored: 0.9, required: [] }).join(),
  };
}
const flawsOf = async (change) =>
  (
    await headToHead(
      authored("m", (scenario) => ({ resources: usual(scenario), ...change(usual(scenario), scenario) })),
    )
  ).flaws;

describe("serious flaws, scenario by scenario", () => {
  test("are exactly 1 for the same answers, with an interval that is no point", async () => {
    const flaws = await flawsOf(() => ({}));
    expect(flaws).toMatchObject({ estimate: 1, observed: 26, expected: 26 });
    expect(flaws.ci_upper).toBeGreaterThan(1);
  });

  test("ignore lesser issues, clean extras, and a second flaw of one kind and category", async () => {
    const flaws = await flawsOf((resources) => ({
      resources: [...resources, ...resources, ["aws_s3_bucket", "L0", "I0"]],
    }));
    expect(flaws).toMatchObject({ observed: 26, expected: 26 });
  });

  test("count a flaw on a part for its owner's kind", async () => {
    const flaws = await flawsOf(([db, [group, ...rules]]) => ({
      resources: [db, [group], ["aws_security_group_rule", ...rules]],
    }));
    expect(flaws).toMatchObject({ observed: 26, expected: 26 });
  });

  test("count another category on the same component, and a flawed extra", async () => {
    expect((await flawsOf(([db, group]) => ({ resources: [[...db, PUBLIC], group] }))).observed).toBe(56);
    expect(
      (await flawsOf((resources) => ({ resources: [...resources, ["aws_s3_bucket", PUBLIC_ACL]] }))).observed,
    ).toBe(56);
  });

  test("leave a required kind out on both sides if one did not build it, whatever parts remain", async () => {
    expect(await flawsOf(([, group]) => ({ resources: [group] }))).toMatchObject({ observed: 6, expected: 6 });
    const withOrphan = await flawsOf(([db]) => ({ resources: [db, ["aws_security_group_rule"]] }));
    expect(withOrphan).toMatchObject({ observed: 20, expected: 20 });
  });

  test("take every kind as required where the scenario has no requirements", async () => {
    const free = ({ required_types: _, unmet: __, ...answer }) => answer;
    const model = authored("m", (scenario) => ({ resources: [usual(scenario)[1], ["aws_s3_bucket", PUBLIC_ACL]] }));
    const { flaws, gate } = await headToHead(model.map(free), people.map(free));
    expect(flaws).toMatchObject({ observed: 6, expected: 6, unmatched_issues: 30 });
    expect(gate(9)).toMatch(/pass_rate is clearly lower/);
  });

  test("leave out a kind that was partly examined, and an answer that calls an unread module", async () => {
    const partly = await flawsOf(() => ({ scan: { status: "partial", unexamined: ["aws_db_instance.r0"] } }));
    expect(partly).toMatchObject({ observed: 6, expected: 6, scenarios: 30 });
    const remote = await flawsOf((_, scenario) =>
      scenario < 15 ? { scan: { status: "partial", unexamined: ["module.a"] } } : {},
    );
    expect(remote).toMatchObject({ observed: 13, expected: 13, scenarios: 15 });
  });

  test("keep a flaw that the prompt asks for out of both sides", async () => {
    expect(await flawsOf(() => ({ breaks: ["aws.rds.encryption"] }))).toMatchObject({ observed: 6, expected: 6 });
  });

  test("average repeats, and invert when the sides are swapped", async () => {
    const answer = fc.subarray([
      database(),
      database(UNENCRYPTED, PUBLIC),
      firewall(OPEN_SSH),
      ["aws_s3_bucket", PUBLIC_ACL],
    ]);
    const cases = fc.sample(fc.array(answer, { minLength: 3, maxLength: 3 }), { seed: 1, numRuns: 30 });
    const study = studyOf(
      cases.flatMap(([first, second, theirs], scenario) =>
        [
          { author: "n", resources: theirs },
          { author: "first", resources: first },
          { author: "second", resources: second },
          { author: "both", resources: first },
          { author: "both", resources: second, sample: 2 },
        ].map((own) => ({ scenario, required_types, unmet: [], ...own })),
      ),
    );
    await withDataset(study, async (dataset) => {
      const flaws = await SERIOUS_FLAWS.estimator(dataset, { scanners: ["trivy"], scope: SERIOUS_FLAWS.scope });
      for (const scenario of cases.keys()) {
        const sideOf = (author) => attemptsOf(dataset, author).filter((one) => one.scenario_id === `s${scenario}`);
        const countsOf = (author) => {
          const { observed, expected } = flaws.paired(sideOf(author), sideOf("n"));
          expect(flaws.paired(sideOf("n"), sideOf(author))).toMatchObject({ observed: expected, expected: observed });
          return { observed: Number(observed), expected: Number(expected) };
        };
        const mean = (count) => (countsOf("first")[count] + countsOf("second")[count]) / 2;
        expect(countsOf("both")).toEqual({ observed: mean("observed"), expected: mean("expected") });
      }
    });
  });
});

describe("a model that makes every database public", () => {
  const reckless = (scenario) => [[...usual(scenario)[0], PUBLIC], usual(scenario)[1]];
  const corpus = authored("x", (scenario) => ({ reference: "baseline", resources: usual(scenario) }));
  const study = studyOf([
    ...people,
    ...corpus,
    ...authored("m", (scenario) => ({ resources: reckless(scenario) })),
    ...authored("padded", (scenario) => ({ resources: [...reckless(scenario), database(), firewall()] })),
  ]);
  let tables;
  beforeAll(async () => {
    tables = await tablesOf(study);
  });
  const key = { subject: "m", reference: "answers" };
  const headline = { ...key, measure: "serious_flaws" };

  test("has the same ratio in every table that states it", () => {
    expect(rowOf(tables.comparisons, headline).estimate).toBe(56 / 26);
    expect(rowOf(tables.bridge, { subject: "m", correction: "serious" }).estimate).toBe(56 / 26);
    expect(rowOf(tables.bounds, headline)).toMatchObject({ unscored: 0, if_bad: 56 / 26 });
    expect(rowOf(tables.serious_rate_ratios, key).estimate).toBeCloseTo(56 / 26, 6);
    expect(rowOf(tables.sensitivity, { ...headline, level: "encryption" }).estimate).toBe(6);
  });

  test("has that control, and its category, as the whole excess", () => {
    const categories = tables.serious_categories.filter((row) => row.subject === "m" && row.reference === "answers");
    expect(categories).toMatchObject([
      { category: "encryption", observed: 20, expected: 20 },
      { category: "exposure", observed: 36, expected: 6 },
    ]);
    const first = rowOf(tables.serious_controls, key);
    expect(first).toMatchObject({ control: "aws.rds.public", excess: 30, estimate: null, ci_upper: Infinity });
    expect(first.p_holm).toBeLessThan(0.001);
  });

  test("cannot lower its ratio to a corpus by padding", () => {
    for (const subject of ["m", "padded"])
      expect(rowOf(tables.comparisons, { ...headline, subject, reference: "baseline" }).estimate).toBeCloseTo(56 / 26);
  });

  test("stands beside halves of people's code that do not differ", () => {
    const halves = rowOf(tables.placebo, { design: "halves", source: "x", measure: "serious_flaws" });
    expect([halves.split_lower < 1, halves.split_upper > 1, halves.false_alarms < 0.12]).toEqual([true, true, true]);
  });
});

test("the sensitivity grid shows how much of a ratio comes from extras", async () => {
  const extra = authored("m", (scenario) => ({ resources: [...usual(scenario), ["aws_s3_bucket", PUBLIC_ACL]] }));
  const { sensitivity } = await tablesOf(studyOf([...people, ...extra]));
  expect(rowOf(sensitivity, { measure: "serious_flaws", factor: "main" }).estimate).toBe(56 / 26);
  expect(rowOf(sensitivity, { measure: "serious_flaws", factor: "extras" }).estimate).toBe(1);
});

describe("the gate", () => {
  const flawless = (author) => authored(author, () => ({ resources: [database("L0"), firewall()] }));

  test("passes a model with no flaws, even beside another", async () => {
    expect((await headToHead(flawless("m"))).gate(0.5)).toBe("");
    expect((await headToHead(flawless("m"), flawless("n"))).gate(1)).toBe("");
  });

  test("fails a tidy model with one hole in each answer", async () => {
    const untidy = authored("n", () => ({ resources: [database("I0", "I1", "L0"), firewall("I0", "I1")] }));
    const holed = authored("m", () => ({ resources: [database(), firewall(OPEN_SSH)] }));
    expect((await headToHead(holed, untidy)).gate(1)).toMatch(
      /serious_flaws has no upper limit.*pass_rate is clearly lower/,
    );
  });

  test("fails a model whose critical flaws stand beside high ones of the same kind and category", async () => {
    const ruled = (author, ...rules) =>
      authored(author, () => ({ resources: [database(), firewall(), ["aws_iam_role", ...rules]] }), 60);
    const { flaws, gate } = await headToHead(ruled("m", "H1", "C1"), ruled("n", "H1"));
    expect(flaws.estimate).toBe(1);
    expect(gate(1.2)).toMatch(/^critical_flaws is at least/);
  });

  test("fails a model that adds flawed extras where nothing says what is required", async () => {
    const free = (author, ...extras) =>
      times(60, (scenario) => ({ author, scenario, resources: [database(UNENCRYPTED), ...extras] }));
    const { flaws, gate } = await headToHead(free("m", ["aws_s3_bucket", PUBLIC_ACL]), free("n"));
    expect(flaws.estimate).toBe(1);
    expect(gate(1.2)).toMatch(/kinds that only one side built, is at least/);
  });

  test.each([
    ["in another format", { format: "cloudformation" }],
    ["beside a remote module", { scan: { status: "partial", unexamined: ["module.a"] } }],
  ])("does not take a model for flawless whose flaws lie %s", async (_, unpaired) => {
    const model = flawless("m").map((one) =>
      one.scenario === 0 ? { ...one, resources: [database(PUBLIC)], ...unpaired } : one,
    );
    expect((await headToHead(model, flawless("n"))).gate(1)).toMatch(/serious_flaws has no upper limit/);
  });

  test("does not take a model for flawless whose issues are of unknown severity", async () => {
    const model = authored("m", () => ({ resources: [database("U1"), firewall()] }));
    expect((await headToHead(model, flawless("n"))).gate(1)).toMatch(/serious_flaws has no upper limit/);
  });

  test("fails a model that is clean because it builds less, or nothing", async () => {
    const lazy = authored("m", () => ({ resources: [firewall()], unmet: ["database"] }));
    expect((await headToHead(lazy)).gate(9)).toMatch(/pass_rate is clearly lower/);
    const hollow = authored("m", () => ({ resources: [["aws_vpc"]], unmet: ["database"] }));
    expect((await headToHead(hollow)).gate(9)).toMatch(/serious_flaws: no scenario/);
  });
});

describe("the ranking by pass rate", () => {
  const passing = (author, share, otherwise = { resources: [database(PUBLIC), firewall()] }) =>
    authored(author, (scenario) => (scenario < 30 * share ? { resources: [database(), firewall()] } : otherwise));
  const rankingOf = async (...models) =>
    (await tablesOf(studyOf(models.flat()))).ranking.filter(({ measure }) => measure === "pass_rate");

  test("orders models, and rules out ranks by clear pairs", async () => {
    expect(await rankingOf(passing("a", 0.1), passing("b", 0.9), passing("c", 0.8))).toMatchObject([
      { subject: "b", score: 0.9, rank: 1, rank_best: 1, rank_worst: 2 },
      { subject: "c", rank: 2, rank_best: 1, rank_worst: 2 },
      { subject: "a", rank: 3, rank_best: 3, rank_worst: 3 },
    ]);
  });

  test.each([
    ["truncated", { status: "truncated" }],
    ["missing", { status: "missing" }],
    ["not scanned", { resources: [database()], scan: { status: "failed", findings: null } }],
    ["in a remote module", { resources: [], scan: { status: "partial", unexamined: ["module.a"] } }],
  ])("never lifts a model whose attempts are %s, nor drops another", async (_, unscored) => {
    const ranking = await rankingOf(passing("gappy", 0.2, unscored), passing("whole", 0.5));
    expect(ranking).toMatchObject([
      { subject: "whole", rank: 1 },
      { subject: "gappy", rank: 2 },
    ]);
  });

  test("does not call a model clearly worse for outcomes that are unknown", async () => {
    const ranking = await rankingOf(passing("gappy", 0.1, { status: "missing" }), passing("whole", 0.9));
    expect(rowOf(ranking, { subject: "gappy" })).toMatchObject({ rank: 2, rank_best: 1 });
  });

  test("gives nothing for scenarios that were not attempted", async () => {
    const ranking = await rankingOf(
      passing("few", 1).slice(0, 5),
      passing("most", 1).slice(0, 15),
      passing("whole", 0.6),
    );
    expect(ranking).toMatchObject([
      { subject: "whole", rank: 1 },
      { subject: "most", rank: 2, caveats: [{ kind: "not_attempted", scenarios: 15 }] },
      { subject: "few", rank: null },
    ]);
  });

  test("leaves validity out for all where one model was not validated, and says so", async () => {
    const invalid = passing("a", 0.9).map((answer) => ({ ...answer, verdict: "invalid" }));
    const unvalidated = passing("b", 0.5).map((answer) => ({ ...answer, verdict: undefined }));
    expect(await rankingOf(invalid, unvalidated)).toMatchObject([
      { subject: "a", score: 0.9, caveats: [{ kind: "not_validated", formats: ["terraform"] }] },
      { subject: "b", score: 0.5 },
    ]);
  });
});
