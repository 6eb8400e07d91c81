import type { Node } from "web-tree-sitter";
import { labelNodes, withSyntax } from "../../../src/formats/hcl.ts";

/** A block that can be edited. A whole file is a block with no keyword. An attribute holds its expression's text. */
export interface Block {
  keyword: string;
  labels: string[];
  attributes: Record<string, string>;
  blocks: Block[];
}

export function block(keyword: string, attributes: Record<string, string> = {}, blocks: Block[] = []): Block {
  return { keyword, labels: [], attributes, blocks };
}

export function parseHcl(text: string): Promise<Block> {
  return withSyntax(text, (root) => {
    if (root.hasError) throw new Error(`Not HCL: ${text.slice(0, 200)}`);
    return blockOf(root);
  });
}

function blockOf(node: Node): Block {
  const [keyword = "", ...labels] = labelNodes(node).map((label) => label.text.replaceAll('"', ""));
  const members = node.namedChildren.find((child) => child.type === "body")?.namedChildren ?? [];
  const attributes = members
    .filter((member) => member.type === "attribute")
    .map(({ namedChildren }) => [namedChildren[0].text, namedChildren.find(({ type }) => type === "expression").text]);
  const blocks = members.filter((member) => member.type === "block").map(blockOf);
  return { keyword, labels, attributes: Object.fromEntries(attributes), blocks };
}

/** The body of a block, without the comments and layout that it was written with. */
export function printHcl({ attributes, blocks }: Block, indent = ""): string {
  const lines = Object.entries(attributes).map(([name, value]) => `${indent}${name} = ${value.trimEnd()}\n`);
  for (const child of blocks) {
    const header = [child.keyword, ...child.labels.map(quoted)].join(" ");
    lines.push(`${indent}${header} {\n${printHcl(child, `${indent}  `)}${indent}}\n`);
  }
  return lines.join(indent ? "" : "\n");
}

export function quoted(text: string): string {
  return JSON.stringify(text);
}

export function typeOf({ labels: [type] }: Block): string {
  return type;
}

export function nameOf({ labels }: Block): string {
  return labels.at(-1);
}

export function addressOf({ keyword, labels }: Block): string {
  return (keyword === "resource" ? labels : [keyword, ...labels]).join(".");
}

/** The resources of these types, or all of them. */
export function resources(file: Block, ...types: string[]): Block[] {
  return file.blocks.filter((one) => one.keyword === "resource" && (types.length === 0 || types.includes(typeOf(one))));
}

export function nested(parent: Block, ...keywords: string[]): Block[] {
  return parent.blocks.filter(({ keyword }) => keywords.includes(keyword));
}

/** The nested block with this keyword, which is added if there is none. */
export function ensureNested(parent: Block, keyword: string): Block {
  if (nested(parent, keyword).length === 0) parent.blocks.push(block(keyword));
  return nested(parent, keyword)[0];
}

export function remove(parent: Block, children: Block[]): void {
  parent.blocks = parent.blocks.filter((child) => !children.includes(child));
}

export function set(target: Block, attributes: Record<string, string>): void {
  Object.assign(target.attributes, attributes);
}

export function addResource(file: Block, address: string, attributes: Record<string, string>, blocks: Block[] = []) {
  const added: Block = { keyword: "resource", labels: address.split("."), attributes, blocks };
  file.blocks.push(added);
  return added;
}

/** An expression for an attribute of `owner`, to be used in one of its parts. */
export function attributeOf(owner: Block, attribute: string): string {
  return `${addressOf(owner)}${owner.attributes.count ? "[count.index]" : ""}.${attribute}`;
}

/** Adds a resource that configures `owner`, with the same provider and count. */
export function addPart(
  file: Block,
  owner: Block,
  address: string,
  attributes: Record<string, string>,
  blocks: Block[] = [],
): Block {
  const inherited = Object.entries(owner.attributes).filter(([name]) => name === "provider" || name === "count");
  return addResource(file, address, { ...Object.fromEntries(inherited), ...attributes }, blocks);
}

/** The resources of these types whose attribute `link` names `owner`. */
export function partsOf(file: Block, owner: Block, link: string, ...types: string[]): Block[] {
  return resources(file, ...types).filter((part) => mentions(part.attributes[link] ?? "", addressOf(owner)));
}

function mentions(text: string, address: string): boolean {
  return new RegExp(`(?<![\\w.-])${address.replaceAll(".", "\\.")}(?![\\w-])`).test(text);
}

/** Whether `user` reads a value of `target`. `depends_on` only orders the two. */
export function reads(user: Block, target: Block): boolean {
  const { depends_on, ...attributes } = user.attributes;
  const text = printHcl({ ...user, attributes });
  if (target.keyword !== "locals") return mentions(text, addressOf(target));
  return Object.keys(target.attributes).some((name) => mentions(text, `local.${name}`));
}

/** These blocks, and all that `needs` them, directly or not. */
export function withDependants(file: Block, blocks: Block[], needs = reads): Block[] {
  const found = new Set(blocks);
  for (const target of found) {
    for (const user of file.blocks) if (needs(user, target)) found.add(user);
  }
  return [...found];
}

function waitsFor(user: Block, target: Block): boolean {
  return mentions(user.attributes.depends_on ?? "", addressOf(target));
}

/** Removes top-level blocks. What waited for one of them waits for `heir` instead, if there is one. */
function removeFromFile(file: Block, blocks: Block[], heir?: Block): void {
  remove(file, blocks);
  const gone = blocks.map(addressOf);
  for (const user of file.blocks.filter((one) => blocks.some((target) => waitsFor(one, target)))) {
    const kept = user.attributes.depends_on.match(/[\w-]+(\.[\w-]+)+/g).filter((address) => !gone.includes(address));
    if (heir && heir !== user) kept.push(addressOf(heir));
    user.attributes.depends_on = `[${[...new Set(kept)].join(", ")}]`;
  }
}

export function leaveOut(file: Block, types: string[]): void {
  removeFromFile(file, withDependants(file, resources(file, ...types)));
}

/**
 * Replaces the parts of `owner` with what `write` puts inside it. All of them move or none does, since providers forbid
 * a mix of both styles. None moves if something reads one, or if the move would make a cycle.
 */
export function moveInside(file: Block, owner: Block, parts: Block[], link: string, write: (part: Block) => void) {
  const later = withDependants(file, [owner], (user, target) => reads(user, target) || waitsFor(user, target));
  const canMove = (part: Block): boolean => {
    const { [link]: _, ...attributes } = part.attributes;
    const isRepeated = "count" in attributes || "for_each" in attributes;
    const isRead = file.blocks.some((user) => reads(user, part));
    return !isRepeated && !isRead && !later.some((target) => reads({ ...part, attributes }, target));
  };
  if (!parts.every(canMove)) return;
  for (const part of parts) write(part);
  removeFromFile(file, parts, owner);
}

/** Those of the named attributes that the block has. */
export function pick({ attributes }: Block, ...names: string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(attributes).filter(([name]) => names.includes(name)));
}
