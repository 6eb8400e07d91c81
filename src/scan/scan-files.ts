import { type Parsed, parseArtifact } from "../formats/parse.ts";
import { contentHash } from "../formats/read-artifact.ts";
import { type Block, loneFile, type SourceFile } from "../formats/template.ts";
import { type QueuedTool, type ScanCounts, type Scannable, type ScanOptions, scanAll } from "./scan-all.ts";
import { type FullScan, withoutFindings, withUncovered } from "./scan-result.ts";
import type { Tool } from "./scanner.ts";

export interface Scanned {
  parsed: Parsed;
  /** One per tool, in the order of the tools. */
  scans: FullScan[];
}

/** Parses and scans artifacts that belong to no study. Results come in the order given. */
export async function scanFiles(
  artifacts: SourceFile[][],
  tools: (Tool | QueuedTool)[],
  options: ScanOptions,
): Promise<ScanCounts & { results: Scanned[] }> {
  const results: Scanned[] = [];
  const scannable: (Scannable & { scans: FullScan[]; resources: Block[] })[] = [];
  for (const files of artifacts) {
    const parsed = await parseArtifact(files);
    const scans = tools.map(() => withoutFindings("not_run", `the artifact is ${parsed.status}`));
    results.push({ parsed, scans });
    if (parsed.status !== "ok") continue;
    const file_name = loneFile(files)?.path ?? null;
    scannable.push({
      content: contentHash(files),
      format: parsed.format,
      file_name,
      files: () => files,
      scans,
      resources: parsed.template.resources,
    });
  }
  const work = tools.map((tool) => ({ tool, artifacts: scannable }));
  const counts = await scanAll(work, options, ({ scans, resources }, tool, scan) => {
    // The store may hold a result from release 0.1.0.
    const result = withUncovered(scan.result, resources);
    scans[tools.findIndex(({ name }) => name === tool.name)] = { ...scan, result };
  });
  return { ...counts, results };
}
