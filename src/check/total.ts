import { MIN_MATCHED_SHARE } from "../analyze/standardise.ts";
import { sum } from "../stats/descriptive.ts";
import type { Checked, CheckReport } from "./check.ts";

/** Something that the scan did not see. */
interface Gap {
  path: string;
  what: string;
}

/** All artifacts of a check together. */
export interface Total {
  resources: number;
  /** A lower bound if there are gaps. */
  issues: number;
  /** Flaws count wherever they are, but only kinds that people have too earn an expectation. */
  serious: { observed: number; expected: number };
  critical: { observed: number; expected: number };
  gaps: Gap[];
  comparison: { observed: number; expected: number; resources: number } | { reason: string };
}

function gapsIn({ path, status, reason, scans }: Checked): Gap[] {
  if (status === "unparsable") return [{ path, what: `does not parse (${reason})` }];
  if (status === "empty") return [{ path, what: "holds no code" }];
  return scans.flatMap((scan) => {
    if (scan.status === "ok") return [];
    const what =
      scan.status === "partial" ? `did not examine ${scan.unexamined.join(", ")}` : `failed (${scan.reason})`;
    return { path, what: `${scan.scanner} ${what}` };
  });
}

export function totalOf({ artifacts, incomparable, reference }: CheckReport): Total {
  const total = (count: (artifact: Checked) => number | null): number => sum(artifacts.map((one) => count(one) ?? 0));
  const [resources, matched] = [total((one) => one.resource_count), total((one) => one.matched_resources)];
  const isThin = matched === 0 || matched < MIN_MATCHED_SHARE * resources;
  const reason =
    incomparable ?? (isThin && `${matched} of ${resources} resources were scanned and have a match in ${reference}`);
  return {
    resources,
    issues: total((one) => one.issue_list.length),
    serious: { observed: total((one) => one.serious_flaws), expected: total((one) => one.expected_serious_flaws) },
    critical: { observed: total((one) => one.critical_flaws), expected: total((one) => one.expected_critical_flaws) },
    gaps: artifacts.flatMap(gapsIn),
    comparison: reason
      ? { reason }
      : { observed: total((one) => one.observed), expected: total((one) => one.expected), resources: matched },
  };
}

/** Why the gate fails, or undefined if it passes. What is unknown never passes. */
export function gateFailure(report: CheckReport, limit: number): string | undefined {
  const { issues, serious, critical, gaps, comparison } = totalOf(report);
  if (gaps.length > 0 || report.scanners.length === 0) return "the scan is incomplete";
  if (issues === 0) return undefined;
  if ("reason" in comparison) return `there is no ratio: ${comparison.reason}`;
  if (serious.observed > limit * serious.expected) return `the ratio of serious flaws is above ${limit}`;
  // In a large repository, one more administrator hardly moves the ratio of all serious flaws.
  if (critical.observed > limit * critical.expected) return `the ratio of critical flaws is above ${limit}`;
  if (limit === 0 && comparison.observed === 0) return "a limit of 0 allows no issue, compared or not";
  return comparison.observed > limit * comparison.expected ? `the ratio of all issues is above ${limit}` : undefined;
}
