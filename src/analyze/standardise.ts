// Indirect standardisation: a subject's count over what the reference's rates predict for the same cells.
import { groupBy } from "../base/collections.ts";
import type { Control } from "../catalogue/catalogue.ts";
import type { Random } from "../stats/random.ts";
import { jackknifeLimits, standardisedRatio, type Tally } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import type { Caveat } from "./caveats.ts";
import type { Measured } from "./dataset.ts";
import { type Estimate, estimateOf, refused, type Sizes, withCaveats } from "./estimate.ts";

export type BrokenControl = Pick<Control, "id" | "title" | "category" | "severity">;
export type IsCounted = (control: BrokenControl) => boolean;

/** What one artifact has in one cell. */
export interface Share extends Omit<Tally, "family"> {
  /** The control of each issue that may have to be left out of the count. */
  controls: BrokenControl[];
}

/** What artifacts have under one view. */
export interface Shares {
  isScanned(artifact: Measured): boolean;
  /** None, for an artifact that was not scanned. */
  sharesOf(artifact: Measured): Share[];
}

/** How artifacts divide into cells, and how much of a cell the reference needs. */
export interface Matching extends Shares {
  /** What is matched, in words. */
  unit: string;
  isMatched(reference: { exposure: number; artifacts: number }): boolean;
  /** The count without some of the share's controls. */
  recount(share: Share, isCounted: IsCounted): number;
}

export const MIN_REFERENCE = 5;
export const MIN_MATCHED_SHARE = 0.5;
export const DRAWS = 2000;
/** The largest size of each stratum but the last. */
export const STRATUM_EDGES = [1, 2, 5, 10, 20];

export function stratumOf(resources: number): number {
  return STRATUM_EDGES.filter((edge) => resources > edge).length;
}

function recount({ count, controls }: Share, isCounted: IsCounted): number {
  return count - controls.filter((control) => !isCounted(control)).length;
}

export function byType(shares: Shares): Matching {
  return { ...shares, unit: "resources", isMatched: ({ exposure }) => exposure >= MIN_REFERENCE, recount };
}

export function byTask(shares: Shares): Matching {
  return { ...shares, unit: "answers", isMatched: () => true, recount };
}

export function bySize(shares: Shares): Matching {
  return { ...shares, unit: "resources", isMatched: ({ artifacts }) => artifacts >= MIN_REFERENCE, recount };
}

export interface OwnedTally extends Tally, Share {
  artifact: Measured;
}

/** A share as a tally, without the controls that a prompt asked for. */
export function tallyOf(matching: Matching, artifact: Measured, share: Share, requested: string[]): OwnedTally {
  const { cell, count, exposure, controls } = share;
  const tally = { family: artifact.family, cell, count, exposure, controls, artifact };
  if (requested.length === 0 || controls.length === 0) return tally;
  const isCounted: IsCounted = ({ id }) => !requested.includes(id);
  return { ...tally, count: matching.recount(share, isCounted), controls: controls.filter(isCounted) };
}

export interface Matched {
  subject: OwnedTally[];
  reference: OwnedTally[];
  sizes: Sizes;
}

/**
 * The tallies of both sides in the cells that they share. Flaws that a prompt asked for are missing from the subject's
 * count, so they must be missing from what it is expected to have: each list of them gets cells of its own, filled by
 * the reference's artifacts that were asked for no other flaw.
 */
export function matched(matching: Matching, subject: Measured[], reference: Measured[]): Matched {
  const ours: OwnedTally[] = [];
  const theirs: OwnedTally[] = [];
  let cellCount = 0;
  let exposure = 0;
  let matchedExposure = 0;
  let unmatched = 0;
  for (const group of groupBy(subject, ({ breaks }) => breaks.join()).values()) {
    const requested = group[0]?.breaks ?? [];
    const comparable = reference.filter(({ breaks }) => breaks.every((id) => requested.includes(id)));
    for (const cell of cellsOf(matching, group, comparable, requested)) {
      const ownExposure = total(cell.subject, "exposure");
      const size = { exposure: total(cell.reference, "exposure"), artifacts: cell.reference.length };
      exposure += ownExposure;
      if (size.exposure === 0 || !matching.isMatched(size)) {
        unmatched += total(cell.subject, "count");
        continue;
      }
      matchedExposure += ownExposure;
      moveTo(ours, cell.subject, cellCount);
      moveTo(theirs, cell.reference, cellCount);
      cellCount++;
    }
  }
  const sizes: Sizes = {
    n_subject: artifactsIn(ours),
    n_reference: artifactsIn(theirs),
    matched_share: exposure > 0 ? matchedExposure / exposure : null,
    unmatched_issues: exposure > 0 ? unmatched : null,
  };
  return { subject: ours, reference: theirs, sizes };
}

/** Both sides' tallies in each cell that the subject has. */
function cellsOf(
  matching: Matching,
  subject: Measured[],
  reference: Measured[],
  requested: string[],
): Iterable<Omit<Matched, "sizes">> {
  const cells = new Map<number, Omit<Matched, "sizes">>();
  for (const artifact of subject) {
    for (const share of matching.sharesOf(artifact)) {
      const cell = cells.get(share.cell) ?? { subject: [], reference: [] };
      cell.subject.push(tallyOf(matching, artifact, share, []));
      cells.set(share.cell, cell);
    }
  }
  for (const artifact of reference)
    for (const share of matching.sharesOf(artifact))
      cells.get(share.cell)?.reference.push(tallyOf(matching, artifact, share, requested));
  return cells.values();
}

function moveTo(side: OwnedTally[], tallies: OwnedTally[], cell: number): void {
  for (const tally of tallies) {
    tally.cell = cell;
    side.push(tally);
  }
}

export function total(tallies: Omit<Tally, "family">[], field: "count" | "exposure"): number {
  return tallies.reduce((sum, tally) => sum + tally[field], 0);
}

function artifactsIn(tallies: OwnedTally[]): number {
  const artifacts = new Set<Measured>();
  for (const { artifact } of tallies) artifacts.add(artifact);
  return artifacts.size;
}

/** Why there is no ratio, if too little of the subject has a match. */
export function tooLittleMatched({ unit }: Matching, { matched_share: share }: Sizes): Caveat | undefined {
  if (share === null) return { kind: "nothing_scanned", unit };
  return share < MIN_MATCHED_SHARE ? { kind: "little_matched", share, unit } : undefined;
}

export interface Bootstrap {
  random: Random;
  draws: number;
}

/** The interval is the bootstrap's, or without one the jackknife's, which is much quicker. */
export function standardised(
  matching: Matching,
  subject: Measured[],
  reference: Measured[],
  bootstrap?: Bootstrap,
): Estimate {
  const tallies = matched(matching, subject, reference);
  const refusal = tooLittleMatched(matching, tallies.sizes);
  if (refusal) return refused(refusal, tallies.sizes);
  const ratio = standardisedRatio(tallies.subject, tallies.reference, bootstrap);
  const result = estimateOf(ratio, tallies.sizes);
  if (!bootstrap || hasReason(ratio) || hasReason(ratio.interval) || !ratio.interval.dominant) return result;
  // Leaving such a family out moves a ratio further than drawing it twice, so the bootstrap's interval is lopsided.
  const limits = jackknifeLimits(ratio.estimate, ratio.interval);
  return withCaveats(result, [{ kind: "dominated", family: ratio.interval.dominant, ...limits }]);
}
