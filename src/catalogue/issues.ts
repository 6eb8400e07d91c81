import { groupBy } from "../base/collections.ts";
import type { Block } from "../formats/template.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import { type Place, SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { type Control, catalogue } from "./catalogue.ts";

/** One control that one resource breaks, however many rules, scanners and loop instances say so. */
export interface Issue extends Place {
  resource: string;
  /** A pseudo-type in brackets, such as `(data)`, for what belongs to no resource. */
  resource_type: string;
  control: Control;
  scanners: ScannerName[];
}

export type Scans = Partial<Record<ScannerName, ScanResult>>;

export function issuesOf(resources: Block[], scans: Scans): Issue[] {
  const byControl = groupBy(byResourceAndControl(resources, scans), ({ control }) => control.id);
  return [...byControl.values()].flatMap((alike) => withoutEchoes(alike, resources));
}

/** Of one control's issues, folds each that repeats another into the one that was reported nearer to the fault. */
function withoutEchoes(alike: Issue[], resources: Block[]): Issue[] {
  const mayOwn = (owner: Issue, part: Issue): boolean =>
    owner.control.parts?.[part.resource_type] === owner.resource_type;
  const allFail = (wanted: string): boolean =>
    resources.every(({ type, address }) => type !== wanted || alike.some(({ resource }) => resource === address));
  const tests: ((echo: Issue, original: Issue) => boolean)[] = [
    // The tables hold no references. A part's owner is known by its name, or need not be if every candidate fails.
    (owner, part) =>
      mayOwn(owner, part) && part.resource.replace(part.resource_type, owner.resource_type) === owner.resource,
    (owner, part) => mayOwn(owner, part) && allFail(owner.resource_type),
    // One scanner lost the line of a flaw that another has placed.
    (lost, placed) =>
      lost.resource_type === "(artifact)" && !placed.scanners.some((name) => lost.scanners.includes(name)),
  ];
  const kept = new Set(alike);
  const taken = new Set<Issue>();
  for (const repeats of tests) {
    for (const echo of kept) {
      const original = alike.find((other) => kept.has(other) && !taken.has(other) && repeats(echo, other));
      if (!original) continue;
      original.scanners = SCANNER_NAMES.filter((name) => [...echo.scanners, ...original.scanners].includes(name));
      taken.add(original);
      kept.delete(echo);
    }
  }
  return [...kept];
}

function byResourceAndControl(resources: Block[], scans: Scans): Issue[] {
  const types = new Map(resources.map(({ address, type }) => [address, type]));
  const issues = new Map<string, Issue>();
  for (const scanner of SCANNER_NAMES) {
    for (const finding of scans[scanner]?.findings ?? []) {
      for (const resource of finding.users ?? [finding.resource]) {
        const resource_type = types.get(resource) ?? finding.resource_type;
        const control = catalogue().controlOf(scanner, { ...finding, resource_type });
        const key = `${resource}\n${control.id}`;
        const { file, line } = finding;
        const issue = issues.get(key) ?? {
          resource,
          resource_type,
          control,
          scanners: [],
          file,
          line,
        };
        issues.set(key, issue);
        if (!issue.scanners.includes(scanner)) issue.scanners.push(scanner);
        // Checkov names a block's first line, and the others often the attribute at fault.
        if (file === issue.file && (line ?? 0) > (issue.line ?? 0) && issue.scanners.length > 1) issue.line = line;
      }
    }
  }
  return [...issues.values()];
}
