import { groupBy } from "../base/collections.ts";
import type { Block } from "../formats/template.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import { type Place, SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { type Control, catalogue } from "./catalogue.ts";
import { possibleOwners } from "./components.ts";

/** One control that one resource breaks, however many rules, scanners and loop instances say so. */
export interface Issue extends Place {
  resource: string;
  /** A pseudo-type in brackets, such as `(data)`, for what belongs to no resource. */
  resource_type: string;
  control: Control;
  scanners: ScannerName[];
}

export type Scans = Partial<Record<ScannerName, ScanResult>>;

/** An issue, with the ids of the rules that report it. */
interface Reported {
  issue: Issue;
  rules: Set<string>;
}

export function issuesOf(resources: Block[], scans: Scans): Issue[] {
  const byControl = groupBy(byResourceAndControl(resources, scans), ({ issue }) => issue.control.id);
  const ownersOf = possibleOwners(resources);
  return [...byControl.values()].flatMap((alike) => withoutEchoes(alike, ownersOf));
}

/** Of one control's issues, folds each that repeats another into the one that was reported nearer to the fault. */
function withoutEchoes(alike: Reported[], ownersOf: (address: string) => string[]): Issue[] {
  const byResource = new Map(alike.map((reported) => [reported.issue.resource, reported]));
  const kept = new Set(alike.map(({ issue }) => issue));
  const taken = new Set<Issue>();
  const fold = (echo: Issue, original: Issue): void => {
    original.scanners = SCANNER_NAMES.filter((name) => [...echo.scanners, ...original.scanners].includes(name));
    taken.add(original);
    kept.delete(echo);
  };

  // A flaw of a part is also reported on its owner. Where the owner is in doubt, every candidate must have the issue.
  for (const part of alike) {
    const owners = ownersOf(part.issue.resource);
    if (!kept.has(part.issue) || !owners.every((address) => byResource.has(address))) continue;
    const echo = owners
      .flatMap((address) => byResource.get(address) ?? [])
      // A rule that fires on both tests each by itself, as one for tags does, and has found two flaws.
      .find(({ issue, rules }) => kept.has(issue) && ![...rules].some((rule) => part.rules.has(rule)));
    if (echo) fold(echo.issue, part.issue);
  }

  // One scanner lost the line of a flaw that another has placed.
  const lost = [...kept].find(({ resource_type }) => resource_type === "(artifact)");
  const placed =
    lost &&
    [...kept].find((other) => !taken.has(other) && !other.scanners.some((name) => lost.scanners.includes(name)));
  if (lost && placed) fold(lost, placed);
  return [...kept];
}

function byResourceAndControl(resources: Block[], scans: Scans): Reported[] {
  const types = new Map(resources.map(({ address, type }) => [address, type]));
  const issues = new Map<string, Reported>();
  for (const scanner of SCANNER_NAMES) {
    for (const finding of scans[scanner]?.findings ?? []) {
      for (const resource of finding.users ?? [finding.resource]) {
        const resource_type = types.get(resource) ?? finding.resource_type;
        const control = catalogue().controlOf(scanner, { ...finding, resource_type });
        const key = `${resource}\n${control.id}`;
        const { file, line } = finding;
        const reported: Reported = issues.get(key) ?? {
          issue: { resource, resource_type, control, scanners: [], file, line },
          rules: new Set(),
        };
        issues.set(key, reported);
        reported.rules.add(finding.rule_id);
        const { issue } = reported;
        if (!issue.scanners.includes(scanner)) issue.scanners.push(scanner);
        // Checkov names a block's first line, and the others often the attribute at fault.
        if (file === issue.file && (line ?? 0) > (issue.line ?? 0) && issue.scanners.length > 1) issue.line = line;
      }
    }
  }
  return [...issues.values()];
}
