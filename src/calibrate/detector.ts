import { join } from "node:path";
import { writeAtomic } from "../base/files.ts";
import type { SourceFile } from "../formats/template.ts";

/** All that a detector learns of a case or target. The id is neutral. */
export interface Staged {
  id: string;
  files: SourceFile[];
}

export interface Finding {
  file: string | null;
  lines: [number, number] | null;
  /** The rule's id, then whatever else may tell its class: other ids, tags, CWE ids. */
  names: string[];
  message: string;
}

/** A finding whose path is still as its tool wrote it, but with forward slashes. */
export interface Reported extends Finding {
  /** The outermost base that the report names for the path. */
  within?: string;
}

export interface Report {
  tool: string;
  version: string | null;
  findings: Reported[];
}

/** Why it is not known what a detector finds in a case or target. Only after `crashed` may a rerun help. */
export interface Failure {
  state: "crashed" | "unparsable" | "unsupported" | "incomplete" | "not_run";
  reason: string;
}

export type Verdict = Finding[] | Failure;

/** One pass over all cases or targets. */
export interface Run {
  version: string | null;
  verdicts: Map<string, Verdict>;
  /** US dollars; null where unknown. */
  cost: number | null;
}

export interface Detector {
  name: string;
  /** Its calls may cost money, so whoever runs it claims the study first. */
  asksModel?: true;
  /** `repeat` counts from 1. */
  run(staged: Staged[], repeat: number): Promise<Run>;
}

/** Null if any part's cost is unknown. */
export function totalCost(parts: { cost: number | null }[]): number | null {
  let total = 0;
  for (const { cost } of parts) {
    if (cost === null) return null;
    total += cost;
  }
  return total;
}

export function isFailure(verdict: Verdict): verdict is Failure {
  return !Array.isArray(verdict);
}

/** Writes each case or target to `<folder>/<its id>/`. */
export function writeStaged(folder: string, staged: Staged[]): void {
  for (const { id, files } of staged) for (const { path, text } of files) writeAtomic(join(folder, id, path), text);
}
