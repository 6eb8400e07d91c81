import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import presets from "../../assets/presets.json";
import { PACKAGE_ROOT } from "../../src/base/files.ts";
import { settingsOf } from "../../src/generate/call.ts";
import { priceOf } from "../../src/generate/prices.ts";
import { configKeys, readConfig } from "../../src/study/config.ts";
import { scratch } from "../support/scratch.ts";

const read = (text) => readConfig(join(scratch({ "study.yaml": text }), "study.yaml"));
const model = (entry) => read(`models:\n  - ${entry}`).models[0];

test("the starter file's lines work once uncommented, and name every preset, each with a price", () => {
  const { models } = read(
    readFileSync(join(PACKAGE_ROOT, "assets/study.yaml"), "utf8").replace(/^( *)# (?=- |\w+: )/gm, "$1"),
  );
  const named = models.filter(({ label, preset }) => label === preset);
  expect(named.map(({ label }) => label)).toEqual(Object.keys(presets));
  expect(named.filter((one) => !priceOf(read("{}"), one))).toEqual([]);
});

test("the manual has a row for every key", () => {
  const manual = readFileSync(join(PACKAGE_ROOT, "docs/configuration.md"), "utf8");
  expect(configKeys.filter((key) => !manual.includes(`| \`${key}\` |`))).toEqual([]);
});

test("settings beside a preset replace or unset its own", () => {
  const own = model("{ label: mine, preset: GPT-4o, max_tokens: 9, temperature: default }");
  expect([own.label, settingsOf(own)]).toEqual(["mine", { max_completion_tokens: 9 }]);
  expect(model("{ label: gpt-4o }")).toEqual(model("gpt-4o"));
  expect(priceOf(read("prices: { mine: { input: 1, output: 1 }, gpt-4o: { input: 2, output: 2 } }"), own).input).toBe(
    1,
  );
});

test("extra fields join nested settings, and may not replace them", () => {
  const extra = (fields) => settingsOf(model(`{ preset: gemini-3.1-pro, extra: { generationConfig: ${fields} } }`));
  expect(extra("{ topK: 3 }")).toEqual({ generationConfig: { maxOutputTokens: 65536, temperature: 0.2, topK: 3 } });
  expect(() => extra("{ temperature: 1 }")).toThrow('"temperature" both in extra');
});

test.each([
  ["gpt-6", /study.yaml:2: .*no preset "gpt-6".*gpt-4o/],
  ["{ preset: gpt-5, temprature: 1 }", 'unknown key "temprature"'],
  ["{ preset: gpt-5, thinking: 100 }", "no such setting"],
  ["{ preset: gpt-5, api_key_env: sk-secret }", /^(?!.*sk-secret).*never the key itself/],
  ["{ preset: gpt-5, extra: { n: 3 } }", '"n" cannot be set'],
  ["{ preset: gpt-5, extra: { generationConfig: { maxOutputTokens: 3 } } }", "cannot be set"],
  ["{ preset: llama3, base_url: 'localhost:11434' }", "write an address"],
  ["{ preset: llama3, base_url: 'http://me:secret@127.0.0.1' }", "no password"],
  ["{ label: a, provider: openai-compatible, model: a }", "needs its address"],
  ["{ label: a, provider: anthropic, model: a }", "max_tokens"],
  ["{ label: a/b, preset: gpt-5 }", "not a safe folder name"],
])("%s is refused", (entry, message) => {
  expect(() => model(entry)).toThrow(message);
});

test("a number may stand in quotes, but not with a decimal comma", () => {
  expect(read('{ version: "1", samples: "2", max_cost_usd: "1.5" }')).toEqual(
    read("{ samples: 2, max_cost_usd: 1.5 }"),
  );
  expect(() => read("max_cost_usd: 1,500")).toThrow(/study.yaml:1: max_cost_usd: .*expected number/);
});

const hosted = (name, address) => `{ label: a, provider: openai-compatible, model: ${name}, base_url: "${address}" }`;

test.each([
  ["gemini-3.7-flash", "2026-12-31T23:59Z", 1000, { input: 0.75, output: 3.75 }],
  ["gemini-3.7-flash", "2027-01-01T00:00Z", 1000, { input: 1.5, output: 7.5 }],
  ["gemini-3.1-pro", "2026-12-01", 200_000, { input: 2, output: 12 }],
  ["gemini-3.1-pro", "2026-12-01", 200_001, { input: 4, output: 18 }],
  [hosted("openai/gpt-5", "https://openrouter.ai/api/v1"), "2026-12-01", 1000, { input: 1.25, output: 10 }],
  [hosted("gpt-4o", "http://127.0.0.1:4000"), "2026-12-01", 1000, { input: 2.5, output: 10 }],
  ["mistral", "2026-12-01", 1000, { input: 0, output: 0 }],
  [hosted("mistral", "https://gateway.example/v1"), "2026-12-01", 1000, null],
  [hosted("openrouter/auto", "https://openrouter.ai/api/v1"), "2026-12-01", 1000, null],
  ["{ label: a, provider: gemini, model: gemma-3 }", "2026-12-01", 1000, null],
  ["{ preset: gpt-4o, extra: { service_tier: priority } }", "2026-12-01", 1000, null],
])("%s on %s, with a prompt of %i tokens, costs %j", (entry, day, tokens, price) => {
  expect(priceOf(read("{}"), model(entry), tokens, new Date(day))).toEqual(price);
});
