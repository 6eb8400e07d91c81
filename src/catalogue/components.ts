import { groupBy } from "../base/collections.ts";
import type { Block } from "../formats/template.ts";
import { kindOf, roleOf } from "./kinds.ts";

/** One thing that gets deployed, with the resources that only configure it. */
export interface Component {
  kind: string;
  /** The owner's is first. */
  addresses: string[];
  /** It has parts and no owner: they configure something that exists already, or whose owner cannot be told. */
  isOrphan: boolean;
}

/** Every resource is in exactly one component, which is of the resource's own kind. */
export function componentsOf(resources: Block[]): Component[] {
  const byKind = groupBy(resources, ({ type }) => kindOf(type));
  return [...byKind].flatMap(([kind, members]) => withoutReferences(kind, members));
}

/** Without references, a part's owner is known only where there is one candidate. */
function withoutReferences(kind: string, members: Block[]): Component[] {
  const leadingRole = members.some(({ type }) => roleOf(type) === "owner") ? "owner" : "attachable";
  const owners = members.filter(({ type }) => roleOf(type) === leadingRole).map(({ address }) => address);
  const parts = members.filter(({ type }) => roleOf(type) !== leadingRole).map(({ address }) => address);
  if (owners.length === 1) return [{ kind, addresses: [...owners, ...parts], isOrphan: false }];
  const components = owners.map((address) => ({ kind, addresses: [address], isOrphan: false }));
  return parts.length > 0 ? [...components, { kind, addresses: parts, isOrphan: true }] : components;
}
