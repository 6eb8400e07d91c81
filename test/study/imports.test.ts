import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { writeAtomic } from "../../src/base/files.ts";
import { importOutputs } from "../../src/generate/import-outputs.ts";
import { importCorpus } from "../../src/human/import-corpus.ts";
import { structural } from "../../src/measure/structural.ts";
import { exportStudy } from "../../src/study/copy-study.ts";
import { studyAt } from "../../src/study/study.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";

const vpc = (name) => `resource "aws_vpc" "${name}" {}`;
const csv = (...rows) => stringify([["Prompt", "Difficulty", "Reference output", "LLM Output #0"], ...rows]);
const ONE = ["One", "1", vpc("human1"), vpc("model1")];
const TWO = ["Two", "1", vpc("human2"), vpc("model2")];
const line = (own = {}) => JSON.stringify({ model: "mm", scenario_id: "s", reply: vpc("v"), ...own });
const bring = (study, name, text, options) => importOutputs(study, [join(scratch({ [name]: text }), name)], options);
const measured = async (study) => (await structural(study)).map(({ artifact }) => artifact);
const ids = async (study) => (await measured(study)).map(({ artifact_id }) => artifact_id);
const ask = (study, id, prompt = "A VPC.") =>
  writeAtomic(join(study.root, "prompts/scenarios.json"), JSON.stringify([{ id, tool: "Terraform", prompt }]));

async function measurementsOnly() {
  const study = emptyStudy();
  await bring(study, "m.csv", csv(ONE, TWO));
  await structural(study);
  const folder = scratch();
  exportStudy(study, folder);
  return studyAt(folder);
}

test.each([
  ["another reply", "m.csv", ONE.with(3, vpc("other"))],
  ["another human answer", "own.csv", ONE.with(2, vpc("other"))],
  ["a new prompt under a measured label", "m.csv", ONE.with(0, "Three")],
])("%s needs --replace where the study has measurements and no text", async (_, name, row) => {
  const study = await measurementsOnly();
  const before = await measured(study);
  await expect(bring(study, name, csv(row))).rejects.toThrow(/\.csv:2: .*--replace/);
  expect(await measured(study)).toEqual(before);
  expect(await bring(study, name, csv(row), { replace: true })).toEqual({ ok: 1 });
});

test("a study of measurements takes back part of its text, and a model of the user's, and loses nothing", async () => {
  const study = await measurementsOnly();
  const before = await ids(study);
  await bring(study, "m.csv", csv(ONE));
  await bring(study, "own.csv", csv(ONE.with(3, vpc("own"))));
  const after = await measured(study);
  expect(after.filter(({ author }) => author !== "own").map(({ artifact_id }) => artifact_id)).toEqual(
    expect.arrayContaining(before),
  );
  expect(new Set(after.map(({ scenario_id }) => scenario_id)).size).toBe(2);
});

test("a reply counts once as its scenario joins the prompts and is renamed", async () => {
  const study = emptyStudy();
  await bring(study, "r.jsonl", line());
  expect(await ids(study)).toEqual(["imported/mm/s"]);
  ask(study, "s");
  await bring(study, "r.jsonl", line());
  expect(await ids(study)).toEqual(["simple/mm/s"]);
  ask(study, "t");
  await bring(study, "r.jsonl", line({ scenario_id: "t" }));
  expect(await ids(study)).toEqual(["simple/mm/t"]);
  cpSync(join(study.root, "generated/simple"), join(study.root, "generated/imported"), { recursive: true });
  expect(await ids(study)).toEqual(["simple/mm/t"]);
});

test("a reply counts once when a later file gives its prompt another difficulty", async () => {
  const study = emptyStudy();
  await bring(study, "m.csv", csv(ONE));
  await bring(study, "m.csv", csv(ONE.with(1, "6")));
  expect((await measured(study)).map(({ set }) => set)).toEqual(["simple", "simple"]);
});

test("a reply that is imported again still answers its first prompt, unless it replaces itself", async () => {
  const study = emptyStudy();
  ask(study, "s");
  await bring(study, "r.jsonl", line());
  ask(study, "s", "Two VPCs.");
  await bring(study, "r.jsonl", line());
  expect((await measured(study))[0].scenario_id).toMatch(/^s~/);
  await bring(study, "r.jsonl", line(), { replace: true });
  expect((await measured(study))[0].scenario_id).toBe("s");
});

test("an edit survives a second import", async () => {
  const study = emptyStudy();
  const file = join(study.root, "generated/imported/mm/s/main.tf");
  await bring(study, "r.jsonl", line());
  writeAtomic(file, vpc("edited"));
  await expect(bring(study, "r.jsonl", line())).rejects.toThrow(/main\.tf .* edited.*--replace/);
  expect(readFileSync(file, "utf8")).toBe(vpc("edited"));
  await bring(study, "r.jsonl", line(), { replace: true });
  expect(readFileSync(file, "utf8")).toBe(`${vpc("v")}\n`);
});

test.each([
  [{ model: "answers" }, "people's code"],
  [{ model: "Baseline" }, "people's code"],
  [{ model: "ours" }, "people's code"],
  [{ model: "MM", scenario_id: "other" }, "letter case"],
  [{ model: "other", scenario_id: "S" }, "letter case"],
])("%j is refused, even with --replace", async (own, cause) => {
  const study = emptyStudy();
  const tree = scratch({ "main.tf": vpc("v") });
  importCorpus(study, "ours", tree);
  await bring(study, "r.jsonl", line());
  await expect(bring(study, "r.jsonl", line(own), { replace: true })).rejects.toThrow(cause);
  expect(() => importCorpus(study, "MM", tree)).toThrow("is taken");
});

test("a tree with looping links is read once, under its own names", async () => {
  const tree = scratch({ "m/result.csv": csv(ONE) });
  const links = { a: ".", b: ".", alias: "m", "m/up": "..", "self.csv": "self.csv", "gone.csv": "nowhere" };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(tree, path));
  symlinkSync(scratch({ "result.csv": csv(ONE) }), join(tree, "outside"));
  const study = emptyStudy();
  expect(await importOutputs(study, [tree])).toEqual({ ok: 2 });
  expect((await measured(study)).map(({ author }) => author).sort()).toEqual(["answers", "m", "outside"]);
});
