import { describe, expect, test } from "vitest";
import { edited, GOLDEN, goldenText, TWINS, twinCases } from "../../scripts/twin-cases.ts";
import { distinct, groupBy } from "../../src/base/collections.ts";
import { PACKAGE_ROOT, readText } from "../../src/base/files.ts";
import { readTruth, versionOf } from "../../src/calibrate/read-truth.ts";
import { catalogue } from "../../src/catalogue/catalogue.ts";
import { withDatabase } from "../../src/database/database.ts";
import { blocksOf } from "../../src/report/blocks.ts";
import { blindSpots, readAccuracy, scannerAccuracy } from "../../src/report/sections/scanner-accuracy.ts";
import { readLock } from "../../src/study/lock.ts";
import { openStudy } from "../../src/study/study.ts";

const cases = twinCases();
const truth = readTruth(TWINS);
const twins = truth.rows.filter(({ family }) => family !== null);

describe("the notation", () => {
  const template = ["a {", "  b {", "    c = 1", "  }", "  d = 2", "}"];

  test("replaces a whole block at its indentation, adds after one, and appends", () => {
    expect(edited(template, ["- b", "+ e = 3"], "x")).toEqual(["a {", "  e = 3", "  d = 2", "}"]);
    expect(edited(template, ["= b", "+ e = 3", "> f"], "x").slice(3)).toEqual(["  }", "  e = 3", "  d = 2", "}", "f"]);
  });

  test.each(["- z", "- }", "+ e", "e"])("refuses the edit %j, whose place is unclear", (edit) => {
    expect(() => edited(template, [edit], "family")).toThrow(/^family: /);
  });
});

describe("the twins", () => {
  test("golden.jsonl is what scripts/build-twins.ts writes", () => {
    expect(readText(GOLDEN) === goldenText(cases)).toBe(true);
  });

  test("make at least 80 families with a vulnerable member, in four formats and three clouds", () => {
    const flawed = cases.filter(({ label }) => label === "vulnerable");
    expect(distinct(flawed.map(({ path }) => path)).length).toBeGreaterThanOrEqual(80);
    expect(distinct(flawed.map(({ stack }) => stack))).toHaveLength(4);
    const platforms = distinct(flawed.map(({ categories }) => categories[0].split(".")[0]));
    expect(platforms.sort()).toEqual(["aws", "azure", "gcp", "kubernetes"]);
  });

  test("every family has a safe member, and no control has two labels for one template", () => {
    for (const [path, members] of groupBy(cases, ({ path }) => path)) {
      expect(
        members.map(({ label }) => label),
        path,
      ).toContain("safe");
      expect(distinct(members.map(({ code }) => code)), path).toHaveLength(members.length);
    }
    for (const alike of groupBy(cases, ({ categories, code }) => categories + code).values())
      expect(distinct(alike.map(({ label }) => label)), alike[0].id).toHaveLength(1);
  });

  test("housekeeping is what the catalogue calls so, and is never vulnerable", () => {
    const chores = catalogue().controls.filter(({ category }) => category === "housekeeping");
    for (const { id, group, label, categories } of cases) {
      expect(group === "housekeeping", id).toBe(chores.some((control) => control.id === categories[0]));
      if (group === "housekeeping") expect(label, id).not.toBe("vulnerable");
    }
  });

  test("cover the controls behind 80% of the shipped study's issues", async () => {
    const covered = new Set(twins.flatMap(({ classes }) => classes));
    const all = await withDatabase(openStudy(PACKAGE_ROOT), {}, ({ sql }) =>
      sql.all("SELECT origin, control FROM measured.issues JOIN measured.artifacts USING (artifact)"),
    );
    for (const issues of [all, all.filter(({ origin }) => origin === "model")]) {
      expect(issues.filter(({ control }) => covered.has(control)).length / issues.length).toBeGreaterThan(0.8);
    }
  });
});

describe("the scanners' stored scores", () => {
  const { rules, ...stored } = readAccuracy();
  const sectionFor = (own) => scannerAccuracy({ contents: { scanners: Object.keys(own), rules: own } });
  const detectorsIn = (blocks) => blocksOf(blocks, "table").flatMap(({ rows }) => rows.map(({ key }) => key));

  test("are of today's twins, catalogue and rules; if not, run scripts/score-twins.ts", () => {
    expect([stored.truth, stored.catalogue]).toEqual([versionOf(truth), catalogue().version]);
    expect(readLock(PACKAGE_ROOT).scanners).toMatchObject(
      Object.fromEntries(Object.entries(rules).map(([name, own]) => [name, { rules: own }])),
    );
  });

  test("are reported with the controls that no scanner sees", () => {
    const blocks = sectionFor(rules);
    expect(detectorsIn(blocks)).toEqual(["checkov", "trivy", "kics", "union", "vote"]);
    const { hits, n } = stored.detectors[0].recall;
    expect(blocksOf(blocks, "table")[0].rows[0].entries[1].text).toContain(`${hits} of ${n}`);
    const unseen = blindSpots(stored.flaws, Object.keys(rules)).all;
    expect(blocks.find((block) => /^None of/.test(block))).toContain(unseen[0]);
  });

  test("are reported only for the study's scanners, and only where the rules are equal", () => {
    expect(detectorsIn(sectionFor({ checkov: rules.checkov, trivy: rules.trivy }))).toEqual(["checkov", "trivy"]);
    const mixed = sectionFor({ ...rules, trivy: "0.1.0/abc/1" });
    expect(detectorsIn(mixed)).toEqual(["checkov", "kics"]);
    expect(mixed.at(-1)).toMatch(/accuracy of Trivy is unknown/);
    expect(sectionFor({ kics: "stored" }).slice(1)).toEqual([expect.stringMatching(/KICS is unknown/)]);
    expect(sectionFor({})).toEqual([]);
  });

  test("a control is unseen only if every scanner missed every case", () => {
    const flaws = [
      { control: "a", missed_by: ["checkov", "trivy"] },
      { control: "b", missed_by: ["checkov", "trivy"] },
      { control: "b", missed_by: ["checkov"] },
      { control: "c", missed_by: ["trivy"] },
    ];
    expect(blindSpots(flaws, ["checkov", "trivy"])).toEqual({ all: ["a"], some: ["b"] });
    expect(blindSpots(flaws, ["checkov"])).toEqual({ all: ["a", "b"], some: [] });
  });
});
