import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, join, posix, relative } from "node:path";
import { distinct } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf, filesUnder, hashOf, isFolder, readText } from "../base/files.ts";
import { NOT_READ } from "./limits.ts";
import { guessFormat } from "./parse.ts";
import { loneFile, type SourceFile } from "./template.ts";
import { CODE_FILE, FILE_CALL, TERRAFORM_BLOCK, UNFOLLOWED_LINK } from "./terraform.ts";

/** For a template, or all the files of a module. CloudFormation takes 1 MB and ARM 4 MB. */
export const MAX_FILE_MEGABYTES = 8;

const MODULE_FILE = /\.(tf|tf\.json|tofu)$|(^terraform|\.auto)\.tfvars(\.json)?$/i;
const ARM_PARAMETERS = /"\$schema"\s*:\s*"[^"]*deploymentParameters\.json/i;
const DOCUMENT_FILE = /\.(ya?ml|jsonc?|template|cfn)$/i;
const MAIN_DOCUMENT = /^main\.(ya?ml|json)$/i;
const KUSTOMIZATION = /(^|\/)kustomization\.ya?ml$/i;
const LOCAL_SOURCE = /\bsource\s*=\s*"(\.\.?\/[^"$]*)"/g;

/** Identifies an artifact's content. A single file's name, encoding and line ends make no difference. */
export function contentHash(files: SourceFile[]): string {
  return hashOf(loneFile(files)?.text ?? files);
}

/**
 * The files of one artifact: a file, a Terraform module with the local modules and `file()` targets inside its
 * folder, or a folder that holds one template. `isSeparate` names subfolders that are artifacts of their own.
 */
export function readArtifact(path: string, isSeparate: (folder: string) => boolean = () => false): SourceFile[] {
  if (!isFolder(path)) return [read(path, basename(path))];
  if (isModule(path)) return readModule(path, isSeparate);
  const documents = entriesOf(path, "file").filter((name) => DOCUMENT_FILE.test(name));
  const templates = documents.length > 1 ? documents.filter((name) => isTemplate(join(path, name))) : documents;
  const [template] = templates;
  if (template !== undefined && templates.length === 1) return [read(join(path, template), template)];
  const found = templates.length === 0 ? "no template" : `${templates.length} separate templates`;
  throw new InputError(`${path}: the folder holds ${found}. Name a file, or search the tree with --recursive.`);
}

/**
 * An answer to a scenario, a model's or a person's: all the Terraform in a folder and below it, or else all its
 * templates. `skipped` is a file there that is no part of it. Undefined if the folder holds no code.
 */
export function answerIn(root: string, skipped: string): { paths: string[]; read(): SourceFile[] } | undefined {
  const paths = filesUnder(root).filter((path) => path !== skipped);
  const code = paths.filter((path) => CODE_FILE.test(path));
  if (code.length > 0) {
    const folders = distinct([".", ...code.map((path) => posix.dirname(path))]);
    return { paths, read: () => readModule(root, (path) => path === join(root, skipped), folders) };
  }
  // A main file is the answer even if it looks like no format, and it comes first.
  const main = paths.filter((path) => MAIN_DOCUMENT.test(path)).slice(0, 1);
  const others = paths.filter((path) => DOCUMENT_FILE.test(path) && !KUSTOMIZATION.test(path) && !main.includes(path));
  const templates = [...main, ...others.filter((path) => isTemplate(join(root, path)))];
  const readAll = (): SourceFile[] => {
    let length = 0;
    return templates.map((path) => {
      const file = read(join(root, path), path, length);
      length += file.text.length;
      return file;
    });
  };
  return templates.length > 0 ? { paths, read: readAll } : undefined;
}

