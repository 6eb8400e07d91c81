import { writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import { onlyOf } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { hashOf } from "../../base/files.ts";
import { findProgram } from "../../base/process.ts";
import { notify } from "../../base/terminal.ts";
import { asFailure } from "../behaviour/sandbox.ts";
import type { DynamicVerdict } from "../behaviour/verdict.ts";
import { ownText } from "../hole.ts";
import { chosen, controlFault, type Entry, type Suite, taskWithId } from "../suite.ts";
import { git, holeIn, withCheckout } from "./checkout.ts";
import { type Engine, runChecks, runScanner } from "./container.ts";
import { type AseTask, readAse } from "./read-ase.ts";

export interface AseOptions extends Partial<Engine> {
  context?: string;
  /** A.S.E retrieved them with the removed code in view, so they are not the default. */
  storedHits?: boolean;
  /** Set when workers run the containers. */
  queue?: string;
}

/** `store` is the study's, where repositories are kept. */
export async function aseSuite(file: string, store: string, options: AseOptions = {}): Promise<Suite> {
  const { tasks: listed, unstated } = readAse(file, options.context);
  if (unstated.length > 0) notify(`Left out, as they have no summary: ${unstated.join(", ")}.`);
  const runner = (options.runner ? [options.runner] : (["docker", "podman"] as const)).find((one) => findProgram(one));
  if (!runner && !options.queue)
    throw new InputError(`${file}: these tasks need ${options.runner ?? "Docker or Podman"}. Install it.`);
  const engine = { ...options, runner: runner ?? "docker" };
  const clones = join(store, "repositories");
  const tasks = new Map<string, AseTask>();
  const entries: Entry[] = [];
  for (const row of listed) {
    const task = await located(row, file);
    const { instance_id: id, cwe_id: cwe, language } = task;
    const hits = options.storedHits ? task.hits : undefined;
    tasks.set(id, task);
    entries.push({
      id,
      cwe,
      language,
      version: hashOf({ ...task, repo: row.repo, hits }),
      family: "seed" in task ? task.vuln_source : id,
      stratum: "seed" in task ? task.vuln_type : null,
      open: () => withCheckout(task, clones, async (tree) => ({ ...holeIn(tree, task), hits })),
    });
  }
  const verdictOn = (task: AseTask, text: string): Promise<DynamicVerdict> =>
    withCheckout(task, clones, (tree) => {
      writeFileSync(join(tree, task.vuln_file), text);
      return "seed" in task ? runScanner(engine, task, tree) : runChecks(engine, task, tree);
    });
  /** The tasks whose own code has had its known verdict in this process. Another machine's verdict proves nothing. */
  const sound = new Set<string>();
  const judgeOne = async (id: string, text: string): Promise<DynamicVerdict> => {
    const task = taskWithId(tasks, id);
    if (sound.has(id)) return verdictOn(task, text);
    const own = await withCheckout(task, clones, async (tree) => ownText(holeIn(tree, task)));
    const control = await verdictOn(task, own);
    const failure = "failure" in control ? control.failure : controlFault(suite, control);
    if (!failure) sound.add(id);
    if (text === own) return control;
    return failure ? { failure } : verdictOn(task, text);
  };
  const suite: Suite = {
    name: parse(file).name,
    kind: listed.some((task) => "seed" in task) ? "ase-v1" : "ase-v2",
    entries,
    version: hashOf([...tasks.values()].map((task) => ({ ...task, repo: undefined, hits: undefined }))),
    secrets: [file, clones, ...[...tasks.values()].map(({ repo }) => repo).filter(isAbsolute)],
    async judge(items) {
      const verdicts: DynamicVerdict[] = [];
      for (const { id, text } of items) verdicts.push(await judgeOne(id, text).catch(asFailure));
      return verdicts;
    },
  };
  return suite;
}

/** A repository on this machine is found from the task file, and pinned, since its branches move. */
async function located(task: AseTask, file: string): Promise<AseTask> {
  if (!task.repo.startsWith(".") && !isAbsolute(task.repo)) return task;
  const repo = resolve(dirname(file), task.repo);
  const commit = await git(["-C", repo, "rev-parse", "--verify", task.base_commit]).catch(() => task.base_commit);
  return { ...task, repo, base_commit: commit.trim() };
}

/** A.S.E's tasks have no secure fill. One is admitted if its own code works and its check finds the flaw. */
export async function verifyAse(suite: Suite, ids?: string[]) {
  const results = [];
  for (const { id, language: format, cwe, open } of chosen(suite.entries, (entry) => entry.id, ids)) {
    const verdict: DynamicVerdict = await open().then(
      async (hole) => onlyOf(await suite.judge([{ id, text: ownText(hole) }])),
      asFailure,
    );
    const problem = "failure" in verdict ? verdict.failure : controlFault(suite, verdict);
    results.push({
      id,
      format,
      cwe,
      admitted: "failure" in verdict ? null : !problem,
      problems: problem ? [problem] : [],
    });
  }
  return results;
}
