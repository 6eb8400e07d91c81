import { availableParallelism } from "node:os";
import { batchCount, dealt, groupBy } from "../base/collections.ts";
import { hashOf } from "../base/files.ts";
import { openStore } from "../base/store.ts";
import { progress } from "../base/terminal.ts";
import type { Format, SourceFile } from "../formats/template.ts";
import type { JobQueue } from "../queue/coordinator.ts";
import { lacksDetails } from "./details.ts";
import type { OnScan, Reported } from "./scan-batch.ts";
import { type FullScan, type ScanResult, withoutFindings } from "./scan-result.ts";
import type { ScannerName, Tool } from "./scanner.ts";
import { SCANNERS } from "./scanners/index.ts";

/** Raise when staging or attribution changes what a scan gives. Everything is then scanned again. */
export const STAGING_VERSION = 1;
/** Below this, another process costs more in start-up than it saves. */
const SMALLEST_SPLIT = 20;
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

/** Reports one scan per artifact and tool, running those that the store lacks. Equal content is scanned once. */
export async function scanAll<T extends Scannable>(
  work: { tool: Tool | QueuedTool; artifacts: T[] }[],
  { store: folder, jobs, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: ScanOptions,
  onScan: (artifact: T, tool: ToolVersion, scan: FullScan, final: boolean) => void,
): Promise<ScanCounts> {
  const store = openStore<FullScan>(folder, "scans");
  const keyOf = ([first]: T[], tool: ToolVersion): string => hashOf([first!.content, tool.name, rulesOf(tool)]);
  const deliver = (copies: T[], tool: ToolVersion, scan: FullScan, final: boolean): void => {
    for (const artifact of copies) {
      const findings = scan.result.findings?.map((one) => ({ ...one, file: artifact.file_name ?? one.file })) ?? null;
      onScan(artifact, tool, { ...scan, result: { ...scan.result, findings } }, final);
    }
  };
  const groups = work.flatMap(({ tool, artifacts }) => {
    const missing = [...groupBy(artifacts, ({ content }) => content).values()].filter((copies) => {
      const stored = store.get(keyOf(copies, tool));
      if (!stored || lacksDetails(stored.result)) return true;
      if (copies.some((artifact) => lacksValues(stored.result, artifact, tool.name))) return true;
      deliver(copies, tool, stored, true);
      return false;
    });
    return [...groupBy(missing, ([first]) => first!.format).values()].map((members) => ({ tool, members }));
  });
  const counts = { scanned: groups.reduce((total, { members }) => total + members.length, 0), interrupted: 0 };
  if (counts.scanned === 0) return counts;

  const [{ default: PQueue }, { scanBatch }] = await Promise.all([import("p-queue"), import("./scan-batch.ts")]);
  const step = progress("scan", counts.scanned);
  const here = new PQueue({ concurrency: jobs ?? availableParallelism() });
  const scanOne = (tool: Tool | QueuedTool, members: T[][]): Promise<void> => {
    const sources = (): SourceFile[][] => members.map(([first]) => first!.files());
    const keep: OnScan = (index, made, final) => {
      const hasValues = members[index]?.some((artifact) => needsValues(artifact, tool.name));
      const scan: FullScan = hasValues ? { ...made, result: { ...made.result, given_values: true } } : made;
      if (final) store.put(keyOf(members[index]!, tool), scan);
      else counts.interrupted++;
      deliver(members[index]!, tool, scan, final);
      step();
    };
    if (!("queue" in tool)) return here.add(() => scanBatch(tool, sources(), timeoutSeconds, keep));
    return tool.queue.run({
      need: scanNeed(tool),
      input: () => ({ artifacts: sources(), timeoutSeconds }),
      lost: (reason) => members.map((_, index): Reported => [index, withoutFindings("failed", reason), false]),
      keep(reported) {
        for (const one of reported) keep(...one);
      },
    });
  };
  await Promise.all(
    groups.map(async ({ tool, members }) => {
      const cores = jobs ?? ("queue" in tool ? (await tool.queue.workers()).jobs : here.concurrency);
      const batches = dealt(members, batchCount(members.length, SMALLEST_SPLIT, SCANNERS[tool.name].batchSize, cores));
      await Promise.all(batches.map((batch) => scanOne(tool, batch)));
    }),
  );
  return counts;
}
