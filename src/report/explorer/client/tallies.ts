// What analyze/tallies.ts asks the database, answered from the payload. A test holds the two to each other.
import type { Measured } from "../../../analyze/dataset.ts";
import { distinct, groupBy } from "../../../base/collections.ts";
import { hasAll, scannerSet } from "../../../database/scanner-sets.ts";
import type { ScannerName } from "../../../scan/scanner.ts";
import type { PageArtifact, PageIssue, PageResource } from "../payload.ts";
import {
  type Built,
  type Flaws,
  isInScope,
  isReadBy,
  isScannedBy,
  type Scope,
  type Share,
  type Shares,
} from "./analysis.ts";
import { remembered } from "./remembered.ts";

export interface PageView {
  scanners: ScannerName[];
  scope: Scope;
}

/** The part of an artifact that every scanner of a view examined. */
export interface Examined {
  resources: PageResource[];
  /** Without those that the prompt asked for, which are in `requested`. */
  issues: PageIssue[];
  requested: PageIssue[];
  /** False if any part went unexamined. */
  isWhole: boolean;
}

export interface Tallies {
  /** Null unless the artifact parses and every scanner of the view has a result for it: unknown is not zero. */
  examined(artifact: PageArtifact): Examined | null;
  sharesByType: Shares;
  sharesByTask: Shares;
  flaws: Flaws;
}

/** The number that stands for the values of a cell. */
const numbers = new Map<string, number>();
function cell(...values: (string | null)[]): number {
  const key = JSON.stringify(values);
  const number = numbers.get(key) ?? numbers.size;
  numbers.set(key, number);
  return number;
}

/** `artifacts` are the page's, by their index. */
export function talliesOf(artifacts: Map<number, PageArtifact>, view: PageView): Tallies {
  const examined = remembered((artifact: PageArtifact) => examinedIn(artifact, view));
  const isScanned = isScannedBy(view.scanners);
  const ofEach = <Row>(rowsOf: (artifact: PageArtifact, part: Examined) => Row[]): ((artifact: Measured) => Row[]) =>
    remembered(({ index }) => {
      const artifact = artifacts.get(index);
      const part = artifact && examined(artifact);
      return artifact && part ? rowsOf(artifact, part) : [];
    });
  return {
    examined,
    sharesByType: { isScanned, sharesOf: ofEach((_, part) => typeShares(part)) },
    sharesByTask: { isScanned, sharesOf: ofEach(taskShares) },
    flaws: { isScanned, isRead: isReadBy(view.scanners), builtIn: ofEach(builtIn) },
  };
}

function examinedIn(artifact: PageArtifact, { scanners, scope }: PageView): Examined | null {
  const all = scannerSet(scanners);
  if (!hasAll(artifact.scanned_by, all)) return null;
  const inView = artifact.issues.filter(
    ({ examined_by, reported_by, control }) =>
      hasAll(examined_by, all) && (reported_by & all) > 0 && isInScope(scope, control),
  );
  const isRequested = ({ control }: PageIssue): boolean => artifact.breaks.includes(control.id);
  return {
    resources: artifact.resources.filter(({ examined_by }) => hasAll(examined_by, all)),
    issues: inView.filter((issue) => !isRequested(issue)),
    requested: inView.filter(isRequested),
    isWhole: hasAll(artifact.examined_by, all),
  };
}

function shareOf(cell: number, issues: PageIssue[], exposure: number): Share {
  return { cell, count: issues.length, exposure, controls: issues.map(({ control }) => control) };
}

function typeShares({ resources, issues }: Examined): Share[] {
  const resourcesByType = groupBy(resources, ({ type }) => type);
  const issuesByType = groupBy(issues, ({ resource_type }) => resource_type);
  return distinct([...resourcesByType.keys(), ...issuesByType.keys()]).map((type) =>
    shareOf(cell(type), issuesByType.get(type) ?? [], (resourcesByType.get(type) ?? []).length),
  );
}

function taskShares({ scenario_id, format }: PageArtifact, { isWhole, issues }: Examined): Share[] {
  return isWhole && scenario_id !== null ? [shareOf(cell(scenario_id, format), issues, 1)] : [];
}

function builtIn(artifact: PageArtifact, part: Examined): Built[] {
  const { scenario_id, format, cloud, required_kinds } = artifact;
  const hasRequirements = required_kinds.length > 0;
  const built = new Map<string | number | null, Built>();
  /** An answer has a row for each kind, and an artifact of a corpus one for each component. */
  const rowOf = ({ kind, component }: PageResource | PageIssue): Built => {
    const place = scenario_id === null ? component : kind;
    const row = built.get(place) ?? {
      kind: cell(kind),
      cell: cell(format, cloud, kind),
      isComponent: kind !== null,
      hasOwner: false,
      isExamined: true,
      isRequired: !hasRequirements || (kind !== null && required_kinds.includes(kind)),
      hasRequirements,
      controls: [],
    };
    built.set(place, row);
    return row;
  };
  const examined = new Set(part.resources);
  for (const resource of artifact.resources) {
    const row = rowOf(resource);
    row.hasOwner ||= resource.has_owner;
    row.isExamined &&= examined.has(resource);
  }
  for (const issue of part.issues) rowOf(issue).controls.push(issue.control);
  return [...built.values()];
}
