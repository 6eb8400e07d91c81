import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { itemAt, lookUp, splitInTurn } from "../base/collections.ts";
import { parseArtifact } from "../formats/parse.ts";
import { ParseError, type SourceFile, type Template } from "../formats/template.ts";
import { withWorkspace } from "../tools/confine.ts";
import { attributed, type FullScan, withoutFindings } from "./scan-result.ts";
import type { RawScan, Tool } from "./scanner.ts";
import { SCANNERS } from "./scanners/index.ts";
import { type Staged, stage } from "./staging/stage.ts";
import { withValuesAsDefaults } from "./staging/terraform-values.ts";

/** `final` is false when trying again may give another result. */
type OnScan = (index: number, scan: FullScan, final: boolean) => void;

interface Item {
  index: number;
  template: Template;
  staged: Staged;
}

/** Scans artifacts of one format in one process, and reports each exactly once. What spoils a batch is found by halving. */
export async function scanBatch(
  tool: Tool,
  sources: SourceFile[][],
  timeoutSeconds: number,
  onScan: OnScan,
): Promise<void> {
  const scanner = SCANNERS[tool.name];
  const report = ({ index, template, staged }: Item, raw: RawScan): void => {
    if (raw.state === "done") {
      const scan = attributed(template, scanner.read(raw.report), raw.examined, staged.locate, staged.suppressions);
      onScan(index, { ...scan, report: raw.report }, true);
    } else onScan(index, withoutFindings("failed", raw.reason), raw.state === "rejected");
  };
  const attempt = async (items: Item[]): Promise<void> => {
    // Names that cannot be guessed keep one artifact from naming another.
    const waiting = new Map(items.map((item) => [`a${randomBytes(8).toString("hex")}`, item]));
    await withWorkspace((workspace) => {
      for (const [id, { staged }] of waiting) {
        mkdirSync(join(workspace, "in", "src", id), { recursive: true });
        for (const { path, text } of staged.files) {
          const file = join(workspace, "in", "src", id, path);
          mkdirSync(dirname(file), { recursive: true });
          writeFileSync(file, text);
        }
      }
      const artifacts = new Map([...waiting].map(([id, { staged }]) => [id, staged.files.map(({ path }) => path)]));
      return scanner.scan(
        tool,
        { workspace, format: itemAt(items, 0).template.format, artifacts, timeoutSeconds },
        (id, raw) => {
          report(lookUp(waiting, id), raw);
          waiting.delete(id);
        },
      );
    });
    const left = [...waiting.values()];
    if (items.length === 1 && left[0])
      return report(left[0], { state: "interrupted", reason: `${tool.name} gave no result` });
    for (const half of splitInTurn(left, 2)) await attempt(half);
  };
  const items: Item[] = [];
  for (const [index, files] of sources.entries()) {
    const parsed = await parseArtifact(files);
    if (parsed.status !== "ok") throw new Error(`A file changed during the scan (${parsed.reason}). Run it again.`);
    const { template } = parsed;
    try {
      const given = scanner.ignoresValues ? await withValuesAsDefaults(template) : template;
      items.push({ index, template, staged: await stage(given, scanner.keepsRemoteSources) });
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      // The reason is shared by equal content, whatever its file is called.
      onScan(index, withoutFindings("failed", `its staged copy is ${error.message.split(": ").at(-1)}`), true);
    }
  }
  if (items.length > 0) await attempt(items);
}
