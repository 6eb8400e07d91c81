import { posix } from "node:path";
import { isMapping, type Mapping, type Template, type Value } from "../template.ts";
import { codeFiles } from "../terraform.ts";
import { type Finder, itemsOf, reachedFrom, stringsIn } from "./entries.ts";

/** `data.TYPE.NAME`, `module.NAME.OUTPUT`, or two words: a resource, a local or a variable. */
const NAME = /(?<![\p{L}\p{M}\w.-])(?:(?:data|module)\.)?[\p{L}\p{M}\w-]+\.[\p{L}\p{M}\w-]+/gu;

/** Follows expressions through locals, `data` blocks, and the variables and outputs of the artifact's own modules. */
export function terraformFinder({ files, documents, resources }: Template): Finder {
  const definitions = new Map<string, string[]>();
  const modules = codeFiles(files).map(({ path }, index) => ({
    folder: posix.dirname(path),
    blocks: documents[index],
  }));
  const outputs = new Map<string, string[]>();
  const define = (name: string, meanings: string[]): void => {
    definitions.set(name, [...(definitions.get(name) ?? []), ...meanings]);
  };

  for (const { folder, blocks } of modules) {
    if (!isMapping(blocks)) continue;
    for (const [name, value] of membersOf(blocks.locals))
      define(scoped(folder, `local.${name}`), namesIn(folder, value));
    for (const [type, named] of membersOf(blocks.data)) {
      for (const [name, body] of membersOf(named))
        define(scoped(folder, `data.${type}.${name}`), namesIn(folder, body));
    }
    for (const [name, body] of membersOf(blocks.output)) {
      define(scoped(folder, `output.${name}`), namesIn(folder, body));
      outputs.set(folder, [...(outputs.get(folder) ?? []), name]);
    }
  }
  for (const { folder, blocks } of modules) {
    if (!isMapping(blocks)) continue;
    for (const [call, body] of membersOf(blocks.module)) {
      const { source, ...inputs }: Mapping = Object.fromEntries(membersOf(body));
      if (typeof source !== "string" || !source.startsWith(".")) continue;
      const called = posix.join(folder, source).replace(/\/$/, "");
      for (const [name, value] of Object.entries(inputs)) define(scoped(called, `var.${name}`), namesIn(folder, value));
      for (const name of outputs.get(called) ?? []) {
        define(scoped(folder, `module.${call}.${name}`), [scoped(called, `output.${name}`)]);
      }
    }
  }

  // An address ends in the two words by which its own module knows the resource.
  const byName = new Map(
    resources.map((resource) => {
      const name = resource.address.split(".").slice(-2).join(".");
      return [scoped(posix.dirname(resource.file), name), resource];
    }),
  );
  return ({ value }, from) => {
    if (typeof value !== "string") return [];
    const names = reachedFrom(namesIn(posix.dirname(from.file), value), definitions);
    return names.flatMap((name) => byName.get(name) ?? []);
  };
}

/** A name means something only in its module's folder. */
function scoped(folder: string, name: string): string {
  return `${folder} ${name}`;
}

/** The parser gives every expression as text, inside `${...}` or `%{...}`. */
function namesIn(folder: string, value: Value | undefined): string[] {
  return stringsIn(value)
    .filter((text) => /[$%]\{/.test(text))
    .flatMap((text) => text.match(NAME) ?? [])
    .map((name) => scoped(folder, name));
}

/** The keys and values of a block, which the parser gives as a mapping or a list of them. */
function membersOf(block: Value | undefined): [string, Value | undefined][] {
  return itemsOf(block).filter(isMapping).flatMap(Object.entries);
}
