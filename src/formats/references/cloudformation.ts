import type { Template } from "../template.ts";
import type { Entry, Finder } from "./entries.ts";

/** Follows `Ref`, `Fn::GetAtt`, `Fn::Sub` and `DependsOn`. */
export function cloudFormationFinder({ resources }: Template): Finder {
  const byLogicalId = new Map(
    resources.map((resource) => [resource.address.slice(resource.type.length + 1).replace(/#\d+$/, ""), resource]),
  );
  return (entry) => logicalIdsIn(entry).flatMap((id) => byLogicalId.get(id) ?? []);
}

function logicalIdsIn({ key, value }: Entry): string[] {
  if (typeof value !== "string") return [];
  if (key === "Fn::Sub") return value.match(/(?<=\$\{)\w+/g) ?? [];
  // An attribute may follow a dot.
  return ["Ref", "Fn::GetAtt", "DependsOn"].includes(key) ? value.split(".", 1) : [];
}
