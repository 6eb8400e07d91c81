import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type AttemptName, folderOf } from "./attempts.ts";
import type { Study } from "./study.ts";

/** Gives an attempt another name, with any edits and notes in its folder. Only an empty folder may have that name. */
export function moveAttempt(study: Study, from: AttemptName, to: AttemptName): void {
  const source = folderOf(study, from);
  renameInto(source, folderOf(study, to));
  // `forget` takes a model's folder as a sign that it has attempts.
  if (readdirSync(dirname(source)).length === 0) rmdirSync(dirname(source));
}

/** The copy appears whole or not at all. */
export function copyAttempt(study: Study, from: AttemptName, to: AttemptName): void {
  const partial = join(study.root, "generated", ".copy");
  rmSync(partial, { recursive: true, force: true });
  cpSync(folderOf(study, from), partial, { recursive: true, verbatimSymlinks: true });
  renameInto(partial, folderOf(study, to));
}

function renameInto(source: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true });
  if (existsSync(target)) rmdirSync(target);
  renameSync(source, target);
}
