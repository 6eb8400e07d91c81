import { join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { PACKAGE_ROOT, readText } from "../base/files.ts";

const types = z.array(z.string()).default([]);
const kindTable = z.record(z.string(), z.strictObject({ owners: types, attachables: types, parts: types }));

export type KindTable = z.infer<typeof kindTable>;

/**
 * An owner is the thing that gets deployed, and a part only configures one.
 * An attachable is a part of the owner that it is attached to, and an owner when it stands alone.
 */
export type Role = "owner" | "attachable" | "part";

interface Placement {
  kind: string;
  role: Role;
}

let table: KindTable | undefined;
let placements: Map<string, Placement> | undefined;

export function kinds(): KindTable {
  table ??= kindTable.parse(parse(readText(join(PACKAGE_ROOT, "catalogue/kinds.yaml"))));
  return table;
}

/** Letter case is ignored. A type that is not in the table is its own kind, in lower case. */
export function kindOf(type: string): string {
  return placementOf(type).kind;
}

export function roleOf(type: string): Role {
  return placementOf(type).role;
}

function placementOf(type: string): Placement {
  placements ??= indexed(kinds());
  const spelling = type.toLowerCase();
  return placements.get(spelling) ?? { kind: spelling, role: "owner" };
}

function indexed(kinds: KindTable): Map<string, Placement> {
  const index = new Map<string, Placement>();
  for (const [kind, { owners, attachables, parts }] of Object.entries(kinds)) {
    for (const type of owners) index.set(type.toLowerCase(), { kind, role: "owner" });
    for (const type of attachables) index.set(type.toLowerCase(), { kind, role: "attachable" });
    for (const type of parts) index.set(type.toLowerCase(), { kind, role: "part" });
  }
  return index;
}
