// Indirect standardisation: a subject's count over what the reference's rates predict for the same cells.
import { groupBy } from "../base/collections.ts";
import type { Issue } from "../catalogue/issues.ts";
import type { Random } from "../stats/random.ts";
import { jackknifeLimits, standardisedRatio, type Tally } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import type { Caveat } from "./caveats.ts";
import { type Estimate, estimateOf, refused, type Sizes, withCaveats } from "./estimate.ts";
import { excusing, type Observation } from "./observe.ts";

/** What one artifact has in one cell. */
export interface Share extends Omit<Tally, "family"> {
  issues: Issue[];
}

/** How an artifact divides into cells, and how much of a cell the reference needs. */
export interface Matching {
  /** What is matched, in words. */
  unit: string;
  shares(observation: Observation): Share[];
  isMatched(reference: { exposure: number; artifacts: number }): boolean;
}

export const MIN_REFERENCE = 5;
export const MIN_MATCHED_SHARE = 0.5;
export const DRAWS = 2000;
/** The largest size of each stratum but the last. */
export const STRATUM_EDGES = [1, 2, 5, 10, 20];

export function stratumOf(resources: number, edges: number[] = STRATUM_EDGES): number {
  return edges.filter((edge) => resources > edge).length;
}

export function typeShares({ resources, issues }: Pick<Observation, "resources" | "issues">): Share[] {
  const resourcesByType = groupBy(resources, ({ type }) => type);
  const issuesByType = groupBy(issues, ({ resource_type }) => resource_type);
  return [...new Set([...resourcesByType.keys(), ...issuesByType.keys()])].map((cell) => {
    const own = issuesByType.get(cell) ?? [];
    return { cell, count: own.length, exposure: (resourcesByType.get(cell) ?? []).length, issues: own };
  });
}

/** Issues over what the reference has on the same resource types. */
export const BY_TYPE: Matching = {
  unit: "resources",
  shares: typeShares,
  isMatched: ({ exposure }) => exposure >= MIN_REFERENCE,
};

/** Issue totals over the scenarios that both sides answered in one format. A partial scan gives no total. */
export const BY_TASK: Matching = {
  unit: "answers",
  shares: ({ artifact, issues, isWhole }) =>
    isWhole && artifact.scenario_id
      ? [{ cell: `${artifact.scenario_id} ${artifact.format}`, count: issues.length, exposure: 1, issues }]
      : [],
  isMatched: () => true,
};

/** Issues per resource, among artifacts of the same format, cloud and size. */
export function bySize(edges: number[] = STRATUM_EDGES): Matching {
  return {
    unit: "resources",
    shares: ({ artifact, resources, issues }) => {
      if (!artifact.resources || resources.length === 0) return [];
      const cell = `${artifact.format} ${artifact.cloud} ${stratumOf(artifact.resources.length, edges)}`;
      return [{ cell, count: issues.length, exposure: resources.length, issues }];
    },
    isMatched: ({ artifacts }) => artifacts >= MIN_REFERENCE,
  };
}

export interface OwnedTally extends Tally, Share {
  observation: Observation;
}

const made = new WeakMap<Matching, WeakMap<Observation, OwnedTally[]>>();

/** An observation enters hundreds of ratios, so its tallies are kept. */
export function talliesOf(matching: Matching, side: Observation[]): OwnedTally[] {
  const kept = made.get(matching) ?? new WeakMap<Observation, OwnedTally[]>();
  made.set(matching, kept);
  const all: OwnedTally[] = [];
  for (const observation of side) {
    let own = kept.get(observation);
    if (!own) {
      const { family } = observation.artifact;
      own = matching.shares(observation).map((share) => ({ family, observation, ...share }));
      kept.set(observation, own);
    }
    for (const tally of own) all.push(tally);
  }
  return all;
}

export interface Matched {
  ours: OwnedTally[];
  theirs: OwnedTally[];
  sizes: Sizes;
}

/**
 * The tallies of both sides in the cells that they share. Flaws that a prompt asked for are missing from the subject's
 * count, so they must be missing from what it is expected to have: each list of them gets cells of its own, filled by
 * the reference's artifacts that were asked for no other flaw.
 */
export function matched(matching: Matching, subject: Observation[], reference: Observation[]): Matched {
  const ours: OwnedTally[] = [];
  const theirs: OwnedTally[] = [];
  let exposure = 0;
  let matchedExposure = 0;
  let unmatched = 0;
  for (const [list, group] of groupBy(subject, ({ artifact }) => artifact.breaks.join())) {
    const breaks = list.split(",");
    const comparable = reference.filter(({ artifact }) => artifact.breaks.every((id) => breaks.includes(id)));
    const own = talliesOf(matching, group);
    const others = talliesOf(matching, list ? comparable.map((one) => excusing(one, breaks)) : comparable);
    const cells = sharedCells(matching, own, others);
    const apart = (tally: OwnedTally): OwnedTally => (list ? { ...tally, cell: `${tally.cell}\n${list}` } : tally);
    for (const tally of others) if (cells.has(tally.cell)) theirs.push(apart(tally));
    for (const tally of own) {
      exposure += tally.exposure;
      if (cells.has(tally.cell)) {
        ours.push(apart(tally));
        matchedExposure += tally.exposure;
      } else unmatched += tally.count;
    }
  }
  const sizes: Sizes = {
    n_subject: artifactsIn(ours),
    n_reference: artifactsIn(theirs),
    matched_share: exposure > 0 ? matchedExposure / exposure : null,
    unmatched_issues: exposure > 0 ? unmatched : null,
  };
  return { ours, theirs, sizes };
}

/** The subject's cells of which the reference has enough. */
function sharedCells(matching: Matching, subject: Tally[], reference: Tally[]): Set<string> {
  const sizes = new Map<string, { exposure: number; artifacts: number }>();
  for (const { cell } of subject) if (!sizes.has(cell)) sizes.set(cell, { exposure: 0, artifacts: 0 });
  for (const tally of reference) {
    const size = sizes.get(tally.cell);
    if (!size) continue;
    size.exposure += tally.exposure;
    size.artifacts++;
  }
  return new Set([...sizes].filter(([, size]) => size.exposure > 0 && matching.isMatched(size)).map(([cell]) => cell));
}

function artifactsIn(tallies: OwnedTally[]): number {
  const artifacts = new Set<object>();
  for (const { observation } of tallies) artifacts.add(observation.artifact);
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
  subject: Observation[],
  reference: Observation[],
  bootstrap?: Bootstrap,
): Estimate {
  const { ours, theirs, sizes } = matched(matching, subject, reference);
  const refusal = tooLittleMatched(matching, sizes);
  if (refusal) return refused(refusal, sizes);
  const ratio = standardisedRatio(ours, theirs, bootstrap);
  const result = estimateOf(ratio, sizes);
  if (!bootstrap || hasReason(ratio) || hasReason(ratio.interval) || !ratio.interval.dominant) return result;
  // Leaving such a family out moves a ratio further than drawing it twice, so the bootstrap's interval is lopsided.
  const limits = jackknifeLimits(ratio.estimate, ratio.interval);
  return withCaveats(result, [{ kind: "dominated", family: ratio.interval.dominant, ...limits }]);
}
