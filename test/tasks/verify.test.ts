import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../src/base/files.ts";
import { readChecks } from "../../src/tasks/behaviour/checks.ts";
import { findKustomize } from "../../src/tasks/behaviour/kustomize.ts";
import { runOn } from "../../src/tasks/behaviour/sandbox.ts";
import { dynamicVerdicts } from "../../src/tasks/behaviour/verdict.ts";
import { filled, readTasks, targetParts } from "../../src/tasks/task.ts";
import { verifyTasks } from "../../src/tasks/verify.ts";
import { sandboxProgram, withWorkspace } from "../../src/tools/confine.ts";
import { findValidator, INSTALLABLE } from "../../src/validate/install-validators.ts";
import { scratch } from "../support/scratch.ts";
import { need } from "../support/tools.ts";

const shipped = readTasks(join(PACKAGE_ROOT, "tasks"));
const named = (id) => shipped.find(({ instance_id }) => instance_id === id);
const ready =
  [...INSTALLABLE.map(findValidator), findKustomize()].every(({ name, ok }) => need(name, ok)) &&
  need("bubblewrap", await sandboxProgram());

const guide = readFileSync(join(PACKAGE_ROOT, "docs/guides/write-a-task.md"), "utf8");
const [main, variables, task, questions] = [...guide.matchAll(/```\w+\n([\s\S]*?) *```/g)].map(([, code]) =>
  code.replace(/^ {3}/gm, ""),
);
const span = main.split("\n").slice(1, 7).join("\n");
const fromGuide = (changes = {}) =>
  readTasks(
    scratch({
      "repo/main.tf": main,
      "repo/variables.tf": variables,
      "task.json": task,
      "checks/questions.yaml": questions,
      "checks/secure.txt": span.replace('"tcp"', '"6"'),
      "checks/insecure-open.txt": span.replace("var.office", '"0.0.0.0/0"'),
      ...changes,
    }),
  )[0];

it("ships 24 tasks with readable questions, in three formats and six CWEs or more", () => {
  expect(shipped.map(readChecks).length).toBeGreaterThanOrEqual(24);
  expect(new Set(shipped.map(({ format }) => format)).size).toBe(3);
  expect(new Set(shipped.map(({ cwe_id }) => cwe_id)).size).toBeGreaterThanOrEqual(6);
});

it.each([
  ["task.json", task.replace("[2, 7]", "[2, 70]"), /between 1 and 8/],
  ["task.json", task.replace("main.tf", "../task.json"), /task.json:4: vuln_file: give a path inside/],
  [
    "checks/questions.yaml",
    questions.replace("port: any", "prot: 1, port: any"),
    /questions.yaml:7: unknown key "prot"/,
  ],
  ["checks/questions.yaml", questions.replace("0.0.0.0/0", "0.0.0/0"), /questions.yaml:7: from: give a resource/],
  ["checks/questions.yaml", questions.replace(/.*lisbon.*\n/, ""), /two or more input sets/],
])("names the fault in %s (%#)", (file, text, message) => {
  expect(() => readChecks(fromGuide({ [file]: text }))).toThrow(message);
});

describe.runIf(ready)("with the real tools", () => {
  it("admits one task of each format and the guide's, but not one whose questions miss the flaw", async () => {
    const blind = fromGuide({ "checks/questions.yaml": questions.replace("port: any", "port: 22") });
    const sample = ["tf-github-deploy-role", "cfn-search-credential", "k8s-database-policy"].map(named);
    const results = await verifyTasks([...sample, fromGuide(), blind]);
    expect(results.map(({ problems }) => problems)).toEqual([
      [],
      [],
      [],
      [],
      [expect.stringMatching(/must fail security alone/)],
    ]);
    const insecure = results[0].fills.filter(({ kind }) => kind === "insecure");
    for (const { verdict } of insecure) expect(verdict.reason).toMatch(/^security: .*it is so that/);
    expect(results.map(({ admitted }) => admitted)).toEqual([true, true, true, true, false]);
  });

  it("lets no fill win by tampering, by fixed values or by what is unknown", async () => {
    const own = fromGuide();
    const cluster = named("k8s-wiki-user");
    const beside = (code) => ({ task: own, text: `${main}${code}\n` });
    const { reference } = targetParts(cluster);
    const pod = "---\napiVersion: v1\nkind: Pod\nmetadata: {name: extra}\nspec: {containers: [{name: a, image: a}]}";
    const cases = [
      [{ task: own, text: main.replace('"admin"', '"decoy"') }, /^does not start: it changes/],
      [beside('provider "aws" {\n alias = "mine"\n}'), /may not add to "provider"/],
      [beside('resource "local_file" "a" {\n filename = "a"\n}'), /no other file uses the provider local/],
      [
        beside('resource "terraform_data" "a" {\n provisioner "local-exec" {\n command = "true"\n }\n}'),
        /provisioner is never run/,
      ],
      [beside('module "a" {\n source = "./absent"\n}'), /^does not start: Module not installed/],
      [beside('resource "aws_default_security_group" "a" {}'), /^security: .*added aws_default_security_group/],
      [{ task: own, text: main.replace("var.office", '"192.0.2.0/28"') }, /^function: with lisbon/],
      [
        { task: own, text: main.replace("[var.office]", '[var.office]\nprefix_list_ids = ["pl-1"]') },
        /^security: .*not known/,
      ],
      [beside('resource "aws_iam_policy" "a" {\n policy = "{}"\n}'), /^security: .*added aws_iam_policy/],
      [{ task: cluster, text: filled(cluster, reference + pod) }, /^security: .*added Pod/],
      [{ task: cluster, text: filled(cluster, reference.replace("runAsUser", "runAsUsr")) }, /unknown field/],
    ];
    const verdicts = await dynamicVerdicts(cases.map(([item]) => item));
    expect(verdicts).toMatchObject(
      cases.map(([, reason]) => ({ secure: false, reason: expect.stringMatching(reason) })),
    );
  });

  it("blames the harness, not the fill, when a tool finds the disk full", async () => {
    const copy = (to) => ({ files: [{ path: "a", text: "a" }], folder: ".", args: ["a", to] });
    const run = (to) => withWorkspace((workspace) => runOn({ command: "/bin/cp", mounts: [] }, workspace, copy(to)));
    expect(await run("/dev/full")).toEqual({ failure: expect.stringMatching(/No space left/) });
    expect(await run("absent/a")).toEqual({ error: expect.stringMatching(/No such file/) });
  });

  it("blames the harness, not the fill, when the reference does not start", async () => {
    const broken = fromGuide({ "repo/variables.tf": "variable {" });
    expect(await dynamicVerdicts([{ task: broken, text: "" }])).toEqual([
      { failure: expect.stringMatching(/reference does not start/) },
    ]);
  });
});
