import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../base/files.ts";
import { writeJson } from "../base/json.ts";
import { FORMAT_VERSION, readVersioned } from "../base/store.ts";
import type { Study } from "./study.ts";

/** Holds a copy of each file that an analysis replaced and had not written itself, such as a download's tables. */
export const ORIGINALS_FOLDER = "originals";

const MANIFEST = "summary_reports/.written.json";
const manifest = z.object({
  format_version: z.number(),
  phases: z.record(z.string(), z.record(z.string(), z.string())),
});

/** The paths that these phases wrote when they last ran. */
export function writtenBy({ root }: Study, phases: string[]): string[] {
  const file = join(root, MANIFEST);
  if (!existsSync(file)) return [];
  const record = readVersioned(file, manifest);
  return phases.flatMap((phase) => Object.keys(record.phases[phase] ?? {}));
}

/** Writes a file at a path relative to the study. */
type WriteOutput = (path: string, content: string | Uint8Array) => void;

function digest(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

/**
 * Runs a phase that rebuilds files. A file that somebody else wrote or edited is first copied to `originals/`.
 * Files that this phase wrote last time and not now are removed, so that no stale number stays beside new ones.
 */
export async function withOutputs<T>(
  { root }: Study,
  phase: string,
  build: (write: WriteOutput) => Promise<T>,
): Promise<T> {
  const file = join(root, MANIFEST);
  const record = existsSync(file) ? readVersioned(file, manifest) : { format_version: FORMAT_VERSION, phases: {} };
  const before: Record<string, string> = Object.assign({}, ...Object.values(record.phases));
  const written: Record<string, string> = {};
  const foreign = (path: string): Buffer | undefined => {
    const present = existsSync(join(root, path)) ? readFileSync(join(root, path)) : undefined;
    return present && digest(present) !== (written[path] ?? before[path]) ? present : undefined;
  };
  try {
    const result = await build((path, content) => {
      const present = foreign(path);
      if (present && digest(present) !== digest(content)) {
        const copy = join(root, ORIGINALS_FOLDER, path);
        writeAtomic(existsSync(copy) ? `${copy}.${digest(present)}` : copy, present);
      }
      writeAtomic(join(root, path), content);
      written[path] = digest(content);
    });
    for (const path of Object.keys(record.phases[phase] ?? {})) {
      if (!written[path] && !path.includes("..") && !foreign(path)) rmSync(join(root, path), { force: true });
    }
    record.phases[phase] = {};
    return result;
  } finally {
    writeJson(file, { ...record, phases: { ...record.phases, [phase]: { ...record.phases[phase], ...written } } });
  }
}
