import { posix } from "node:path";
import { distinct, groupBy } from "../base/collections.ts";
import { type HclBlock, hclValues, literalOf, withSyntax } from "./hcl.ts";
import { expansionBudget, type Spend } from "./limits.ts";
import {
  type Block,
  firstFile,
  isMapping,
  type Mapping,
  ParseError,
  type SourceFile,
  type Template,
  uniqueAddresses,
  type Value,
} from "./template.ts";

/** Opens a top-level block. */
export const TERRAFORM_BLOCK: RegExp =
  /^[ \t]*(?:(resource|data|module|provider|variable|output)((?:[ \t]+"?[\p{L}\p{M}\w.-]+"?){1,2})|(terraform|locals))[ \t]*\{/gmu;

/** A call of `file` whose argument is a plain path in the module. */
export const FILE_CALL: RegExp = /\bfile\(\s*"(?:\$\{path\.module\}\/)?([^"$%\\]+)"\s*\)/g;

/** A folder with such a file is a module. */
export const CODE_FILE: RegExp = /\.(tf|tf\.json|tofu)$/i;

const POLICY = /(^|_)polic(y|ies)(_document)?$/;
const REFERENCE = /\b(?:data\.[\w-]+|local)\.[\p{L}\p{M}\w-]+/gu;

/** Override, JSON and `.tofu` files change a module in ways that are not followed, so they make its scan partial. */
function isUnread(path: string): boolean {
  return /(^|[/_])override\.tf$|\.(tf|tfvars)\.json$|\.tofu$/i.test(path);
}

/** Stands for a module's file that is a link to somewhere outside it, and makes the scan partial. */
export const UNFOLLOWED_LINK = "# A link that leaves the module's folder.\n";

/** The files that hold blocks, as opposed to variable values and the targets of `file()`. */
export function codeFiles(files: SourceFile[]): SourceFile[] {
  return files.length === 1 ? files : files.filter(({ path }) => /\.tf$/i.test(path) && !isUnread(path));
}

