import { groupBy } from "../base/collections.ts";
import { isFault } from "../base/errors.ts";
import { withUncovered } from "../scan/scan-result.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, type Artifact, SCANS, type Table, VERDICTS } from "../study/tables.ts";
import { withShippedDetails } from "./shipped-measurements.ts";

/**
 * Replaces the `stored` artifacts. The scans and verdicts of those that are gone stay in their tables, unused, so a
 * file that is put back needs no scanner. An artifact that has only moved takes them along.
 */
export function saveMeasurements({ root }: Study, stored: Artifact[], artifacts: Artifact[]): void {
  const contents = new Map(stored.map(({ artifact_id, content }) => [artifact_id, content]));
  const hasSameTemplates = artifacts.every(({ artifact_id, content }) => contents.get(artifact_id) === content);
  const save = <Row extends { artifact_id: string }>(table: Table<Row>, rows: Row[]): void => {
    try {
      table.write(root, rows);
    } catch (error) {
      // A read-only study that an earlier release measured stays usable, with its new measurements in memory.
      if (!isFault(error, "readOnly") || !hasSameTemplates) throw error;
      table.hold(root, rows);
    }
  };
  const moves = movesBetween(stored, artifacts);
  const scans = SCANS.read(root);
  const resources = new Map(artifacts.map(({ content, resources }) => [content, resources]));
  const renewed = withShippedDetails(scans).map((scan) => withUncovered(scan, resources.get(scan.content) ?? []));
  if (moves.size > 0 || renewed.some((scan, index) => scan !== scans[index])) save(SCANS, moved(renewed, moves));
  if (moves.size > 0) save(VERDICTS, moved(VERDICTS.read(root), moves));
  save(ARTIFACTS, artifacts);
}

/** The new id of each artifact that is gone, where a new artifact has its files. */
function movesBetween(stored: Artifact[], artifacts: Artifact[]): Map<string, string> {
  const filesOf = ({ content, file_name }: Artifact): string => `${content}/${file_name}`;
  const only = (these: Artifact[], others: Artifact[]): Artifact[] => {
    const ids = new Set(others.map(({ artifact_id }) => artifact_id));
    return these.filter(({ artifact_id, content }) => content && !ids.has(artifact_id));
  };
  const added = groupBy(only(artifacts, stored), filesOf);
  const moves = new Map<string, string>();
  for (const gone of only(stored, artifacts)) {
    const heir = added.get(filesOf(gone))?.shift();
    if (heir) moves.set(gone.artifact_id, heir.artifact_id);
  }
  return moves;
}

function moved<Row extends { artifact_id: string }>(rows: Row[], moves: Map<string, string>): Row[] {
  const ids = new Set(rows.map(({ artifact_id }) => artifact_id));
  return rows.map((row) => {
    const artifact_id = moves.get(row.artifact_id);
    return artifact_id && !ids.has(artifact_id) ? { ...row, artifact_id } : row;
  });
}
