import { readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { writeAtomic } from "../../src/base/files.ts";
import { forget } from "../../src/measure/forget.ts";
import { structural } from "../../src/measure/structural.ts";
import { attemptId, listAttempts } from "../../src/study/attempts.ts";
import { studyAt } from "../../src/study/study.ts";
import { cli } from "../support/cli.ts";
import { modelServer, template } from "../support/model-server.ts";
import { scenarios, setUp, taskOf } from "./setup.ts";

const remove = (root, path) => rmSync(join(root, path), { recursive: true });

test("a study without models says so and succeeds", async () => {
  const { run, said, root } = await setUp({ models: [] });
  expect(await run()).toBe(true);
  expect(said()).toContain("names no models");
  expect(readdirSync(root)).toEqual(["prompts", "study.yaml"]);
});

test("samples and wordings can be added later, and only they are asked for", async () => {
  const { run, server, configure, write, root, reply } = await setUp();
  const [plain, worded] = scenarios(2);
  write("prompts/scenarios.json", [plain, { ...worded, wordings: { secure: { prompt: "Lock it." } } }]);
  await run();
  expect(server.calls).toHaveLength(2);
  configure({ samples: 2, wordings: ["default", "secure"] });
  await run();
  expect(server.calls).toHaveLength(6);
  const names = ["s0", "s0@default-2", "s1", "s1@default-2", "s1@secure-1", "s1@secure-2"];
  expect(readdirSync(join(root, "generated/simple/m"))).toEqual(names);
  expect(reply("s1@secure-2").request.prompt).toBe("Write Terraform HCL for AWS.\n\nLock it.");
});

test("equal settings under two labels, and equal prompts under two ids, get replies of their own", async () => {
  const { run, server, configure, root } = await setUp({ count: 1 });
  writeAtomic(join(root, "prompts/imported/scenarios_old.json"), JSON.stringify([{ ...scenarios(1)[0], id: "twin" }]));
  configure({ models: [server.model("a"), { ...server.model("a"), label: "b" }] });
  await run({ models: ["b"] });
  expect(server.calls).toHaveLength(2);
  await run();
  expect(server.calls).toHaveLength(4);
});

test.each([
  [{ temperature: 0.7 }, /settings.*"temperature":0.7/],
  [{ system: "Be safe." }, /system prompt has changed/],
  [{ system_suffix: "Be safe." }, /system prompt has changed/],
  [{ model: "larger" }, /model "m".*"larger"/],
  [{ label: "M" }, /another name/],
])("%j is refused under a label that has replies", async (model, message) => {
  const { run, server, configure, write } = await setUp();
  await run();
  configure({ model });
  await expect(run()).rejects.toThrow(message);
  await expect(run({ dryRun: true })).rejects.toThrow(message);
  if (!model.label) write("prompts/scenarios.json", scenarios(5).slice(3));
  await expect(run()).rejects.toThrow(message);
  expect(server.calls).toHaveLength(3);
});

test("after a changed prompt, the remedy pays for that prompt alone and logs each reply once", async () => {
  const { run, server, write, root, log, said } = await setUp();
  writeAtomic(join(root, "human_reference/sources.json"), '{"format_version": 1, "sources": []}');
  await run();
  await structural(studyAt(root));
  const original = log();
  write("prompts/scenarios.json", scenarios(3).with(1, { ...scenarios(3)[1], prompt: "Other." }));
  await expect(run()).rejects.toThrow(/s1: the prompt has changed.*forget m/s);
  remove(root, "generated/simple/m");
  await expect(run()).rejects.toThrow(/s1: the study holds measurements/);
  forget(studyAt(root), "m");
  expect(await run()).toBe(true);
  expect(said()).toContain("2 replies come from the store");
  expect(server.calls.slice(3).map(({ prompt }) => prompt)).toEqual([expect.stringContaining("Other.")]);
  expect(log().map((row) => row.scenario_id)).toEqual(["s0", "s2", "s1"]);
  expect(log("other")).toEqual([original[1]]);

  write("prompts/scenarios.json", scenarios(3));
  remove(root, "generated/simple/m");
  await run();
  expect([server.calls.length, log()]).toEqual([4, [original[0], original[2], original[1]]]);
});

test("a scenario that changes its set takes its reply along", async () => {
  const { run, write, root, server } = await setUp();
  await run();
  write("prompts/scenarios.json", []);
  write("prompts/scenarios_complex.json", scenarios(3));
  expect([await run(), server.calls.length]).toEqual([true, 3]);
  expect(listAttempts(studyAt(root)).map(attemptId)).toEqual(["complex/m/s0", "complex/m/s1", "complex/m/s2"]);
});

test("another server is another model, unless the study says that it moved", async () => {
  const { run, server, configure } = await setUp();
  await run();
  const second = await modelServer();
  configure({ model: second.model("m"), samples: 2 });
  await expect(run()).rejects.toThrow(`moved_from: "${server.url}/v1"`);
  configure({ model: { ...second.model("m"), moved_from: `${server.url}/v1` }, samples: 2 });
  expect([await run(), await run(), second.calls.length]).toEqual([true, true, 3]);
  await second.close();
});

test("a download's replies are never added to, and its usage log and batches are kept", async () => {
  const { run, root, write, text, log } = await setUp({ provider: "openai", count: 1 });
  const published = { model: "m", scenario_id: "old", prompt_tokens: 1, reasoning_tokens: null };
  write("generation_usage.jsonl", published);
  write("batch_jobs.json", { msgbatch_1: { model_label: "m", dataset: "simple" } });
  writeAtomic(join(root, "generated/simple/m/old/main.tf"), "# Theirs.");
  await expect(run()).rejects.toThrow("came from elsewhere");
  remove(root, "generated/simple/m/old/main.tf");
  await run();
  expect(log()).toEqual([published, expect.objectContaining({ scenario_id: "s0" })]);
  expect(text("batch_jobs.json")).toContain("msgbatch_1");
});

test("a dry run prices the calls, asks nobody and writes nothing", async () => {
  const { run, said, server, root, configure } = await setUp({
    provider: "openai",
    prices: { m: { input: 0, output: 1000 } },
  });
  await run({ dryRun: true });
  expect(said()).toMatch(/^m +0 +3 +\d+ +2,700 +\$2\.70 +\$3\.00$/m);
  await run({ dryRun: true, batch: true });
  expect(said()).toMatch(/\$1\.35 +\$1\.50$/m);
  expect([server.calls, readdirSync(root)]).toEqual([[], ["prompts", "study.yaml"]]);
  await run();
  configure({ samples: 3 });
  await run({ dryRun: true });
  expect(said()).toMatch(/^m +3 +6 +\d+ +300 +\$0\.30 +\$6\.00$/m);
  configure({ samples: 3, prices: {} });
  await run({ dryRun: true });
  expect(said()).toMatch(/^total .*unknown +unknown$/m);
});

test("the cap is never passed, is used up to the last call that fits, and a higher one resumes", async () => {
  const { run, configure, log, root, server } = await setUp({ count: 8, prices: { m: { input: 0, output: 20_000 } } });
  // Each call costs $1 and could cost $2.
  const property = fc.asyncProperty(fc.nat(9), fc.integer({ min: 1, max: 6 }), async (cap, concurrency) => {
    for (const name of readdirSync(root)) if (name !== "prompts") remove(root, name);
    const before = server.calls.length;
    const keys = { model: { max_tokens: 100 }, limits: { "openai-compatible": { concurrency } } };
    configure({ ...keys, max_cost_usd: cap });
    expect([await run(), await run()]).toEqual([cap === 9, cap === 9]);
    expect(log()).toHaveLength(Math.max(cap - 1, 0));
    configure({ ...keys, max_cost_usd: 100 });
    expect([await run(), server.calls.length - before]).toEqual([true, 8]);
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test("a cap needs a price, and counts a call of unknown cost at its dearest", async () => {
  const raw = { choices: [{ message: { content: "" }, finish_reason: "stop" }] };
  const { run, configure, log } = await setUp({ respond: () => ({ raw }), max_cost_usd: 2.5 });
  await expect(run()).rejects.toThrow("m has no price");
  configure({ prices: { m: { input: 0, output: 1000 } } });
  expect([await run(), log().map((row) => row.cost_usd)]).toEqual([false, [null, null]]);
});

test("calls made before there was a price count against a later cap", async () => {
  const { run, configure, server, said } = await setUp();
  await run();
  configure({ samples: 2, prices: { m: { input: 0, output: 1000 } }, max_cost_usd: 1.1 });
  await run({ dryRun: true });
  expect(said()).toContain("$0.95 is left");
  expect([await run(), server.calls.length]).toEqual([false, 3]);
});

test("a kill between the store, the log and the cell loses and repeats nothing", async () => {
  const { run, root, log, text, server, reply } = await setUp();
  await run();
  const whole = log();
  const last = reply("s2");
  truncateSync(join(root, "generation_usage.jsonl"), text("generation_usage.jsonl").length - 30);
  remove(root, "generated/simple/m/s2");
  remove(root, "generated/simple/m/s1/reply.json");
  expect(await run()).toBe(true);
  expect([server.calls.length, log(), reply("s2")]).toEqual([3, whole, last]);
  remove(root, ".store");
  expect([await run(), server.calls.length]).toEqual([true, 3]);
});

test("a run bars a second one, and after kill -9 no finished call is repeated", async () => {
  let hangs = true;
  const respond = (call) => (hangs && taskOf(call) >= 4 ? new Promise(() => {}) : template(call));
  const { run, root, server, log } = await setUp({
    provider: "openai",
    count: 8,
    respond,
    limits: { openai: { concurrency: 2 } },
  });
  const child = cli(["--study", root, "--phase", "generate"]);
  await vi.waitUntil(() => server.calls.length === 6, { timeout: 120_000 });
  const second = await cli(["--study", root, "--phase", "generate"]);
  expect([second.exitCode, second.stderr]).toEqual([3, expect.stringContaining("another run is working")]);
  child.kill("SIGKILL");
  await child;
  hangs = false;
  expect(await run()).toBe(true);
  expect(server.calls.slice(6).map(taskOf).sort()).toEqual([4, 5, 6, 7]);
  expect(
    log()
      .map((row) => row.scenario_id)
      .sort(),
  ).toEqual(scenarios(8).map(({ id }) => id));
});
