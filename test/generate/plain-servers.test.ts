import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "./setup.ts";

const CODE = '```hcl\nresource "aws_s3_bucket" "b" {}\n```';
const message = { content: [{ type: "text", text: CODE }], stop_reason: "end_turn" };
const chat = (choice = { finish_reason: "stop" }) => ({ choices: [{ message: { content: CODE }, ...choice }] });
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

/** A study of two scenarios, whose model is a server that sends the same body whatever it is asked. */
async function answering(provider, body, model = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.resume().url);
    const isText = typeof body === "string";
    response.setHeader("content-type", isText ? "text/event-stream" : "application/json");
    response.end(isText ? body : JSON.stringify(body));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  const study = await setUp({
    provider,
    count: 2,
    model: { base_url: `http://127.0.0.1:${server.address().port}`, ...model },
    limits: { [provider]: { retries: 1, concurrency: 1 } },
    prices: { m: { input: 1, output: 1 } },
  });
  return { ...study, requests };
}

test.each([
  ["anthropic", { ...message, usage: { input_tokens: 7, output_tokens: 9 } }, 9],
  ["anthropic", message, null],
  ["openai-compatible", chat(), null],
  ["openai-compatible", chat({ finish_reason: "STOP" }), null],
  ["openai-compatible", { ...chat(), usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 } }, null],
  ["openai-compatible", { ...chat(), usage: { prompt_tokens: -1, completion_tokens: -1, total_tokens: -1 } }, null],
  ["openai-compatible", { ...chat(), usage: { prompt_tokens: 7, completion_tokens: 9, total_tokens: 7 } }, 9],
  ["openai-compatible", { ...chat(), usage: { prompt_tokens: 7, completion_tokens: 9, total_tokens: 27 } }, 20],
  ["gemini", { candidates: [{ content: { parts: [{ text: CODE }] }, finishReason: "STOP" }], usageMetadata: {} }, null],
])(
  "%s: a whole reply is asked for once, and counts that say nothing are unknown (%#)",
  async (provider, body, tokens) => {
    const { run, reply, log, requests } = await answering(provider, body);
    expect(await run()).toBe(true);
    expect([requests.length, reply("s0").status, log()[0].completion_tokens]).toEqual([2, "ok", tokens]);
    expect(log()[0].cost_usd === null).toBe(tokens === null);
  },
);

test.each([
  ["openai-compatible", chat({}), "finish_reason"],
  ["openai-compatible", { detail: "no such key: test-openai-key" }, "no such key"],
  ["anthropic", chat(), "stop_reason"],
])("%s: a reply that can never be read is paid for once, not once a retry (%#)", async (provider, body, cause) => {
  const { run, said, requests } = await answering(provider, body, { api_key_env: "OPENAI_API_KEY" });
  expect(await run()).toBe(false);
  expect([requests.length, said()]).toEqual([1, expect.stringContaining(cause)]);
  expect(said()).not.toContain("test-openai-key");
});

test.each(["abort", "insufficient_system_resource"])("a server's %s is not the model's truncation", async (reason) => {
  const { run, reply, configure } = await answering("openai-compatible", chat({ finish_reason: reason }));
  configure({ limits: { "openai-compatible": { retries: 0 } } });
  expect([await run(), reply("s0")]).toEqual([false, null]);
});

test("output that Anthropic's filter blocks in mid-stream is a refusal, and not bought again", async () => {
  const start = { content: [], stop_reason: null, usage: { input_tokens: 7, output_tokens: 1 } };
  const error = { type: "invalid_request_error", message: "Output blocked by content filtering policy" };
  const stream = event({ type: "message_start", message: start }) + event({ type: "error", error });
  const { run, reply, requests } = await answering("anthropic", stream);
  expect([await run(), await run(), requests.length, reply("s0")?.status]).toEqual([true, true, 2, "refused"]);
});

test("an error in Anthropic's stream is tried again, and the prompt that it had read is counted", async () => {
  const start = { content: [], stop_reason: null, usage: { input_tokens: 7, output_tokens: 1 } };
  const error = { type: "overloaded_error", message: "Overloaded" };
  const stream = event({ type: "message_start", message: start }) + event({ type: "error", error });
  const { run, log } = await answering("anthropic", stream);
  expect([await run(), log("other").map((row) => row.prompt_tokens)]).toEqual([false, [7, 7, 7, 7]]);
});
