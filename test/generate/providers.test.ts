import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import presets from "../../assets/presets.json";
import { asker, NoAnswer } from "../../src/generate/ask.ts";
import { studyAt } from "../../src/study/study.ts";
import { template } from "../support/model-server.ts";
import { setUp, taskOf, VENDORS } from "./setup.ts";

const NOW = { "retry-after": "0" };

describe.each(VENDORS)("%s", (provider) => {
  test("a reply, a truncation and a refusal are results, each asked for once", async () => {
    const endings = ["complete", "cut", "refused"];
    const respond = (call) => ({ text: template(call), ending: endings[taskOf(call)], reasoning: 20 });
    const { run, reply, text, log, server } = await setUp({
      provider,
      respond,
      prices: { m: { input: 2, output: 10 } },
    });
    expect(await run()).toBe(true);
    expect(await run()).toBe(true);
    expect(server.calls).toHaveLength(3);
    expect(["s0", "s1", "s2"].map((id) => reply(id).status)).toEqual(["ok", "truncated", "refused"]);
    expect(["s0", "s1", "s2"].map((id) => text(`generated/simple/m/${id}/main.tf`))).toEqual([
      'resource "aws_s3_bucket" "logs" {\n  bucket = "logs"\n}\n',
      undefined,
      undefined,
    ]);
    expect(reply("s0")).toMatchObject({ reply: template(server.calls[0]), model_version: "m-snapshot" });
    const usage = { prompt_tokens: 100, completion_tokens: 50, total_tokens: 150, reasoning_tokens: 20 };
    expect(log()).toHaveLength(3);
    expect(log().find((row) => row.scenario_id === "s0")).toMatchObject({ model: "m", ...usage, cost_usd: 0.0007 });
  });

  test("the settings on record are the settings sent, unknown ones too", async () => {
    const model = { temperature: 0, reasoning_effort: "low", extra: { novel: { depth: 2 } } };
    const { run, reply, server, log } = await setUp({ provider, count: 1, model });
    await run();
    const { body, system, prompt } = server.calls[0];
    const { model: _, messages, contents, system: __, systemInstruction, stream, ...sent } = body;
    expect(reply("s0").request).toMatchObject({ system, prompt });
    expect(reply("s0").request.settings).toEqual(sent);
    for (const part of ['"temperature":0', /"low"/i, '"novel":{"depth":2}', ":1000"])
      expect(JSON.stringify(sent)).toMatch(part);
    expect(log()[0]).toMatchObject({ reasoning_tokens: null, cost_usd: null });
  });

  test("an overload, a rate limit and a broken reply are tried again", async () => {
    const retryInfo = { details: [{ retryDelay: "0s" }] };
    const faults = [
      { text: "```hcl\n", broken: true },
      { status: 529, headers: NOW, error: retryInfo },
      { status: 429, headers: NOW, error: retryInfo },
    ];
    const { run, reply, server, log } = await setUp({
      provider,
      count: 1,
      respond: (call) => faults.shift() ?? template(call),
    });
    expect(await run()).toBe(true);
    expect([server.calls.length, log().length, reply("s0").status]).toEqual([4, 1, "ok"]);
    expect(log("other").map(({ purpose }) => purpose)).toEqual(["failed"]);
  });

  test("a rejected request is not tried again or stored, and the others go on", async () => {
    const respond = (call) =>
      taskOf(call) === 0 ? { status: 400, error: { message: "No temperature." } } : template(call);
    const { run, reply, server, said } = await setUp({ provider, respond });
    expect(await run()).toBe(false);
    expect([server.calls.length, reply("s0"), reply("s2").status]).toEqual([3, null, "ok"]);
    expect(said()).toContain("No temperature.");
  });

  test("a reply may outlast the patience of Node's fetch, but not the study's time limit", async () => {
    const before = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
    onTestFinished(() => setGlobalDispatcher(before));
    const { run, configure, said } = await setUp({
      provider,
      count: 1,
      respond: (call) => sleep(1200, template(call)),
    });
    configure({ limits: { [provider]: { timeout: 0.05, retries: 0 } } });
    expect(await run()).toBe(false);
    expect(said()).toMatch(/no reply to s0.*(timed out|timeout|aborted)/i);
    configure();
    expect(await run()).toBe(true);
  });
});

