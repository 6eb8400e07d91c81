import { join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { sortedBy } from "../base/collections.ts";
import { PACKAGE_ROOT, readText } from "../base/files.ts";

const types = z.array(z.string()).default([]);
const kindTable = z.record(
  z.string(),
  z.strictObject({
    owners: types,
    attachables: types,
    parts: types,
    /** The kind that this one is a piece of, and on which scanners may report its flaws. */
    within: z.string().optional(),
  }),
);

type KindTable = z.infer<typeof kindTable>;

/**
 * An owner is the thing that gets deployed, and a part only configures one.
 * An attachable is a part of the owner that it is attached to, and an owner when it stands alone.
 */
export type Role = "owner" | "attachable" | "part";

interface Placement {
  kind: string;
  role: Role;
}

interface Index {
  byName: Map<string, Placement>;
  /** The longest prefix is first. */
  byPrefix: { prefix: string; placement: Placement }[];
}

let table: KindTable | undefined;
let index: Index | undefined;
const placements = new Map<string, Placement>();

/** The table in `catalogue/kinds.yaml`. */
export function kinds(): KindTable {
  table ??= kindTable.parse(parse(readText(join(PACKAGE_ROOT, "catalogue/kinds.yaml"))));
  return table;
}

/** Letter case is ignored. A type that is not in the table is its own kind, named by its `spellingOf`. */
export function kindOf(type: string): string {
  return placementOf(type).kind;
}

export function roleOf(type: string): Role {
  return placementOf(type).role;
}

/** In lower case. Two Terraform providers only wrap another format's types, and get that format's names. */
export function spellingOf(type: string): string {
  const lower = type.toLowerCase();
  const { service, resource } = /^awscc_(?<service>[a-z\d]+)_(?<resource>\w+)$/.exec(lower)?.groups ?? {};
  if (service && resource) return `aws::${service}::${resource.replaceAll("_", "")}`;
  const { object } = /^kubernetes_(?<object>\w+?)(_v\d[a-z\d]*)?$/.exec(lower)?.groups ?? {};
  return object ? object.replaceAll("_", "") : lower;
}

function placementOf(type: string): Placement {
  const placement = placements.get(type) ?? lookedUp(spellingOf(type));
  placements.set(type, placement);
  return placement;
}

function lookedUp(spelling: string): Placement {
  index ??= indexOf(kinds());
  const listed =
    index.byName.get(spelling) ?? index.byPrefix.find(({ prefix }) => spelling.startsWith(prefix))?.placement;
  return listed ?? { kind: spelling, role: "owner" };
}

function indexOf(kinds: KindTable): Index {
  const byName: Index["byName"] = new Map();
  const byPrefix: Index["byPrefix"] = [];
  for (const [kind, { owners, attachables, parts }] of Object.entries(kinds)) {
    for (const type of owners) byName.set(spellingOf(type), { kind, role: "owner" });
    for (const type of attachables) byName.set(spellingOf(type), { kind, role: "attachable" });
    for (const type of parts) {
      const placement: Placement = { kind, role: "part" };
      if (type.endsWith("*")) byPrefix.push({ prefix: spellingOf(type.slice(0, -1)), placement });
      else byName.set(spellingOf(type), placement);
    }
  }
  return { byName, byPrefix: sortedBy(byPrefix, ({ prefix }) => -prefix.length) };
}
