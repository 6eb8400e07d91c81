// Times a cold scan beside two other ways of running Checkov and Trivy: npm run bench -- [FOLDER...] [options]
// A folder is a study or any tree of templates. docs/performance.md has the method. Exits 1 if a target is missed.
import { existsSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { distinct, groupBy } from "../src/base/collections.ts";
import { entriesOf, PACKAGE_ROOT, writeAtomic } from "../src/base/files.ts";
import { runOrThrow, withScratch } from "../src/base/process.ts";
import { aligned, print } from "../src/base/terminal.ts";
import { parseArtifact } from "../src/formats/parse.ts";
import { findArtifacts, readArtifact } from "../src/formats/read-artifact.ts";
import { EXTENSIONS, type Template } from "../src/formats/template.ts";
import { toolsFor } from "../src/scan/find-tools.ts";
import { blockAt } from "../src/scan/scan-result.ts";
import type { Tool } from "../src/scan/scanner.ts";
import { SCANNERS } from "../src/scan/scanners/index.ts";
import { seeded, shuffled } from "../src/stats/random.ts";
import { SCANS } from "../src/study/tables.ts";
import { runConfined, withWorkspace } from "../src/tools/confine.ts";
import { seconds, timedRun } from "./timed.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    format: { type: "string" },
    sample: { type: "string", default: "12" },
    scale: { type: "string", default: "10" },
  },
});
const tools = await toolsFor(["checkov", "trivy"]);
if (tools.some(({ runner }) => runner !== "native")) throw new Error("The benchmark needs native scanners.");
/** Trivy's result for this rule changes between two runs on one file. */
const UNREPEATABLE = "AWS-0004";

interface Sample {
  path: string;
  /** The published pipeline scans each model's folder, or each repository, in one run. */
  group: string;
  template: Template;
}

/** The artifacts of one file that parse, so that every way scans the same ones. */
async function samplesIn(folder: string, format: string | undefined): Promise<Sample[]> {
  const isStudy = entriesOf(join(folder, "generated"), "folder").length > 0;
  const samples: Sample[] = [];
  for (const path of findArtifacts(folder)) {
    const parsed = await parseArtifact(readArtifact(path));
    if (parsed.status !== "ok" || parsed.template.files.length > 1 || (format && parsed.format !== format)) continue;
    const scenario = statSync(path).isDirectory() ? path : dirname(path);
    samples.push({ path: relative(folder, path), group: isStudy ? dirname(scenario) : "", template: parsed.template });
  }
  return samples;
}

const nameOf = ({ template }: Sample): string =>
  `main.${template.files[0].text.trimStart().startsWith("{") ? "json" : EXTENSIONS[template.format]}`;

/** The scanner's own command on unstaged files. The flags that stop it from downloading only make it faster. */
function plainScan(tool: Tool, samples: Sample[], flags: string[]): Promise<string> {
  return withWorkspace(async (workspace) => {
    for (const [index, sample] of samples.entries())
      writeAtomic(join(workspace, "in", `${index}`, nameOf(sample)), sample.template.files[0].text);
    const args =
      tool.name === "checkov"
        ? ["-d", "in", "-o", "json", "--quiet", "--compact", "--skip-download", ...flags]
        : [
            "config",
            "in",
            "-f",
            "json",
            "--quiet",
            "--skip-check-update",
            "--skip-version-check",
            "--disable-telemetry",
          ];
    const settings = { env: { CKV_SKIP_PACKAGE_UPDATE_CHECK: "true" }, timeoutSeconds: 60 + samples.length };
    const { stdout, timedOut } = await runConfined(tool, workspace, args, settings);
    if (timedOut) throw new Error(`${tool.name}'s own command hangs on ${samples[0].path} or a file beside it.`);
    return stdout;
  });
}

/** A study of `copies` times the samples. Trailing line breaks make each copy a content of its own. */
function studyOf(root: string, samples: Sample[], copies: number): string[] {
  for (let copy = 0; copy < copies; copy++)
    for (const [index, sample] of samples.entries()) {
      const text = sample.template.files[0].text + "\n".repeat(copy);
      writeAtomic(join(root, `generated/bench/m${copy}/${index}`, nameOf(sample)), text);
    }
  return ["--study", root, "--phase", "scan", "--scanner", "checkov,trivy"];
}

