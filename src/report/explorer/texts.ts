// The templates and replies of the artifacts that the page lists.
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import type { Sql } from "../../database/connection.ts";
import { contentHash } from "../../formats/read-artifact.ts";
import { inventory, type Listed } from "../../measure/inventory.ts";
import { attemptNameOf } from "../../measure/what-was-asked.ts";
import { readReply } from "../../study/attempts.ts";
import type { Scenario } from "../../study/scenarios.ts";
import type { Study } from "../../study/study.ts";
import type { Text } from "./payload.ts";

export interface Shard {
  shard: number;
  texts: [artifact_id: string, text: Text][];
}

interface Wanted {
  artifact_id: string;
  content: string | null;
  shard: number;
  /** The files that hold a resource or an issue. */
  named: string[];
}

/** The shards that have any text. They are read one at a time, since all the text of a study takes much memory. */
export async function shardsOf(study: Study, sql: Sql, scenarios: Map<string, Scenario>): Promise<Iterable<Shard>> {
  const wanted = await sql.all<Wanted>(`
    WITH files AS (
      SELECT artifact, file FROM measured.resources SEMI JOIN in_page USING (artifact)
      UNION
      SELECT artifact, file FROM measured.issues SEMI JOIN in_page USING (artifact) WHERE file IS NOT NULL
    )
    SELECT artifact_id, content, shard, coalesce(named, []) AS named
    FROM in_page
    JOIN measured.artifacts USING (artifact)
    LEFT JOIN (SELECT artifact, list(file) AS named FROM files GROUP BY artifact) USING (artifact)
    ORDER BY shard, artifact`);
  const ids = new Set(wanted.map(({ artifact_id }) => artifact_id));
  const entries = inventory(study, scenarios, (id) => ids.has(id));
  const listed = new Map(entries.map((entry) => [entry.identity.artifact_id, entry]));
  function* shards(): Iterable<Shard> {
    for (const [shard, artifacts] of groupBy(wanted, (artifact) => artifact.shard)) {
      const texts: Shard["texts"] = [];
      for (const artifact of artifacts) {
        const text = textOf(study, artifact, listed.get(artifact.artifact_id));
        if (text.files || text.isChanged || text.reply !== undefined) texts.push([artifact.artifact_id, text]);
      }
      if (texts.length > 0) yield { shard, texts };
    }
  }
  return shards();
}

function textOf(study: Study, { content, named }: Wanted, listed: Listed | undefined): Text {
  const attemptName = listed && attemptNameOf(listed.identity);
  const stored = attemptName && readReply(study, attemptName);
  const said = { reply: stored?.reply, leftOut: stored?.left_out };
  if (!listed?.files || !content) return said;
  try {
    const files = listed.files();
    if (contentHash(files) !== content) return { isChanged: true };
    // Variable files and the targets of file() may hold secrets, and a reader needs them only if they have a finding.
    return { ...said, files: files.filter(({ path }) => files.length === 1 || named.includes(path)) };
  } catch (error) {
    if (error instanceof InputError) return { isChanged: true };
    throw error;
  }
}
