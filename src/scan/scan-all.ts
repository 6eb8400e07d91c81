import { z } from "zod";
import { groupBy } from "../base/collections.ts";
import { hashOf } from "../base/files.ts";
import type { Format, SourceFile } from "../formats/template.ts";
import { type JobKind, JobRunner, runMissing, type Settled } from "../jobs/runner.ts";
import { jobFiles, type Service } from "../jobs/service.ts";
import type { JobQueue } from "../queue/coordinator.ts";
import { lacksDetails } from "./details.ts";
import { type FullScan, type ScanResult, withoutFindings } from "./scan-result.ts";
import type { ScannerName, Tool } from "./scanner.ts";
import { SCANNERS } from "./scanners/index.ts";

/** Raise when staging or attribution changes what a scan gives. Everything is then scanned again. */
export const STAGING_VERSION = 1;
const SMALLEST_BATCH = 20;
const DEFAULT_TIMEOUT_SECONDS = 180;

/** An artifact that parses. Its files are read only when it must be scanned. */
export interface Scannable {
  content: string;
  format: Format;
  /** The name of its only file; null for a module of several. Equal content may lie under different names. */
  file_name: string | null;
  files(): SourceFile[];
}

export interface ScanOptions {
  /** The folder of the result store. */
  store: string;
  jobs?: number;
  /** The limit for one artifact and scanner. */
  timeoutSeconds?: number;
}

export interface ScanCounts {
  /** Scans that were run, as opposed to found in the store. */
  scanned: number;
  /** Scans that timed out or were lost to the machine; a rerun tries them again. */
  interrupted: number;
}

export type ToolVersion = Pick<Tool, "name" | "version" | "fingerprint">;

/** A scanner on the workers of a queue. */
export interface QueuedTool extends ToolVersion {
  queue: JobQueue;
}

/** Scans with equal `rules` are comparable, and no others are. */
export function rulesOf({ version, fingerprint }: ToolVersion): string {
  return `${version}/${fingerprint.slice(0, 12)}/${STAGING_VERSION}`;
}

export function scanNeed(tool: ToolVersion): string {
  return `${tool.name} ${rulesOf(tool)}`;
}

function needsValues({ format, file_name, files }: Scannable, scanner: ScannerName): boolean {
  if (!SCANNERS[scanner].ignoresValues || format !== "terraform" || file_name !== null) return false;
  return files().some(({ path }) => path.endsWith(".tfvars"));
}

/** Whether a scan was made without the values in the artifact's `.tfvars` files, which a new one would have. */
export function lacksValues(scan: ScanResult, artifact: Scannable, scanner: ScannerName): boolean {
  return !scan.given_values && needsValues(artifact, scanner);
}

interface ScanInput {
  files: SourceFile[];
  timeoutSeconds: number;
}

/** The artifacts of a batch must have one format. */
export function scanService(tool: Tool): Service<ScanInput, Settled<FullScan>> {
  const { name, version, fingerprint } = tool;
  return {
    need: scanNeed(tool),
    about: { name, version, fingerprint },
    pool: "jobs",
    input: z.object({ files: jobFiles, timeoutSeconds: z.number() }),
    async run(inputs, report) {
      // Staging is slow to load, and a run that finds all in the store needs none of it.
      const { scanBatch } = await import("./scan-batch.ts");
      const artifacts = inputs.map(({ files }) => files);
      const timeoutSeconds = Math.max(...inputs.map((input) => input.timeoutSeconds));
      await scanBatch(tool, artifacts, timeoutSeconds, (index, result, isFinal) => report({ result, isFinal }, index));
    },
  };
}

function scanKind<Artifact extends Scannable>(
  tool: Tool | QueuedTool,
  timeoutSeconds: number,
): JobKind<Artifact, ScanInput, Settled<FullScan>, FullScan> {
  return {
    folder: "scans",
    runsOn: "queue" in tool ? tool.queue : scanService(tool),
    need: scanNeed(tool),
    batching: { smallest: SMALLEST_BATCH, largest: SCANNERS[tool.name].batchSize },
    key: ({ content }) => hashOf([content, tool.name, rulesOf(tool)]),
    input: (artifact) => ({ files: artifact.files(), timeoutSeconds }),
    lost: (reason) => ({ result: withoutFindings("failed", reason), isFinal: false }),
    settle({ result: scan, isFinal }, artifact) {
      if (!needsValues(artifact, tool.name)) return { result: scan, isFinal };
      return { result: { ...scan, result: { ...scan.result, given_values: true } }, isFinal };
    },
    isStale: ({ result }, artifact) => lacksDetails(result) || lacksValues(result, artifact, tool.name),
  };
}

/** Reports one scan per artifact and tool, running those that the store lacks. Equal content is scanned once. */
export async function scanAll<Artifact extends Scannable>(
  work: { tool: Tool | QueuedTool; artifacts: Artifact[] }[],
  { store, jobs, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: ScanOptions,
  onScan: (artifact: Artifact, tool: ToolVersion, scan: FullScan, final: boolean) => void,
): Promise<ScanCounts> {
  const runner = new JobRunner(store, jobs);
  const missing = work.flatMap(({ tool, artifacts }) => {
    const kind = scanKind<Artifact>(tool, timeoutSeconds);
    const deliver = (artifact: Artifact, { result, isFinal }: Settled<FullScan>): void =>
      onScan(artifact, tool, withFileName(result, artifact), isFinal);
    const byFormat = groupBy(artifacts, ({ format }) => format);
    return [...byFormat.values()].map((own) => runner.lookUp(kind, own, deliver));
  });
  const { ran, interrupted } = await runMissing(missing, "scan");
  return { scanned: ran, interrupted };
}

/** The scan may have been made of equal content under another name. */
function withFileName(scan: FullScan, { file_name }: Scannable): FullScan {
  const findings = scan.result.findings?.map((finding) => ({ ...finding, file: file_name ?? finding.file })) ?? null;
  return { ...scan, result: { ...scan.result, findings } };
}
