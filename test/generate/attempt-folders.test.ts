import { appendFileSync, cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { filesUnder, hashOf, readText, writeAtomic } from "../../src/base/files.ts";
import { writeJson } from "../../src/base/json.ts";
import { openStore } from "../../src/base/store.ts";
import { runPhases } from "../../src/cli/phases.ts";
import { parseArtifact } from "../../src/formats/parse.ts";
import { contentHash, findArtifacts, readArtifact } from "../../src/formats/read-artifact.ts";
import { extract } from "../../src/generate/extract/extract.ts";
import { extractAgain, warnOfOutdated } from "../../src/generate/extract-again.ts";
import { importOutputs } from "../../src/generate/import-outputs.ts";
import { scanStudy } from "../../src/measure/scan-study.ts";
import { measure, structural } from "../../src/measure/structural.ts";
import { scanFiles } from "../../src/scan/scan-files.ts";
import { editedFiles, folderOf, listAttempts, readReply, writeReply } from "../../src/study/attempts.ts";
import { openStudy } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { validateBatch } from "../../src/validate/validate-batch.ts";
import { scratch } from "../support/scratch.ts";
import { scanners, shared } from "../support/tools.ts";
import { installed } from "../validate/cases.ts";
import {
  armTemplate,
  bucket,
  call,
  deployment,
  firewall,
  hcl,
  NAMESPACE,
  OPEN,
  patch,
  stack,
  VARIABLE,
  yaml,
} from "./replies.ts";

function studyWith(files = {}) {
  const study = openStudy(scratch({ "study.yaml": "version: 1\nscanners: [trivy]\n", ...files }));
  // Without sources of its own, a study takes on the shipped baseline.
  writeJson(join(study.root, "human_reference/sources.json"), { format_version: 1, sources: [] });
  return study;
}
const listOf = (files) => Object.entries(files).map(([path, text]) => ({ path, text: `${text}\n` }));
const addresses = async (files) => (await parseArtifact(files)).template.resources.map(({ address }) => address);
const CELL = { set: "simple", model: "m", scenario_id: "s", wording: "default", sample: 1 };
const tools = await scanners("checkov", "trivy");

describe("an answer's folder", () => {
  it.each(["generated/simple/m/s", "human_reference/answers/s"])("is read whole in %s", async (folder) => {
    const measured = async (files) => {
      const study = studyWith(Object.fromEntries(listOf(files).map(({ path, text }) => [`${folder}/${path}`, text])));
      return (await structural(study)).find(({ artifact }) => artifact.scenario_id === "s").artifact;
    };
    const count = async (files) => (await measured(files)).metrics.resource_count;
    expect(await count({ "main.tf": bucket("a"), "network.tf": firewall("a") })).toBe(2);
    expect(await count({ "a/main.tf": bucket("a"), "b/main.tf": bucket("a") })).toBe(2);
    expect(await count({ "a.yaml": stack("B", "S3::Bucket"), "b/b.yaml": stack("B", "S3::Bucket") })).toBe(2);
    expect(await count({ "a.json": armTemplate("a"), "b.json": armTemplate("b"), "data.json": "{}" })).toBe(2);
    const kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization";
    expect(
      await count({
        "a.yaml": NAMESPACE,
        "b.yaml": `${NAMESPACE}\n---\n${deployment("a")}`,
        "kustomization.yaml": kustomization,
      }),
    ).toBe(2);
    expect(await measured({ "main.tf": bucket("a"), "notes.txt": "" })).toMatchObject({
      content: contentHash(listOf({ "main.tf": bucket("a") })),
      file_name: "main.tf",
    });
  });

  it("keeps references inside their stack, and sees a nested stack that is there", async () => {
    const policy = `${stack("B", "S3::Bucket")}\n${stack("P", "S3::BucketPolicy", "{Bucket: !Ref B}").slice(11)}`;
    const nested = stack("N", "CloudFormation::Stack", "{TemplateURL: ./b.yaml}");
    const { template } = await parseArtifact(listOf({ "a.yaml": policy, "b.yaml": policy, "c.yaml": nested }));
    expect(template.resources.flatMap(({ references }) => references)).toEqual([
      "AWS::S3::Bucket.B",
      "AWS::S3::Bucket.B#2",
    ]);
    expect(template.external).toEqual([]);
  });

  it("is read once, whatever links lead back to it", async () => {
    const root = scratch({
      "main.tf": [bucket("a"), call("./self"), call("./link")].join("\n"),
      "real/main.tf": bucket("b"),
    });
    symlinkSync(".", join(root, "self"));
    symlinkSync("real", join(root, "link"));
    expect(await addresses(readArtifact(root))).toHaveLength(2);
    expect(findArtifacts(root)).toEqual([root]);
    const study = studyWith();
    cpSync(root, folderOf(study, CELL), { recursive: true, verbatimSymlinks: true });
    expect(
      (await structural(study)).find(({ artifact }) => artifact.origin === "model").artifact.resources,
    ).toHaveLength(2);
  });
});

const ROOTS = {
  "dev/main.tf": `${VARIABLE}\n${firewall("a", "var.cidr")}`,
  "prod/main.tf": `${VARIABLE}\n${call("../modules/sg", "cidr = var.cidr")}`,
  "prod/terraform.tfvars": `cidr = ${OPEN}`,
  "modules/sg/main.tf": `variable "cidr" {}\n${firewall("a", "var.cidr")}`,
};

it.runIf(tools)("places each scanner's findings in the file that has the flaw", { timeout: 300_000 }, async () => {
  const bucketWith = (access) => stack("B", "S3::Bucket", `{AccessControl: ${access}}`);
  const storage = (isSafe) => armTemplate("s", { supportsHttpsTrafficOnly: isSafe });
  const values = { "main.tf": ROOTS["dev/main.tf"], "terraform.tfvars": `cidr = ${OPEN}` };
  const cases = [
    [{ "a.yaml": bucketWith("Private"), "b.yaml": bucketWith("PublicRead") }, /CKV_AWS_20$|AWS-0092/, "b.yaml"],
    [{ "a.json": storage(true), "b.json": storage(false) }, /CKV_AZURE_3$|AZU-0008/, "b.json"],
    [{ "a.yaml": deployment("a", false), "b.yaml": deployment("b") }, /CKV_K8S_16$|KSV-0017/, "b.yaml"],
    [values, /CKV_AWS_24$|AWS-0107/, "main.tf"],
    [ROOTS, /CKV_AWS_24$|AWS-0107/, "modules/sg/main.tf"],
  ];
  const { results } = await scanFiles(
    cases.map(([files]) => listOf(files)),
    tools,
    { store: scratch(), jobs: 1 },
  );
  for (const [index, [, rule, file]] of cases.entries()) {
    for (const [at, { result }] of results[index].scans.entries()) {
      const flawed = result.findings.filter(({ rule_id }) => rule.test(rule_id)).map((finding) => finding.file);
      expect
        .soft({ status: result.status, flawed }, `${tools[at].name} on case ${index}`)
        .toEqual({ status: "ok", flawed: [file] });
    }
  }
});

it.each(
  [
    [
      "cloudformation",
      { "a.yaml": stack("Q", "SQS::Queue") },
      "b.yaml",
      stack("Q", "SQS::Queue"),
      stack("Q", "SQS::Queue", "{A: 1}"),
    ],
    ["arm", { "a.json": armTemplate("a") }, "b.json", armTemplate("b"), armTemplate("[parameters('b')]")],
    [
      "terraform",
      { "a/main.tf": call("../m"), "m/main.tf": VARIABLE },
      "b/main.tf",
      call("../m", "cidr = 1"),
      call("../m", "other = 1"),
    ],
  ].filter(([format]) => format === "arm" || installed(format)),
)("validates every stack of %s", { timeout: 120_000 }, async (format, first, path, valid, invalid) => {
  const artifacts = [valid, invalid].map((text) => listOf({ ...first, [path]: text }));
  expect((await validateBatch({ format, artifacts })).map(({ status }) => status)).toEqual(["valid", "invalid"]);
});

describe("stored replies", () => {
  const excerpt = patch("web", "replicas: 5");
  /** As release 0.1.0 stored it, with the excerpt in place of the whole. */
  function oldStudy() {
    const study = studyWith({ "generated/simple/m/s/main.yaml": `${excerpt}\n` });
    const reply = `${yaml(deployment("web"))}\nTo scale:\n${yaml(excerpt)}`;
    const stored = {
      format_version: 1,
      status: "ok",
      format: "kubernetes",
      reply,
      finish_reason: "stop",
      source_valid: true,
    };
    writeJson(join(folderOf(study, CELL), "reply.json"), stored);
    return { study, main: join(folderOf(study, CELL), "main.yaml") };
  }

  it("tells an edit from what was extracted, and removes only its own files", () => {
    const study = studyWith();
    const folder = folderOf(study, CELL);
    const write = (reply) => {
      const { files, ...extraction } = extract(reply, null, "complete");
      writeReply(study, CELL, files, { ...extraction, reply, finish_reason: "stop" });
    };
    write(`a.tf\n${hcl(bucket("a"), "# \ud800")}\nm/b.tf\n${hcl(bucket("b"))}`);
    writeAtomic(join(folder, "terraform.tfstate"), "{}");
    expect(editedFiles(study, CELL)).toEqual([]);
    appendFileSync(join(folder, "a.tf"), "# mine\n");
    rmSync(join(folder, "m/b.tf"));
    writeAtomic(join(folder, "c.tf"), "");
    expect(editedFiles(study, CELL)).toEqual(["a.tf", "m/b.tf", "c.tf"]);
    write(hcl(bucket("c")));
    expect(filesUnder(folder)).toEqual(["main.tf", "reply.json", "terraform.tfstate"]);
  });

  it("finds no edit in the study that release 0.1.0 wrote", () => {
    const study = openStudy(join(import.meta.dirname, "../fixtures/study-0.1.0"));
    const cells = listAttempts(study).filter((cell) => readReply(study, cell));
    expect(cells.length).toBeGreaterThan(5);
    expect(cells.flatMap((cell) => editedFiles(study, cell))).toEqual([]);
  });

  it("warns of them until they are extracted again, and keeps what else was stored", () => {
    const { study, main } = oldStudy();
    const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    warnOfOutdated(study);
    expect(readText(main)).toBe(`${excerpt}\n`);
    extractAgain(study);
    warnOfOutdated(study);
    expect(stderr.mock.calls.join().match(/1 attempts were extracted by earlier rules/g)).toHaveLength(1);
    stderr.mockRestore();
    expect(readText(main)).toBe(`${deployment("web")}\n`);
    expect(readReply(study, CELL)).toMatchObject({ source_valid: true, left_out: [{ reason: "excerpt" }] });
  });

  it.each([
    [{ max_tokens: 100 }, "truncated"],
    [{ max_completion_tokens: 100 }, "truncated"],
    [{ generationConfig: { maxOutputTokens: 100 } }, "truncated"],
    [{ max_tokens: 200 }, "ok"],
    [{}, "ok"],
  ])("reads 100 tokens under %j as %s", (settings, status) => {
    const { study } = oldStudy();
    const call = { request: { settings }, usage: { completion_tokens: 100, reasoning_tokens: null } };
    writeJson(join(folderOf(study, CELL), "reply.json"), { ...readReply(study, CELL), ...call });
    extractAgain(study);
    expect(readReply(study, CELL).status).toBe(status);
  });

  it("counts only the commonest version under a label, and names the others", async () => {
    const study = studyWith();
    for (const [scenario_id, model_version] of Object.entries({ a: "v2", b: "v1", c: "v1", d: null })) {
      const reply = hcl(bucket(scenario_id));
      const { files, ...extraction } = extract(reply, null, "complete");
      writeReply(study, { ...CELL, scenario_id }, files, {
        ...extraction,
        reply,
        finish_reason: "stop",
        model_version,
      });
    }
    expect((await measure(study)).notices).toEqual([expect.stringContaining('generated/simple/m/a ("v2").')]);
    expect(ARTIFACTS.read(study.root).map(({ scenario_id }) => scenario_id)).toEqual(["b", "c", "d"]);
  });

  it.runIf(tools)("scans again only what Trivy saw without its values", { timeout: 120_000 }, async () => {
    const study = studyWith({
      "generated/simple/m/s/main.tf": ROOTS["dev/main.tf"],
      "generated/simple/m/s/terraform.tfvars": `cidr = ${OPEN}`,
      "generated/simple/m/t/main.tf": bucket("a"),
      "generated/simple/m/t/variables.tf": VARIABLE,
    });
    await scanStudy(study);
    const scans = SCANS.read(study.root);
    const store = openStore(study.store, "scans");
    const older = scans.map(({ given_values: _, ...scan }) => scan);
    SCANS.write(study.root, older);
    for (const { content, scanner, rules } of scans) {
      const key = hashOf([content, scanner, rules]);
      const stored = store.get(key);
      store.put(key, { ...stored, result: { ...stored.result, given_values: undefined } });
    }
    expect((await measure(study)).notices).toEqual([expect.stringMatching(/tfvars.*: generated\/simple\/m\/s\. /)]);
    expect(await scanStudy(study)).toMatchObject({ wanted: 1, scanned: 1 });
    expect(SCANS.read(study.root)).toEqual(scans);
    expect(await scanStudy(study)).toMatchObject({ wanted: 0 });
  });

  it("never overwrites an edit, even one that only removes a line", () => {
    const { study, main } = oldStudy();
    const edited = excerpt.replace("  replicas: 5", "");
    writeAtomic(main, edited);
    extractAgain(study);
    expect(readText(main)).toBe(edited);
  });

  it.runIf(tools)("extracts them again before a scan", { timeout: 120_000 }, async () => {
    const { study } = oldStudy();
    await runPhases(study, ["scan"], { method: "corrected" });
    const scan = SCANS.read(study.root).find(({ artifact_id }) => artifact_id === "simple/m/s");
    expect(scan.findings.map(({ rule_id }) => rule_id)).toContain("KSV-0017");
  });
});

const cases = shared("data/replies.jsonl");
it.runIf(cases)("gives the outside cases their expected values", async () => {
  const study = studyWith();
  await importOutputs(study, [cases]);
  await structural(study);
  for (const line of readFileSync(cases, "utf8").trim().split("\n")) {
    const { scenario_id, expected } = JSON.parse(line);
    const { status, metrics } = ARTIFACTS.read(study.root).find((one) => one.scenario_id === scenario_id);
    const folder = join(study.root, "generated/imported/chat", scenario_id);
    const code = filesUnder(folder)
      .flatMap((path) => (path === "reply.json" ? [] : readText(join(folder, path))))
      .join("");
    const has = [...expected.has, ...expected.lacks].filter((text) => code.includes(text));
    expect(
      { status, resource_count: metrics?.resource_count ?? null, has, lacks: expected.lacks },
      scenario_id,
    ).toEqual(expected);
  }
});
