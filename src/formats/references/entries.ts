import { isMapping, type Mapping, PROSE_KEY, type Resource, type Value } from "../template.ts";

/** A value of a declaration, at any depth. Each item of a list is an entry, under the list's key. */
export interface Entry {
  key: string;
  value: Value;
  depth: number;
  /** It lies under a key that names something other than an owner, such as the source of a firewall rule. */
  isAside: boolean;
}

/** The resources that one entry of a resource refers to. */
export type Finder = (entry: Entry, from: Resource) => Resource[];

const ASIDE_KEY = /^(source|referenced|destination|target_?bucket|depends_?on|subject|tags)|policy_?(document)?$/i;

/** The entries that likeliest name an owner come first: the shallow ones that are no aside. */
export function entriesOf(config: Mapping): Entry[] {
  const entries: Entry[] = [];
  const visit = (mapping: Mapping, depth: number, isUnderAside: boolean): void => {
    for (const [key, child] of Object.entries(mapping)) {
      // ARM's nested resources have entries of their own.
      const isNested = key === "resources" && "apiVersion" in mapping && "type" in mapping;
      if (isNested || PROSE_KEY.test(key)) continue;
      const isAside = isUnderAside || ASIDE_KEY.test(key);
      for (const value of itemsOf(child)) {
        entries.push({ key, value, depth, isAside });
        if (isMapping(value)) visit(value, depth + 1, isAside);
      }
    }
  };
  visit(config, 0, false);
  return entries.sort((a, b) => Number(a.isAside) - Number(b.isAside) || a.depth - b.depth);
}

/** The items of a list and of the lists in it, or a single value. */
export function itemsOf(value: Value | undefined): Value[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value.flatMap(itemsOf) : [value];
}

/** Every string in a value. */
export function stringsIn(value: Value | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** So that a long chain of locals or variables, which every resource uses, cannot take quadratic time. */
const MAX_STEPS = 1000;

/** The given names, and those that their definitions lead to. The nearest come first. */
export function reachedFrom(names: string[], definitions: Map<string, string[]>): string[] {
  const reached = new Set(names);
  let steps = 0;
  for (const name of reached) {
    for (const next of definitions.get(name) ?? []) {
      if (++steps > MAX_STEPS) return [...reached];
      reached.add(next);
    }
  }
  return [...reached];
}
