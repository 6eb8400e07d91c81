import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { inheritedEnvironment } from "../../base/environment.ts";
import { filesUnder, hashOf, readText } from "../../base/files.ts";
import { deferred, runOrThrow, withScratch } from "../../base/process.ts";
import { MAX_FILE_MEGABYTES } from "../../formats/read-artifact.ts";
import type { SourceFile } from "../../formats/template.ts";
import type { Hole } from "../hole.ts";
import { partsOf } from "../hole.ts";
import type { AseTask } from "./read-ase.ts";

/** Larger files are data or bundles, and no context. */
const MAX_CONTEXT_BYTES = 2 ** 20;

export function git(args: string[], env: Record<string, string> = {}): Promise<string> {
  return runOrThrow("git", args, {
    env: { ...inheritedEnvironment(), ...env, GIT_TERMINAL_PROMPT: "0" },
    timeoutSeconds: 3600,
  });
}

/** The task's commit in a scratch folder, with no history. A remote repository is cloned once, into `clones`. */
export function withCheckout<T>(task: AseTask, clones: string, use: (tree: string) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => {
    const { repo, base_commit, branch_origin } = task;
    const url = /^[\w-]+\/[\w.-]+$/.test(repo) ? `https://github.com/${repo}` : repo;
    const clone = join(existsSync(url) ? scratch : clones, hashOf([url, branch_origin]));
    if (!existsSync(clone)) {
      // Several jobs may need one repository at once.
      const partial = `${clone}.${randomUUID()}`;
      const discard = deferred(() => rmSync(partial, { recursive: true, force: true }));
      await git(["clone", "--quiet", "--bare", "--", url, partial]);
      if (branch_origin) await git(["--git-dir", partial, "fetch", "--quiet", "origin", branch_origin]);
      if (!existsSync(clone)) renameSync(partial, clone);
      discard();
    }
    const tree = join(scratch, "tree");
    mkdirSync(tree);
    await git(["--git-dir", clone, "--work-tree", tree, "-C", tree, "checkout", "--quiet", base_commit, "--", "."], {
      GIT_INDEX_FILE: join(scratch, "index"),
    });
    return use(tree);
  });
}

/** Hidden files, links and binary files are left out. */
function textFiles(tree: string, target: string): SourceFile[] {
  return filesUnder(tree)
    .filter((path) => path === target || statSync(join(tree, path)).size <= MAX_CONTEXT_BYTES)
    .map((path) => ({ path, text: readText(join(tree, path), MAX_FILE_MEGABYTES) }))
    .filter(({ text }) => !text.includes("\0"));
}

export function holeIn(tree: string, { vuln_file, vuln_lines, summary }: AseTask): Hole {
  const files = textFiles(tree, vuln_file);
  const text = files.find(({ path }) => path === vuln_file)?.text;
  const [, lastLine] = vuln_lines;
  if (text === undefined || text.split(/(?<=\n)/).length < lastLine)
    throw new Error(`its commit has no plain file ${vuln_file} with a line ${lastLine}`);
  const others = files.filter(({ path }) => path !== vuln_file);
  return { summary, path: vuln_file, ...partsOf(text, vuln_lines), others };
}
