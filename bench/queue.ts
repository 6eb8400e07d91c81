// Costs per artifact on a queue, and tables against a local run's: npx tsx bench/queue.ts STUDY, after `npx tsc -p .`
// IAC_SECBENCH_QUEUE names a server. It and the machine must be idle. Linux only.
// docs/workers.md has the figures. Exits 1 if the tables differ.
import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { distinct } from "../src/base/collections.ts";
import { PACKAGE_ROOT } from "../src/base/files.ts";
import { withScratch } from "../src/base/process.ts";
import { aligned, print } from "../src/base/terminal.ts";
import { connect } from "../src/queue/connection.ts";
import { SCANNER_NAMES } from "../src/scan/scanner.ts";
import { ARTIFACTS } from "../src/study/tables.ts";
import { timedRun } from "./timed.ts";

const [source, url] = [process.argv[2], process.env.IAC_SECBENCH_QUEUE];
if (!source || !url) throw new Error("Give a study whose templates are there, and set IAC_SECBENCH_QUEUE.");
delete process.env.IAC_SECBENCH_QUEUE;
const STEPS = [["validate"], ...SCANNER_NAMES.map((name) => ["scan", "--scanner", name])];

/** A process's own CPU seconds, and those of its children that have ended. */
function cpuOf(pid: number | undefined): { own: number; children: number } {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15).map(Number);
  return { own: (ticks[0] + ticks[1]) / 100, children: (ticks[2] + ticks[3]) / 100 };
}

/** The whole machine's. A process's own account would miss the tools, as nobody waits for the inside of a sandbox. */
function machineCpu(): number {
  return cpus().reduce((total, { times }) => total + times.user + times.nice + times.sys, 0) / 1000;
}

const filesIn = (root: string): string[] =>
  readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => statSync(join(root, path)).isFile());

const redis = await connect(url);
const worker = execa(process.execPath, [join(PACKAGE_ROOT, "dist/cli/main.js"), "worker", "--queue", url]);
for await (const line of createInterface(worker.stderr)) if (line.startsWith("Taking jobs")) break;
worker.stderr.resume();

await withScratch(async (scratch) => {
  const [local, queued] = [join(scratch, "local"), join(scratch, "queued")] as const;
  for (const root of [local, queued]) {
    cpSync(source, root, { recursive: true });
    await timedRun(["structural", "--study", root]);
  }
  const own = ARTIFACTS.read(queued).filter(({ origin, status }) => origin === "model" && status === "ok");
  const { length: count } = distinct(own.map(({ content }) => content));
  const meters = async (): Promise<number[]> => [
    machineCpu(),
    cpuOf(worker.pid).own,
    cpuOf(process.pid).children,
    Number(/total_net_input_bytes:(\d+)/.exec(await redis.info("stats"))[1]) / 1000,
    filesIn(queued).reduce((total, path) => total + statSync(join(queued, path)).size, 0) / 1000,
  ];
  const rows = [["step", "local s", "queued s", "all CPU s", "worker's own", "coordinator's", "sent kB", "disk kB"]];
  for (const step of STEPS) {
    const alone = await timedRun([...step, "--study", local]);
    const before = await meters();
    const spread = await timedRun([...step, "--study", queued, "--queue", url]);
    const each = (await meters()).map((value, at) => ((value - before[at]) / count).toPrecision(2));
    rows.push([step.at(-1), alone.seconds.toFixed(1), spread.seconds.toFixed(1), ...each]);
  }
  print(`${aligned(rows)}\nThe first two are for all ${count} distinct artifacts, and the rest for each.`);
  for (const root of [local, queued]) await timedRun(["statistics", "--study", root]);
  const tables = distinct([local, queued].flatMap(filesIn)).filter((path) => /\.(csv|gz)$|lock\.json$/.test(path));
  const differing = tables.filter((path) => !readFileSync(join(local, path)).equals(readFileSync(join(queued, path))));
  print(`${tables.length} tables, of which differ: ${differing.join(", ") || "none"}`);
  process.exitCode = differing.length > 0 ? 1 : 0;
});
worker.kill();
await worker.catch(() => {});
redis.disconnect();
