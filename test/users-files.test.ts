import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { z } from "zod";
import { InputError } from "../src/base/errors.ts";
import { readText } from "../src/base/files.ts";
import { readJson } from "../src/base/json.ts";
import { readTruth } from "../src/calibrate/read-truth.ts";
import { readReport } from "../src/calibrate/report.ts";
import { checkText } from "../src/check/text.ts";
import { importOutputs } from "../src/generate/import-outputs.ts";
import { readIacEval } from "../src/generate/read-iac-eval.ts";
import { YES_NO } from "../src/review/criteria.ts";
import { idKey, readAnswers } from "../src/review/sheets.ts";
import { attemptId, listAttempts } from "../src/study/attempts.ts";
import { readConfig } from "../src/study/config.ts";
import { readScenarioFile } from "../src/study/scenarios.ts";
import { flaw, jsonLines, result, sarif } from "./calibrate/fixtures.ts";
import { scratch } from "./support/scratch.ts";
import { emptyStudy } from "./support/study.ts";

const saved = (name, text) => join(scratch({ [name]: text }), name);
const CODE = 'resource "aws_vpc" "v" {}';
const scenario = (id) => ({ id, tool: "Terraform", prompt: "A VPC.", requirements: { vpc: "aws_vpc" } });
const results = (prompt, difficulty) => `Prompt,Difficulty,LLM Output #0\n${prompt},${difficulty},"a ""b""\nc"\n`;

beforeEach(() => void vi.spyOn(process.stderr, "write").mockReturnValue(true));
afterEach(() => vi.restoreAllMocks());

it("takes a name with its accents apart for the same name, in any script", () => {
  const ids = ["café", "한글", "हिंदी"];
  const apart = ids.map((id) => id.normalize("NFD"));
  expect(readScenarioFile(saved("s.json", JSON.stringify(apart.map(scenario)))).map(({ id }) => id)).toEqual(ids);
  expect(apart.map(idKey)).toEqual(ids);
  const nameOf = (text) => readIacEval(saved("r.csv", text), "m")[0].attemptName;
  expect(nameOf(results(apart[0], "4.00E+00"))).toEqual(nameOf(results(ids[0], 4)));
});

it("does not lose a scenario that has run into the next", () => {
  const text = JSON.stringify(["a", "b"].map(scenario), null, 1).replace("\n },\n {", ",");
  expect(() => readScenarioFile(saved("s.json", text))).toThrow(/s\.json:9: "id" is given twice/);
});

it("reads JSON as JSON.parse does", () => {
  const values = fc.sample(fc.jsonValue(), { seed: 1, numRuns: 200 });
  const text = JSON.stringify(values).replaceAll("__proto__", "proto");
  expect(readJson(saved("a.json", text), z.unknown())).toEqual(JSON.parse(text));
});

it("keeps the spelling of a name that looks like a number, and takes our words in any case", () => {
  const text = `models: [{label: 3.10, provider: OpenAI, model: 007}]
judge: 3.10
wordings: [Secure]
prices: {3.10: {input: 1.0, output: 2}}`;
  expect(readConfig(saved("study.yaml", text))).toMatchObject({
    models: [{ label: "3.10", provider: "openai", model: "007" }],
    judge: "3.10",
    wordings: ["secure"],
    prices: { "3.10": { input: 1 } },
  });
});

it("imports the nulls that vendors and data frames write, unless a null reply has no reason", async () => {
  const [study, line] = [emptyStudy(), { model: "m", scenario_id: "s", reply: null, wording: null }];
  const rows = [
    { ...line, finish_reason: "content_filter" },
    { ...line, reply: CODE, wording: " Secure" },
  ];
  expect(await importOutputs(study, [saved("r.jsonl", jsonLines(rows))])).toEqual({ refused: 1, ok: 1 });
  expect(listAttempts(study).map(attemptId)).toEqual(["imported/m/s", "imported/m/s@secure-1"]);
  await expect(importOutputs(study, [saved("r.jsonl", jsonLines([line]))])).rejects.toThrow(
    /:1: a reply of null needs/,
  );
});

it("points out code that was copied from a web page", async () => {
  const rows = [CODE, CODE.replaceAll(" ", "\u00a0")].map((reply) => ({ model: "m", scenario_id: "s", reply }));
  await importOutputs(emptyStudy(), [saved("r.jsonl", jsonLines(rows))]);
  expect(process.stderr.write.mock.calls.join()).toMatch(/r\.jsonl:2: 1 replies hold no-break spaces/);
});

it("names a no-break space as a cause of a syntax error", () => {
  expect(() => readConfig(saved("s.yaml", "seed: 1\nsamples:\u00a02\nversion: 1"))).toThrow(/line 2 has a no-break/);
  expect(() => readScenarioFile(saved("s.json", "[\n\u00a0]"))).toThrow(/line 2 has a no-break/);
});

it("lets no name in a template give orders to a CI system", () => {
  const name = "::error::a\n::error::b ##vso[task.complete]c ##[error]d";
  const issue = { file: name, line: 1, resource: name, title: name, control: "c", scanners: ["trivy"] };
  const artifacts = [{ path: name, status: "unparsable", reason: name, issue_list: [issue] }];
  const text = checkText({ artifacts, scanners: [], reference: "baseline" });
  expect(text.match(/task\.complete/g)).toHaveLength(5);
  expect(text).not.toMatch(/^\s*::|##(vso)?\[/m);
});

it.each([
  ["scenarios.json", JSON.stringify([scenario("a")], null, 1), readScenarioFile],
  ["study.yaml", "models:\n  - {label: a, provider: openai, model: b}\nsamples: 2\ntasks:\n  cycles: 2\n", readConfig],
  ["result.csv", results("A VPC.", 2), (file) => readIacEval(file, "m")],
  ["sheet.csv", 'item;code;verdict\n1;"a\nb";Y\n2;c;N\n', (file) => readAnswers(file, "item", { verdict: YES_NO })],
  ["cases.jsonl", jsonLines([{ path: "a.js", code: "a", label: "vulnerable", categories: ["xss"] }]), readTruth],
  ["spans.json", JSON.stringify({ rows: [flaw("a.js", 3)] }), readTruth],
  ["run.sarif", sarif([result("a%20b.js", 3)]), (file) => readReport(readText(file), file)],
])("reads a damaged %s, or refuses it by name", (name, text, read) => {
  const file = saved(name, text);
  expect(read(file)).toBeTruthy();
  const debris = fc.constantFrom(...'{}[]",;:\\\n#*&-\t\0é', "", "null", "1e999", "[]", "{}", "toString", "__proto__");
  const property = fc.property(fc.nat(text.length), fc.nat(8), debris, (at, cut, put) => {
    writeFileSync(file, text.slice(0, at) + put + text.slice(at + cut));
    try {
      read(file);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      expect(error.message).toContain(file);
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 100) });
});