/** The folder of the artifact that a `module` block calls, if it stays inside. */
export function calledFolder(file: string, { attributes }: HclBlock, files: SourceFile[]): string | undefined {
  const source = literalOf(attributes.get("source"));
  if (!source || !/^\.\.?\//.test(source)) return undefined;
  const folder = posix.join(posix.dirname(file), source).replace(/\/$/, "");
  const isOther = folder !== "." && folder !== posix.dirname(file);
  return isOther && codeFiles(files).some(({ path }) => posix.dirname(path) === folder) ? folder : undefined;
}

/**
 * The resources whose policy is text that no scanner gets to see: a template, or a file that is not the artifact's.
 * People write policies so and models seldom do, so counting them as clean would favour people.
 */
export function withUnreadPolicy({ resources, files }: Template): string[] {
  const isUnseen = (expression: string, from: string): boolean => {
    const unread = expression.replace(FILE_CALL, (call, path) =>
      files.some((file) => file.path === posix.join(posix.dirname(from), path)) ? "" : call,
    );
    return /\b(template)?file\(|\.rendered\b/.test(/\$\{.*/s.exec(unread)?.[0] ?? "");
  };
  const holdsOne = (value: Value | undefined, from: string): boolean =>
    typeof value === "object" &&
    Object.entries(value ?? {}).some(([key, child]) =>
      typeof child === "string" ? POLICY.test(key) && isUnseen(child, from) : holdsOne(child, from),
    );
  return resources.filter(({ config, file }) => holdsOne(config, file)).map(({ address }) => address);
}

interface Parsed extends Block {
  keyword: string;
  config?: Mapping;
  /** What this block, or each of its locals, refers to. */
  mentions: [from: string, to: string[]][];
  calls?: string;
}

/** A local module's resources count once, under the name of its first caller. */
export async function parseTerraform(files: SourceFile[]): Promise<Template> {
  const template: Template = { format: "terraform", files, documents: [], resources: [], others: [], external: [] };
  const blocks: Parsed[] = [];
  for (const file of codeFiles(files)) {
    const values = await hclValues(file);
    template.documents.push(values);
    for (const block of await blocksOf(file, values, files)) blocks.push(block);
  }
  const unique = uniqueAddresses();
  const spend = expansionBudget(firstFile(files).path);
  const byFolder = groupBy(blocks, ({ file }) => posix.dirname(file));
  const called = new Set(blocks.map(({ calls }) => calls));
  const uncalled = [...byFolder.keys()].filter((folder) => !called.has(folder));
  // Folders that only call each other have no top, so the first stands for it.
  const roots = uncalled.length > 0 ? uncalled : [[...byFolder.keys()][0] ?? "."];
  template.roots = roots;
  const prefixes = new Map(roots.map((folder) => [folder, folder === "." || roots.length === 1 ? "" : `${folder}/`]));
  for (const [folder, prefix] of prefixes) {
    const module = byFolder.get(folder) ?? [];
    const used = usedByResources(module, spend);
    for (const { keyword, config, mentions: _, calls, ...block } of module) {
      spend(prefix.length);
      const address = unique(prefix + block.address);
      if (config) template.resources.push({ ...block, address, config });
      else
        template.others.push({
          ...block,
          address,
          users: (used.get(block.address) ?? []).map((user) => prefix + user),
        });
      if (keyword === "module" && !calls) template.external.push(address);
      if (calls && !prefixes.has(calls)) prefixes.set(calls, `${address}.`);
    }
  }
  const unread = files.filter(({ path, text }) => isUnread(path) || text === UNFOLLOWED_LINK);
  if (files.length > 1) template.external.push(...unread.map(({ path }) => path));
  return template;
}

function blocksOf({ path, text }: SourceFile, values: Mapping, files: SourceFile[]): Promise<Parsed[]> {
  const declarations = new Map<string, number>();
  return withSyntax(text, (root, blocks) => {
    const parsed = blocks.map((block): Parsed => {
      const { keyword, labels, node } = block;
      const address = (keyword === "resource" ? labels : [keyword, ...labels]).join(".");
      const span = { address, file: path, line: node.startPosition.row + 1, end_line: node.endPosition.row + 1 };
      const parts =
        keyword === "locals"
          ? [...block.attributes].map(([name, value]) => ({ from: `local.${name}`, code: value.text }))
          : [{ from: address, code: node.text }];
      const mentions: Parsed["mentions"] = parts.map(({ from, code }) => [from, code.match(REFERENCE) ?? []]);
      if (keyword !== "resource") {
        const calls = keyword === "module" ? calledFolder(path, block, files) : undefined;
        return { ...span, keyword, type: `(${keyword})`, mentions, calls };
      }
      const [type, name, extra] = labels;
      if (type === undefined || name === undefined || extra !== undefined)
        throw new ParseError(path, span.line, "a resource needs a type and a name");
      const repeat = declarations.get(address) ?? 0;
      declarations.set(address, repeat + 1);
      const bodies = ((values.resource as Mapping | undefined)?.[type] as Mapping | undefined)?.[name];
      const config = Array.isArray(bodies) && isMapping(bodies[repeat]) ? bodies[repeat] : {};
      return { ...span, keyword, type, config, mentions };
    });
    // The two parsers must agree, or a resource would be lost without a trace.
    const expected = Object.values(values.resource ?? {}).flatMap((named) => Object.values(named ?? {}).flat()).length;
    if (parsed.filter(({ config }) => config).length !== expected) {
      const line = (root.descendantsOfType("ERROR")[0]?.startPosition.row ?? 0) + 1;
      throw new ParseError(path, line, "the resource blocks cannot be told apart");
    }
    return parsed;
  });
}

/** For each `data` block, the resources that reach it directly or through locals and other `data` blocks. */
function usedByResources(module: Parsed[], spend: Spend): Map<string, string[]> {
  const edges = new Map(module.flatMap(({ mentions }) => mentions));
  const uses = module
    .filter(({ config }) => config)
    .flatMap(({ address }) => {
      const reached = new Set(edges.get(address));
      for (const name of reached) {
        const further = edges.get(name) ?? [];
        spend(further.length);
        for (const next of further) reached.add(next);
      }
      return [...reached].map((name) => ({ name, address }));
    });
  return new Map(
    [...groupBy(uses, ({ name }) => name)].map(([name, all]) => [name, distinct(all.map((use) => use.address))]),
  );
}
