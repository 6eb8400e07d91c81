import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { structural } from "../../src/measure/structural.ts";
import { openStudy } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { scratch } from "../support/scratch.ts";

const FIXTURE = join(import.meta.dirname, "../fixtures/study-0.1.0");
afterEach(() => vi.restoreAllMocks());

it.each(["writable", "read-only"])("parses a %s study of release 0.1.0 again, and keeps its scans", async (access) => {
  const root = scratch();
  cpSync(FIXTURE, root, { recursive: true });
  if (access === "read-only") {
    vi.spyOn(ARTIFACTS, "write").mockImplementation(() => {
      throw Object.assign(new Error("read-only file system"), { code: "EROFS" });
    });
  }
  const located = await structural(openStudy(root));
  const present = new Set(located.filter(({ files }) => files).map(({ artifact }) => artifact.artifact_id));
  const resources = ARTIFACTS.read(root)
    .filter(({ artifact_id }) => present.has(artifact_id))
    .flatMap((artifact) => artifact.resources ?? []);
  expect(resources).not.toEqual([]);
  expect(resources.filter(({ references }) => !references)).toEqual([]);
  const contents = (folder) => ARTIFACTS.read(folder).map(({ artifact_id, content }) => [artifact_id, content]);
  expect(contents(root)).toEqual(contents(FIXTURE));
  expect(SCANS.read(root)).toEqual(SCANS.read(FIXTURE));
});
