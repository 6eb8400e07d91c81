import { hashOf } from "../base/files.ts";
import { plainId } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Artifact } from "../study/tables.ts";

/**
 * Joins artifacts that are not independent, and names each family after its first member.
 * Scenarios join when they share a prompt or a human answer. Corpus units join when one is listed as a copy of the
 * other, or when they declare the same resources under the same names.
 */
export function withFamilies(
  artifacts: (Omit<Artifact, "family"> & { family?: string })[],
  scenarios: Map<string, Scenario>,
  copies: Map<string, string | undefined>,
): Artifact[] {
  const parents = new Map<string, string>();
  const rootOf = (key: string): string => {
    const parent = parents.get(key);
    if (parent === undefined) return key;
    const root = rootOf(parent);
    parents.set(key, root);
    return root;
  };
  const join = (a: string, b: string): void => {
    const rootA = rootOf(a);
    const rootB = rootOf(b);
    // The name that sorts first stays the root.
    if (rootA < rootB) parents.set(rootB, rootA);
    if (rootB < rootA) parents.set(rootA, rootB);
  };
  const memberOf = ({ scenario_id, artifact_id }: (typeof artifacts)[number]): string =>
    scenario_id ? `scenario/${plainId(scenario_id)}` : artifact_id;
  for (const artifact of artifacts) {
    const { artifact_id, scenario_id, origin, content, resources, family } = artifact;
    const prompt = scenarios.get(plainId(scenario_id ?? ""))?.prompt;
    // Keys that are no member start with "~", which sorts last, so they never name a family.
    const ties = [
      // Without its prompt, a scenario keeps the family that was worked out when the prompt was here.
      scenario_id && (prompt ? `~${hashOf(prompt)}` : family),
      origin === "human" && scenario_id && content && `~${content}`,
      !scenario_id && resources?.length && `~${hashOf(resources.map(({ address }) => address).sort())}`,
      copies.get(artifact_id),
    ];
    for (const tie of ties) if (tie) join(memberOf(artifact), tie);
  }
  return artifacts.map((artifact) => ({ ...artifact, family: rootOf(memberOf(artifact)) }));
}
