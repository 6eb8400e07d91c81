import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hashOf } from "../../src/base/files.ts";
import { waitAskedIn } from "../../src/base/http.ts";
import { asker } from "../../src/generate/ask.ts";
import { studyAt } from "../../src/study/study.ts";
import { template } from "../support/model-server.ts";
import { scenarios, setUp, taskOf, VENDORS } from "./setup.ts";

const NOW = { "retry-after": "0" };
const CODE = template({ prompt: "" });
const prices = { m: { input: 0, output: 1000 } };
const chat = (choice = {}, rest = {}) => ({
  raw: { choices: [{ message: { content: CODE }, finish_reason: "stop", ...choice }], ...rest },
});
/** Gives these replies first, and templates after them. */
const first =
  (...replies) =>
  (call) =>
    replies.shift() ?? template(call);

describe.each(VENDORS)("%s", (provider) => {
  const limits = { [provider]: { concurrency: 1, retries: 0 } };

  test("an error inside status 200 is tried again", async () => {
    const inBody = (error) => ({ status: 200, headers: NOW, error });
    const respond = first(inBody({ code: 502 }), inBody({ code: "429" }), inBody({}));
    const { run, server, log } = await setUp({ provider, count: 1, respond });
    expect([await run(), server.calls.length, log("other")]).toEqual([true, 4, []]);
  });

  test("prompts that get 403 block no others", async () => {
    const respond = (call) => (taskOf(call) < 6 ? { status: 403 } : template(call));
    const { run, reply } = await setUp({ provider, count: 7, respond, limits });
    expect([await run(), reply("s0"), reply("s6").status]).toEqual([false, null, "ok"]);
  });

  test("a normal finish at the token limit is a truncation", async () => {
    const { run, reply } = await setUp({ provider, count: 1, model: { max_tokens: 50 } });
    await run();
    expect(reply("s0").status).toBe("truncated");
  });

  test("the server's wait is shown, and holds for the next scenario", async () => {
    const respond = first({ status: 429, headers: { "retry-after": "0.3" } });
    const { run, server, said } = await setUp({ provider, count: 2, respond, limits });
    await run();
    const [refused, next] = server.calls;
    expect(next.at - refused.at).toBeGreaterThanOrEqual(299);
    expect(said()).toContain("m: waiting 1 s");
  });

  test("another model's replies do not join the label, even once the store is gone", async () => {
    let version = "m-1";
    const study = await setUp({ provider, respond: () => ({ text: CODE, version }), limits, prices });
    await study.run();
    rmSync(join(study.root, ".store"), { recursive: true });
    study.configure({ samples: 2 });
    version = "m-2";
    expect([await study.run(), study.server.calls.length, study.reply("s0@default-2")]).toEqual([false, 4, null]);
    expect(study.said()).toMatch(/"m-2" answered, but .* "m-1"/);
    expect(study.log("other")).toMatchObject([{ purpose: "failed", cost_usd: 0.05 }]);
    version = "m-1";
    expect(await study.run()).toBe(true);
  });
});

const counts = (prompt_tokens, completion_tokens, rest = {}) => ({
  usage: { prompt_tokens, completion_tokens, ...rest },
});

test.each([
  ["ok", chat({}, counts(90, 999))],
  ["ok", chat({}, counts(90, 200, { total_tokens: 3000 }))],
  ["ok", chat({ message: { content: CODE, reasoning: "First, a bucket." } }, { error: null })],
  ["ok", chat({}, { error: { code: 0, message: "" } })],
  ["refused", { status: 400, raw: [{ error: { code: "content_filter" } }] }],
  ["truncated", chat({}, counts(90, 1001))],
  ["truncated", chat({ native_finish_reason: "MAX_TOKENS" })],
  ["truncated", chat({ message: { content: "", reasoning: "First," } }, counts(90, 1000))],
  ["refused", { status: 403, error: { code: 403, metadata: { reasons: ["illicit"], flagged_input: "Task" } } }],
  ["refused", { raw: { error: { code: 403, metadata: { error_type: "content_policy_violation" } } } }],
  [undefined, chat({ message: { content: "", reasoning: CODE } })],
  [undefined, chat({ message: { content: null, reasoning_content: CODE } })],
  [undefined, chat({ message: { content: [{ type: "thinking", thinking: [{ type: "text", text: CODE }] }] } })],
  [undefined, chat({ error: { code: 400, message: "The upstream server gave up." } })],
  [undefined, { raw: { object: "error", code: 400, message: "Too long." } }],
  [undefined, { status: 429, error: { message: "Request too large for m on tokens per min (TPM)" } }],
])("a gateway's reply is %s, and the next scenario is asked (%#)", async (status, given) => {
  const { run, reply, server } = await setUp({ count: 2, respond: first(given) });
  await run();
  expect([reply("s0")?.status, reply("s1").status, server.calls.length]).toEqual([status, "ok", 2]);
});

