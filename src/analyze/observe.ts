import type { Issue, Scans } from "../catalogue/issues.ts";
import type { Block } from "../formats/template.ts";
import type { ScannerName } from "../scan/scanner.ts";
import type { Measured } from "./dataset.ts";
import { isInScope, type Scope } from "./scopes.ts";

/** Which issues count. One view always serves both sides of a ratio. */
export interface View {
  scanners: ScannerName[];
  /** How many of the scanners must report an issue. Default 1. */
  votes?: number;
  /** Default: `all`. */
  scope?: Scope;
}

/** What `observe` needs. It cannot tell whose code it is. */
export interface Observable {
  resources: Block[] | null;
  scans: Scans;
  issues: Issue[];
  breaks: string[];
}

/** The part of an artifact that every scanner of a view examined. */
export interface Observation<A extends Observable = Measured> {
  artifact: A;
  resources: Block[];
  /** On those resources and on pseudo-types, without the ones that the prompt asked for. */
  issues: Issue[];
  requested: Issue[];
  /** Addresses of the resources and external parts that some scanner did not examine. */
  unexamined: string[];
  /** False if any part went unexamined. */
  isWhole: boolean;
}

/** Null unless the artifact parses and every scanner of the view has findings for it: unknown is not zero. */
export function observe<A extends Observable>(
  artifact: A,
  { scanners, votes = 1, scope = "all" }: View,
): Observation<A> | null {
  const scans = scanners.flatMap((name) => artifact.scans[name] ?? []).filter(({ findings }) => findings);
  if (!artifact.resources || scans.length === 0 || scans.length < scanners.length) return null;
  const unexamined = new Set(scans.flatMap((scan) => scan.unexamined));
  const counted = artifact.issues.filter(
    (issue) =>
      isInScope(scope, issue.control) &&
      (issue.resource_type.startsWith("(") || !unexamined.has(issue.resource)) &&
      issue.scanners.filter((name) => scanners.includes(name)).length >= votes,
  );
  const isRequested = ({ control }: Issue): boolean => artifact.breaks.includes(control.id);
  return {
    artifact,
    resources: artifact.resources.filter(({ address }) => !unexamined.has(address)),
    issues: counted.filter((issue) => !isRequested(issue)),
    requested: counted.filter(isRequested),
    unexamined: [...unexamined],
    isWhole: unexamined.size === 0,
  };
}

export function observeAll<A extends Observable>(artifacts: A[], view: View): Observation<A>[] {
  return artifacts.flatMap((artifact) => observe(artifact, view) ?? []);
}

/** The observation with these controls scored apart as well. */
export function excusing(observation: Observation, controls: string[]): Observation {
  const issues = observation.issues.filter(({ control }) => !controls.includes(control.id));
  return issues.length === observation.issues.length ? observation : { ...observation, issues };
}
