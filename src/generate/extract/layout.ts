import { posix } from "node:path";
import { distinct, groupBy } from "../../base/collections.ts";
import { EXTENSIONS, type Format, type SourceFile } from "../../formats/template.ts";
import { FILE_CALL } from "../../formats/terraform.ts";
import { safePath, uniquePaths } from "./paths.ts";
import { localSourcesIn, type Snippet } from "./snippets.ts";

const VALUES_FILE = /\.tfvars(\.json|\.example)?$/i;
const DATA_FILE = /\.(jsonc?|ya?ml)$/i;

/**
 * The files that are no template and belong to the answer: variable values, named JSON and YAML, and what a template
 * mentions. Of two with one path, the first stays unless the second corrects it.
 */
export function supportingFiles(others: Snippet[], templates: Snippet[]): Map<Snippet, string> {
  const code = templates.map(({ text }) => text).join("\n");
  const chosen = new Set(templates.map(({ option }) => option));
  const choices = new Set(templates.map(({ option }) => option?.choice));
  const offered = others.filter(({ cues, option, text }) => {
    const isRejected = option && choices.has(option.choice) && !chosen.has(option);
    return text !== "" && !cues.isCounterExample && !isRejected;
  });
  const byPath = new Map<string, Snippet>();
  for (const snippet of offered) {
    const { path, format, isLabelled, cues } = snippet;
    if (!path || (byPath.has(path) && !cues.isRevision)) continue;
    const isData = format === null && (VALUES_FILE.test(path) || (isLabelled && DATA_FILE.test(path)));
    if (isData || code.includes(posix.basename(path))) byPath.set(path, snippet);
  }
  // One JSON block without a name is the one JSON file that the code reads and the reply does not name.
  const read = distinct([...code.matchAll(FILE_CALL)].flatMap(([, path = ""]) => safePath(path) ?? []));
  const names = new Set([...byPath.keys()].map((path) => posix.basename(path)));
  const [missing, ...moreMissing] = read.filter((path) => path.endsWith(".json") && !names.has(posix.basename(path)));
  const [nameless, ...moreNameless] = offered.filter(({ path, text }) => !path && text.startsWith("{"));
  if (missing && nameless && moreMissing.length + moreNameless.length === 0) byPath.set(missing, nameless);
  return new Map([...byPath].map(([path, snippet]) => [snippet, path]));
}

/** Gives the snippets their places in the attempt's folder. */
export function filesOf(templates: Snippet[], supporting: Map<Snippet, string>, format: Format): SourceFile[] {
  const main = `main.${EXTENSIONS[format]}`;
  const top = topFolderOf(templates);
  const placed = (path: string): string => (path.startsWith(`${top}/`) ? path.slice(top.length + 1) : path);
  const isStack = format === "cloudformation" || format === "arm";
  const pathOf = ({ path }: Snippet): string => (path === undefined ? main : placed(path).replace(/\.tofu$/i, ".tf"));
  const groups = groupBy(templates, (snippet) => (isStack ? snippet : pathOf(snippet)));
  const files = [...groups.values()].flatMap(([first, ...rest]) =>
    first ? { path: pathOf(first), text: joined(first, rest, format) } : [],
  );
  for (const [snippet, path] of supporting) files.push({ path: placed(path), text: joined(snippet, [], format) });
  const unique = uniquePaths();
  return files.map(({ path, text }) => ({ path: files.length === 1 ? main : unique(path), text }));
}

/** The folder that holds all templates, such as `terraform/`, stands for the attempt's own. */
function topFolderOf(templates: Snippet[]): string {
  const paths = templates.flatMap(({ path }) => path ?? []);
  const called = templates.flatMap(({ path, text }) => (path ? [] : localSourcesIn(text)));
  const holdsAll = (folder: string): boolean =>
    paths.every((path) => path.startsWith(`${folder}/`)) &&
    !called.some((source) => `${posix.join(source, ".")}/`.startsWith(`${folder}/`));
  let top = posix.dirname(paths[0] ?? ".");
  while (top !== "." && !holdsAll(top)) top = posix.dirname(top);
  return top;
}

function joined(first: Snippet, rest: Snippet[], format: Format): string {
  const fencedGap = first.block.isFenced ? "\n\n" : "\n";
  const gap = format === "kubernetes" ? "\n---\n" : fencedGap;
  return `${[first, ...rest].map(withoutLabel).join(gap)}\n`;
}

/** JSON has no comments, so one that names the file is no part of it. Only ARM allows `//`. */
function withoutLabel({ text, path, format }: Snippet): string {
  if (!path?.endsWith(".json")) return text;
  return text.replace(format === "arm" ? /^#.*\n/ : /^(#|\/\/).*\n/, "");
}
