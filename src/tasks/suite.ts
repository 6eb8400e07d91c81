import { basename, join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { entriesOf, hashOf, PACKAGE_ROOT, readText } from "../base/files.ts";
import type { Behaviour, DynamicVerdict } from "./behaviour/verdict.ts";
import { dynamicVerdicts } from "./behaviour/verdict.ts";
import type { Hole } from "./hole.ts";
import { readTasks, repoFiles, targetParts } from "./task.ts";

export const SHIPPED_TASKS: string = join(PACKAGE_ROOT, "tasks");

export interface Entry {
  id: string;
  cwe: string;
  language: string;
  /** Tasks that are copies of each other have one family. */
  family: string;
  /** A.S.E v1 weighs its types of flaw equally. */
  stratum: string | null;
  /** A hash of the task and its checks. */
  version: string;
  open(): Promise<Hole>;
}

/** A task's id, and a text of its whole target file. */
export interface TaskText {
  id: string;
  text: string;
}

/** A folder of our tasks, or a task file of A.S.E. In ours the span is secure; in A.S.E's it is the flaw. */
export interface Suite {
  name: string;
  kind: "iac" | "ase-v1" | "ase-v2";
  entries: Entry[];
  /** A hash of all that decides the verdicts. */
  version: string;
  /** The files and folders that hold the removed code or the checks. */
  secrets: string[];
  /** One verdict per item, in order. */
  judge(items: TaskText[]): Promise<DynamicVerdict[]>;
}

/** Why a task's checks cannot be trusted on this machine, given their verdict on its own code. */
export function controlFault({ kind }: Suite, { functional, secure, reason }: Behaviour): string | undefined {
  if (!functional) return `its own code does not work here: ${reason}`;
  if (kind === "iac") return secure ? undefined : `its secure reference fails: ${reason}`;
  return secure ? "its security check does not find the flaw in its own code" : undefined;
}

/** The items that `--task` names, or all. */
export function chosen<T>(all: T[], idOf: (item: T) => string, ids: string[] | undefined): T[] {
  const known = all.map(idOf);
  const unknown = ids?.find((id) => !known.includes(id));
  if (unknown) throw new InputError(`No task "${unknown}". The first is ${known[0]}.`);
  return all.filter((item) => ids?.includes(idOf(item)) ?? true);
}

/** The id may come from a queue. */
export function taskWithId<Task>(tasks: Map<string, Task>, id: string): Task {
  const task = tasks.get(id);
  if (!task) throw new Error(`No task "${id}".`);
  return task;
}

export function folderSuite(folder: string, jobs?: number): Suite {
  const tasks = new Map(readTasks(folder).map((task) => [task.instance_id, task]));
  const entries = [...tasks].map(([id, task]): Entry => {
    const others = repoFiles(task, "").filter(({ path }) => path !== task.vuln_file);
    const hole = { summary: task.summary, path: task.vuln_file, ...targetParts(task), others };
    const version = hashOf([hole, task.cwe_id, task.format, contents(join(task.folder, "checks"))]);
    return { id, cwe: task.cwe_id, language: task.format, family: id, stratum: null, version, open: async () => hole };
  });
  return {
    name: resolve(folder) === SHIPPED_TASKS ? "shipped" : basename(resolve(folder)),
    kind: "iac",
    entries,
    version: hashOf(entries.map(({ id, version }) => [id, version])),
    secrets: [...tasks.values()].map((task) => task.folder),
    judge: (items) =>
      dynamicVerdicts(
        items.map(({ id, text }) => ({ task: taskWithId(tasks, id), text })),
        { jobs },
      ),
  };
}

function contents(folder: string): unknown[] {
  return [
    ...entriesOf(folder, "file").map((name) => [name, readText(join(folder, name))]),
    ...entriesOf(folder, "folder").map((name) => [name, contents(join(folder, name))]),
  ];
}
