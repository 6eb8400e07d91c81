// Times structural, statistics and report on a study and on ten times as much: npx tsc && npx tsx bench/size.ts [STUDY]
// docs/performance.md has the method. Exits 1 above 1.2 times the time per copy, or at 2 GiB. Linux only.
import { cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { groupBy } from "../src/base/collections.ts";
import { PACKAGE_ROOT, writeAtomic } from "../src/base/files.ts";
import { writeJson } from "../src/base/json.ts";
import { withScratch } from "../src/base/process.ts";
import { aligned, notify, print } from "../src/base/terminal.ts";
import { contentHash } from "../src/formats/read-artifact.ts";
import { inventory } from "../src/measure/inventory.ts";
import { LOCK_FILE } from "../src/study/lock.ts";
import { readScenarios, scenarioFileName } from "../src/study/scenarios.ts";
import { readSources, writeSources } from "../src/study/sources.ts";
import { openStudy } from "../src/study/study.ts";
import { ARTIFACTS, SCANS, VERDICTS } from "../src/study/tables.ts";
import { type Usage, usageOfRun } from "./timed.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { times: { type: "string", default: "10" }, keep: { type: "string" } },
});

const source = openStudy(positionals[0] ?? PACKAGE_ROOT);
const scenarios = readScenarios(source);
const artifacts = new Map(ARTIFACTS.read(source.root).map((row) => [row.artifact_id, row]));
const listed = inventory(source, scenarios);

/** A copy is of new scenarios and new units, by the same models and sources. */
const renamed = (path: string, copy: number): string =>
  path.replace(/^(?:generated\/)?[^/]+\/[^/]+\//, (author) => `${author}c${copy}-`);

/** Writes all but the tables, and returns the hash of each template. Trailing line breaks make each copy distinct. */
function writeText(root: string, copies: number[]): Map<string, string> {
  const contents = new Map<string, string>();
  for (const { identity, files } of listed) {
    const path = join(source.root, identity.path);
    const folderOf = (own: string): string => (existsSync(path) && statSync(path).isFile() ? dirname(own) : own);
    const [own, reply] = [files?.(), join(folderOf(path), "reply.json")];
    for (const copy of copies) {
      const folder = join(root, folderOf(renamed(identity.path, copy)));
      const longer = own?.map((file) => ({ ...file, text: file.text + "\n".repeat(copy) }));
      for (const file of longer ?? []) writeAtomic(join(folder, file.path), file.text);
      if (longer) contents.set(renamed(identity.artifact_id, copy), contentHash(longer));
      if (existsSync(reply)) writeAtomic(join(folder, "reply.json"), readFileSync(reply));
    }
  }
  for (const [set, all] of groupBy(scenarios.values(), (one) => one.set)) {
    const entries = copies.flatMap((copy) =>
      all.map((one) => ({ ...one, id: `c${copy}-${one.id}`, prompt: `${one.prompt} (${copy})` })),
    );
    writeJson(join(root, "prompts", scenarioFileName(set)), entries);
  }
  const each = <T>(make: (prefix: string) => T[]): T[] => copies.flatMap((copy) => make(`c${copy}-`));
  writeSources(
    root,
    readSources(source.root).map((one) => ({
      ...one,
      units: each((prefix) => one.units.map((unit) => prefix + unit)),
      copies: Object.fromEntries(
        each((prefix) => Object.entries(one.copies ?? {}).map((pair) => pair.map((unit) => prefix + unit))),
      ),
    })),
  );
  cpSync(join(source.root, LOCK_FILE), join(root, LOCK_FILE));
  return contents;
}

/** The source's measurements for each copy. Resources get new names, or the copies of a unit would be one family. */
function writeTables(root: string, copies: number[], contents: Map<string, string>): void {
  const write = (table, changed): void => {
    const rows = copies.flatMap((copy) =>
      table.read(source.root).map((row) => {
        const artifact_id = renamed(row.artifact_id, copy);
        const content = row.content && (contents.get(artifact_id) ?? `${copy}${row.content}`);
        return { ...row, artifact_id, content, ...changed(row, copy, (address) => `${address}${copy}`) };
      }),
    );
    table.write(root, rows);
  };
  write(ARTIFACTS, ({ path, scenario_id, family, resources }, copy, named) => ({
    path: renamed(path, copy),
    scenario_id: scenario_id && `c${copy}-${scenario_id}`,
    family: family.startsWith("human/") ? renamed(family, copy) : family.replace("/", `/c${copy}-`),
    resources: resources?.map((block) => ({ ...block, address: named(block.address) })) ?? null,
  }));
  write(SCANS, ({ findings, unexamined }, _, named) => ({
    findings: findings?.map((one) => ({ ...one, resource: named(one.resource), users: one.users?.map(named) })) ?? null,
    unexamined: unexamined.map(named),
  }));
  write(VERDICTS, () => ({}));
}

async function measure(root: string, times: number): Promise<Map<string, Usage>> {
  const copies = Array.from({ length: times }, (_, copy) => copy);
  const usages = new Map<string, Usage>();
  const time = async (label: string, phase = label): Promise<void> => {
    usages.set(label, await usageOfRun(["--study", root, "--phase", phase]));
    notify(`${times}x ${label}: ${JSON.stringify(usages.get(label))}`);
  };
  const contents = writeText(root, copies);
  await time("structural");
  writeTables(root, copies, contents);
  await time("structural again", "structural");
  await time("statistics");
  await time("report");
  const rows = ARTIFACTS.read(root);
  const families = new Set(rows.map(({ family }) => family)).size;
  const page = (statSync(join(root, "report.html")).size / 1e6).toFixed(1);
  print(
    `${times}x: ${rows.length} artifacts, ${contents.size} with text, ${families} families; report.html ${page} MB`,
  );
  if (rows.length !== times * artifacts.size) throw new Error("The copies do not add up. Analyse the study first.");
  return usages;
}

await withScratch(async (scratch) => {
  const [folder, times] = [options.keep ?? scratch, Number(options.times)];
  if (options.keep && existsSync(folder)) throw new Error(`${folder} exists. Name a new folder.`);
  print(`Node ${process.version}; ${cpus().length} cores, ${cpus()[0]?.model}`);
  const [small, large] = [await measure(join(folder, "small"), 1), await measure(join(folder, "large"), times)];
  const rows = [...small].map(([label, one]) => {
    const many = large.get(label);
    const isMet = many.seconds <= 1.2 * times * one.seconds && many.mebibytes < 2048;
    if (!isMet) process.exitCode = 1;
    const both = (key: keyof Usage): string =>
      `${one[key].toFixed(1)} to ${many[key].toFixed(1)} (${(many[key] / one[key]).toFixed(1)}x)`;
    return [label, both("seconds"), both("cpuSeconds"), `${one.mebibytes} to ${many.mebibytes}`, isMet ? "" : "MISSED"];
  });
  print(aligned([["phase", "wall s", "CPU s", "peak MiB", ""], ...rows]));
});
