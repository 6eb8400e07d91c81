// A measurement may lack its files because it came without them, as in an export, or because the user deleted them.
// Only this machine can tell which, so the store remembers whose files have been here.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../base/collections.ts";
import { openStore } from "../base/store.ts";
import { type Scenario, UNKNOWN_SET } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import type { Artifact } from "../study/tables.ts";
import type { Listed } from "./inventory.ts";
import type { Row } from "./pairing.ts";

export interface Deletions {
  /** The ids of artifacts that were deleted while others of their author stayed. They no longer count. */
  deleted: Set<string>;
  /** By author, where all files have gone. These may be all that is left of paid work, so only `forget` drops them. */
  abandoned: Map<string, Artifact[]>;
}

const KIND = "measured";
const KEY = "present";

export function isPresent({ files, outcome }: Listed): boolean {
  return files !== undefined || outcome !== undefined;
}

export function rememberPresent({ store }: Study, ids: string[]): void {
  openStore<string[]>(store, KIND).put(KEY, ids.toSorted());
}

export function deletionsIn(
  study: Study,
  stored: Artifact[],
  listed: Listed[],
  scenarios: Map<string, Scenario>,
): Deletions {
  const remembered = openStore<string[]>(study.store, KIND).get(KEY);
  const seen = new Set(remembered);
  const entries = new Map(listed.map((entry) => [entry.identity.artifact_id, entry]));
  const present = groupBy(listed.filter(isPresent), ({ identity }) => ownerOf(identity));
  const named = new Set(listed.map(({ identity }) => ownerOf(identity)));
  const absent = stored.filter(({ artifact_id }) => {
    const entry = entries.get(artifact_id);
    return !entry || !isPresent(entry);
  });
  const deleted = new Set<string>();
  const abandoned = new Map<string, Artifact[]>();
  for (const [owner, rows] of groupBy(absent, ownerOf)) {
    const remaining = present.get(owner)?.length ?? 0;
    // With no memory, a scanner's report shows that a file was here. So does a gap among an author's answers.
    const wasHere = ({ artifact_id, scenario_id, set }: Artifact): boolean => {
      if (remembered) return seen.has(artifact_id);
      if (existsSync(join(study.root, "scan_results", artifact_id))) return true;
      const isOwn = scenario_id === null || set === UNKNOWN_SET || scenarios.has(scenario_id);
      return isOwn && remaining >= rows.length;
    };
    // A unit that its source no longer lists, or an empty folder that is gone, has nothing to keep.
    const isStruck = ({ artifact_id, scenario_id, status }: Artifact): boolean =>
      named.has(owner) && !entries.has(artifact_id) && (scenario_id === null || status === "missing");
    for (const row of rows) {
      if (isStruck(row) || (remaining > 0 && wasHere(row))) deleted.add(row.artifact_id);
    }
    const left = rows.filter((row) => !deleted.has(row.artifact_id) && row.status !== "missing" && wasHere(row));
    for (const [author, own] of groupBy(left, (row) => row.author)) abandoned.set(author, own);
  }
  return { deleted, abandoned };
}

function ownerOf({ origin, author }: Pick<Artifact, "origin" | "author">): string {
  return `${origin}/${author}`;
}

/** Whether a model's attempts have all turned up among the `added` ones, as after a change of its label. */
export function hasMoved(gone: Artifact[], added: Row[]): boolean {
  const attemptOf = ({ origin, scenario_id, wording, sample, content }: Row): string =>
    [origin, scenario_id, wording, sample, content].join("\n");
  const attempts = new Set(added.map(attemptOf));
  const isFound = (row: Artifact): boolean => row.origin === "model" && attempts.has(attemptOf(row));
  return gone.some(({ content }) => content) && gone.every(isFound);
}
