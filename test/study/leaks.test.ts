import { afterEach, expect, test, vi } from "vitest";
import { csvText } from "../../src/base/csv.ts";
import { runOrThrow } from "../../src/base/process.ts";
import { withoutFindings } from "../../src/scan/scan-result.ts";
import { exportStudy } from "../../src/study/copy-study.ts";
import { SCANS } from "../../src/study/tables.ts";
import { scratch } from "../support/scratch.ts";
import { emptyStudy } from "../support/study.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["Trivy stopped: open /home/a user/my study/main.tf: denied", "Trivy stopped: open (path): denied"],
  ["ENOENT, open '/tmp/scratch-1/in'", "ENOENT, open '(path)'"],
  ["cannot run C:\\Users\\a user\\kics.exe now", "cannot run (path) now"],
  ["at file:///opt/tool/main.js:3", "at (path):3"],
  ["modules/net/main.tf: 1 / 2 of https://example.com/a", "modules/net/main.tf: 1 / 2 of https://example.com/a"],
])("the reason %j is stored and exported as %j", (reason, shared) => {
  expect(withoutFindings("failed", reason).result.reason).toBe(shared);
  const study = emptyStudy();
  const folder = scratch();
  SCANS.write(study.root, [{ artifact_id: "simple/m/s", reason }]);
  exportStudy(study, folder);
  expect(SCANS.read(folder)).toEqual([{ artifact_id: "simple/m/s", reason: shared }]);
});

test("a program that we start gets its settings, and no key of any name", async () => {
  for (const name of ["OPENAI_API_KEY", "MY_GATEWAY", "GOOGLE_API_KEY", "DOCKER_PASSWORD"])
    vi.stubEnv(name, "withheld");
  for (const name of ["DOCKER_CONTEXT", "GIT_SSH_COMMAND", "no_proxy"]) vi.stubEnv(name, "given");
  const values = JSON.parse(await runOrThrow(process.execPath, ["-p", "JSON.stringify(Object.values(process.env))"]));
  expect(values).not.toContain("withheld");
  expect(values.filter((value) => value === "given")).toHaveLength(3);
});

test("no control character but a tab or a line feed reaches a table", () => {
  expect(csvText(["name"], [{ name: "a\x1b[2Jb\x9b\x07\rc" }])).toBe('name\n"a\uFFFD[2Jb\uFFFD\uFFFD\nc"\n');
});
