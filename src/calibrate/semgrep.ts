import { join } from "node:path";
import { z } from "zod";
import { groupBy, lookUp } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { filesUnder, hashOf, isFolder, PACKAGE_ROOT, readText, writeAtomic } from "../base/files.ts";
import { runOrThrow } from "../base/process.ts";
import { runConfined, withWorkspace } from "../tools/confine.ts";
import { pipInstall, pythonMounts, toolFolder } from "../tools/installers.ts";
import { type OptionalTool, stateOf, type ToolState } from "../tools/optional-tool.ts";
import { type Detector, isFailure, type Staged, type Verdict, writeStaged } from "./detector.ts";
import { nameList } from "./truth.ts";

const VERSION = "1.190.0";
/** pip does not find by itself the releases of these that fit together. */
const PINS = ["logging", "requests", "threading"].map((name) => `opentelemetry-instrumentation-${name}==0.66b2`);
const OUR_RULES = join(PACKAGE_ROOT, "calibration", "semgrep");
const prefix = (): string => toolFolder("semgrep", VERSION);

export const semgrep: OptionalTool = {
  name: "semgrep",
  version: VERSION,
  command: "bin/semgrep",
  async install(folder) {
    await pipInstall(folder, [`semgrep==${VERSION}`, ...PINS]);
    const sample = { id: "sample", files: [{ path: "test/a.py", text: "import os\nos.system(input())\n" }] };
    const verdict = lookUp(await scan([sample], readRules(OUR_RULES), 600), sample.id);
    if (isFailure(verdict)) throw new Error(verdict.reason);
    if (verdict.length === 0) throw new Error("its self-test found nothing");
  },
};

export const findSemgrep = (): ToolState => stateOf(semgrep);

function readRules(path: string): string[] {
  if (!isFolder(path)) return [readText(path)];
  return filesUnder(path).flatMap((name) => (/(?<!\.test)\.ya?ml$/i.test(name) ? readText(join(path, name)) : []));
}

const output = z.object({
  results: z.array(
    z.object({
      check_id: z.string(),
      path: z.string(),
      start: z.object({ line: z.number() }),
      end: z.object({ line: z.number() }),
      extra: z.object({ message: z.string(), metadata: z.object({ tags: nameList, cwe: nameList }) }),
    }),
  ),
  errors: z.array(z.object({ message: z.string().default("error"), path: z.string().optional() })),
  paths: z.object({ scanned: z.array(z.string()) }),
});

/** Its own JSON, unlike its SARIF, says which files it read. */
function scan(staged: Staged[], rules: string[], timeoutSeconds: number): Promise<Map<string, Verdict>> {
  return withWorkspace(async (workspace) => {
    writeStaged(join(workspace, "in", "src"), staged);
    for (const [at, text] of rules.entries()) writeAtomic(join(workspace, "in", "rules", `${at}.yaml`), text);
    // Without this file it skips folders such as test/ and vendor/.
    writeAtomic(join(workspace, "in", "src", ".semgrepignore"), "");
    const command = join(prefix(), "bin", "semgrep");
    const program = { runner: "native", command, mounts: await pythonMounts(join(prefix(), "bin", "python")) } as const;
    const offline = ["--metrics=off", "--disable-version-check", "--oss-only"];
    const plain = ["--no-git-ignore", "--disable-nosem", "--no-rewrite-rule-ids", "--timeout=0", "--quiet", "--json"];
    const args = ["scan", ...offline, ...plain, "--config", "in/rules", "in/src"];
    // It stops at start-up without a file of certificates, though it connects to nothing.
    const certificates = await runOrThrow(join(prefix(), "bin", "python"), ["-I", "-m", "certifi"]);
    const env = { PATH: `${join(prefix(), "bin")}:/usr/bin:/bin`, SSL_CERT_FILE: certificates.trim() };
    const { exitCode, timedOut, stdout, stderr } = await runConfined(program, workspace, args, { timeoutSeconds, env });
    const report = stdout.trimEnd().endsWith("}") ? output.parse(JSON.parse(stdout)) : undefined;
    if (exitCode !== 0 || !report) {
      const cause = timedOut ? `no result within ${timeoutSeconds} s` : (report?.errors[0]?.message ?? stderr.trim());
      return new Map(staged.map(({ id }) => [id, { state: "crashed", reason: `Semgrep: ${cause.slice(0, 300)}` }]));
    }
    const idOf = (path = ""): string | undefined => path.split("/")[2];
    const scanned = new Set(report.paths.scanned.map(idOf));
    const results = groupBy(report.results, ({ path }) => idOf(path));
    const verdictOn = (id: string): Verdict => {
      const error = report.errors.find(({ path }) => idOf(path) === id);
      if (error) return { state: "incomplete", reason: `Semgrep: ${error.message.split("\n")[0]}` };
      if (!scanned.has(id)) return { state: "unsupported", reason: "no rule is for its languages" };
      return (results.get(id) ?? []).map(({ check_id, path, start, end, extra: { message, metadata } }) => ({
        file: path.split("/").slice(3).join("/"),
        lines: [start.line, end.line],
        names: [check_id, ...metadata.tags, ...metadata.cwe],
        message,
      }));
    };
    return new Map(staged.map(({ id }) => [id, verdictOn(id)]));
  });
}

/** `path` is a file or folder of rules. */
export function semgrepDetector(name: string, path: string | undefined, timeoutSeconds: number): Detector {
  const rules = readRules(path || OUR_RULES);
  if (rules.length === 0) throw new InputError(`${path}: no rules. Give a .yaml file, or a folder of them.`);
  const { problem } = findSemgrep();
  if (problem) throw new InputError(`semgrep: ${problem}`);
  const version = `${VERSION}, rules ${hashOf(rules).slice(0, 12)}`;
  return { name, run: async (staged) => ({ version, verdicts: await scan(staged, rules, timeoutSeconds), cost: 0 }) };
}
