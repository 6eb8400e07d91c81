import { distinct, lookUp, paired, sortedBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { type Detector, isFailure, type Run, type Staged } from "./detector.ts";
import { hideLabels } from "./hide/hide-labels.ts";
import type { Unit } from "./truth.ts";

/** A case or target with what a detector sees of it. */
export interface Staging {
  unit: Unit;
  staged: Staged;
  /** The truth's path of each staged file. */
  paths: Map<string, string>;
}

/** The neutral id is a hash, so it tells nothing, and stored replies and reports still fit on another day. */
export function neutralId({ id, files }: Unit): string {
  return `c${hashOf([id, files]).slice(0, 11)}`;
}

/** Ordered by the neutral id, since the truth's own order may follow its labels. */
export async function stage(units: Unit[], hide: boolean): Promise<Staging[]> {
  const stagings: Staging[] = [];
  const left: string[] = [];
  for (const unit of units) {
    if (!unit.files) throw new InputError(`The sources of ${unit.id} are needed. Give their folder with --sources.`);
    const hidden = hide ? await hideLabels(unit.files) : { files: unit.files, left: [] };
    left.push(...hidden.left);
    const paths = new Map(paired(hidden.files, unit.files).map(([staged, original]) => [staged.path, original.path]));
    stagings.push({ unit, staged: { id: neutralId(unit), files: hidden.files }, paths });
  }
  const names = distinct(left).slice(0, 8);
  const more = distinct(left).length - names.length;
  if (names.length > 0)
    notify(`Not hidden, as that might change the code: ${names.join(", ")}${more > 0 ? ` and ${more} more` : ""}.`);
  return sortedBy(stagings, ({ staged }) => staged.id);
}

/** One run, with the truth's own ids and paths put back. */
export async function runStaged(detector: Detector, stagings: Staging[], repeat: number): Promise<Run> {
  const run = await detector.run(
    stagings.map(({ staged }) => staged),
    repeat,
  );
  const verdicts = stagings.map(({ unit, staged, paths }) => {
    const verdict = lookUp(run.verdicts, staged.id);
    const restored = isFailure(verdict)
      ? verdict
      : verdict.map((finding) => ({ ...finding, file: paths.get(finding.file ?? "") ?? finding.file }));
    return [unit.id, restored] as const;
  });
  return { ...run, verdicts: new Map(verdicts) };
}
