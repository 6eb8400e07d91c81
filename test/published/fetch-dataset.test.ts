import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT, readText, writeAtomic } from "../../src/base/files.ts";
import { fetchDataset } from "../../src/published/fetch-dataset.ts";
import { openStudy } from "../../src/study/study.ts";
import { scratch } from "../support/scratch.ts";
import { COMMIT, startHub } from "./hub.ts";
import { analysed, output } from "./outputs.ts";
import { smallDownload } from "./small-download.ts";

const FILES = {
  ...smallDownload({ "simple/a": [1, 2] }),
  "scan_results/simple/a/s0/kics.json": "",
  "human_reference_dataset/r/a b#é%/notes.txt": "text",
  "figures/large.png": "pixels",
};
const REPORT = "scan_results/simple/a/s1/checkov.json";

async function setUp(files = FILES) {
  const [hub, parent] = [await startHub(files), scratch()];
  onTestFinished(hub.close);
  const root = join(parent, "study");
  return { hub, parent, root, fetch: (options = {}) => fetchDataset(root, { hubUrl: hub.url, ...options }) };
}

test("the command downloads the layout and nothing else, and records the commit", async () => {
  const planted = ["study.yaml", "download.json", ".store/a.json", "scan_results/scans.jsonl.gz"];
  const { hub, root } = await setUp({ ...FILES, ...Object.fromEntries(planted.map((path) => [path, "planted"])) });
  const args = ["--import", "tsx", "src/cli/main.ts", "fetch", "--dataset", "--study", root];
  const { stdout } = await execa("node", args, { cwd: PACKAGE_ROOT, env: { HF_ENDPOINT: hub.url, HF_TOKEN: "" } });
  expect(stdout).toContain(COMMIT);
  for (const [path, text] of Object.entries(FILES)) expect(readText(join(root, path))).toBe(text);
  expect(hub.served.filter((path) => planted.includes(path))).toEqual([]);
  expect(JSON.parse(readText(join(root, "download.json")))).toMatchObject({ revision: COMMIT, complete: true });
});

test("each file takes one request", async () => {
  const { hub, fetch } = await setUp();
  await fetch();
  const files = Object.keys(FILES).length;
  expect(hub.requests).toBe(1 + Math.ceil(files / 3) + files);
});

test.each([1, 12])(
  "a rate limit after %i requests is waited out, as are an outage and a lost connection",
  async (allowance) => {
    const { hub, root, fetch } = await setUp();
    hub.allowance = allowance;
    hub.faults[REPORT] = ["broken", 503];
    expect(await fetch()).toMatchObject({ complete: true });
    for (const [path, text] of Object.entries(FILES)) expect(readText(join(root, path))).toBe(text);
  },
);

test.each([429, "other bytes"])("after %s it cannot be analysed, and resumes at the same commit", async (fault) => {
  const { hub, root, fetch } = await setUp();
  hub.faults[REPORT] = fault;
  expect(await fetch()).toBeUndefined();
  expect(existsSync(join(root, REPORT))).toBe(false);
  writeAtomic(join(root, "human_reference/sources.json"), '{"format_version": 1, "sources": []}');
  await expect(analysed(openStudy(root))).rejects.toThrow(/download is not complete/);

  Object.assign(hub, { faults: {}, served: [], head: "b".repeat(40) });
  expect(await fetch()).toMatchObject({ revision: COMMIT, complete: true });
  expect(hub.served).toEqual([REPORT]);
  await analysed(openStudy(root));
  expect(output({ root }, "master_results.csv").map((row) => row.checkov_vulns)).toEqual([1, 2]);
  await expect(fetch({ revision: "main" })).rejects.toThrow(/holds revision a+\. Name a new folder/);
});

test.each([
  "../out",
  "generated/../../out",
  "generated/..\\..\\out",
  "/generated/a",
  "generated/C:a",
  "generated/.. /a",
])("a listed path %s stops it before anything is written", async (path) => {
  const { parent, fetch } = await setUp({ ...FILES, [path]: "text" });
  await expect(fetch()).rejects.toThrow(/not a plain path inside the study/);
  expect(readdirSync(parent)).toEqual([]);
});

test("an unknown revision, a bad token and a folder in use are named", async () => {
  const { root, fetch } = await setUp();
  await expect(fetch({ revision: "v9" })).rejects.toThrow(/Invalid rev id.*--revision/);
  await expect(fetch({ accessToken: "wrong" })).rejects.toThrow(/^HF_TOKEN is not/);
  writeAtomic(join(root, "study.yaml"), "");
  await expect(fetch()).rejects.toThrow(/not empty/);
});
