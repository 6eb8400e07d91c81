import { distinct, sortedBy } from "../base/collections.ts";
import { withoutPaths } from "../base/errors.ts";
import type { Block, Template } from "../formats/template.ts";
import { withUnreadPolicy } from "../formats/terraform.ts";
import type { Place, RawFinding } from "./scanner.ts";

type ScanStatus = "ok" | "partial" | "unsupported" | "failed" | "not_run";

/** The type of findings that belong to no block. */
const UNPLACED = "(artifact)";

/** A failed rule, placed in the user's file. */
interface Finding extends Place {
  rule_id: string;
  /** The scanner's own. */
  severity: string | null;
  /** The published method's keyword category. */
  cis_category: string;
  resource: string;
  resource_type: string;
  /** For a finding on a `data` block: the resources that use it. */
  users?: string[];
  detail?: string;
}

export interface ScanResult {
  status: ScanStatus;
  /** Null unless the status is `ok` or `partial`. */
  findings: Finding[] | null;
  /** Addresses of the resources and external parts that the scanner did not examine. */
  unexamined: string[];
  /** Suppression markers that were switched off; null when somebody else ran the scanner. */
  suppressions: number | null;
  reason?: string;
  /** Set if the scanner passes over `.tfvars` files and was given their values. Release 0.1.0 gave it none. */
  given_values?: true;
}

/** A result with the scanner's own words, which stay out of the measurement tables. */
export interface FullScan {
  result: ScanResult;
  titles: Record<string, string>;
  report?: object;
}

/** Maps a place in what was scanned to the user's file, and to the block there. */
export type Locate = (place: Place) => Place & { address?: string };

export function withoutFindings(status: ScanStatus, reason: string): FullScan {
  const result = { status, findings: null, unexamined: [], suppressions: null, reason: withoutPaths(reason) };
  return { result, titles: {} };
}

/** The innermost block that holds a line of the user's file. */
export function blockAt({ resources, others }: Template, { file, line }: Place): Block | undefined {
  const holds = (block: Block): boolean =>
    block.file === file && line !== null && block.line <= line && line <= block.end_line;
  return resources.findLast(holds) ?? others.find(holds);
}

const CATEGORIES: [string, RegExp][] = [
  ["IAM", /IAM|ROLE|POLICY/i],
  ["Encryption", /ENCRYPT|TLS|SSL|KMS/i],
  ["Networking", /PUBLIC|0\.0\.0\.0|NETWORK|PORT/i],
  ["Logging/Monitoring", /LOGGING|MONITORING|AUDIT/i],
];

/** Places each finding on a block, and marks the scan `partial` if any resource went unexamined. */
export function attributed(
  template: Template,
  raw: RawFinding[],
  examined: Place[] | "all",
  locate: Locate,
  suppressions: number | null,
): FullScan {
  const blocks = new Map([...template.resources, ...template.others].map((block) => [block.address, block]));
  const findings = raw.map(({ rule_id, severity, title, detail, ...place }): Finding => {
    const { file, line, address } = locate(place);
    const block = blocks.get(address ?? "");
    const cis_category = CATEGORIES.find(([, words]) => words.test(`${rule_id} ${title}`))?.[0] ?? "Other";
    const users = block && "users" in block && block.users.length > 0 ? { users: block.users } : {};
    const resource = block?.address ?? UNPLACED;
    const resource_type = block?.type ?? UNPLACED;
    return {
      rule_id,
      severity,
      cis_category,
      resource,
      resource_type,
      file,
      line,
      ...users,
      ...(detail && { detail }),
    };
  });
  const order = ({ file, line, rule_id, resource }: Finding): string =>
    `${file} ${String(line).padStart(9)} ${rule_id} ${resource}`;
  const seen = examined === "all" ? undefined : new Set(examined.map((place) => locate(place).address));
  const missed = template.resources.map(({ address }) => address).filter((address) => seen && !seen.has(address));
  const unread = template.format === "terraform" ? withUnreadPolicy(template) : [];
  const unexamined = distinct([...missed, ...unread, ...template.external]);
  const result: ScanResult = {
    status: unexamined.length > 0 ? "partial" : "ok",
    findings: sortedBy(findings, order),
    unexamined,
    suppressions,
  };
  return {
    result: withUncovered(result, template.resources),
    titles: Object.fromEntries(raw.map(({ rule_id, title }) => [rule_id, title])),
  };
}

/** Terraform providers that can build anything in a cloud, in types that the scanners' rules do not cover. */
const UNCOVERED = /^(awscc|azapi)_/;

/** Scanners call such a resource clean whatever it holds, so it is unexamined. Returns `scan` itself if that is no news. */
export function withUncovered<T extends ScanResult>(scan: T, resources: Block[]): T {
  const uncovered = resources
    .filter(({ type, address }) => UNCOVERED.test(type) && !scan.unexamined.includes(address))
    .map(({ address }) => address);
  if (!scan.findings || uncovered.length === 0) return scan;
  return { ...scan, status: "partial", unexamined: [...scan.unexamined, ...uncovered] };
}
