import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { lacksDetails } from "../scan/details.ts";
import { lacksValues, rulesOf, type ScanCounts, scanAll, type ToolVersion } from "../scan/scan-all.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { LOCK_FILE, readLock, writeLock } from "../study/lock.ts";
import { toolsOf } from "../study/queued.ts";
import { addRuleTitles } from "../study/rule-titles.ts";
import type { Study } from "../study/study.ts";
import { SCANS, type Scan, scanKey } from "../study/tables.ts";
import { writeReport } from "./report-files.ts";
import { structural } from "./structural.ts";

interface StudyScanOptions {
  scanners?: ScannerName[];
  /** Of the models, scan only these. */
  models?: string[];
  jobs?: number;
  /** Accept tools that differ from the lock. */
  relock?: boolean;
  /** Count what would be scanned, and scan nothing. */
  dryRun?: boolean;
}

/** Scans every artifact whose files are here and whose scan is missing, stale or was interrupted. */
export async function scanStudy(
  study: Study,
  options: StudyScanOptions = {},
): Promise<ScanCounts & { wanted: number }> {
  const tools = await toolsOf(study, options.scanners ?? study.config.scanners, options.relock);
  if (!options.dryRun) lockTools(study, tools, options.relock);
  const located = await structural(study);
  const scans = new Map(SCANS.read(study.root).map((scan) => [scanKey(scan), scan]));
  const scannable = located.flatMap(({ artifact, files }) => {
    const isChosen = artifact.origin === "human" || (options.models?.includes(artifact.author) ?? true);
    const { status, content, format } = artifact;
    if (!files || !isChosen || status !== "ok") return [];
    if (content === null || format === null)
      throw new Error(`${artifact.artifact_id} parsed, but has no format or hash.`);
    return [{ ...artifact, content, format, files }];
  });
  const work = tools.map((tool) => {
    const rules = rulesOf(tool);
    const artifacts = scannable.filter((artifact) => {
      const { artifact_id, content } = artifact;
      const scan = scans.get(scanKey({ artifact_id, scanner: tool.name, rules }));
      if (scan?.content !== content || scan.rules !== rules) return true;
      return scan.retry || lacksDetails(scan) || lacksValues(scan, artifact, tool.name);
    });
    return { tool, artifacts };
  });
  const wanted = work.reduce((total, { artifacts }) => total + artifacts.length, 0);
  if (wanted === 0 || options.dryRun) return { wanted, scanned: 0, interrupted: 0 };

  const titles: Record<string, string> = {};
  const settings = { store: study.store, jobs: options.jobs, timeoutSeconds: study.config.scan_timeout };
  const counts = await scanAll(work, settings, ({ artifact_id, content, origin }, tool, full, final) => {
    const scan: Scan = {
      artifact_id,
      content,
      scanner: tool.name,
      rules: rulesOf(tool),
      ...full.result,
      retry: final ? undefined : true,
    };
    scans.set(scanKey(scan), scan);
    Object.assign(titles, full.titles);
    if (origin === "model") writeReport(study, scan, full.report);
  });
  // The table comes last, since a rerun passes over what it holds.
  addRuleTitles(study, titles);
  SCANS.write(study.root, [...scans.values()]);
  return { ...counts, wanted };
}

function lockTools({ root }: Study, tools: ToolVersion[], relock = false): void {
  const lock = readLock(root);
  for (const tool of tools) {
    const locked = lock.scanners[tool.name]?.rules;
    if (locked && locked !== rulesOf(tool) && !relock) {
      throw new InputError(
        `${join(root, LOCK_FILE)}: this study was scanned with ${tool.name} ${locked} (version/rules/staging), and this ` +
          `machine has ${rulesOf(tool)}. Install the locked version, or pass --relock to scan everything again.`,
      );
    }
    lock.scanners[tool.name] = { version: tool.version, fingerprint: tool.fingerprint, rules: rulesOf(tool) };
  }
  writeLock(root, lock);
}
