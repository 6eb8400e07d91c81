import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { entriesOf, PACKAGE_ROOT, writeAtomic } from "../base/files.ts";
import { LOCK_FILE } from "./lock.ts";
import { SOURCES_FILE } from "./sources.ts";
import type { Study } from "./study.ts";
import { withoutLocalPaths } from "./table-file.ts";

function assertEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith("."))) {
    throw new InputError(`${resolve(folder)}: not empty. Name a new or empty folder.`);
  }
}

function copy(from: string, to: string, paths: string[]): void {
  for (const path of paths)
    if (existsSync(join(from, path))) writeAtomic(join(to, path), readFileSync(join(from, path)));
}

function filesIn(root: string, folder: string, pattern: RegExp): string[] {
  return entriesOf(join(root, folder), "file").flatMap((name) => (pattern.test(name) ? `${folder}/${name}` : []));
}

/** Copies all that an analysis needs and nothing else: no prompts, replies, templates, raw reports or model settings. */
export function exportStudy({ root, config }: Study, folder: string): void {
  assertEmpty(folder);
  const tables = ["generated", "scan_results", "human_reference"].flatMap((name) =>
    filesIn(root, name, /\.jsonl\.gz$/),
  );
  for (const path of tables) writeAtomic(join(folder, path), withoutLocalPaths(join(root, path)));
  copy(root, folder, [SOURCES_FILE, LOCK_FILE, "generation_usage.jsonl"]);
  const scanners = config.scanners ? `scanners: [${config.scanners.join(", ")}]\n` : "";
  const housekeeping = config.housekeeping ? "" : "housekeeping: false\n";
  writeAtomic(join(folder, "study.yaml"), `version: 1\n${scanners}${housekeeping}seed: ${config.seed}\n`);
}

/** Starts a study with our scenario suite. */
export function initStudy(folder: string): void {
  assertEmpty(folder);
  copy(PACKAGE_ROOT, folder, filesIn(PACKAGE_ROOT, "prompts", /^scenarios.*\.json$/));
  writeAtomic(join(folder, "study.yaml"), readFileSync(join(PACKAGE_ROOT, "assets", "study.yaml")));
}
