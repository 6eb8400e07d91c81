import { distinct, groupBy } from "../base/collections.ts";
import { kindOf, kinds, roleOf } from "../catalogue/kinds.ts";
import { parseArtifact } from "../formats/parse.ts";
import { cloudOfType } from "../formats/structure.ts";

/**
 * Turns a list of Terraform types into one requirement for each kind, which any owner of that kind meets.
 * The list also names data sources, helpers such as `random_id`, and slips. So a kind is required only if it belongs to
 * a cloud and the human answer builds it.
 */
export async function listedRequirements(listed: string[], answer: string): Promise<Record<string, string>> {
  const parsed = await parseArtifact([{ path: "main.tf", text: answer }]);
  if (parsed.status !== "ok" || parsed.format !== "terraform") return {};
  const built = parsed.template.resources.filter(({ config }) => config.count !== 0).map(({ type }) => type);
  const wanted = new Set(listed.filter(cloudOfType).map(kindOf));
  const byKind = groupBy(
    built.filter((type) => wanted.has(kindOf(type))),
    kindOf,
  );
  return Object.fromEntries([...byKind].map(([kind, types]) => [kind, alternativesTo(kind, types).join("|")]));
}

/** Where the human answer only configures something that exists already, its parts meet the requirement too. */
function alternativesTo(kind: string, built: string[]): string[] {
  const { owners = [], attachables = [] } = kinds()[kind] ?? {};
  const providers = built.map(providerOf);
  const builtOwners = built.filter((type) => roleOf(type) !== "part");
  return distinct([
    ...(builtOwners.length > 0 ? builtOwners : built),
    ...[...owners, ...attachables].filter((type) => providers.includes(providerOf(type))),
  ]).sort();
}

function providerOf(type: string): string {
  return type.replace(/_.*/, "");
}
