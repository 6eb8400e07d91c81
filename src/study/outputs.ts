import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../base/files.ts";
import { writeJson } from "../base/json.ts";
import { deferred } from "../base/process.ts";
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
export type WriteOutput = (path: string, content: string | Uint8Array) => void;
/** The same for more text than should be in memory at once. */
export type WriteLongOutput = (path: string, parts: AsyncIterable<string>) => Promise<void>;

/** Undefined if there is no such file. */
function digestOf(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(2 ** 16);
  const handle = openSync(file, "r");
  try {
    for (let size = readSync(handle, buffer); size > 0; size = readSync(handle, buffer))
      hash.update(buffer.subarray(0, size));
  } finally {
    closeSync(handle);
  }
  return hash.digest("hex").slice(0, 16);
}

/**
 * Runs a phase that rebuilds files. A file that somebody else wrote or edited is first copied to `originals/`.
 * Files that this phase wrote last time and not now are removed, so that no stale number stays beside new ones.
 */
export async function withOutputs<T>(
  { root }: Study,
  phase: string,
  build: (write: WriteOutput, writeLong: WriteLongOutput) => Promise<T>,
): Promise<T> {
  const file = join(root, MANIFEST);
  const record = existsSync(file) ? readVersioned(file, manifest) : { format_version: FORMAT_VERSION, phases: {} };
  const before: Record<string, string> = Object.assign({}, ...Object.values(record.phases));
  const written: Record<string, string> = {};

  /** Names a file beside the output. `keep` puts it in the output's place, and `discard` must follow. */
  const draftOf = (path: string): { file: string; keep(): void; discard(): void } => {
    const target = join(root, path);
    const draft = join(dirname(target), `.${randomUUID()}.tmp`);
    mkdirSync(dirname(target), { recursive: true });
    const keep = (): void => {
      const present = digestOf(target);
      const digest = digestOf(draft);
      if (present && present !== digest && present !== (written[path] ?? before[path])) {
        const copy = join(root, ORIGINALS_FOLDER, path);
        writeAtomic(existsSync(copy) ? `${copy}.${present}` : copy, readFileSync(target));
      }
      if (present !== digest) renameSync(draft, target);
      if (digest) written[path] = digest;
    };
    return { file: draft, keep, discard: deferred(() => rmSync(draft, { force: true })) };
  };
  const write: WriteOutput = (path, content) => {
    const draft = draftOf(path);
    try {
      writeFileSync(draft.file, content);
      draft.keep();
    } finally {
      draft.discard();
    }
  };
  const writeLong: WriteLongOutput = async (path, parts) => {
    const draft = draftOf(path);
    try {
      await writeFile(draft.file, parts);
      draft.keep();
    } finally {
      draft.discard();
    }
  };

  try {
    const result = await build(write, writeLong);
    for (const path of Object.keys(record.phases[phase] ?? {})) {
      const isStale = !written[path] && !path.includes("..") && digestOf(join(root, path)) === before[path];
      if (isStale) rmSync(join(root, path));
    }
    record.phases[phase] = {};
    return result;
  } finally {
    writeJson(file, { ...record, phases: { ...record.phases, [phase]: { ...record.phases[phase], ...written } } });
  }
}
