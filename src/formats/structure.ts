import { groupBy, sortedBy } from "../base/collections.ts";
import { originOf } from "./documents.ts";
import type { Template, Value } from "./template.ts";

export interface Metrics {
  resource_count: number;
  resource_diversity: number;
  ast_depth: number;
  iam_complexity: number;
}

export const ACCESS_TYPE = /iam|policy|role|permission|binding/i;
const CLOUDS: [cloud: string, type: RegExp][] = [
  ["aws", /^(aws(cc)?_|AWS::)/],
  ["azure", /^(azurerm_|azuread_|azapi_|microsoft\.)/],
  ["gcp", /^google_/],
  ["kubernetes", /^(kubernetes|helm|kubectl)_/],
];

/** A scalar or empty container is 1; any other is 1 more than its deepest child. */
export function depthOf(value: Value | undefined, tagsAddLevel: boolean): number {
  if (typeof value !== "object" || value === null) return 1;
  const tagged = tagsAddLevel ? undefined : originOf(value)?.tagged;
  if (tagged !== undefined) return depthOf(tagged, tagsAddLevel);
  return (
    1 + Object.values(value).reduce((deepest: number, child) => Math.max(deepest, depthOf(child, tagsAddLevel)), 0)
  );
}

export function metrics(types: string[], ast_depth: number, access: RegExp): Metrics {
  const iam_complexity = types.filter((type) => access.test(type)).length;
  return { resource_count: types.length, resource_diversity: new Set(types).size, ast_depth, iam_complexity };
}

export function metricsOf({ resources, documents }: Template): Metrics {
  return metrics(
    resources.map(({ type }) => type),
    depthOf(documents, true) - 1,
    new RegExp(`${ACCESS_TYPE.source}|serviceaccount`, "i"),
  );
}

/** Undefined for a helper such as `random_id`. */
export function cloudOfType(type: string): string | undefined {
  return CLOUDS.find(([, pattern]) => pattern.test(type))?.[0];
}

/** The cloud that most resources belong to. Helpers such as `random_id` do not vote. */
export function cloudOf({ format, resources }: Template): string {
  if (format !== "terraform") return { cloudformation: "aws", arm: "azure", kubernetes: "kubernetes" }[format];
  const votes = groupBy(
    resources.flatMap(({ type }) => cloudOfType(type) ?? []),
    String,
  );
  return sortedBy(votes, ([, all]) => -all.length)[0]?.[0] ?? "other";
}
