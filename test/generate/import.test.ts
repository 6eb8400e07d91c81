import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { expect, it } from "vitest";
import { importOutputs } from "../../src/generate/import-outputs.ts";
import { forget } from "../../src/measure/forget.ts";
import { structural } from "../../src/measure/structural.ts";
import { ARTIFACTS } from "../../src/study/tables.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";

const vpc = 'resource "aws_vpc" "v" {}';
const ROWS = [
  ["Prompt", "Difficulty", "Reference output", "LLM Output #0", "LLM Compilable? #0"],
  ["A VPC, please", "1", vpc, `\`\`\`hcl\n${vpc}\n\`\`\``, "True"],
  ["One more VPC", "5", vpc, '```hcl\nresource "aws_', "False"],
  ["A queue", "2", 'resource "aws_sqs_queue" "q" {}', '```hcl\nresource "a" "b" { x = }\n```', ""],
];
const lines = (...values) => values.map((value) => JSON.stringify(value)).join("\n");

async function imported(name, text, study = emptyStudy(), options = {}) {
  await importOutputs(study, [join(scratch({ [name]: text }), name)], options);
  return study;
}
const measured = async (study) => (await structural(study)).map(({ artifact }) => artifact);

it("imports IaC-Eval replies with their human answers, and keeps each outcome apart", async () => {
  const study = await imported("tiny/result.csv", stringify(ROWS));
  const artifacts = await measured(study);
  const models = artifacts.filter(({ author }) => author === "tiny");
  expect(models.map((one) => [one.set, one.status, one.resources?.length, one.source_valid]).sort()).toEqual([
    ["complex", "truncated", undefined, false],
    ["simple", "ok", 1, true],
    ["simple", "unparsable", undefined, undefined],
  ]);
  const truncated = models.find(({ status }) => status === "truncated");
  expect(readdirSync(join(study.root, truncated.path))).toEqual(["reply.json"]);
  expect(artifacts.filter(({ references }) => references.includes("answers"))).toHaveLength(3);
  // Two scenarios share an answer.
  expect(new Set(artifacts.map(({ family }) => family)).size).toBe(2);
});

it("reads a spreadsheet's spelling of the file alike", async () => {
  const saved = `\ufeff${stringify([["Run 7"], [], ROWS[0].map((name) => name.toUpperCase()), ...ROWS.slice(1), []], {
    delimiter: ";",
    record_delimiter: "windows",
    quoted_match: /\n/,
  })}`;
  expect(await measured(await imported("m.csv", saved))).toEqual(
    await measured(await imported("m.csv", stringify(ROWS))),
  );
});

it("numbers repeats of a scenario as samples", async () => {
  const reply = { model: "m", scenario_id: "s", reply: vpc };
  const artifacts = await measured(await imported("r.jsonl", lines(reply, { ...reply, finish_reason: "length" })));
  expect(artifacts.map(({ sample, status }) => [sample, status])).toEqual([
    [1, "ok"],
    [2, "truncated"],
  ]);
});

it.each([
  ["r.jsonl", lines({ model: "m", scenario_id: "a", reply: vpc }, { model: "../m", scenario_id: "a", reply: "" }), 2],
  ["r.jsonl", lines({ model: "m", scenario_id: "a/b", reply: vpc }), 1],
  ["r.jsonl", `${lines({ model: "m", scenario_id: "a", reply: vpc })}\n{"model": `, 2],
  ["r.jsonl", lines({ model: "m", scenario_id: "a", reply: "" }, { model: "M", scenario_id: "a", reply: "" }), 2],
  ["r.csv", stringify([ROWS[0], ["Total", "6", "", "", ""]]), 2],
  ["r.csv", stringify([ROWS[0], ["p", "hard", "", "", ""]]), 2],
  ["r.csv", `${stringify([ROWS[0]])}p,1,,"never closed,`, 2],
])("names the line of bad input and writes nothing (%#)", async (name, text, line) => {
  const study = emptyStudy();
  await expect(imported(name, text, study)).rejects.toThrow(`${name}:${line}: `);
  expect(existsSync(join(study.root, "generated"))).toBe(false);
});

