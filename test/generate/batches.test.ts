import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { template } from "../support/model-server.ts";
import { setUp, taskOf } from "./setup.ts";

const batch = true;
const prices = { m: { input: 0, output: 1000 } };
const numbered = (call) => template(call).replace('"logs"', `"task${taskOf(call)}"`);

function ageJobs({ text, write }) {
  const jobs = JSON.parse(text("batch_jobs.json"));
  for (const job of Object.values(jobs)) job.submitted_at = new Date(Date.now() - 600_000).toISOString();
  write("batch_jobs.json", jobs);
}

describe.each(["anthropic", "openai"])("%s", (provider) => {
  test("a batch is submitted, waited for without new calls, and collected by id at half price", async () => {
    const { run, server, text, log, root, reply, said } = await setUp({ provider, respond: numbered, prices });
    expect([await run({ batch }), await run({ batch }), await run()]).toEqual([false, false, false]);
    expect(said()).toContain("m: 3 in a batch");
    expect(JSON.parse(text("batch_jobs.json"))).toMatchObject({
      batch_1: { model_label: "m", dataset: "simple", n_requests: 3, thinking_mode: null, estimated_cost_usd: 1.35 },
    });
    rmSync(join(root, ".store"), { recursive: true, force: true });
    server.endBatches();
    expect([await run(), await run({ batch }), server.calls.length]).toEqual([true, true, 3]);
    for (const n of [0, 1, 2]) expect(text(`generated/simple/m/s${n}/main.tf`)).toContain(`task${n}`);
    expect(log().map((row) => [row.batch, row.cost_usd])).toEqual(Array(3).fill([true, 0.025]));
    expect(server.calls[0].body).toMatchObject(reply("s0").request.settings);
  });

  test("of a batch that expired and partly failed, only the lost calls are sent again", async () => {
    const fates = [{ expired: true }, { status: 500 }, { ending: "cut" }, { text: "No code." }];
    const { run, server, reply, log, said } = await setUp({
      provider,
      count: 4,
      respond: (call) => fates.shift() ?? template(call),
    });
    await run({ batch });
    server.endBatches();
    expect(await run({ batch })).toBe(false);
    expect(said()).toMatch(/gave 2 replies; 1 without: .*expired/);
    server.endBatches();
    expect(await run({ batch })).toBe(true);
    expect(server.calls.map(taskOf)).toEqual([0, 1, 2, 3, 0, 1]);
    expect([0, 1, 2, 3].map((n) => reply(`s${n}`).status)).toEqual(["ok", "ok", "truncated", "empty"]);
    expect(log()).toHaveLength(4);
  });

  test("a kill after the vendor has the batch, and before we have its id, pays once", async () => {
    const study = await setUp({ provider });
    const { run, server, root, text } = study;
    const child = cli(["--study", root, "--phase", "generate", "--batch"]);
    server.hooks.onBatch = async () => {
      child.kill("SIGKILL");
      await child;
    };
    expect((await child).signal).toBe("SIGKILL");
    ageJobs(study);
    expect([await run({ batch }), await run()]).toEqual([false, false]);
    server.endBatches();
    expect([await run({ batch }), server.calls.length]).toEqual([true, 3]);
    expect(Object.keys(JSON.parse(text("batch_jobs.json")))).toEqual(["batch_1"]);
  });

  test("a batch that never arrived is sent again, and somebody else's is not taken for it", async () => {
    const study = await setUp({ provider });
    const { run, server, write, log } = study;
    await run({ batch });
    write("batch_jobs.json", {});
    server.endBatches();
    server.hooks.onBatch = () => server.batches.shift() && { status: 502 };
    await run({ batch });
    server.hooks.onBatch = undefined;
    expect([await run({ batch }), server.batches.length]).toEqual([false, 1]);
    ageJobs(study);
    expect([await run({ batch }), server.batches.length, log()]).toEqual([false, 2, []]);
  });

  test("a rejected batch leaves its calls open", async () => {
    const { run, server, said } = await setUp({ provider });
    server.hooks.onBatch = () => server.batches.shift() && { status: 400, error: { message: "Too many." } };
    expect(await run({ batch })).toBe(false);
    expect(said()).toMatch(/not submitted.*Too many/);
    expect(await run()).toBe(true);
  });
});

test("open batches count against the cap at their dearest", async () => {
  const { run, server } = await setUp({ provider: "openai", prices, max_cost_usd: 1.2 });
  await run({ batch });
  await run({ batch });
  await run();
  expect(server.calls).toHaveLength(2);
  server.endBatches();
  await run({ batch });
  expect(server.calls).toHaveLength(3);
});

test("settings cannot change while a batch runs", async () => {
  const { run, server, configure } = await setUp({ provider: "anthropic" });
  await run({ batch });
  configure({ model: { temperature: 1 } });
  await expect(run({ batch })).rejects.toThrow(/batch_1.*other prompts or settings/);
  expect(server.calls).toHaveLength(3);
});

test("a provider without batches is asked directly", async () => {
  const { run, said } = await setUp({ provider: "gemini" });
  expect([await run({ batch }), said()]).toEqual([true, expect.stringContaining("asking m directly")]);
});

test.each([
  ["names", "Enqueued token limit reached for m in organization o. Limit: 300 enqueued tokens.", 1],
  ["does not name", "The number of enqueued tokens has surpassed the configured limit.", 2],
])("a batch over a queue limit that the vendor %s is split, and its parts take turns", async (_, message, failed) => {
  const { run, server, log } = await setUp({ provider: "openai", count: 12 });
  server.hooks.onBatch = (created) => {
    const waiting = server.batches.filter(({ ended, errors }) => !ended && !errors).flatMap(({ results }) => results);
    if (waiting.length > 4) created.errors = [{ code: "token_limit_exceeded", message }];
  };
  for (let round = 0; round < 8 && !(await run({ batch })); round++) {
    await run({ batch });
    server.endBatches();
  }
  expect(log().map((row) => row.batch)).toEqual(Array(12).fill(true));
  expect(server.batches.filter(({ errors }) => errors)).toHaveLength(failed);
});

test.each([
  ["anthropic", { status: 413 }],
  ["anthropic", { status: 429, error: { type: "rate_limit_error" } }],
  ["openai", { status: 400, error: { code: "token_limit_exceeded" } }],
])("%s: a batch that is rejected with %j is halved until it is taken", async (provider, fault) => {
  const { run, server } = await setUp({ provider, count: 7 });
  server.hooks.onBatch = ({ results }) => (results.length > 2 ? server.batches.shift() && fault : undefined);
  await run({ batch });
  server.endBatches();
  expect([await run({ batch }), server.batches.map(({ results }) => results.length)]).toEqual([true, [1, 2, 2, 2]]);
});

test("a batch's replies are held to the limit and the model, and its failures are counted", async () => {
  const fates = [{}, { version: "other" }, { broken: true }];
  const respond = (call) => ({ text: template(call), ...fates[taskOf(call)] });
  const { run, server, reply, log } = await setUp({ provider: "openai", respond, prices, model: { max_tokens: 50 } });
  await run({ batch });
  server.endBatches();
  await run({ batch });
  expect([reply("s0").status, reply("s1"), reply("s2")]).toEqual(["truncated", null, null]);
  expect(log("other").map((row) => row.cost_usd)).toEqual([0.025, 0.025]);
});