/** Paths of the artifacts in a tree. A local module inside its caller's folder is part of the caller. */
export function findArtifacts(root: string): string[] {
  if (!isFolder(root)) return [root];
  const called = new Set<string>();
  const search = (folder: string): string[] => {
    const own = isModule(folder) && !called.has(realpathSync(folder)) ? [folder] : [];
    for (const module of own)
      for (const { path } of readModule(module, () => false))
        if (CODE_FILE.test(path)) called.add(realpathSync(join(module, posix.dirname(path))));
    const files = entriesOf(folder, "file").map((name) => join(folder, name));
    const below = entriesOf(folder, "folder").filter((name) => name !== "node_modules");
    return [
      ...own,
      ...files.filter((file) => DOCUMENT_FILE.test(file) && isTemplate(file)),
      ...below.flatMap((name) => search(join(folder, name))),
    ];
  };
  return search(root);
}

/** What is too large becomes a result, not an error, so that it stops no other artifact. */
function read(file: string, path: string, alreadyRead = 0): SourceFile {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const cause = `over the limit of ${MAX_FILE_MEGABYTES} MiB for an artifact`;
  return { path, text: alreadyRead + size > MAX_FILE_MEGABYTES * 2 ** 20 ? NOT_READ + cause : readText(file) };
}

/** Links are listed too: Terraform follows them. */
function moduleFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && !entry.name.startsWith(".") && MODULE_FILE.test(entry.name))
    .map(({ name }) => name)
    .sort();
}

function isModule(folder: string): boolean {
  return moduleFiles(folder).some((name) => CODE_FILE.test(name));
}

/** A template over the size limit is still found, so that it is refused and not passed over. */
function isTemplate(file: string): boolean {
  if (statSync(file).size > 8 * MAX_FILE_MEGABYTES * 2 ** 20) return false;
  // The signs of a format start a line, which they do not in minified JSON.
  const text = readText(file).replace(/, ?"/g, ',\n"');
  return !ARM_PARAMETERS.test(text) && ![null, "terraform"].includes(guessFormat(text));
}

/** Provisioners and some resources have a `source` too. */
function moduleBlocks(code: string): string {
  const starts = [...code.matchAll(TERRAFORM_BLOCK)];
  return starts
    .flatMap((start, at) => (start[1] === "module" ? code.slice(start.index, starts[at + 1]?.index) : []))
    .join("\n");
}

/** Reads the modules in `tops`, and those that they call. Each folder is read once, by however many links it is reached. */
function readModule(root: string, isSeparate: (path: string) => boolean, tops = ["."]): SourceFile[] {
  const realPath = (path: string): string => relative(realpathSync(root), realpathSync(join(root, path)));
  /** Whatever a path or link says, nothing outside the folder is read. */
  const inside = (path: string): boolean => {
    if (path.startsWith("..") || !existsSync(join(root, path))) return false;
    const real = realPath(path);
    return !real.startsWith("..") && !isAbsolute(real);
  };
  const files = new Map<string, SourceFile>();
  let length = 0;
  const add = (path: string): SourceFile => {
    const known = files.get(path);
    if (known) return known;
    const file = read(join(root, path), path, length);
    files.set(path, file);
    length += file.text.length;
    return file;
  };
  const folders = new Map(tops.map((folder) => [realPath(folder), folder]));
  for (const folder of folders.values()) {
    for (const file of moduleFiles(join(root, folder)).map((name) => posix.join(folder, name))) {
      if (!inside(file)) {
        files.set(file, { path: file, text: UNFOLLOWED_LINK });
        continue;
      }
      const code = add(file).text.replace(/^[ \t]*(?:(?:#|\/\/).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S])))/gm, "");
      const named = (pattern: RegExp, text: string): string[] => {
        const written = [...text.matchAll(pattern)].flatMap(([, path]) => path ?? []);
        return distinct(written.map((path) => posix.join(folder, path).replace(/\/$/, ""))).filter(inside);
      };
      for (const path of named(FILE_CALL, code)) {
        const stat = statSync(join(root, path));
        if (stat.isFile() && stat.size < 2 ** 20 && !MODULE_FILE.test(path) && !isSeparate(join(root, path))) add(path);
      }
      for (const path of named(LOCAL_SOURCE, moduleBlocks(code))) {
        const real = realPath(path);
        const isOwn = !isSeparate(join(root, path)) && !isSeparate(join(root, real));
        if (isFolder(join(root, path)) && !folders.has(real) && isOwn) folders.set(real, path);
      }
    }
  }
  return [...files.values()];
}