it("replaces a stored reply only when told to", async () => {
  const reply = (text) => lines({ model: "m", scenario_id: "s", reply: text });
  const study = await imported("r.jsonl", reply(vpc));
  const file = join(study.root, "generated/imported/m/s/main.tf");
  await expect(imported("r.jsonl", reply("No."), study)).rejects.toThrow(/--replace/);
  expect(readFileSync(file, "utf8")).toBe(`${vpc}\n`);
  await imported("r.jsonl", reply("No."), study, { replace: true });
  expect(existsSync(file)).toBe(false);
});

it("replaces a human answer only when told to", async () => {
  const study = await imported("a.csv", stringify(ROWS));
  const other = stringify([ROWS[0], ROWS[1].with(2, "# changed")]);
  await expect(imported("b.csv", other, study)).rejects.toThrow(/b\.csv:2: .*Reference output.*--replace/);
  await imported("b.csv", other, study, { replace: true });
});

it.each([
  ["incomplete", "truncated"],
  ["error", "truncated"],
  ["RECITATION", "refused"],
  ["PROHIBITED_CONTENT", "refused"],
  ["eos_token", "ok"],
])("reads the finish reason %s as %s", async (finish_reason, status) => {
  const text = lines({ model: "m", scenario_id: "s", reply: vpc, finish_reason, sample: null });
  expect(await importOutputs(emptyStudy(), [join(scratch({ "r.jsonl": text }), "r.jsonl")])).toEqual({ [status]: 1 });
});

it("keeps the measurements of templates that are gone, until they are forgotten", async () => {
  const study = await imported("m.csv", stringify(ROWS));
  const before = await measured(study);
  expect(() => forget(study, "m")).toThrow(/still there/);
  for (const folder of ["generated/simple", "generated/complex", "human_reference/answers", "prompts"])
    rmSync(join(study.root, folder), { recursive: true });
  expect(await measured(study)).toEqual(before);
  expect(forget(study, "m")).toBe(3);
  expect(ARTIFACTS.read(study.root).map(({ author }) => author)).toEqual(Array(3).fill("answers"));
});

const LISTED = [
  ["Resource", "Prompt", "Difficulty", "Reference output", "LLM Output #0", "LLM Output #1", "LLM Output #2"],
  [
    "aws_db_instance, aws_db_subnet_group,\nAWS_AMI, random_id, aws_vpc",
    "A database",
    "1",
    'resource "aws_db_instance" "d" {}\nresource "random_id" "r" {}\ndata "aws_ami" "a" {}',
    'resource "aws_rds_cluster" "c" {}',
    'resource "aws_db_subnet_group" "g" {}',
    '```hcl\nresource "aws_',
  ],
];

it("requires the listed kinds that the human answer builds, also in a study that was imported without", async () => {
  const study = await imported("m.csv", stringify(LISTED.map((row) => row.slice(1))));
  expect((await measured(study)).filter(({ required_types }) => required_types)).toEqual([]);
  await imported("m.csv", stringify(LISTED), study);
  const artifacts = await measured(study);
  expect(artifacts.map(({ origin, status, unmet }) => [origin, status, unmet])).toEqual([
    ["model", "ok", []],
    ["model", "ok", ["database"]],
    ["model", "truncated", undefined],
    ["human", "ok", []],
  ]);
  for (const { required_types } of artifacts) expect(required_types).toEqual(["aws_db_instance", "aws_rds_cluster"]);

  rmSync(join(study.root, "prompts/imported"), { recursive: true });
  const withoutPrompts = await measured(study);
  expect(withoutPrompts.map(({ required_types }) => required_types?.length)).toEqual([2, 2, 2, 2]);
});
