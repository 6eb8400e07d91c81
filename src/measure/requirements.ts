import { distinct } from "../base/collections.ts";
import { isFault } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import { openStore } from "../base/store.ts";
import { parseArtifact } from "../formats/parse.ts";
import {
  isMapping,
  type Mapping,
  type Resource,
  type SourceFile,
  type Template,
  type Value,
} from "../formats/template.ts";
import { sum } from "../stats/descriptive.ts";
import { parseRequirement, type Step } from "../study/requirement.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import type { Structure } from "../study/tables.ts";

/** Raise it when the same requirements and template would give another result. */
const EVALUATOR_VERSION = 1;

/** Terraform resources that stand for others, or name them in a vocabulary that requirements do not use. */
const OPAQUE =
  /^(awscc_|azapi_|helm_release$|(kubernetes|kubectl)_manifest$|aws_cloudformation_stack|azurerm_\w*template_deployment$)/;

/** The names of the requirements that a template misses, or undefined if they may be met where we cannot see. */
export function unmetBy(
  template: Template,
  { format, requirements = {} }: Pick<Scenario, "format" | "requirements">,
): string[] | undefined {
  if (template.format !== format) return Object.keys(requirements);
  const unmet = Object.entries(requirements)
    .filter(([, text]) => !isMet(template, text))
    .map(([name]) => name);
  const delegates = template.external.length > 0 || template.resources.some(({ type }) => OPAQUE.test(type));
  return unmet.length > 0 && delegates ? undefined : unmet;
}

/** Every type that a scenario's requirements name, in any alternative. */
export function requiredTypesOf({ requirements = {} }: Pick<Scenario, "requirements">): string[] | undefined {
  const selectors = Object.values(requirements).flatMap((text) => parseRequirement(text)?.selectors ?? []);
  return selectors.length > 0 ? distinct(selectors.flatMap(({ types }) => types)) : undefined;
}

/** `unmetBy` for an artifact of a study. It is parsed again only when it or the requirements have changed. */
export async function storedUnmet(
  study: Study,
  { format, requirements = {} }: Pick<Scenario, "format" | "requirements">,
  { status, content, parser_version }: Structure,
  files: () => SourceFile[],
): Promise<string[] | undefined> {
  if (status !== "ok" || Object.keys(requirements).length === 0) return undefined;
  const store = openStore<{ unmet?: string[] }>(study.store, "requirements");
  const key = hashOf([EVALUATOR_VERSION, parser_version, content, format, requirements]);
  const known = store.get(key);
  if (known) return known.unmet;
  const parsed = await parseArtifact(files());
  const unmet = parsed.status === "ok" ? unmetBy(parsed.template, { format, requirements }) : undefined;
  try {
    store.put(key, { unmet });
  } catch (error) {
    if (!isFault(error, "readOnly")) throw error;
  }
  return unmet;
}

function isMet({ resources }: Template, text: string): boolean {
  const requirement = parseRequirement(text);
  if (!requirement) throw new Error(`The requirement "${text}" was accepted, but cannot be read.`);
  const { minimum, selectors } = requirement;
  const found = selectors.flatMap(({ types, steps }) =>
    resources
      .filter(({ type }) => isAmong(type, types))
      .map((resource) => times(copiesOf(resource), count(resource.config, steps))),
  );
  return sum(found) >= minimum;
}

function count(node: Value, [step, ...rest]: Step[]): number {
  if (!step) return 1;
  const found = under(node, step.keys).filter((value) => value !== null);
  const { values } = step;
  if (values) return found.some((value) => isComputed(value) || isLike(value, values)) ? count(node, rest) : 0;
  return sum(
    found.map((value) => {
      if (isComputed(value)) return Infinity;
      return value === false ? 0 : times(isMapping(value) ? repeatsOf(value) : 1, count(value, rest));
    }),
  );
}

/** The values of these keys at any depth. A list gives its items. */
function under(node: Value | undefined, keys: string[]): Value[] {
  if (Array.isArray(node)) return node.flatMap((item) => under(item, keys));
  if (!isMapping(node)) return [];
  // ARM's loop over a property names the property in a value.
  if ("input" in node && isAmong(String(node.name), keys)) return [node];
  return Object.entries(node).flatMap(([key, value]) =>
    isAmong(key, keys) ? [value ?? null].flat() : under(value, keys),
  );
}

/** A local module or an `Fn::ForEach` body is listed once, however often it is used. */
function copiesOf({ address, config }: Resource): number {
  if (config.condition === false) return 0;
  if (/^module\.|^[\w:]+\.\w*[$&]\{/.test(address)) return Infinity;
  return sizeOf(config.count ?? config.for_each ?? (isMapping(config.copy) ? config.copy.count : undefined));
}

/** Of a Terraform `dynamic` block or an ARM property loop. */
function repeatsOf(block: Mapping): number {
  return sizeOf("input" in block ? block.count : block.for_each);
}

/** Expressions are not evaluated, so a computed loop is taken to be long enough. */
function sizeOf(loop: Value | undefined): number {
  if (loop === undefined) return 1;
  if (typeof loop === "number") return loop;
  return typeof loop === "object" && loop !== null ? Object.keys(loop).length : Infinity;
}

function isComputed(value: Value): boolean {
  if (isMapping(value)) return Object.keys(value).some((key) => key === "Ref" || key.startsWith("Fn::"));
  return typeof value === "string" && /\$\{|^\[\s*[a-z][\w.]*\(/i.test(value);
}

function isAmong(name: string, names: string[]): boolean {
  return names.includes(name.toLowerCase());
}

function isLike(value: Value, patterns: string[]): boolean {
  if (typeof value === "object") return false;
  const text = String(value).toLowerCase();
  return patterns.some((pattern) => {
    const anyStart = pattern.startsWith("*");
    const anyEnd = pattern.endsWith("*");
    const core = pattern.replaceAll("*", "");
    if (anyStart) return anyEnd ? text.includes(core) : text.endsWith(core);
    return anyEnd ? text.startsWith(core) : text === core;
  });
}

/** Zero copies of any number, even an unknown one, are none. */
function times(a: number, b: number): number {
  return a && b && a * b;
}
