import { createRequire } from "node:module";
import type { Node, Parser } from "web-tree-sitter";
import { itemAt } from "../base/collections.ts";
import { pasteHint } from "../base/errors.ts";
import { MAX_NESTING } from "../base/json.ts";
import { parsedOnThread } from "./hcl-thread.ts";
import { tooDeep } from "./limits.ts";
import { type Mapping, ParseError, type SourceFile, type Value } from "./template.ts";

/** HashiCorp's parser needs hundreds of bytes of memory for each byte of code. */
const MAX_MEGABYTES = 2;

export interface HclBlock {
  keyword: string;
  labels: string[];
  node: Node;
  attributes: Map<string, Node>;
}

let parser: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init();
  const grammar = createRequire(import.meta.url).resolve("@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm");
  return new Parser().setLanguage(await Language.load(grammar));
}

function isDeeperThan(levels: number, value: Value | undefined): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
}

/** Values, from HashiCorp's own parser. It alone decides whether a file is HCL. */
export async function hclValues({ path, text }: SourceFile): Promise<Mapping> {
  if (text.length > MAX_MEGABYTES * 2 ** 20)
    throw new ParseError(path, 1, `over the limit of ${MAX_MEGABYTES} MiB for a Terraform file`);
  const answer = await parsedOnThread(`${text}\n`);
  if ("error" in answer) {
    if (answer.isFatal && answer.error.includes("call stack")) throw tooDeep(path, 1);
    const [, line = 1, cause = answer.error] = /file:(\d+),[\d,-]+: ([^;]*)/.exec(answer.error) ?? [];
    throw new ParseError(path, Number(line), cause + pasteHint(text));
  }
  const values: Mapping = JSON.parse(answer.json);
  if (isDeeperThan(MAX_NESTING, values)) throw tooDeep(path, 1);
  return values;
}

/** Positions, from tree-sitter, which accepts some invalid HCL. The nodes are valid only inside `use`. */
export async function withSyntax<T>(text: string, use: (root: Node, blocks: HclBlock[]) => T): Promise<T> {
  parser ??= loadParser();
  const tree = (await parser).parse(`${text}\n`);
  if (!tree) throw new Error("tree-sitter gave no syntax tree.");
  try {
    return use(tree.rootNode, partsOf(tree.rootNode, "block").map(describe));
  } finally {
    tree.delete();
  }
}

function partsOf(parent: Node, type: string): Node[] {
  const body = parent.namedChildren.find((child) => child.type === "body");
  return body?.namedChildren.filter((child) => child.type === type) ?? [];
}

function describe(node: Node): HclBlock {
  const words = labelNodes(node).map((label) => label.text.replace(/^"|"$/g, ""));
  const attributes = new Map<string, Node>();
  for (const { firstChild: name, lastNamedChild: value } of partsOf(node, "attribute")) {
    if (name && value) attributes.set(name.text, value);
  }
  return { keyword: itemAt(words, 0), labels: words.slice(1), node, attributes };
}

/** The keyword and labels of a block. */
export function labelNodes(block: Node): Node[] {
  return block.namedChildren.filter((child) => child.type === "identifier" || child.type === "string_lit");
}

/** The text of a quoted string with no interpolation or escape. */
export function literalOf(expression: Node | undefined): string | undefined {
  return /^"([^"$%\\]*)"$/.exec(expression?.text ?? "")?.[1];
}
