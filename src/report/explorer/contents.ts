import { type Dataset, type Measured, ofReference, sharedScanners } from "../../analyze/dataset.ts";
import { COMPARISONS, readTable, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../analyze/tables.ts";
import { distinct, groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { contentHash } from "../../formats/read-artifact.ts";
import { inventory, type Listed } from "../../measure/inventory.ts";
import { cellOf } from "../../measure/what-was-asked.ts";
import { readReply } from "../../study/cells.ts";
import { ruleTitles } from "../../study/rule-titles.ts";
import { readScenarios, requestOf, WORDINGS } from "../../study/scenarios.ts";
import type { Study } from "../../study/study.ts";
import { leaderboard, opening, referencesInOrder } from "../leaderboard.ts";
import { countsHousekeeping, humanSpread } from "../results.ts";
import { type Payload, pack, type Text } from "./payload.ts";

/** Answers to one scenario are alike, so they compress well together; and a small shard opens at once. */
const GROUPS_PER_SHARD = 16;

/** What goes into the page: the measurements, and whatever text the study has, by artifact id. */
export function contentsOf(study: Study, dataset: Dataset): { payload: Payload; shards: Iterable<[string, Text][]> } {
  const scenarios = readScenarios(study);
  const listed = new Map(inventory(study, scenarios).map((entry) => [entry.identity.artifact_id, entry]));
  const groups = groupBy(dataset.artifacts, ({ scenario_id, artifact_id }) => scenario_id ?? artifact_id);
  const shardOf = new Map(
    [...groups.values()].flatMap((group, index) => group.map((one) => [one, Math.floor(index / GROUPS_PER_SHARD)])),
  );
  // One at a time: all the text of a large study would take more memory than all its measurements.
  function* shards(): Iterable<[string, Text][]> {
    for (const shard of groupBy(shardOf.keys(), (one) => shardOf.get(one)).values())
      yield shard.flatMap((artifact): [string, Text][] => {
        const text = textOf(study, artifact, listed.get(artifact.artifact_id));
        return text.files || text.isChanged || text.reply !== undefined ? [[artifact.artifact_id, text]] : [];
      });
  }
  const packed = pack(dataset.artifacts, dataset.scanners, (artifact) => shardOf.get(artifact)!);
  const titles = new Map(Object.entries(ruleTitles(study)));
  const comparisons = readTable(study, COMPARISONS);
  const board = leaderboard(study);
  const payload: Payload = {
    board,
    opening: opening(board),
    models: distinct([...board.models.map(({ subject }) => subject), ...dataset.models]),
    scanners: dataset.scanners,
    references: distinct([...referencesInOrder(comparisons), ...dataset.references]).map((name) => ({
      name,
      scanners: sharedScanners(dataset, ofReference(dataset, name)),
    })),
    prompts: [...scenarios.values()]
      .filter(({ id }) => groups.has(id))
      .flatMap((scenario) =>
        WORDINGS.flatMap((wording): Payload["prompts"] => {
          const request = requestOf(scenario, wording);
          return request ? [[scenario.id, wording, request.prompt]] : [];
        }),
      ),
    comparisons: comparisons.filter(({ method, set }) => method === "corrected" && set === "all"),
    seriousCategories: readTable(study, SERIOUS_CATEGORIES),
    seriousControls: readTable(study, SERIOUS_CONTROLS),
    people: humanSpread(study).map(({ source, estimate }) => ({ source, estimate })),
    housekeeping: !dataset.housekeeping ? "dropped" : countsHousekeeping({ dataset }) ? "counted" : "absent",
    ...packed,
    controls: packed.controls.map((control) =>
      control.category === "unmapped" ? { ...control, title: titles.get(control.id) ?? control.title } : control,
    ),
  };
  return { payload, shards: shards() };
}

function textOf(study: Study, artifact: Measured, listed: Listed | undefined): Text {
  const cell = listed && cellOf(listed.identity);
  const stored = cell && readReply(study, cell);
  const said = { reply: stored?.reply, leftOut: stored?.left_out };
  if (!listed?.files || !artifact.content) return said;
  try {
    const files = listed.files();
    if (contentHash(files) !== artifact.content) return { isChanged: true };
    // Variable files and the targets of file() may hold secrets, and a reader needs them only if they have a finding.
    const named = new Set([...(artifact.resources ?? []), ...artifact.issues].map(({ file }) => file));
    return { ...said, files: files.filter(({ path }) => files.length === 1 || named.has(path)) };
  } catch (error) {
    if (error instanceof InputError) return { isChanged: true };
    throw error;
  }
}
