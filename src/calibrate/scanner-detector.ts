import { join, posix, relative, sep } from "node:path";
import { distinct, groupBy, paired } from "../base/collections.ts";
import { isFolder } from "../base/files.ts";
import { withScratch } from "../base/process.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import { issuesOf } from "../catalogue/issues.ts";
import { findArtifacts, readArtifact } from "../formats/read-artifact.ts";
import { type QueuedTool, scanNeed, type ToolVersion } from "../scan/scan-all.ts";
import { type Scanned, scanFiles } from "../scan/scan-files.ts";
import type { Tool } from "../scan/scanner.ts";
import { cacheFolder } from "../tools/installers.ts";
import { type Detector, isFailure, type Verdict, writeStaged } from "./detector.ts";

/** Reports each issue, as a study counts them, that at least `votes` of the tools raise. */
export function scannerDetector(name: string, tools: (Tool | QueuedTool)[], votes: number, jobs?: number): Detector {
  const versions = tools.map(scanNeed);
  return {
    name,
    async run(staged) {
      const artifacts = await withScratch(async (scratch) => {
        writeStaged(scratch, staged);
        return staged.flatMap(({ id }) =>
          findArtifacts(join(scratch, id)).map((path) => {
            const folder = relative(join(scratch, id), isFolder(path) ? path : join(path, ".."));
            return { id, folder: folder.replaceAll(sep, "/"), files: readArtifact(path) };
          }),
        );
      });
      const all = artifacts.map(({ files }) => files);
      const { results, interrupted } = await scanFiles(all, tools, { store: cacheFolder(), jobs });
      const parts = groupBy(paired(artifacts, results), ([{ id }]) => id);
      const verdictOn = (id: string): Verdict => {
        const own = parts.get(id)?.map(([{ folder }, scanned]) => judged(scanned, folder, tools, votes, interrupted));
        if (!own) return { state: "unsupported", reason: "no Terraform, CloudFormation, ARM or Kubernetes" };
        return own.find(isFailure) ?? own.flatMap((verdict) => (isFailure(verdict) ? [] : verdict));
      };
      return {
        version: [...versions, `catalogue ${catalogue().version}`].join(", "),
        verdicts: new Map(staged.map(({ id }) => [id, verdictOn(id)])),
        cost: 0,
      };
    },
  };
}

function judged(
  { parsed, scans }: Scanned,
  folder: string,
  tools: ToolVersion[],
  votes: number,
  lost: number,
): Verdict {
  if (parsed.status !== "ok") return { state: "unsupported", reason: parsed.reason };
  const results = paired(tools, scans).map(([{ name }, { result }]) => [name, result] as const);
  const fired: { rule: string; control: string }[] = [];
  for (const [name, { status, reason, unexamined, findings }] of results) {
    if (status === "partial")
      return { state: "incomplete", reason: `${name} did not examine ${unexamined.join(", ")}` };
    if (status !== "ok" || !findings)
      return { state: lost > 0 ? "crashed" : "unsupported", reason: `${name}: ${reason ?? status}` };
    for (const finding of findings) {
      fired.push({ rule: finding.rule_id, control: catalogue().controlOf(name, finding).id });
    }
  }
  const titles: Record<string, string> = Object.assign({}, ...scans.map((scan) => scan.titles));
  return issuesOf(parsed.template.resources, Object.fromEntries(results))
    .filter(({ scanners }) => scanners.length >= votes)
    .map(({ control, file, line }) => ({
      file: file && posix.join(folder, file),
      lines: line ? [line, line] : null,
      names: distinct([control.id, ...fired.filter((one) => one.control === control.id).map(({ rule }) => rule)]),
      message: titles[control.id] || control.title,
    }));
}
