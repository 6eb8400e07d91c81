import type { Declaration } from "./declared.ts";
import { parsedOrigin } from "./documents.ts";
import { isMapping, type Mapping, ParseError, type Value } from "./template.ts";

export function isCloudFormation([root]: Value[]): boolean {
  return isMapping(root) && ("AWSTemplateFormatVersion" in root || ("Resources" in root && !("$schema" in root)));
}

/** The parts of an `Fn::ForEach` entry: loop variable, collection and body. */
export function loopOf(key: string, value: Value | undefined): [string, Value, Mapping] | undefined {
  if (!key.startsWith("Fn::ForEach::") || !Array.isArray(value)) return undefined;
  const [name, collection = null, body] = value;
  return typeof name === "string" && isMapping(body) ? [name, collection, body] : undefined;
}

/** Each body of a loop counts once. */
export function cloudFormationResources(path: string, documents: Value[]): Declaration[] {
  const root = documents[0] as Mapping;
  const fail = (holder: Mapping, key: string, cause: string): never => {
    throw new ParseError(path, parsedOrigin(holder).lines.get(key) ?? 1, cause);
  };
  if (documents.length > 1) throw new ParseError(path, 1, "a CloudFormation template is one YAML document");
  if (!isMapping(root.Resources)) return fail(root, "Resources", "Resources is missing or is not a map");
  const within = (section: Mapping): Declaration[] =>
    Object.entries(section).flatMap(([name, config]) => {
      const loop = loopOf(name, config);
      if (loop) return within(loop[2]);
      if (name === "Fn::Transform") return [];
      if (!isMapping(config) || !config.Type) return fail(section, name, `resource ${name} has no Type`);
      const type = typeof config.Type === "string" ? config.Type : "(macro)";
      return [{ type, address: `${type}.${name}`, config, line: parsedOrigin(section).lines.get(name) }];
    });
  return within(root.Resources);
}