async function loopOver(samples: Sample[], study: string): Promise<{ each: number; differences: string[] }> {
  const ours = new Map(SCANS.read(study).map((scan) => [`${scan.artifact_id} ${scan.scanner}`, scan]));
  const chosen = shuffled(samples, seeded(1, "bench/scan")).slice(0, Number(options.sample));
  const differences: string[] = [];
  let total = 0;
  for (const sample of chosen) {
    for (const tool of tools) {
      let report = "";
      total += await seconds(async () => {
        report = await plainScan(tool, [sample], ["--framework", sample.template.format]);
      });
      const file = sample.template.files[0].path;
      const theirs = (report ? SCANNERS[tool.name].read(JSON.parse(report)) : []).map(
        ({ rule_id, line }) => `${rule_id} ${blockAt(sample.template, { file, line })?.address ?? "(artifact)"}`,
      );
      const scan = ours.get(`bench/m0/${samples.indexOf(sample)} ${tool.name}`);
      const own = (scan.findings ?? []).map(({ rule_id, resource }) => `${rule_id} ${resource}`);
      const times = (all: string[], key: string): number => all.filter((one) => one === key).length;
      for (const key of distinct([...own, ...theirs]))
        if (times(own, key) !== times(theirs, key) && !key.startsWith(UNREPEATABLE))
          differences.push(`${sample.path}: ${key}: ours ${times(own, key)}, the loop's ${times(theirs, key)}`);
    }
  }
  return { each: total / chosen.length, differences };
}

async function benchmark(folder: string, format: string | undefined, scratch: string): Promise<void> {
  const samples = await samplesIn(folder, format);
  if (samples.length === 0) throw new Error(`${folder}: no templates of one file that parse.`);
  const study = join(scratch, "study");
  const args = studyOf(study, samples, 1);
  const [cold, rerun] = [await timedRun(args), await timedRun(args)];
  // A file that crashes one of Checkov's workers makes its batch wait for ever, so the published commands are spared those.
  const failed = new Set(
    SCANS.read(study).flatMap(({ status, artifact_id }) => (status === "failed" ? artifact_id : [])),
  );
  const harmless = samples.filter((_, index) => !failed.has(`bench/m0/${index}`));
  const batch = await seconds(async () => {
    for (const group of groupBy(harmless, (sample) => sample.group).values())
      for (const tool of tools) await plainScan(tool, group, []);
  });
  const { each, differences } = await loopOver(samples, study);
  const loop = each * samples.length;
  const scale = Number(options.scale);
  const large = scale > 1 ? await timedRun(studyOf(join(scratch, "large"), samples, scale)) : undefined;
  const fits = ({ mebibytes }: typeof cold): boolean => mebibytes === null || mebibytes < 1536;
  const rows: [string, number, string, boolean][] = [
    ["cold scan", cold.seconds, `${cold.mebibytes} MiB; ${cold.stdout}`, fits(cold)],
    [
      "a process per file (from a sample)",
      loop,
      `${(loop / cold.seconds).toFixed(1)} times`,
      loop >= 30 * cold.seconds,
    ],
    ["the published commands", batch, `${(batch / cold.seconds).toFixed(2)} times`, batch >= cold.seconds],
    [
      "rerun",
      rerun.seconds,
      `${((100 * rerun.seconds) / cold.seconds).toFixed(1)}%; ${rerun.stdout}`,
      rerun.seconds < cold.seconds / 20,
    ],
  ];
  if (large) rows.push([`${scale} times the artifacts`, large.seconds, `${large.mebibytes} MiB`, fits(large)]);
  print(`\n${basename(folder)}: ${samples.length} artifacts`);
  print(aligned(rows.map(([what, time, note, met]) => [what, `${time.toFixed(1)} s`, met ? "" : "MISSED", note])));
  print([`Findings that differ from the loop's: ${differences.length}`, ...differences].join("\n  "));
  if (rows.some(([, , , met]) => !met)) process.exitCode = 1;
}

print(
  `${cpus().length} cores, ${cpus()[0]?.model}; ${tools.map(({ name, version }) => `${name} ${version}`).join(", ")}`,
);
for (const folder of positionals)
  await withScratch((scratch) => benchmark(resolve(process.env.INIT_CWD ?? ".", folder), options.format, scratch));
if (positionals.length === 0) {
  const corpora = join(PACKAGE_ROOT, "..", "shared", "corpora");
  if (!existsSync(corpora)) throw new Error("Name a folder of templates: npm run bench -- FOLDER");
  for (const [name, format] of [["repeat-study"], ["paper-baseline", "cloudformation"]])
    await withScratch(async (scratch) => {
      await runOrThrow("tar", ["-xJf", join(corpora, `${name}.tar.xz`), "-C", scratch]);
      await benchmark(join(scratch, name), format, scratch);
    });
}
