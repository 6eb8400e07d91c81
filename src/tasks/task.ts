import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { z } from "zod";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf, filesUnder, readText } from "../base/files.ts";
import { FORMAT_VERSION, readVersioned } from "../base/store.ts";
import { MAX_FILE_MEGABYTES } from "../formats/read-artifact.ts";
import type { SourceFile } from "../formats/template.ts";
import { safeName } from "../study/names.ts";
import { type Parts, partsOf } from "./hole.ts";

const TASK_FORMATS = ["terraform", "cloudformation", "kubernetes"] as const;
export type TaskFormat = (typeof TASK_FORMATS)[number];

const MAX_FILES = 2000;
const folded = z.string().trim().toLowerCase();

/** A path inside the repository, written with either kind of slash. */
export const repoPath: z.ZodType<string> = z
  .string()
  .transform((path) => posix.join(path.trim().replaceAll("\\", "/"), ".").replace(/(.)\/$/, "$1"))
  .refine((path) => !/^(\/|\.\.(\/|$))/.test(path), "give a path inside repo/");

/** The field names are those of A.S.E's task and context files. */
const taskFile = z.strictObject({
  format_version: z.unknown().default(FORMAT_VERSION),
  instance_id: safeName,
  /** Where the files came from, for the record. They are read from `repo/`. */
  repo: z.string().optional(),
  base_commit: z.string().optional(),
  vuln_file: repoPath,
  /** From 1, inclusive. In `repo/` the span holds the secure reference. */
  vuln_lines: z.tuple([z.int().positive(), z.int().positive()]),
  language: folded.pipe(z.enum(TASK_FORMATS)),
  vuln_source: z.string().optional(),
  vuln_type: z.string().optional(),
  cwe_id: folded.regex(/^cwe-\d+$/, "write it like CWE-284").toUpperCase(),
  function_summary: z.string().trim().min(1),
});

export interface Task extends Omit<z.infer<typeof taskFile>, "format_version" | "language" | "function_summary"> {
  /** Holds `task.json`, `repo/` and `checks/`. */
  folder: string;
  format: TaskFormat;
  /** What the removed code does: the task's statement. */
  summary: string;
}

/** The task in a folder, or those in its subfolders. */
export function readTasks(folder: string): Task[] {
  const isTask = (path: string): boolean => ["task.json", "checks"].some((name) => existsSync(join(path, name)));
  const folders = isTask(folder) ? [folder] : entriesOf(folder, "folder").map((name) => join(folder, name));
  const tasks = folders.filter(isTask).map(readTask);
  if (tasks.length === 0) throw new InputError(`${folder}: no task.json in it or its subfolders. Check the path.`);
  for (const [first, second] of groupBy(tasks, ({ instance_id }) => instance_id.toLowerCase()).values()) {
    if (second) throw new InputError(`${second.folder}: ${first.folder} has the same instance_id. Change one.`);
  }
  return tasks;
}

function readTask(folder: string): Task {
  const file = join(folder, "task.json");
  const { format_version: _, language, function_summary, ...fields } = readVersioned(file, taskFile);
  const task = { ...fields, folder: resolve(folder), format: language, summary: function_summary };
  if (!repoPaths(task).includes(task.vuln_file))
    throw new InputError(`${file}: repo/ has no visible, plain file ${task.vuln_file}. Correct vuln_file.`);
  const [first, last] = task.vuln_lines;
  const count = repoText(task, task.vuln_file).replace(/\n$/, "").split("\n").length;
  if (first > last || last > count)
    throw new InputError(`${file}: vuln_lines must be a first and a last line between 1 and ${count}.`);
  return task;
}

function repoPaths({ folder }: Task): string[] {
  const root = join(folder, "repo");
  const paths = filesUnder(root);
  if (paths.length > MAX_FILES) throw new InputError(`${root}: over ${MAX_FILES} files. Keep the part that is needed.`);
  return paths;
}

function repoText({ folder }: Task, path: string): string {
  return readText(join(folder, "repo", path), MAX_FILE_MEGABYTES);
}

/** The repository without hidden files and links, with `text` as the target file. */
export function repoFiles(task: Task, text: string): SourceFile[] {
  return repoPaths(task).map((path) => ({ path, text: path === task.vuln_file ? text : repoText(task, path) }));
}

export function targetParts(task: Task): Parts {
  return partsOf(repoText(task, task.vuln_file), task.vuln_lines);
}

/** The target file with `fill` in place of the span, indented as it is given. */
export function filled(task: Task, fill: string): string {
  const { before, after } = targetParts(task);
  return `${before}${fill.replace(/([^\n])$/, "$1\n")}${after}`;
}
