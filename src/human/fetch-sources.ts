import { copyFileSync, existsSync, lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { inheritedEnvironment } from "../base/environment.ts";
import { InputError, messageOf } from "../base/errors.ts";
import { entriesOf, isFolder } from "../base/files.ts";
import { runOrThrow, withScratch } from "../base/process.ts";
import { notify } from "../base/terminal.ts";
import { contentHash, readArtifact } from "../formats/read-artifact.ts";
import { adoptBaseline } from "../measure/adopt-baseline.ts";
import { readSources, type Source } from "../study/sources.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS } from "../study/tables.ts";

interface FetchOptions {
  /** Only these sources. */
  names?: string[];
  /** `NAME=LOCATION` for one source, or a folder that holds sources by name. A location is a URL, clone or plain copy. */
  from?: string[];
}

/** Restores the text of human sources and checks it against the stored hashes. Returns the names that failed. */
export async function fetchSources(study: Study, { names = [], from = [] }: FetchOptions = {}): Promise<string[]> {
  adoptBaseline(study);
  const sources = readSources(study.root);
  const named = from.flatMap((entry) => /^([^=/\\]+)=/.exec(entry)?.[1] ?? []);
  const unknown = [...names, ...named].find((name) => !sources.some((source) => source.name === name));
  if (unknown)
    throw new InputError(`No source is called "${unknown}". There are: ${sources.map(({ name }) => name).join(", ")}.`);
  const hashes = new Map(ARTIFACTS.read(study.root).map(({ artifact_id, content }) => [artifact_id, content]));
  const failed: string[] = [];
  for (const source of sources.filter(({ name }) => names.length === 0 || names.includes(name))) {
    const { name, units, repository } = source;
    const target = join(study.root, "human_reference", name);
    const differing = (folder: string): string[] => {
      const folders = new Set(units.map((unit) => join(folder, unit)));
      return units.filter((unit) => {
        const path = join(folder, unit);
        const expected = hashes.get(`human/${name}/${unit}`);
        return (
          !existsSync(path) || (expected && contentHash(readArtifact(path, (one) => folders.has(one))) !== expected)
        );
      });
    };
    if (differing(target).length === 0) continue;
    const location =
      from.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ??
      from.map((folder) => join(folder, name)).find(existsSync) ??
      repository;
    try {
      if (!location) throw new Error("it has no repository; name a copy with --from");
      await withScratch(async (scratch) => {
        const copy = join(scratch, "units");
        copyUnits(await checkedOut(source, location, scratch), copy, units);
        const [first, ...others] = differing(copy);
        if (first)
          throw new Error(`${first} and ${others.length} more units are absent or differ from what was measured`);
        copyUnits(copy, target, units);
      });
      notify(`${name}: ${units.length} units restored.`);
    } catch (error) {
      notify(`${name} (${location}): ${messageOf(error)}`);
      failed.push(name);
    }
  }
  return failed;
}

/** A folder with the source's units at its pinned commit. Other files of a large repository are not transferred. */
async function checkedOut({ commit, units }: Source, location: string, scratch: string): Promise<string> {
  const isLocal = existsSync(location);
  if (isLocal && !existsSync(join(location, ".git")) && !existsSync(join(location, "objects"))) return location;
  if (!commit) throw new Error("it has no pinned commit");
  const folder = join(scratch, "checkout");
  const env = { ...inheritedEnvironment(), GIT_TERMINAL_PROMPT: "0", GIT_LFS_SKIP_SMUDGE: "1" };
  const git = (args: string[], input?: string): Promise<string> =>
    runOrThrow("git", ["-C", folder, ...args], { env, input });
  const saving = isLocal ? ["--shared"] : ["--filter=blob:none", "--depth=1"];
  await runOrThrow("git", ["clone", "--quiet", "--no-checkout", ...saving, "--", location, folder], { env });
  if (!isLocal) await git(["fetch", "--quiet", "--depth=1", "origin", commit]);
  const patterns = units.map((unit) => (unit === "." ? "/*.tf" : `/${unit.replace(/[\\*?[]/g, "\\$&")}`));
  await git(["sparse-checkout", "set", "--no-cone", "--stdin"], [...patterns, "/LICEN?E*", "/NOTICE*"].join("\n"));
  await git(["checkout", "--quiet", commit]);
  return folder;
}

/** Copies file units, the `.tf` files of module units, and the licence. Links are left behind. */
function copyUnits(from: string, to: string, units: string[]): void {
  const filesOf = (unit: string): string[] =>
    isFolder(join(from, unit))
      ? entriesOf(join(from, unit), "file").flatMap((name) => (name.endsWith(".tf") ? join(unit, name) : []))
      : [unit].filter((file) => lstatSync(join(from, file), { throwIfNoEntry: false })?.isFile());
  for (const file of [
    ...units.flatMap(filesOf),
    ...entriesOf(from, "file").filter((name) => /^(licen[cs]e|notice)/i.test(name)),
  ]) {
    mkdirSync(dirname(join(to, file)), { recursive: true });
    copyFileSync(join(from, file), join(to, file));
  }
}
