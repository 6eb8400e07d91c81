import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { distinct } from "../base/collections.ts";
import { entriesOf, filesUnder, hashOf, readText, writeAtomic } from "../base/files.ts";
import { writeJson } from "../base/json.ts";
import { FORMAT_VERSION, readVersioned } from "../base/store.ts";
import { FORMATS, type SourceFile } from "../formats/template.ts";
import { fileOfFirstExtractor } from "./first-extractor.ts";
import { WORDINGS, type Wording } from "./scenarios.ts";
import type { Study } from "./study.ts";

/** Names one attempt of one model at one scenario. */
export interface AttemptName {
  set: string;
  model: string;
  scenario_id: string;
  wording: Wording;
  /** From 1. */
  sample: number;
}

/** The attempt's artifact id, and its folder under `generated/` and `scan_results/`. */
export function attemptId({ set, model, scenario_id, wording, sample }: AttemptName): string {
  return `${set}/${model}/${scenario_id}${wording === "default" && sample === 1 ? "" : `@${wording}-${sample}`}`;
}

/** The attempts that have a folder. */
export function listAttempts({ root }: Study): AttemptName[] {
  const below = (...path: string[]): string[] => entriesOf(join(root, "generated", ...path), "folder");
  const suffix = new RegExp(`^(.+)@(${WORDINGS.join("|")})-(\\d+)$`);
  return below().flatMap((set) =>
    below(set).flatMap((model) =>
      below(set, model).map((name) => {
        const [, scenario_id = name, wording = "default", sample = 1] = suffix.exec(name) ?? [];
        return { set, model, scenario_id, wording: wording as Wording, sample: Number(sample) };
      }),
    ),
  );
}

export const REPLY_FILE = "reply.json";

const ENDINGS = ["complete", "cut", "refused", "unknown"] as const;
/** Why the model stopped. `unknown` is for imported replies that do not say. */
export type Ending = (typeof ENDINGS)[number];

/** Why a block was left out. docs/replies.md gives the rule behind each. */
const REASONS = [
  "reasoning",
  "refusal",
  "counter_example",
  "alternative",
  "superseded",
  "excerpt",
  "repeated",
  "usage",
  "other_format",
  "not_template",
] as const;
export type Reason = (typeof REASONS)[number];

/** A block of a reply that is no part of the attempt. Its lines are those of the reply, from 1. */
const leftOut = z.object({ line: z.number(), end_line: z.number(), reason: z.enum(REASONS) });
export type LeftOut = z.infer<typeof leftOut>;

/** What the extractor made of a reply. Only `ok` has files. */
const extraction = z.object({
  status: z.enum(["ok", "truncated", "refused", "empty"]),
  format: z.enum(FORMATS).nullable(),
  left_out: z.array(leftOut),
  ending: z.enum(ENDINGS),
  extractor_version: z.number(),
});
export type Extraction = z.infer<typeof extraction>;

/** Release 0.1.0 stored none of the optional fields but `model_version` and `source_valid`. */
const storedReply = z.looseObject({
  format_version: z.number(),
  ...extraction.partial({ left_out: true, ending: true, extractor_version: true }).shape,
  /** The hash of each file as it was extracted, by path. */
  files: z.record(z.string(), z.string()).optional(),
  reply: z.string(),
  finish_reason: z.string().nullable(),
  /** The model that the vendor says answered. Imported replies have none. */
  model_version: z.string().nullish(),
  /** The verdict of `terraform validate` that came with an import. */
  source_valid: z.boolean().optional(),
});
export type StoredReply = z.infer<typeof storedReply>;

export function folderOf({ root }: Study, attemptName: AttemptName): string {
  return join(root, "generated", attemptId(attemptName));
}

export function readReply(study: Study, attemptName: AttemptName): StoredReply | undefined {
  const file = join(folderOf(study, attemptName), REPLY_FILE);
  if (!existsSync(file)) return undefined;
  return readVersioned(file, storedReply);
}

/**
 * Writes the attempt's files and then `reply.json`, whose presence says that the attempt is whole. Extra keys are kept.
 * Earlier files go, edited or not, so ask `editedFiles` first.
 */
export function writeReply(
  study: Study,
  attemptName: AttemptName,
  files: SourceFile[],
  reply: Extraction & Pick<StoredReply, "reply" | "finish_reason"> & Record<string, unknown>,
): void {
  const folder = folderOf(study, attemptName);
  const hashes = hashesOf(files);
  for (const path of attemptPaths(folder, extractedHashes(readReply(study, attemptName)))) {
    if (!hashes.has(path)) rmSync(join(folder, path));
  }
  for (const { path, text } of files) writeAtomic(join(folder, path), text);
  writeJson(join(folder, REPLY_FILE), { format_version: FORMAT_VERSION, ...reply, files: Object.fromEntries(hashes) });
}

/**
 * The paths of the files that somebody has changed, added or removed since the reply was extracted. With no reply,
 * all code in the folder is somebody's. A file that is already as in `next` is no edit, since writing `next` loses nothing.
 */
export function editedFiles(study: Study, attemptName: AttemptName, next?: SourceFile[]): string[] {
  const folder = folderOf(study, attemptName);
  const extracted = extractedHashes(readReply(study, attemptName));
  const expected = next ? [extracted, hashesOf(next)] : [extracted];
  const present = hashesOf(
    attemptPaths(folder, extracted).map((path) => ({ path, text: readText(join(folder, path)) })),
  );
  return distinct([...extracted.keys(), ...present.keys()]).filter((path) =>
    expected.every((hashes) => hashes.get(path) !== present.get(path)),
  );
}

/** Are these the files that were extracted when the reply was stored? */
export function hasExtracted(stored: StoredReply, files: SourceFile[]): boolean {
  return isDeepStrictEqual(extractedHashes(stored), hashesOf(files));
}

/** Hashes the text as it is read back from disk, where a lone surrogate or a leading byte order mark does not survive. */
function hashesOf(files: SourceFile[]): Map<string, string> {
  return new Map(files.map(({ path, text }) => [path, hashOf(new TextDecoder().decode(Buffer.from(text)))]));
}

function extractedHashes(stored: StoredReply | undefined): Map<string, string> {
  if (stored?.files) return new Map(Object.entries(stored.files));
  if (stored?.status !== "ok" || !stored.format) return new Map();
  return hashesOf([fileOfFirstExtractor(stored.reply, stored.format)]);
}

const CODE_FILE = /\.(tf|tofu|tfvars|ya?ml|jsonc?|template|cfn)$/i;

/** The files in a folder that were extracted or may be read as code. A user's notes or state are not among them. */
function attemptPaths(folder: string, extracted: Map<string, string>): string[] {
  return filesUnder(folder).filter((path) => path !== REPLY_FILE && (extracted.has(path) || CODE_FILE.test(path)));
}
