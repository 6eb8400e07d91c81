import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { PACKAGE_ROOT, writeAtomic } from "../../src/base/files.ts";
import { runPhases } from "../../src/cli/phases.ts";
import { withDatabase } from "../../src/database/database.ts";
import { query } from "../../src/index.ts";
import { currentStamp } from "../../src/measure/stamp.ts";
import { measure, structural } from "../../src/measure/structural.ts";
import { lacksDetails } from "../../src/scan/details.ts";
import { exportStudy } from "../../src/study/copy-study.ts";
import { studyAt } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";

const vpc = (name) => `resource "aws_vpc" "${name}" {}\n`;
const TOTALS = "SELECT count(*) AS artifacts, sum(resource_count) AS resources FROM artifacts";
const remove = (path) => (root) => rmSync(join(root, path), { recursive: true });
const write = (path, text) => (root) => writeAtomic(join(root, path), text);

async function measuredStudy() {
  const paths = ["generated/simple/m", "human_reference/answers"].flatMap((folder) =>
    ["a", "b"].map((id) => `${folder}/${id}/main.tf`),
  );
  const prompts = JSON.stringify(["a", "b"].map((id) => ({ id, tool: "Terraform", prompt: `Task ${id}.` })));
  const files = Object.fromEntries(paths.map((path, index) => [path, vpc(`v${index}`)]));
  const study = emptyStudy({ ...files, "prompts/scenarios.json": prompts });
  await structural(study);
  return study;
}

function listen() {
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  onTestFinished(() => vi.restoreAllMocks());
  return () => spies.flatMap((spy) => spy.mock.calls.map(([text]) => text)).join("");
}

test.each([
  ["an edit", write("generated/simple/m/a/main.tf", vpc("x") + vpc("y")), 4, 5],
  ["an edit of the same size", write("generated/simple/m/a/main.tf", 'variable "aaaaaaaaaaa" {}\n'), 4, 3],
  ["a new attempt", write("generated/simple/n/a/main.tf", vpc("x")), 5, 5],
  ["a deleted attempt", remove("generated/simple/m/a"), 3, 3],
  ["a deleted file", remove("generated/simple/m/a/main.tf"), 4, 3],
  ["a deleted answer", remove("human_reference/answers/a"), 3, 3],
  ["a renamed label", (root) => renameSync(join(root, "generated/simple/m"), join(root, "generated/simple/n")), 4, 4],
])("query follows %s", async (_, change, artifacts, resources) => {
  const study = await measuredStudy();
  expect(currentStamp(study)).toBeDefined();
  change(study.root);
  expect(currentStamp(study)).toBeUndefined();
  expect(await query(study.root, TOTALS)).toEqual([{ artifacts, resources }]);
  expect(currentStamp(study)).toBeDefined();
});

test("a deletion shows in a study that has no store", async () => {
  const { root } = await measuredStudy();
  for (const path of [".store", "generated/simple/m/a", "human_reference/answers/b"]) remove(path)(root);
  expect(await query(root, TOTALS)).toEqual([{ artifacts: 2, resources: 2 }]);
});

test("a model whose files have all gone still counts, and every query says so", async () => {
  const { root } = await measuredStudy();
  const said = listen();
  remove("generated/simple")(root);
  await query(root, TOTALS);
  expect(await query(root, TOTALS)).toEqual([{ artifacts: 4, resources: 4 }]);
  expect(said().match(/forget m/g)).toHaveLength(2);
});

test("an export keeps its measurements beside the user's own files, and says nothing", async () => {
  const root = scratch();
  exportStudy(await measuredStudy(), root);
  write("generated/simple/own/a/main.tf", vpc("own"))(root);
  write("human_reference/answers/c/main.tf", vpc("own"))(root);
  expect((await measure(studyAt(root))).notices).toEqual([]);
  expect(await query(root, TOTALS)).toEqual([{ artifacts: 6, resources: 6 }]);
});

test.each([
  ["an edit", write("generated/simple/m/a/main.tf", vpc("x"))],
  ["a deletion", remove("human_reference/answers/a")],
  ["another setting", write("study.yaml", "housekeeping: false")],
])("after %s, report and a query of its tables ask for statistics", async (_, change) => {
  const { root } = await measuredStudy();
  listen();
  const run = (phase) => runPhases(studyAt(root), [phase], { method: "corrected" });
  await run("statistics");
  change(root);
  await expect(run("report")).rejects.toThrow("--phase statistics");
  await expect(query(root, "FROM Funnel")).rejects.toThrow("--phase statistics");
  await run("statistics");
  expect(await query(root, "FROM funnel")).not.toEqual([]);
});

test("a copy of older shipped measurements takes the present ones, where the content is the same", async () => {
  const [scan, other] = SCANS.read(PACKAGE_ROOT).filter(({ findings }) => findings?.some(({ detail }) => detail));
  const [artifact, changed] = [scan, other].map((one) =>
    ARTIFACTS.read(PACKAGE_ROOT).find(({ artifact_id }) => artifact_id === one.artifact_id),
  );
  const olderScan = (one) => ({ ...one, findings: one.findings.map(({ detail: _, ...finding }) => finding) });
  const older = ({ parser_version: _, required_types: __, unmet: ___, resources, ...row }) => ({
    ...row,
    resources: resources.map(({ references: _, ...block }) => block),
  });
  const study = emptyStudy();
  ARTIFACTS.write(study.root, [older(artifact)]);
  SCANS.write(study.root, [olderScan(scan)]);
  expect((await measure(study)).notices).toEqual([]);
  expect([ARTIFACTS.read(study.root), SCANS.read(study.root)]).toEqual([[artifact], [scan]]);

  ARTIFACTS.write(study.root, [{ ...older(changed), content: "other" }]);
  SCANS.write(study.root, [{ ...olderScan(other), content: "other" }]);
  expect((await measure(study)).notices).toEqual([expect.stringMatching(/without details.*--scanner kics/)]);
  expect(SCANS.read(study.root).filter(lacksDetails)).toHaveLength(1);
  expect(await withDatabase(study, {}, async ({ hasDetails }) => hasDetails)).toBe(false);
});

test("an attempt that moves to another set is not called gone", async () => {
  const study = await measuredStudy();
  const said = listen();
  remove("generated/simple/m/a")(study.root);
  write("generated/complex/m/a/main.tf", vpc("v0"))(study.root);
  expect(await query(study.root, TOTALS)).toEqual([{ artifacts: 4, resources: 4 }]);
  expect(said()).not.toContain("Gone");
});

test("answers still count when their prompt takes over the id of another", async () => {
  const { root } = await measuredStudy();
  listen();
  write("prompts/scenarios.json", JSON.stringify([{ id: "b", tool: "Terraform", prompt: "Task a." }]))(root);
  const pairs = await query(root, "SELECT count(*) AS size FROM artifacts GROUP BY scenario_id");
  expect(pairs).toEqual([{ size: 2 }, { size: 2 }]);
});
