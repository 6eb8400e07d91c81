import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { componentStates, flawCount } from "../analyze/flaws.ts";
import { observe } from "../analyze/observe.ts";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { isFolder } from "../base/files.ts";
import { componentsOf } from "../catalogue/components.ts";
import { type Issue, issuesOf } from "../catalogue/issues.ts";
import { findArtifacts, readArtifact } from "../formats/read-artifact.ts";
import { cloudOf } from "../formats/structure.ts";
import type { Format } from "../formats/template.ts";
import { toolsFor } from "../scan/find-tools.ts";
import { type Scanned, scanFiles } from "../scan/scan-files.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import type { ScannerName, Tool } from "../scan/scanner.ts";
import { sum } from "../stats/descriptive.ts";
import { cacheFolder } from "../tools/installers.ts";
import { type Expectation, type Expected, expectationFrom } from "./expectation.ts";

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
  /** At most one for each component and category. */
  serious_flaws: number | null;
  critical_flaws: number | null;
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
    [...groupBy(given.flatMap(findArtifacts), (path) => (existsSync(path) ? realpathSync(path) : path)).values()].map(
      ([path]) => path!,
    );
  const paths = (recursive ? search() : given).filter((path) => !isExcluded(path));
  if (paths.length === 0)
    throw new InputError(`${given.join(", ")}: no Terraform, CloudFormation, ARM or Kubernetes to check.`);
  const files = paths.map((path) => readArtifact(path));
  const tools = await toolsFor(options.scanners);
  const expectation = expectationFrom(options.study, reference, tools);
  const { results, interrupted } = await scanFiles(files, tools, { store: cacheFolder(), jobs });
  return {
    artifacts: results.map((result, index) => checked(paths[index]!, result, tools, expectation)),
    scanners: tools.map(({ name, version }) => ({ name, version })),
    reference,
    incomparable: expectation.refusal,
    interrupted,
  };
}

function checked(path: string, { parsed, scans }: Scanned, tools: Tool[], expectation: Expectation): Checked {
  const scanners = tools.map(({ name }) => name);
  const byScanner = Object.fromEntries(scanners.map((name, index) => [name, scans[index]!.result]));
  const resources = parsed.status === "ok" ? parsed.template.resources : null;
  const issues = issuesOf(resources ?? [], byScanner);
  const artifact = {
    format: parsed.format,
    cloud: parsed.status === "ok" ? cloudOf(parsed.template) : null,
    resources,
    components: componentsOf(resources ?? []),
    scans: byScanner,
    issues,
    breaks: [],
  };
  const flawsIn = (scope: "serious" | "critical"): number | null => {
    const observation = observe(artifact, { scanners, scope });
    return observation && sum(componentStates(observation).map((component) => flawCount(component.issues)));
  };
  const titles: Record<string, string> = Object.assign({}, ...scans.map((scan) => scan.titles));
  const isModule = isFolder(path);
  const firstFile = parsed.status === "ok" ? parsed.template.files[0]!.path : "";
  return {
    path,
    format: parsed.format,
    status: parsed.status,
    reason: parsed.status === "ok" ? undefined : parsed.reason,
    resource_count: resources?.length ?? null,
    issues: observe(artifact, { scanners }) && issues.length,
    serious_flaws: flawsIn("serious"),
    critical_flaws: flawsIn("critical"),
    ...expectation.of(artifact),
    issue_list: issues
      .map(({ file, line, resource, control, scanners }) => ({
        file: isModule ? join(path, file ?? firstFile) : path,
        line,
        resource,
        control: control.id,
        title: titles[control.id] || control.title,
        severity: control.severity,
        cwe: control.cwe,
        scanners,
      }))
      .sort((a, b) => a.file.localeCompare(b.file, "en") || (a.line ?? 0) - (b.line ?? 0)),
    scans: scanners.map((scanner) => ({ scanner, ...byScanner[scanner]! })),
  };
}
