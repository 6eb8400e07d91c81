import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { z } from "zod";
import { distinct } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { isFolder, readText } from "../base/files.ts";
import { readJson } from "../base/json.ts";
import { isMapping, type SourceFile } from "../formats/template.ts";
import { numeric } from "../study/model-config.ts";
import { keyword } from "../study/names.ts";
import { innerPath, nameList, type Row, type Truth } from "./truth.ts";

const MAX_SOURCE_BYTES = 2 ** 20;
const MAX_SOURCE_FILES = 20_000;
const NOT_SOURCE = /^(\.git|node_modules|\.venv|\.terraform|__pycache__)$/;
/** A benchmark's README is apt to list its flaws. */
const PROSE = /\.(md|rst)$/i;

/** A misspelt `line` would otherwise label the whole file. */
function namesPlace(row: object): boolean {
  return Object.entries(row).some(([key, value]) => value && /(?<!border)line|^(start|span|range|region)$/i.test(key));
}

const lineNumber = numeric(z.int().positive()).nullish();
const spanRow = z
  .looseObject({
    id: z.union([z.string(), z.number()]).nullish(),
    file: innerPath,
    line: lineNumber,
    lineStart: lineNumber,
    lineEnd: lineNumber,
    category: nameList,
    cwe: nameList,
    trueState: keyword(z.enum(["vulnerable", "safe", "borderline"])),
    confidence: numeric(z.number()).nullish(),
  })
  .refine(({ line, lineStart, lineEnd, ...rest }) => line || lineStart || !namesPlace(rest), {
    error: "spell the place as line, or as lineStart and lineEnd",
  })
  .transform(({ line, lineStart, lineEnd, ...row }) => {
    const start = lineStart ?? line ?? null;
    return { ...row, start, end: lineEnd ?? start };
  })
  .refine(({ start, end }) => end === null || (start !== null && start <= end), "give lineStart, at most lineEnd");
type SpanRow = z.infer<typeof spanRow>;

/** A bare list of rows, or an object that holds such lists under any keys. */
function readRows(file: string, schema: z.ZodType<SpanRow>): SpanRow[] {
  const top = readJson(file, z.unknown());
  if (!isMapping(top)) return readJson(file, z.array(schema));
  const holdsRows = (value: unknown): boolean =>
    Array.isArray(value) && value.some((row) => isMapping(row) && ("file" in row || "trueState" in row));
  const keys = Object.keys(top).filter((key) => holdsRows(top[key]));
  if (keys.length === 0) throw new InputError(`${file}:1: no list of rows with "file" and "trueState".`);
  return Object.values(readJson(file, z.object(Object.fromEntries(keys.map((key) => [key, z.array(schema)]))))).flat();
}

/** Links are not followed, so nothing outside the folder is read. */
function readSources(root: string, named: Set<string>, secrets: string[]): SourceFile[] {
  const files: SourceFile[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      if (entry.isDirectory() && !NOT_SOURCE.test(entry.name)) folders.push(path);
      if (!entry.isFile() || secrets.includes(join(root, path))) continue;
      if (!named.has(path) && (PROSE.test(path) || statSync(join(root, path)).size > MAX_SOURCE_BYTES)) continue;
      const text = readText(join(root, path));
      if (!text.includes("\0")) files.push({ path, text });
      if (files.length > MAX_SOURCE_FILES)
        throw new InputError(`${root}: over the limit of ${MAX_SOURCE_FILES} files. Give the target's own folder.`);
    }
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function foundIn(folder: string, files: SourceFile[]): z.ZodType<SpanRow> {
  const lengths = new Map(files.map(({ path, text }) => [path, text.replace(/\n$/, "").split("\n").length]));
  return spanRow.superRefine(({ file, end }, context) => {
    const length = lengths.get(file);
    if (length !== undefined && (end ?? 0) <= length) return;
    const fault = length ? `${file} has no line ${end}, as it ends at line ${length}` : `${folder} has no file ${file}`;
    context.addIssue(`${fault}. Correct the row, or give the sources that it was written for.`);
  });
}

function sourcesOf(file: string, id: string, given: string | undefined, isAlone: boolean, rows: SpanRow[]) {
  if (!given) return isFolder(join(dirname(file), id)) ? join(dirname(file), id) : undefined;
  // A target may have a subfolder of its own name.
  const isOwnPart = isAlone && rows.some((row) => row.file.startsWith(`${id}/`)) && !isFolder(join(given, id, id));
  const folder = isAlone && (isOwnPart || !isFolder(join(given, id))) ? given : join(given, id);
  if (!isFolder(folder)) throw new InputError(`${folder}: no such folder. It should hold the sources of ${id}.`);
  return folder;
}

/** Files in CodeSecBench's form, one per target and named after it. */
export function readSpans(truthFiles: string[], sources: string | undefined): Truth {
  const secrets = truthFiles.map((file) => realpathSync(file));
  const targets = truthFiles.map((truthFile) => {
    const id = basename(truthFile).replace(/\.json$/i, "");
    const spans = readRows(truthFile, spanRow);
    const given = sourcesOf(truthFile, id, sources, truthFiles.length === 1, spans);
    const folder = given && realpathSync(given);
    const files = folder ? readSources(folder, new Set(spans.map(({ file }) => file)), secrets) : null;
    if (given && files) readRows(truthFile, foundIn(given, files));
    const rows = spans.map(
      ({ file, start, end, trueState, confidence, ...row }, index): Row => ({
        id: `${id}/${row.id ?? index + 1}`,
        unit: id,
        file,
        lines: start === null || end === null ? null : [start, end],
        label: trueState === "borderline" || confidence === 0 ? "warning" : trueState,
        classes: row.category,
        cwes: row.cwe,
        group: id,
        family: null,
        ...(trueState === "safe" && confidence !== 0 && start === null && { safe_from_all: true }),
      }),
    );
    const top = readJson(truthFile, z.unknown());
    return { unit: { id, files, folder }, rows, release: nameList.safeParse(isMapping(top) && top.version).data };
  });
  return {
    kind: "spans",
    units: targets.map(({ unit }) => unit),
    rows: targets.flatMap(({ rows }) => rows),
    release: distinct(targets.flatMap(({ release }) => release ?? [])).join(", "),
    secrets: [...secrets, ...targets.flatMap(({ unit }) => unit.folder ?? [])],
  };
}
