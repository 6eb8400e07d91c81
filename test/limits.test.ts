import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { check } from "../src/check/check.ts";
import { parseArtifact } from "../src/formats/parse.ts";
import { readArtifact } from "../src/formats/read-artifact.ts";
import { withUnreadPolicy } from "../src/formats/terraform.ts";
import { extract, MAX_REPLY_LENGTH } from "../src/generate/extract/extract.ts";
import { importOutputs } from "../src/generate/import-outputs.ts";
import { KNOWN_BAD } from "../src/scan/known-bad.ts";
import { stage } from "../src/scan/staging/stage.ts";
import { readConfig } from "../src/study/config.ts";
import { readScenarioFile } from "../src/study/scenarios.ts";
import { scanned } from "./support/scan.ts";
import { scratch } from "./support/scratch.ts";
import { emptyStudy } from "./support/study.ts";
import { scanners } from "./support/tools.ts";

const parse = (text) => parseArtifact([{ path: "main", text }]);
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
const terraform = (value) => `resource "aws_vpc" "v" {\n  policy = ${value}\n}\n`;
const pod = (value) => `apiVersion: v1\nkind: Pod\nspec: ${value}\n`;
const stack = (value) => `{"Resources": {"Q": {"Type": "AWS::SQS::Queue", "Properties": ${value}}}}`;
const MEBIBYTE = "x".repeat(2 ** 20);

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

it.each([terraform, pod, stack])("takes 190 levels of nesting, and refuses 210 (%#)", async (template) => {
  expect((await parse(template(nested(190)))).status).toBe("ok");
  for (const levels of [210, 20_000])
    expect((await parse(template(nested(levels)))).reason).toMatch(/^main:\d: nested more than 200 levels/);
});

const doubling = Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`).join("");

it.each([
  ["an alias bomb", pod(`&a0 ${"x".repeat(1000)}`) + doubling, /32 MiB when written out/],
  ["many aliases of one long key", pod(`[&a {? ${MEBIBYTE}: 1}${", *a".repeat(40)}]`), /32 MiB when written out/],
  ["a cycle", pod("&a {<<: *a}"), /nested more than 200/],
  ["a flood of faults", pod(1) + "]\n".repeat(2e6), /^main:4: Unexpected/],
  ["a string that never ends", stack('\\"'.repeat(5e5)), /^main:1: /],
  ["a large Terraform file", terraform(`"${MEBIBYTE.repeat(2)}"`), /2 MiB for a Terraform file/],
])("refuses %s", async (_, text, reason) => {
  expect(await parse(text)).toMatchObject({ status: "unparsable", reason: expect.stringMatching(reason) });
});

it("stops the parser on a file that hangs it, and parses the next", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 100_000, system: 0 });
  const [hung, next] = [terraform("1e99999999"), terraform(1)].map(parse);
  await vi.advanceTimersByTimeAsync(10_500);
  expect((await hung).reason).toBe("main:1: over the limit of 10 s for parsing");
  expect((await next).status).toBe("ok");
});

const loops = (depth) =>
  depth ? { [`Fn::ForEach::L${depth}`]: ["V", [..."0123456789"], loops(depth - 1)] } : { "Fn::Transform": MEBIBYTE };
const deployment = { type: "Microsoft.Resources/deployments", apiVersion: "1", properties: { template: {} } };

it.each([
  ["loops in loops", { "a.json": JSON.stringify({ AWSTemplateFormatVersion: "", Resources: loops(12) }) }],
  ["nested templates", { "a.json": JSON.stringify({ variables: [MEBIBYTE], resources: Array(40).fill(deployment) }) }],
  ["one file, included often", { "a.tf": terraform(`[${'file("p"),'.repeat(40)}]`), p: MEBIBYTE.slice(1) }],
])("does not stage %s without end", async (_, files) => {
  const { template } = await parseArtifact(readArtifact(scratch(files)));
  await expect(stage(template, false)).rejects.toThrow(/32 MiB when written out/);
});

const tools = await scanners("trivy");

it.runIf(tools)("scans the other artifacts when one is too large to stage", async () => {
  const big = JSON.stringify({ AWSTemplateFormatVersion: "", Resources: loops(12) });
  const results = await scanned({ big, good: KNOWN_BAD.cloudformation.text }, tools);
  expect(results.big.trivy).toMatchObject({
    status: "failed",
    findings: null,
    reason: expect.stringMatching(/32 MiB/),
  });
  expect(results.good.trivy.status).toBe("ok");
});

it("checks the other artifacts when a file or a module is too large", async () => {
  const root = scratch({
    "big.yaml": pod(MEBIBYTE.repeat(8)),
    "good.yaml": KNOWN_BAD.kubernetes.text,
    "module/a.tf": terraform(`"${MEBIBYTE.repeat(5)}"`),
    "module/b.tf": terraform(`"${MEBIBYTE.repeat(5)}"`),
  });
  const { artifacts } = await check([root], { recursive: true, scanners: [] });
  expect(artifacts.map(({ resource_count, reason }) => reason ?? resource_count)).toEqual([
    "big.yaml: over the limit of 8 MiB for an artifact",
    1,
    "b.tf: over the limit of 8 MiB for an artifact",
  ]);
});

it("imports the other replies when one is too long, and says which", async () => {
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const replies = [terraform(1).padEnd(MAX_REPLY_LENGTH + 1), terraform(1)];
  const lines = replies.map((reply) => JSON.stringify({ model: "m", scenario_id: "s", reply, finish_reason: "stop" }));
  const file = join(scratch({ "r.jsonl": lines.join("\n") }), "r.jsonl");
  expect(await importOutputs(emptyStudy(), [file])).toEqual({ truncated: 1, ok: 1 });
  expect(stderr.mock.calls.join()).toMatch(/r\.jsonl:1: over the limit of 2000000 characters/);
});

it("refuses settings and scenarios that are nested without end", () => {
  const root = scratch({ deep: nested(5000), cycle: "models: &a [*a]", bomb: `a0: &a0 x\n${doubling}` });
  expect(() => readScenarioFile(join(root, "deep"))).toThrow(/deep:1: nested more than 200/);
  for (const name of ["deep", "cycle", "bomb"]) expect(() => readConfig(join(root, name))).toThrow(/:1: not YAML/);
});

// Work that grew with the square of these lengths would outlast the time limit of a test.
it.each([
  ["empty", `${"~".repeat(1e6)}\``],
  ["empty", "Resources:\n".repeat(1e5)],
  ["ok", "locals {\n}\n".repeat(1e5)],
  ["ok", `${"Option 1: a.tf, if you can\n".repeat(3e4)}\`\`\`\n${"# a\n".repeat(1e5)}locals {}`],
  ["empty", "> a\nb\n- c\n".repeat(3e4)],
  ["empty", "<think></think>".repeat(1e5)],
  ["empty", `\`\`\`\n${"</think>".repeat(1e5)}`],
])("gets through a long reply that repeats itself (%#)", (status, reply) => {
  expect(extract(reply, "terraform", "complete").status).toBe(status);
});

it("gets through a template that repeats itself", async () => {
  const { template } = await parse(terraform(`"trivy:${"exp:".repeat(100)}"`));
  expect((await stage(template, false)).suppressions).toBe(0);
  template.resources[0].config.policy = "${".repeat(1e6);
  expect(withUnreadPolicy(template)).toEqual([]);
  expect(readArtifact(scratch({ "main.tf": `${"\n".repeat(1e6)}a${"\n/*".repeat(3e5)}` }))).toHaveLength(1);
});
