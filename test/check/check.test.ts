import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { check } from "../../src/check/check.ts";
import { sarifOf } from "../../src/check/sarif.ts";
import { checkText } from "../../src/check/text.ts";
import { gateFailure } from "../../src/check/total.ts";
import { importCorpus } from "../../src/human/import-corpus.ts";
import { scanStudy } from "../../src/measure/scan-study.ts";
import { CLI, cli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";
import { scanners } from "../support/tools.ts";

const tools = await scanners("checkov", "trivy");
const SCANNERS = ["checkov", "trivy"];
const volume = (name, settings) => `resource "aws_ebs_volume" "${name}" {\n  size = 8\n  ${settings}\n}\n`;
const [OPEN, SAFE] = ["encrypted = false", 'encrypted = true\n  kms_key_id = "arn:aws:kms:eu-west-1:1:key/k"'];

describe.runIf(tools)("check", () => {
  const repository = scratch({
    "open/main.tf": volume("open", OPEN),
    "safe/main.tf": volume("safe", SAFE),
    "rare/main.tf": 'resource "aws_sqs_queue" "rare" {}',
    "remote/main.tf": `${volume("safe", SAFE)}module "m" {\n  source = "example/vpc/aws"\n}`,
    "odd #1/{a}.yaml": 'Resources:\n  "Disk{0}\\n::error::x":\n    Type: AWS::EC2::Volume\n',
    "broken/main.tf": 'resource "a" "b" {',
  });
  // People leave one volume of five unencrypted.
  const study = emptyStudy();
  const team = { study: study.root, reference: "team", scanners: SCANNERS };
  let report;
  const named = (name) => report.artifacts.find(({ path }) => path.startsWith(join(repository, name)));
  const only = (...names) => ({ ...report, artifacts: names.map(named) });

  beforeAll(async () => {
    const theirs = [OPEN, SAFE, SAFE, SAFE, SAFE].map((settings, at) => volume(`v${at}`, settings)).join("");
    importCorpus(study, "team", scratch({ "main.tf": theirs }));
    await scanStudy(study, { scanners: SCANNERS });
    report = await check([repository], { ...team, recursive: true });
  });

  it("lists a flaw once, on its line, with the scanners that agree", () => {
    const { issues, issue_list, scans } = named("open");
    expect(issues).toBeLessThan(scans.flatMap(({ findings }) => findings).length);
    expect(issue_list).toHaveLength(issues);
    expect(issue_list).toContainEqual(
      expect.objectContaining({ file: join(repository, "open/main.tf"), line: 3, scanners: SCANNERS }),
    );
  });

  it("expects what people have on the same types, and nothing for a type that they lack", () => {
    expect(named("open").expected).toBeCloseTo(named("open").issues / 5);
    expect(named("safe")).toMatchObject({ issues: 0, observed: 0, expected: named("open").expected });
    expect(named("rare")).toMatchObject({ observed: null, expected: null });
    expect(named("broken")).toMatchObject({ status: "unparsable", resource_count: null, issues: null, expected: null });
    expect(checkText(only("open", "safe"))).toMatch(/a ratio of 2\.50\.$/);
  });

  it.each([
    [["open", "safe"], 2.6, undefined],
    [["open", "safe"], 2.4, "the ratio of serious flaws is above 2.4"],
    [["safe"], 0, undefined],
    [["safe", "broken"], 99, "the scan is incomplete"],
    [["remote"], 99, "the scan is incomplete"],
    [["rare"], 99, "there is no ratio: 0 of 1 resources were scanned and have a match in team"],
  ])("gates %j at %d", (names, limit, failure) => {
    expect(gateFailure(only(...names), limit)).toBe(failure);
  });

  it("gates serious flaws apart from all issues, also where people have nothing to compare", () => {
    expect(named("open")).toMatchObject({ serious_flaws: 1, expected_serious_flaws: 0.2 });
    const diluted = { ...named("open"), expected: 1000 };
    expect(gateFailure({ ...report, artifacts: [diluted] }, 1)).toBe("the ratio of serious flaws is above 1");
    const administrator = { ...diluted, expected_serious_flaws: 40, critical_flaws: 1, expected_critical_flaws: 0.5 };
    expect(gateFailure({ ...report, artifacts: [administrator] }, 1)).toBe("the ratio of critical flaws is above 1");
    const untidy = { ...named("open"), serious_flaws: 0 };
    expect(gateFailure({ ...report, artifacts: [untidy] }, 1)).toBe("the ratio of all issues is above 1");
  });

  it("names the issues that the ratio leaves out, and allows none at a limit of 0", () => {
    const mixed = only("safe", "rare");
    expect(checkText(mixed)).toContain(`nothing to compare: ${named("rare").issues} issue`);
    expect(gateFailure(mixed, 0)).toMatch(/allows no issue/);
  });

  it("keeps a resource's name on one line of the log", () => {
    expect(checkText(report)).toContain("::error::x");
    expect(checkText(report)).not.toMatch(/^::/m);
  });

  it("writes SARIF that its schema accepts, and that admits an incomplete scan", () => {
    const require = createRequire(createRequire(import.meta.url).resolve("@microsoft/jest-sarif"));
    const ajv = new (require("ajv"))({ format: "full", schemaId: "auto" });
    ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
    const validate = ajv.compile(require("./schemas/sarif-2.1.0-rtm.5.json"));
    const sarif = JSON.parse(JSON.stringify(sarifOf(report)));
    expect([validate(sarif), validate.errors]).toEqual([true, null]);
    const [{ results, invocations }] = sarif.runs;
    const files = results.map(({ locations }) => fileURLToPath(locations[0].physicalLocation.artifactLocation.uri));
    expect(files).toEqual(report.artifacts.flatMap(({ issue_list }) => issue_list.map(({ file }) => file)));
    expect(invocations[0].executionSuccessful).toBe(false);
    expect(sarifOf(only("open")).runs[0].invocations[0].executionSuccessful).toBe(true);
  });

  it("compares with the shipped baseline, and fails a gate with exit code 1", async () => {
    const args = ["check", "open", "--scanner", "checkov,trivy", "--json", "--fail-above", "0", "--sarif", "out.sarif"];
    const { exitCode, stdout } = await cli(args, { cwd: repository });
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject([{ path: "open", format: "terraform", expected: expect.any(Number) }]);
    const [{ results }] = JSON.parse(readFileSync(join(repository, "out.sarif"), "utf8")).runs;
    expect(results[0].locations[0].physicalLocation.artifactLocation).toEqual({
      uri: "open/main.tf",
      uriBaseId: "ROOT",
    });
  });
});

it("only counts when asked for no scanner, and then passes no gate", async () => {
  const report = await check([scratch({ "main.tf": volume("v", OPEN) })], { scanners: [] });
  expect(report.artifacts).toMatchObject([{ resource_count: 1, issues: null, expected: null, scans: [] }]);
  expect(gateFailure(report, 99)).toBe("the scan is incomplete");
  expect(sarifOf(report).runs[0].results).toBeUndefined();
});

it("counts an artifact once when trees overlap", async () => {
  const root = scratch({ "a/main.tf": volume("v", OPEN) });
  const { artifacts } = await check([root, `${root}/a/`], { scanners: [], recursive: true });
  expect(artifacts).toHaveLength(1);
});

it("fails the gate even when nobody reads its output", async () => {
  const folder = scratch({ "main.tf": volume("v", OPEN) });
  const script = 'set -o pipefail; "$@" | true';
  const args = ["check", folder, "--scanner", "none", "--fail-above", "1"];
  expect(spawnSync("bash", ["-c", script, "bash", ...CLI, ...args], { encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("The gate fails"),
  });
});

it("refuses a tree with nothing to check", async () => {
  await expect(check([scratch({ "a.txt": "" })], { recursive: true })).rejects.toThrow(/no Terraform/);
});
