import { copyFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { distinct, groupBy, itemAt } from "../../base/collections.ts";
import { entriesOf, hashOf, PACKAGE_ROOT, readText, writeAtomic } from "../../base/files.ts";
import type { Finished } from "../../base/process.ts";
import type { Format } from "../../formats/template.ts";
import { type Program, runConfined, withWorkspace } from "../../tools/confine.ts";
import { condaInstall } from "../../tools/installers.ts";
import { KNOWN_BAD } from "../known-bad.ts";
import type { Batch, Place, RawFinding, RawScan, Scanner } from "../scanner.ts";

const VERSION = "0.70.0";
const ANALYSERS = {
  terraform: "terraform",
  cloudformation: "cloudformation",
  arm: "azure-arm",
  kubernetes: "kubernetes",
};
const COVERAGE_RULE = "EXAMINED";
const COVERAGE_CHECKS: Partial<Record<Format, string>> = { terraform: "trivy-coverage.rego", arm: "trivy-read.rego" };
/** One object of this kind switches the rule on for every manifest of a run, whoever's it is. */
const RULES_OF_A_KIND: Record<string, string> = { "KSV-0039": "LimitRange", "KSV-0040": "ResourceQuota" };

const misconfiguration = z.object({
  ID: z.string(),
  AVDID: z.string().optional(),
  Title: z.string().optional(),
  Message: z.string().optional(),
  Severity: z.string().optional(),
  Status: z.string().optional(),
  CauseMetadata: z.object({ Resource: z.string(), StartLine: z.number(), EndLine: z.number() }).partial().optional(),
});
const result = z.object({
  Target: z.string().default(""),
  Class: z.string().optional(),
  Type: z.string().optional(),
  Misconfigurations: z.array(misconfiguration).nullish(),
});
const report = z
  .object({ SchemaVersion: z.number().optional(), Results: z.array(result).nullish() })
  .refine((value) => value.SchemaVersion !== undefined || value.Results !== undefined);
type Result = z.infer<typeof result>;

/** `AVD-AWS-0086` and `KSV001` of older releases are `AWS-0086` and `KSV-0001`. */
function ruleId({ ID, AVDID }: z.infer<typeof misconfiguration>): string {
  return (AVDID || ID)
    .replace(/^AVD-/, "")
    .replace(/^([A-Z]+)-?(\d+)$/, (_, prefix, number) => `${prefix}-${number.padStart(4, "0")}`);
}

function runTrivy(program: Program, workspace: string, args: string[], timeoutSeconds: number): Promise<Finished> {
  writeAtomic(join(workspace, "in", "empty.yaml"), "");
  const offline = ["--skip-check-update", "--skip-version-check", "--disable-telemetry"];
  const unconfigured = ["--config", "in/empty.yaml", "--ignorefile", "in/empty.yaml", "--timeout", "24h"];
  const all = ["config", "in/src", "--format", "json", ...offline, ...unconfigured, ...args];
  return runConfined(program, workspace, all, { timeoutSeconds, env: { GOGC: "200" } });
}

/** One artifact's part of a batch, or why Trivy did not read it. */
function rawScanOf(id: string, files: string[], batch: Batch, results: Result[], log: string): RawScan {
  const inside = (path: string): string => path.slice(id.length + 1);
  const own = results.map((one) => ({ ...one, Target: inside(one.Target) }));
  const coverage = own.flatMap((one) => one.Misconfigurations ?? []).filter(({ ID }) => ID === COVERAGE_RULE);
  const places = coverage.flatMap(({ Message }) => JSON.parse(z.string().parse(Message)) as [string, number][]);
  const read = files.filter((file) => own.some(({ Target }) => Target === file));
  if (
    log
      .split("\n")
      .some((line) => /\tERROR\t.*[Pp]ars(e|ing) (error|file)|\tERROR\t.*Error parsing/.test(line) && line.includes(id))
  ) {
    return { state: "rejected", reason: "Trivy cannot parse it" };
  }
  let examined: Place[] | "all" = "all";
  if (batch.format === "terraform") examined = places.map(([file, line]) => ({ file: inside(file), line }));
  else if (batch.format === "kubernetes") examined = read.map((file) => ({ file, line: null }));
  else if (read.length < files.length) return { state: "rejected", reason: "Trivy did not read it" };
  const texts =
    batch.format === "kubernetes" ? files.map((file) => readText(join(batch.workspace, "in", "src", id, file))) : [];
  const hasKind = (kind: string): boolean => texts.some((text) => text.split("\n").includes(`kind: ${kind}`));
  const isOwn = (rule: string): boolean =>
    rule !== COVERAGE_RULE && (!RULES_OF_A_KIND[rule] || hasKind(RULES_OF_A_KIND[rule]));
  const Results = own.map((one) => ({
    ...one,
    Misconfigurations: one.Misconfigurations?.filter((found) => isOwn(ruleId(found))),
  }));
  return { state: "done", report: { SchemaVersion: 2, Results }, examined };
}

export const trivy: Scanner = {
  name: "trivy",
  version: VERSION,
  image: { reference: `docker.io/aquasec/trivy:${VERSION}`, command: "trivy" },
  batchSize: 200,
  keepsRemoteSources: false,
  ignoresValues: true,
  knownAnswers: { terraform: ["AWS-0026"], cloudformation: ["AWS-0026"], arm: ["AZU-0008"], kubernetes: ["KSV-0017"] },

  install: (prefix) => condaInstall(prefix, [`trivy=${VERSION}`]),

  native: async (command) => ({
    runner: "native",
    command,
    mounts: [dirname(command), dirname(dirname(realpathSync(command)))].filter((path) => path !== "/"),
  }),

  identify: (program) =>
    withWorkspace(async (workspace) => {
      for (const { path, text } of Object.values(KNOWN_BAD)) writeAtomic(join(workspace, "in", "src", path), text);
      // Passes list every rule that is built in.
      const listed = await runTrivy(program, workspace, ["--include-non-failures"], 300);
      if (listed.exitCode !== 0) throw new Error(listed.stderr.trim().split("\n").at(-1));
      const rules = report
        .parse(JSON.parse(listed.stdout))
        .Results?.flatMap((one) => one.Misconfigurations?.map(ruleId) ?? []);
      const stated = /Version: v?(\S+)/.exec((await runConfined(program, workspace, ["--version"])).stdout)?.[1];
      // The conda-forge build calls itself "dev"; its package record has the version.
      const records = program.mounts.flatMap((prefix) => entriesOf(join(prefix, "conda-meta"), "file"));
      const packaged = records.map((name) => /^trivy-([\d.]+)-/.exec(name)?.[1]).find(Boolean);
      return {
        version: (stated === "dev" && packaged) || stated || "unknown",
        fingerprint: hashOf(distinct(rules ?? []).sort()),
      };
    }),

  async scan(tool, batch, done) {
    const { workspace, format, artifacts, timeoutSeconds } = batch;
    const reading =
      format === "terraform"
        ? ["--raw-config-scanners", "terraform"]
        : ["--file-patterns", `${ANALYSERS[format]}:\\.(yaml|json)$`];
    const coverage = COVERAGE_CHECKS[format];
    if (coverage) {
      copyFileSync(join(PACKAGE_ROOT, "assets", coverage), join(workspace, "in", "coverage.rego"));
      reading.push("--config-check", "in/coverage.rego", "--check-namespaces", "user");
    }
    const limit = timeoutSeconds + artifacts.size;
    const { exitCode, stdout, stderr, timedOut } = await runTrivy(
      tool,
      workspace,
      ["--misconfig-scanners", ANALYSERS[format], ...reading],
      limit,
    );
    const alone = artifacts.size === 1 ? [...artifacts.keys()][0] : undefined;
    if (exitCode !== 0) {
      const panicked = /^(panic|fatal error: stack overflow)/m.test(stderr);
      const reason = timedOut ? `no result within ${limit} s` : `Trivy stopped: ${stderr.trim().split("\n").at(-1)}`;
      if (alone)
        done(alone, panicked ? { state: "rejected", reason: "Trivy crashed" } : { state: "interrupted", reason });
      return;
    }
    const results = (report.parse(JSON.parse(stdout)).Results ?? []).filter(({ Target }) => Target !== ".");
    const byArtifact = groupBy(results, ({ Target }) => alone ?? itemAt(Target.split("/"), 0));
    // Findings with no file merge across artifacts, so only smaller batches can tell whose they are.
    if ([...byArtifact].some(([id, all]) => !artifacts.has(id) && all.some((one) => one.Misconfigurations?.length)))
      return;
    for (const [id, files] of artifacts) done(id, rawScanOf(id, files, batch, byArtifact.get(id) ?? [], stderr));
  },

  read(stored): RawFinding[] {
    return (report.parse(stored).Results ?? [])
      .filter(({ Target }) => !/(^|[\\/])\.terraform[\\/]/.test(Target))
      .flatMap(({ Target, Misconfigurations }) =>
        (Misconfigurations ?? [])
          .filter(({ Status }) => Status !== "PASS")
          .map((found) => ({
            rule_id: ruleId(found),
            title: found.Title ?? "",
            severity: found.Severity?.toUpperCase() ?? null,
            file: Target.replaceAll("\\", "/") || null,
            line: found.CauseMetadata?.StartLine || null,
          })),
      );
  },
};
