import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { isFolder } from "../base/files.ts";
import { type Issue, issuesOf } from "../catalogue/issues.ts";
import type { ScannedArtifact } from "../database/selection.ts";
import { findArtifacts, readArtifact } from "../formats/read-artifact.ts";
import { cloudOf } from "../formats/structure.ts";
import type { Format } from "../formats/template.ts";
import { toolsFor } from "../scan/find-tools.ts";
import { rulesOf } from "../scan/scan-all.ts";
import { type Scanned, scanFiles } from "../scan/scan-files.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import { SCANNER_NAMES, type ScannerName, type Tool } from "../scan/scanner.ts";
import { cacheFolder } from "../tools/installers.ts";
import { type Expected, expectationFrom, UNKNOWN } from "./expectation.ts";

export interface CheckOptions {
  /** Default: every scanner that is installed. With none, templates are only parsed and counted. */
  scanners?: ScannerName[];
  /** Search each path for artifacts. */
  recursive?: boolean;
  /** Files and folders that the search leaves out. */
  exclude?: string[];
  /** The study that holds the human code. Default: the shipped one. */
  study?: string;
  /** Default: `baseline`. */
  reference?: string;
  jobs?: number;
}

/** One issue, in a file whose path is written as the caller wrote the artifact's. */
export interface CheckedIssue {
  file: string;
  line: number | null;
  resource: string;
  control: string;
  title: string;
  severity: Issue["control"]["severity"];
  cwe: string | null;
  scanners: ScannerName[];
}

/** The result for one artifact. A count is null where it is not known. */
export interface Checked extends Expected {
  path: string;
  format: Format | null;
  status: "ok" | "empty" | "unparsable";
  reason?: string;
  resource_count: number | null;
  issues: number | null;
  /** Holds what the other scanners found even when one has failed. */
  issue_list: CheckedIssue[];
  scans: (ScanResult & { scanner: ScannerName })[];
}

export interface CheckReport {
  artifacts: Checked[];
  scanners: { name: ScannerName; version: string }[];
  reference: string;
  /** Why nothing can be compared with the reference. */
  incomparable?: string;
  /** Scans that timed out or were stopped. A rerun tries them again. */
  interrupted: number;
}

/** Scans any templates and compares them with human code. An artifact that does not parse is a result. */
export async function check(given: string[], options: CheckOptions = {}): Promise<CheckReport> {
  const { recursive, exclude = [], reference = "baseline", jobs } = options;
  const isExcluded = (path: string): boolean => exclude.some((one) => !relative(one, path).startsWith(".."));
  // Trees may overlap, and an artifact that is found twice would count twice.
  const search = (): string[] =>
    [
      ...groupBy(given.flatMap(findArtifacts), (path) => (existsSync(path) ? realpathSync(path) : path)).values(),
    ].flatMap((alike) => alike.slice(0, 1));
  const paths = (recursive ? search() : given).filter((path) => !isExcluded(path));
  if (paths.length === 0)
    throw new InputError(`${given.join(", ")}: no Terraform, CloudFormation, ARM or Kubernetes to check.`);
  const files = paths.map((path) => readArtifact(path));
  const tools = await toolsFor(options.scanners);
  const expectation = await expectationFrom(options.study, reference, tools);
  const { results, interrupted } = await scanFiles(files, tools, { store: cacheFolder(), jobs });
  const found = paths.flatMap((path, index) => {
    const result = results[index];
    return result ? { path, result, scanned: scannedArtifact(path, result, tools) } : [];
  });
  const expected = await expectation.of(found.map(({ scanned }) => scanned));
  return {
    artifacts: found.map(({ path, result, scanned }, index) =>
      checked(path, result, scanned, expected[index] ?? UNKNOWN),
    ),
    scanners: tools.map(({ name, version }) => ({ name, version })),
    reference,
    incomparable: expectation.refusal,
    interrupted,
  };
}

/** A checked artifact as a study would store it, as a unit of a corpus. */
function scannedArtifact(path: string, { parsed, scans }: Scanned, tools: Tool[]): ScannedArtifact {
  const template = parsed.status === "ok" ? parsed.template : undefined;
  const results: ScannedArtifact["scans"] = {};
  for (const [index, tool] of tools.entries()) {
    const scan = scans[index];
    if (scan) results[tool.name] = { ...scan.result, rules: rulesOf(tool) };
  }
  return {
    artifact: {
      artifact_id: path,
      origin: "human",
      author: "",
      references: [],
      set: null,
      scenario_id: null,
      wording: null,
      sample: null,
      asked_format: null,
      breaks: [],
      path,
      family: path,
      status: parsed.status,
      content: null,
      file_name: null,
      format: parsed.format,
      cloud: template ? cloudOf(template) : null,
      resources: template?.resources ?? null,
      metrics: null,
      published: null,
    },
    scans: results,
    otherRules: [],
  };
}

function checked(path: string, { parsed, scans }: Scanned, scanned: ScannedArtifact, expected: Expected): Checked {
  const { resources } = scanned.artifact;
  const issues = issuesOf(resources ?? [], scanned.scans);
  const titles: Record<string, string> = Object.assign({}, ...scans.map((scan) => scan.titles));
  const isModule = isFolder(path);
  const firstFile = parsed.status === "ok" ? parsed.template.files[0]?.path : undefined;
  return {
    path,
    format: parsed.format,
    status: parsed.status,
    reason: parsed.status === "ok" ? undefined : parsed.reason,
    resource_count: resources?.length ?? null,
    issues: expected.serious_flaws === null ? null : issues.length,
    ...expected,
    issue_list: issues
      .map(({ file, line, resource, control, scanners }) => ({
        file: isModule ? join(path, file ?? firstFile ?? "") : path,
        line,
        resource,
        control: control.id,
        title: titles[control.id] || control.title,
        severity: control.severity,
        cwe: control.cwe,
        scanners,
      }))
      .sort((a, b) => a.file.localeCompare(b.file, "en") || (a.line ?? 0) - (b.line ?? 0)),
    scans: SCANNER_NAMES.flatMap((scanner) => {
      const scan = scanned.scans[scanner];
      if (!scan) return [];
      const { rules: _, ...result } = scan;
      return { scanner, ...result };
    }),
  };
}
