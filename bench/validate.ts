// Times Terraform validation beside one plain `tofu validate` per artifact: npx tsx bench/validate.ts STUDY
// STUDY must have its templates. Both sides run one job. Exits 1 below ten times the throughput, or if a verdict differs.
import { existsSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { groupBy } from "../src/base/collections.ts";
import { writeAtomic } from "../src/base/files.ts";
import { parseArtifact } from "../src/formats/parse.ts";
import { readArtifact } from "../src/formats/read-artifact.ts";
import { seeded, shuffled } from "../src/stats/random.ts";
import { openStudy } from "../src/study/study.ts";
import { ARTIFACTS } from "../src/study/tables.ts";
import { runConfined, withWorkspace } from "../src/tools/confine.ts";
import { findTofu } from "../src/validate/install-validators.ts";
import { type Attempt, decide, type Report } from "../src/validate/opentofu.ts";
import { validateBatch } from "../src/validate/validate-batch.ts";

const BATCH = 200;
const PLAIN = 25;

const tofu = findTofu();
if (!process.argv[2] || !tofu) {
  console.error("Usage: npx tsx bench/validate.ts STUDY, after `iac-secbench setup --all`");
  process.exit(2);
}
const { root } = openStudy(process.argv[2]);
const present = ARTIFACTS.read(root).filter(
  ({ status, format, scenario_id, path }) =>
    status === "ok" && format === "terraform" && scenario_id && existsSync(join(root, path)),
);
const sample = shuffled([...groupBy(present, ({ content }) => content).values()], seeded(1, "bench/validate"))
  .slice(0, BATCH)
  .map(([artifact]) => readArtifact(join(root, artifact.path)));

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await work(), (performance.now() - start) / 1000];
}

const plainSeconds: number[] = [];

/** Runs `init` once per set of provider versions, off the clock, and then a plain `validate` for each module. */
async function runPlain(attempts: Attempt[]): Promise<Report[]> {
  const reports = new Map<Attempt, Report>();
  for (const group of groupBy(attempts, ({ versions }) => JSON.stringify(versions)).values()) {
    await withWorkspace(async (workspace) => {
      const file = join(workspace, "out", "main.tf");
      const run = (...args: string[]) => runConfined(tofu.program, workspace, ["-chdir=out", ...args]);
      const pins = Object.entries(group[0].versions).map(([name, one]) => `${name} = { version = "${one}" }\n`);
      writeAtomic(file, `terraform {\nrequired_providers {\n${pins.join("")}}\n}\n`);
      const init = await run("init", "-backend=false", `-plugin-dir=${tofu.mirror}`);
      if (init.exitCode !== 0) throw new Error(init.stderr);
      for (const attempt of group) {
        writeAtomic(file, attempt.module.files[0].text);
        const [{ stdout }, seconds] = await timed(() => run("validate", "-json"));
        plainSeconds.push(seconds);
        const diagnostics: Record<string, string>[] = JSON.parse(stdout).diagnostics;
        const errors = diagnostics.filter(({ severity }) => severity === "error");
        // A plain run does not tell whether it reached a provider, so only the status is compared.
        reports.set(attempt, { errors: errors.map((one) => `${one.summary}: ${one.detail}`), askedProvider: true });
      }
    });
  }
  return attempts.map((attempt) => reports.get(attempt));
}

const [ours, seconds] = await timed(() => validateBatch({ format: "terraform", artifacts: sample }));
const parsed = await Promise.all(sample.slice(0, PLAIN).map(parseArtifact));
const plain = await decide(
  parsed.flatMap((one) => (one.status === "ok" ? one.template : [])),
  runPlain,
);
const each = { ours: seconds / sample.length, plain: plainSeconds.reduce((a, b) => a + b) / plainSeconds.length };
const same = plain.filter(({ status }, index) => status === ours[index].status).length;
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[1].toFixed(1)}`);
console.table(
  plain.map((one, index) => ({ plain: Object.values(one).join(": "), ours: Object.values(ours[index]).join(": ") })),
);
console.log(`One plain validate: ${each.plain.toFixed(2)} s (mean of ${plainSeconds.length} runs, without init)`);
console.log(
  `Ours: ${each.ours.toFixed(3)} s per artifact (${sample.length}; with parsing, start-up and second versions)`,
);
console.log(`${(each.plain / each.ours).toFixed(1)} times the throughput; ${same} of ${plain.length} verdicts equal`);
if (each.plain < 10 * each.ours || same < plain.length) process.exitCode = 1;
