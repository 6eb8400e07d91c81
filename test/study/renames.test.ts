import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gateFailures } from "../../src/analyze/gate.ts";
import { writeAtomic } from "../../src/base/files.ts";
import { structural } from "../../src/measure/structural.ts";
import { writeSources } from "../../src/study/sources.ts";
import { studyAt } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { compareIn } from "../analyze/studies.ts";
import { scenarios, setUp } from "../generate/setup.ts";

const ASKED = { breaks: ["aws.sqs.encryption"], requirements: { queue: "aws_sqs_queue" } };
const FIRST = scenarios(3).with(1, { ...scenarios(3)[1], ...ASKED });
const EDITED = scenarios(3).with(1, { ...scenarios(3)[1], prompt: "Other.", requirements: { key: "aws_kms_key" } });

/** A study in which `m` has answered three scenarios. */
async function answered() {
  const tools = await setUp();
  writeSources(tools.root, []);
  tools.write("prompts/scenarios.json", FIRST);
  await tools.run();
  const measure = async () => (await structural(studyAt(tools.root))).map(({ artifact }) => artifact);
  const ids = async () => (await measure()).map(({ artifact_id }) => artifact_id);
  return { ...tools, measure, ids };
}

function giveCleanScans(root) {
  const clean = { scanner: "trivy", rules: "1/r", status: "ok", findings: [], unexamined: [], suppressions: 0 };
  SCANS.write(
    root,
    ARTIFACTS.read(root).map(({ artifact_id, content }) => ({ artifact_id, content, ...clean })),
  );
}

test.each([true, false])("only equal requests pair (measured before the edit: %s)", async (isMeasured) => {
  const { run, write, configure, measure, root, server } = await answered();
  if (isMeasured) await measure();
  write("prompts/scenarios.json", EDITED);
  configure({ model: { label: "n" } });
  await run();
  expect(server.calls).toHaveLength(4);
  const rows = await measure();
  expect(rows.find(({ artifact_id }) => artifact_id === "simple/m/s1")).toMatchObject({
    scenario_id: expect.stringMatching(/^s1~/),
    breaks: ASKED.breaks,
    unmet: ["queue"],
  });
  expect(rows.find(({ artifact_id }) => artifact_id === "simple/n/s1")).toMatchObject({ breaks: [], unmet: ["key"] });
  giveCleanScans(root);
  const result = await compareIn(studyAt(root), "n", "m", ["s0", "s1", "s2"]);
  expect(result.unpaired).toEqual(["s1"]);
  expect(result.effects.find(({ measure }) => measure === "pass_rate").scenarios).toBe(2);
  expect(result.coverage.map(({ outstanding }) => outstanding)).toEqual([0, 0]);
  expect(gateFailures(result, { limit: 9, allowUnscored: 0, required: [] }).join()).toMatch(/Not paired.*s1/);

  rmSync(join(root, "prompts"), { recursive: true });
  expect(await measure()).toEqual(rows);
});

test("another system prompt is the same request, and another provider is not", async () => {
  const { run, write, configure, measure } = await answered();
  write("prompts/scenarios.json", FIRST.with(2, { ...FIRST[2], provider: "Azure" }));
  configure({ model: { label: "n", system: "Be safe." } });
  await run();
  const apart = (await measure()).filter(({ scenario_id }) => scenario_id.includes("~"));
  expect(apart.map(({ artifact_id }) => artifact_id)).toEqual(["simple/m/s2"]);
});

test("a human answer belongs to the prompt that it answered, until it is edited", async () => {
  const { write, measure, root } = await answered();
  const file = join(root, "human_reference/answers/s1/main.tf");
  const answer = async () => (await measure()).find(({ origin }) => origin === "human");
  writeAtomic(file, 'resource "aws_sqs_queue" "q" {}');
  await measure();
  write("prompts/scenarios.json", EDITED);
  expect(await answer()).toMatchObject({ scenario_id: expect.stringMatching(/^s1~/), unmet: [] });
  writeAtomic(file, 'resource "aws_sqs_queue" "other" {}');
  expect(await answer()).toMatchObject({ scenario_id: "s1", unmet: ["key"] });
});

test.each([
  ["with its folder", () => {}],
  ["without the store", (root) => rmSync(join(root, ".store/answers"), { recursive: true })],
  ["with its folder moved away", (root) => renameSync(join(root, "generated/simple/m"), join(root, "aside"))],
])("a label is renamed at no cost, and counts once, %s", async (_, prepare) => {
  const { run, configure, ids, server, root, log, said } = await answered();
  await ids();
  giveCleanScans(root);
  prepare(root);
  configure({ model: { label: "n" } });
  await run({ dryRun: true });
  expect(said()).toMatch(/^n +3 +0 /m);
  expect([await run(), await run(), server.calls.length, log().length]).toEqual([true, true, 3, 3]);
  expect(await ids()).toEqual(["simple/n/s0", "simple/n/s1", "simple/n/s2"]);
  expect(SCANS.read(root).map(({ artifact_id }) => artifact_id)).toEqual(await ids());
});

test("a renamed scenario keeps its reply and its human answer, and counts once", async () => {
  const { run, write, measure, server, root } = await answered();
  writeAtomic(join(root, "human_reference/answers/s1/main.tf"), 'resource "aws_sqs_queue" "q" {}');
  await measure();
  write("prompts/scenarios.json", FIRST.with(1, { ...FIRST[1], id: "t1" }));
  const counted = async () => (await measure()).map(({ scenario_id }) => scenario_id).sort();
  expect(await counted()).toEqual(["s0", "s2", "t1", "t1"]);
  expect([await run(), await counted()]).toEqual([true, ["s0", "s2", "t1", "t1"]]);
  rmSync(join(root, "generated/simple/m"), { recursive: true });
  expect([await run(), await counted(), server.calls.length]).toEqual([true, ["s0", "s2", "t1", "t1"], 3]);
});

test("a reply that is copied to another sample is refused", async () => {
  const { run, root } = await answered();
  cpSync(join(root, "generated/simple/m/s0"), join(root, "generated/simple/m/s0@default-2"), { recursive: true });
  await expect(run()).rejects.toThrow("count twice");
});

test("no model is asked under a name that stands for people", async () => {
  const { run } = await setUp({ model: { label: "Answers" } });
  await expect(run()).rejects.toThrow("stands for people's code");
});