test.each([
  [1026, "fp_ollama", undefined],
  [2048, "fp_ollama", undefined],
  [1500, "another server", undefined],
  [2048, "another server", "ok"],
  [2300, "fp_ollama", "ok"],
])("a prompt of 2,000 words that counts %i tokens at %s is %s", async (tokens, system_fingerprint, status) => {
  const respond = () => chat({}, { ...counts(tokens, 50), system_fingerprint });
  const { run, write, reply, said } = await setUp({ respond });
  write("prompts/scenarios.json", [{ ...scenarios(1)[0], prompt: "one more bucket please ".repeat(500) }]);
  await run();
  expect([reply("s0")?.status, said().includes("OLLAMA_CONTEXT_LENGTH")]).toEqual([status, !status]);
});

test("prompts that always fail go last in the next run", async () => {
  const respond = (call) => (taskOf(call) < 5 ? { status: 500 } : template(call));
  const { run, log } = await setUp({ count: 7, respond, limits: { "openai-compatible": { retries: 0 } } });
  await run();
  await run();
  expect(log().map((row) => row.scenario_id)).toEqual(["s5", "s6"]);
});

test.each([
  ["a broken reply", { ...chat({ finish_reason: "error" }, counts(90, 200)), headers: NOW }, 2],
  ["an error in status 200", { raw: { error: { code: 502 }, ...counts(90, 200) }, headers: NOW }, 2],
  ["status 500", { status: 500, raw: { error: {}, ...counts(90, 200) }, headers: NOW }, 2],
  ["a broken reply without counts", { ...chat({ finish_reason: "error" }), headers: NOW }, 1],
])("%s counts against the cap, in this run and the next", async (_, failure, calls) => {
  const { run, server, said, log } = await setUp({
    respond: () => failure,
    prices,
    max_cost_usd: 0.55,
    model: { max_tokens: 300 },
  });
  expect([await run(), await run(), server.calls.length, log()]).toEqual([false, false, calls, []]);
  expect(said()).toContain("spending cap");
});

test("a call that timed out counts at its dearest", async () => {
  const limits = { "openai-compatible": { timeout: 0.05, retries: 0 } };
  const { run, log } = await setUp({ respond: () => new Promise(() => {}), prices, max_cost_usd: 1.5, limits });
  await run();
  expect(log("other")).toMatchObject([{ cost_usd: null, max_cost_usd: 1 }]);
});

test("a cap cannot hold over earlier calls that have no price", async () => {
  const { run, configure, server } = await setUp();
  await run();
  configure({ models: [server.model("n")], prices: { n: prices.m }, max_cost_usd: 5 });
  await expect(run()).rejects.toThrow("earlier calls to m have no price");
});

test("a long wait stops the model, and is named", async () => {
  const { run, server, said } = await setUp({ respond: () => ({ status: 429, headers: { "retry-after": "3600" } }) });
  expect([await run(), server.calls.length, said()]).toEqual([false, 1, expect.stringContaining("wait of 3600 s")]);
});

test("a wait may be given as a date or in milliseconds", () => {
  const wait = (headers) => waitAskedIn(new Headers(headers));
  expect(wait({ "retry-after": new Date(Date.now() + 600_000).toUTCString() })).toBeCloseTo(600, -2);
  expect([wait({ "retry-after-ms": "250" }), wait({ "retry-after": "soon" }), wait({})]).toEqual([
    0.25,
    undefined,
    undefined,
  ]);
});

test("a label whose replies are mixed is refused, and a judge is held to one model too", async () => {
  const { run, write, reply, root } = await setUp({
    respond: (call) => ({ text: CODE, version: call.system ? "m-1" : call.prompt }),
  });
  await run();
  write("generated/simple/m/s0/reply.json", { ...reply("s0"), model_version: "m-0" });
  await expect(run()).rejects.toThrow(/Most are from "m-1".*\nsimple\/m\/s0 \("m-0"\)$/);
  await asker(studyAt(root), "m").ask({ purpose: "judge", prompt: "old" });
  await expect(asker(studyAt(root), "m").ask({ purpose: "judge", prompt: "new" })).rejects.toThrow('"new" answered');
});

test("an ignored temperature is not sent or recorded, and replies that recorded it are still found", async () => {
  const label = "gemini-3.7-flash";
  const { run, server, write, reply, said } = await setUp({ count: 1, models: [label] });
  await run();
  const { request } = reply("s0", label);
  expect([server.calls[0].body.generationConfig, request.settings.generationConfig]).toEqual(
    Array(2).fill({ maxOutputTokens: 65536 }),
  );
  expect(said()).toContain("ignores temperature");

  const about = { model: label, scenario_id: "s0", wording: "default", sample: 1, purpose: "generate" };
  const settings = { generationConfig: { maxOutputTokens: 65536, temperature: 0.2 } };
  const key = hashOf([about, "gemini", server.url, label, settings, request.system, request.prompt]);
  write(`generated/simple/${label}/s0/reply.json`, { ...reply("s0", label), request: { ...request, key, settings } });
  expect([await run(), server.calls.length]).toEqual([true, 1]);
});

test("a price that changes during a run holds from the next call", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-12-31T23:59Z") });
  onTestFinished(() => vi.useRealTimers());
  const respond = () => vi.setSystemTime(new Date("2027-01-01T00:01Z")) && CODE;
  const { run, log } = await setUp({
    count: 2,
    respond,
    models: ["gemini-3.7-flash"],
    limits: { gemini: { concurrency: 1 } },
  });
  await run();
  expect(log().map((row) => row.cost_usd)).toEqual([0.0002625, 0.000525]);
});
