import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../base/collections.ts";
import { readCsv, requiredText } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf, hashOf, readText } from "../base/files.ts";
import { type Parsed, parseArtifact } from "../formats/parse.ts";
import type { SourceFile, Template } from "../formats/template.ts";
import { STAGING_VERSION } from "../scan/scan-all.ts";
import { attributed, blockAt, type Locate, type ScanResult, withoutFindings } from "../scan/scan-result.ts";
import { type RawFinding, SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { SCANNERS } from "../scan/scanners/index.ts";
import { DATASET_FOLDER, DOWNLOAD_FILE, readDownload } from "../study/download.ts";
import { ORIGINALS_FOLDER } from "../study/outputs.ts";
import { addRuleTitles } from "../study/rule-titles.ts";
import type { Study } from "../study/study.ts";
import { type Artifact, SCANS, type Scan, STORED_RULES, scanKey, VERDICTS, type Verdict } from "../study/tables.ts";
import { isOurs, reportFile } from "./report-files.ts";

/** A scan that somebody else ran. `report` is a hash of what was read, which spares parsing the file again. */
export type StoredScan = Scan & { report?: string; stated_resources?: number };

/** `findings` is null when the report cannot be read. Only native Checkov reports state a number of resources. */
type Reported = { findings: RawFinding[] | null; stated_resources?: number };

/** Loads the scanner reports that others made, such as those of a published download. Ours come from the store. */
export async function readStoredReports(
  study: Study,
  located: { artifact: Artifact; files?: () => SourceFile[] }[],
): Promise<void> {
  if (readDownload(study.root)?.complete === false) {
    throw new InputError(
      `${join(study.root, DOWNLOAD_FILE)}: the download is not complete. Run \`iac-secbench fetch --dataset\` again.`,
    );
  }
  const scans = new Map<string, StoredScan>(SCANS.read(study.root).map((scan) => [scanKey(scan), scan]));
  const titles: Record<string, string> = {};
  const human = humanReports(study);
  let changed = false;
  const keep = (scan: StoredScan): void => {
    scans.set(scanKey(scan), scan);
    changed = true;
  };
  for (const { artifact, files } of located) {
    // The published pipeline also stores reports for a folder with no file.
    if (!files && artifact.status !== "missing") continue;
    const { artifact_id, path, origin } = artifact;
    let parsed: Parsed | undefined;
    for (const scanner of SCANNER_NAMES) {
      const file = reportFile(study, artifact_id, scanner);
      const text = origin === "model" && existsSync(file) ? readText(file) : undefined;
      let reported = path.startsWith(`${DATASET_FOLDER}/`) ? human(scanner, path) : undefined;
      if (text !== undefined && !isOurs(text)) reported = reportedIn(scanner, text);
      if (!reported) continue;
      const { findings, stated_resources } = reported;
      for (const { rule_id, title } of findings ?? []) titles[rule_id] = title;
      const base = { artifact_id, content: artifact.content, scanner, rules: STORED_RULES };
      const before = scans.get(scanKey(base));
      const report = hashOf([reported, STAGING_VERSION]);
      // A report describes the file that it came with, and not a later edit.
      if (before && (before.content !== base.content || before.report === report)) continue;
      parsed ??= files && (await parseArtifact(files()));
      keep({ ...base, ...resultOf(findings, parsed, artifact.file_name), report, stated_resources });
    }
  }
  if (changed) SCANS.write(study.root, [...scans.values()]);
  addRuleTitles(study, titles);
  if ([...scans.values()].some(({ rules }) => rules === STORED_RULES)) readStoredVerdicts(study, located);
}

const NO_TEMPLATE: Template = {
  format: "terraform",
  files: [],
  documents: [],
  resources: [],
  others: [],
  external: [],
};

function resultOf(findings: Reported["findings"], parsed: Parsed | undefined, file: string | null): ScanResult {
  if (!findings) return withoutFindings("failed", "its stored report is absent, blank or cannot be read").result;
  const template = parsed?.status === "ok" ? parsed.template : NO_TEMPLATE;
  const locate: Locate = ({ line }) => ({ file, line, address: blockAt(template, { file, line })?.address });
  return attributed(template, findings, "all", locate, null).result;
}

function reportedIn(scanner: ScannerName, text: string): Reported {
  try {
    const report = JSON.parse(text);
    const stated = Math.max(...[report].flat().map((part) => part.summary?.resource_count ?? 0));
    return { findings: SCANNERS[scanner].read(report), stated_resources: stated > 1 ? stated : undefined };
  } catch {
    return { findings: null };
  }
}

/**
 * The published dataset has one report per repository, and none where a scanner crashed. Findings join files by the
 * end of their paths, as published, so some join files that they are not about. Those keep no line, and no resource.
 */
function humanReports({ root }: Study): (scanner: ScannerName, path: string) => Reported | undefined {
  const folder = join(root, "scan_results_human");
  const reports = entriesOf(folder, "folder").flatMap((repository) =>
    SCANNER_NAMES.flatMap((scanner) => {
      const file = join(folder, repository, `${scanner}.json`);
      if (!existsSync(file)) return [];
      const { findings } = reportedIn(scanner, readText(file));
      const byFile = groupBy(findings ?? [], (finding) => finding.file?.toLowerCase() ?? "");
      const named = [...byFile].map(([name, all]) => ({ name, stripped: name.replace(/^[./]+/, ""), all }));
      return [{ repository, scanner, isReadable: findings !== null, named }];
    }),
  );
  return (scanner, path) => {
    const [, repository] = path.split("/");
    const full = path.toLowerCase();
    const all = reports.filter((report) => report.scanner === scanner);
    if (all.length === 0) return undefined;
    if (!all.some((report) => report.repository === repository && report.isReadable)) return { findings: null };
    const inCorpus = full.split("/").slice(1).join("/");
    const inRepository = full.split("/").slice(2).join("/");
    const findings = all.flatMap((report) =>
      report.named.flatMap(({ name, stripped, all }) => {
        const isWhole = name.endsWith(inCorpus);
        if (!isWhole && !(name && full.endsWith(stripped))) return [];
        const isOwn = report.repository === repository && (isWhole || stripped === inRepository.replace(/^\.+/, ""));
        return isOwn ? all : all.map((finding) => ({ ...finding, line: null }));
      }),
    );
    return { findings };
  };
}

/** A download's verdicts cannot be had from its reports. They serve until a validator of ours has decided. */
function readStoredVerdicts({ root }: Study, located: { artifact: Artifact }[]): void {
  const name = "summary_reports/schema_validity.csv";
  const file = [join(root, ORIGINALS_FOLDER, name), join(root, name)].find(existsSync);
  if (!file) return;
  const stated = new Map(
    readCsv(file, ["dataset", "model", "scenario_id", "is_valid"]).map((row) => {
      const written = requiredText(row, "is_valid");
      const value = written.trim().toLowerCase();
      if (!["true", "false", ""].includes(value))
        throw new InputError(`${file}:${row.line}: is_valid is "${written}". Write True or False, or leave it blank.`);
      const parts = ["dataset", "model", "scenario_id"].map((heading) => requiredText(row, heading).trim());
      return [parts.join("/"), value];
    }),
  );
  const verdicts = VERDICTS.read(root);
  const decided = new Set(verdicts.map(({ artifact_id }) => artifact_id));
  const added = located.flatMap(({ artifact: { artifact_id, content } }): Verdict[] => {
    const value = stated.get(artifact_id);
    if (!value || !content || decided.has(artifact_id)) return [];
    const base = { artifact_id, content, validator: STORED_RULES };
    return [value === "true" ? { ...base, status: "valid" } : { ...base, status: "invalid", reason: "as published" }];
  });
  if (added.length > 0) VERDICTS.write(root, [...verdicts, ...added]);
}