test.each([
  ["anthropic", 401, { type: "authentication_error", message: "invalid x-api-key" }],
  ["anthropic", 400, { type: "invalid_request_error", message: "Your credit balance is too low" }],
  ["anthropic", 429, { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } }],
  ["openai", 401, { code: "invalid_api_key", message: "Incorrect API key provided: test-openai-key" }],
  ["openai", 429, { type: "insufficient_quota", code: "credit_balance_exhausted" }],
  ["openai", 404, { code: "model_not_found" }],
  ["gemini", 400, { status: "INVALID_ARGUMENT", details: [{ reason: "API_KEY_INVALID" }] }],
  ["gemini", 429, { details: [{ violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] }] }],
])("%s stops at %i %j, and other providers finish", async (provider, status, error) => {
  const respond = (call) => (call.model === "m" ? { status, error } : template(call));
  const { run, server, configure, said, log } = await setUp({ respond });
  configure({
    models: [server.model("m", provider), server.model("local")],
    limits: { [provider]: { concurrency: 1 } },
  });
  expect(await run()).toBe(false);
  expect(server.calls.filter(({ model }) => model === "m")).toHaveLength(1);
  expect(log().map(({ model }) => model)).toEqual(["local", "local", "local"]);
  expect(said().match(/stopped/g)).toHaveLength(1);
  expect(said()).not.toContain("test-openai-key");
});

test("an unset key is named, and nothing is sent", async () => {
  const { run, server, said } = await setUp({ provider: "anthropic" });
  vi.stubEnv("ANTHROPIC_API_KEY", "");
  expect(await run()).toBe(false);
  expect([server.calls, said()]).toEqual([[], expect.stringContaining("ANTHROPIC_API_KEY is not set")]);
});

test("a server that is down is given up on after one call's retries", async () => {
  const { run, server, said } = await setUp({ count: 20, limits: { "openai-compatible": { retries: 0 } } });
  await server.close();
  expect(await run()).toBe(false);
  expect(said().match(/ECONNREFUSED/g)).toHaveLength(1);
});

test.each([
  ["gemini", { raw: { promptFeedback: { blockReason: "SAFETY" } } }, "refused"],
  ["gemini", { raw: { candidates: [{ finishReason: "OTHER", content: { parts: [{ text: "a" }] } }] } }, "truncated"],
  ["openai", { status: 400, error: { code: "content_filter" } }, "refused"],
  ["openai-compatible", { raw: { choices: [{ message: { content: null }, finish_reason: "stop" }] } }, "empty"],
])("%s: %j is %s, with unknown usage", async (provider, given, status) => {
  const { run, reply, log } = await setUp({ provider, count: 1, respond: () => given });
  await run();
  expect([reply("s0").status, log()[0].completion_tokens]).toEqual([status, null]);
});

test("every preset reaches its vendor with its settings, and no key is stored or sent astray", async () => {
  const { run, server, configure, root, reply } = await setUp({ count: 1 });
  const local = { base_url: `${server.url}/v1` };
  configure({
    models: Object.entries(presets).map(([preset, { base_url }]) => (base_url ? { preset, ...local } : preset)),
  });
  expect(await run()).toBe(true);
  expect(server.calls).toHaveLength(13);
  expect(new Set(server.calls.map(({ prompt }) => prompt)).size).toBe(1);
  const sent = (label) => reply("s0", label).request;
  const { thinking, output_config, ...matched } = sent("claude-opus-4-6-thinking").settings;
  expect([thinking, output_config]).toEqual([{ type: "adaptive" }, { effort: "high" }]);
  expect(sent("claude-opus-4-6-t1").settings).toEqual(matched);
  expect(sent("claude-opus-4-6-cot").system.replace(sent("claude-opus-4-6").system, "")).toMatch(/^\n\n.*step by step/);
  expect(sent("gpt-5-thinking").settings).toEqual({ ...sent("gpt-5").settings, reasoning_effort: "high" });
  expect(server.calls.find(({ model }) => model === "phi3").key).toBe("none");
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ parentPath, name }) => readFileSync(join(parentPath, name))).join()).not.toMatch(/test-\w+-key/);
});

test("a provider's limits hold across its models", async () => {
  let running = 0;
  let most = 0;
  const respond = async (call) => {
    most = Math.max(most, ++running);
    await vi.waitUntil(() => most >= 2, { timeout: 20_000 });
    await sleep(20);
    running--;
    return template(call);
  };
  const { run, server, configure } = await setUp({ respond });
  const models = [server.model("a", "openai"), server.model("b", "openai")];
  configure({ models, limits: { openai: { concurrency: 2 } } });
  await run();
  expect(most).toBe(2);
  configure({ models, samples: 2, limits: { openai: { concurrency: 6, requests_per_minute: 600 } } });
  const start = Date.now();
  await run();
  expect(server.calls.at(-1).at - start).toBeGreaterThanOrEqual(500);
});

test("other purposes are cached and capped too, and logged apart from generation", async () => {
  const { root, server, log } = await setUp({ prices: { m: { input: 0, output: 1000 } }, max_cost_usd: 1.01 });
  const { ask } = asker(studyAt(root), "m");
  const question = { prompt: "Rate this.", purpose: "judge" };
  const [first, second] = await Promise.all([ask(question), ask(question)]);
  expect([second, await asker(studyAt(root), "m").ask(question)]).toEqual([first, first]);
  await expect(ask({ ...question, sample: 2 })).rejects.toThrow(NoAnswer);
  expect([server.calls.length, log().length, log("other").length]).toEqual([1, 0, 1]);
});
