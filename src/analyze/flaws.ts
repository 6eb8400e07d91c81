// What a flaw is. Overlapping controls are one flaw: an answer has at most one per kind of component and category.
import type { Measured } from "./dataset.ts";
import { type BrokenControl, type Matching, MIN_REFERENCE, type Share } from "./standardise.ts";

/** One component of a corpus, or all of an answer's components of one kind. */
export interface Built {
  /** Numbers that stand for the kind, and for the kind within its format and cloud. */
  kind: number;
  cell: number;
  /** False for the issues that lie on no resource, such as a key in a provider block. */
  isComponent: boolean;
  /** False if there are only orphan parts. */
  hasOwner: boolean;
  /** False if a scanner passed over any of its resources. Its flaws are then unknown. */
  isExamined: boolean;
  /** Where the scenario has no requirements, every kind is required. */
  isRequired: boolean;
  hasRequirements: boolean;
  /** The control of each of its issues. */
  controls: BrokenControl[];
}

/** What artifacts have under one view. */
export interface Flaws {
  isScanned(artifact: Measured): boolean;
  /** Nothing, for an artifact that was not scanned. */
  builtIn(artifact: Measured): Built[];
  /** False if it was not scanned, or calls something that we could not read. A remote module may hold any flaw. */
  isRead(artifact: Measured): boolean;
}

/** The flaws among the issues of one kind, or of one component. */
export function flawCount(controls: BrokenControl[]): number {
  return controls.length < 2 ? controls.length : new Set(controls.map(({ category }) => category)).size;
}

/**
 * Flaws over what a corpus has on components of the same kind. Flaws count wherever they are, but an answer earns an
 * expectation only once for each kind that its scenario requires: otherwise clean extras would lower its ratio.
 */
export function byKind({ builtIn, isScanned }: Flaws): Matching {
  return {
    unit: "components",
    isScanned,
    sharesOf(artifact: Measured): Share[] {
      const shares: Share[] = [];
      for (const { cell, isComponent, hasOwner, isExamined, isRequired, controls } of builtIn(artifact)) {
        const earns = artifact.scenario_id ? hasOwner && isRequired : isComponent;
        if (isExamined && (earns || controls.length > 0))
          shares.push({ cell, count: flawCount(controls), exposure: Number(earns), controls });
      }
      return shares;
    },
    isMatched: ({ exposure }) => exposure >= MIN_REFERENCE,
    recount: ({ controls }, isCounted) => flawCount(controls.filter(isCounted)),
  };
}
