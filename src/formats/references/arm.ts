import { groupBy, sortedBy } from "../../base/collections.ts";
import { childrenOf } from "../arm.ts";
import { isMapping, type Resource, type Template, type Value } from "../template.ts";
import { type Finder, reachedFrom, stringsIn } from "./entries.ts";

/** ARM's own limit on the resources of a template. More of one type are not searched, so that the time stays linear. */
const MAX_RESOURCES = 800;

const VARIABLE = /(?<=variables\(')[^']+/g;
const TYPE = /microsoft\.[a-z\d.]+(\/[a-z\d]+)+/g;

/**
 * Follows nesting, a child's name (`parent/child`), `dependsOn`, and ids such as `resourceId(type, name)`, also through
 * variables. Expressions are not evaluated: an id refers to a resource if it holds its type and its name as written.
 */
export function armFinder({ resources, documents }: Template): Finder {
  const root = documents.find(isMapping) ?? {};
  const variables = new Map(
    Object.entries(isMapping(root.variables) ? root.variables : {}).map(([name, value]) => [
      name.toLowerCase(),
      stringsIn(value).map(plain),
    ]),
  );
  const uses = new Map([...variables].map(([name, texts]) => [name, texts.flatMap(variablesIn)]));
  const named = resources.map((resource) => ({ resource, name: nameOf(resource) }));
  // A name that is part of a longer one would match wherever that does, so the longest is tried first.
  const byType = groupBy(
    sortedBy(named, ({ name }) => -name.length),
    ({ resource }) => resource.type,
  );
  const byConfig = new Map<Value | undefined, Resource>(resources.map((resource) => [resource.config, resource]));
  const parents = new Map(resources.flatMap((parent) => childrenOf(parent.config).map((child) => [child, parent])));
  const byPlainName = new Map(resources.map((resource) => [plain(String(resource.config.name)), resource]));

  const namedIn = (text: string, type: string): Resource[] => {
    const candidates = (byType.get(type) ?? []).slice(0, MAX_RESOURCES);
    const match = candidates.find(({ name }) => holdsName(text, name));
    return match ? [match.resource] : [];
  };
  const withVariables = (text: string): string[] => [
    text,
    ...reachedFrom(variablesIn(text), uses).flatMap((name) => variables.get(name) ?? []),
  ];

  return ({ key, value, depth }, from) => {
    if (typeof value !== "string") return [];
    const texts = withVariables(plain(value));
    if (depth === 0 && key === "name") {
      const parent = parents.get(from.config);
      if (parent) return [parent];
      return ancestorsOf(from.type).flatMap((type) => texts.flatMap((text) => namedIn(text, type)));
    }
    const byId = texts.flatMap((text) =>
      (text.match(TYPE) ?? []).flatMap((type) => [type, ...ancestorsOf(type)]).flatMap((type) => namedIn(text, type)),
    );
    if (key !== "dependsOn") return byId;
    const bySymbol = isMapping(root.resources) ? byConfig.get(root.resources[value]) : undefined;
    const dependency = bySymbol ?? byPlainName.get(plain(value));
    return dependency ? [dependency] : byId;
  };
}

/** ARM ignores letter case, and spaces in expressions. */
function plain(text: string): string {
  return text.toLowerCase().replace(/\s/g, "");
}

function variablesIn(text: string): string[] {
  return text.match(VARIABLE) ?? [];
}

/** `a.b/c/d/e` has the ancestors `a.b/c/d` and `a.b/c`. Real types have few levels. */
function ancestorsOf(type: string): string[] {
  const segments = type.split("/", 8);
  return segments
    .map((_, count) => segments.slice(0, count).join("/"))
    .slice(2)
    .reverse();
}

/** A name as it stands inside another expression: without its brackets, and without an outer `concat`. */
function nameOf({ config }: Resource): string {
  return plain(String(config.name)).replace(/^\[concat\((.*)\)\]$|^\[(.*)\]$/, "$1$2");
}

/** The name must stand whole: `vm1` is not in `vm10`. */
function holdsName(text: string, name: string): boolean {
  if (name === "") return false;
  const continuesName = /[\w.-]/;
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!continuesName.test(text.charAt(at - 1) + text.charAt(at + name.length))) return true;
  }
  return false;
}
