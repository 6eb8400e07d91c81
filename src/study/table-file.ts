// The file of a measurement table: gzipped JSON lines, of which the first holds the format's version.
import { closeSync, createReadStream, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip, gunzipSync, gzipSync } from "node:zlib";
import { InputError, messageOf, withoutPaths } from "../base/errors.ts";
import { hashOf, writeAtomic } from "../base/files.ts";
import { assertReadable, FORMAT_VERSION } from "../base/store.ts";

/** Rows that stand in for those of a file that could not be written, as long as it keeps this trailer. */
const held = new Map<string, { trailer: string; rows: unknown[] }>();

export function holdRows(file: string, rows: unknown[]): void {
  if (existsSync(file)) held.set(file, { trailer: trailerOf(file), rows });
}

function heldRows<Row>(file: string): Row[] | undefined {
  const entry = held.get(file);
  return entry && entry.trailer === trailerOf(file) ? (entry.rows as Row[]) : undefined;
}

/** A gzip file ends with the CRC and the length of what it holds. */
function trailerOf(file: string): string {
  if (!existsSync(file)) return "";
  const trailer = Buffer.alloc(8);
  const handle = openSync(file, "r");
  try {
    readSync(handle, trailer, 0, trailer.length, Math.max(fstatSync(handle).size - trailer.length, 0));
    return trailer.toString("hex");
  } finally {
    closeSync(handle);
  }
}

/** Changes when the rows that are read do, held ones too. */
export function versionOf(file: string): string {
  const rows = heldRows(file);
  return rows ? hashOf(rows) : trailerOf(file);
}

function damaged(file: string, error: unknown): InputError {
  const remedy = "Restore it from a copy or, if the templates are here, delete it and run --phase scan.";
  return new InputError(`${file}: damaged (${messageOf(error)}). ${remedy}`);
}

/** Bytes, since a large table is longer than a string may be. */
function unpacked(file: string): Buffer {
  const bytes = readFileSync(file);
  try {
    return gunzipSync(bytes, { chunkSize: 2 ** 22 });
  } catch (error) {
    throw damaged(file, error);
  }
}

export function readRows<Row>(file: string): Row[] {
  if (!existsSync(file)) return [];
  return heldRows(file) ?? storedRows(file);
}

function storedRows<Row>(file: string): Row[] {
  const text = unpacked(file);
  const rows: Row[] = [];
  let start = 0;
  while (start < text.length) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const line = text.toString("utf8", start, end);
    if (start === 0) assertReadable(file, JSON.parse(line).format_version);
    else if (line.trim()) rows.push(JSON.parse(line));
    start = end;
  }
  return rows;
}

/** The same rows one at a time, in little memory. */
export async function* streamRows<Row>(file: string): AsyncGenerator<Row> {
  if (!existsSync(file)) return;
  const rows = heldRows<Row>(file);
  if (rows) return yield* rows;
  let isFirst = true;
  for await (const line of linesOf(file)) {
    if (isFirst) assertReadable(file, JSON.parse(line).format_version);
    else if (line.trim()) yield JSON.parse(line);
    isFirst = false;
  }
}

async function* linesOf(file: string): AsyncIterable<string> {
  // The pipeline hands any error on to its last stream, and so to the loop below.
  const text = pipeline(createReadStream(file), createGunzip({ chunkSize: 2 ** 18 }), () => {}).setEncoding("utf8");
  let rest = "";
  try {
    for await (const part of text) {
      const lines = `${rest}${part}`.split("\n");
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } catch (error) {
    throw damaged(file, error);
  }
  if (rest) yield rest;
}

function textOf(rows: object[]): Buffer {
  const lines = [{ format_version: FORMAT_VERSION }, ...rows].map((row) => Buffer.from(`${JSON.stringify(row)}\n`));
  return Buffer.concat(lines);
}

/** Compressed bytes differ between zlib builds, so a table whose rows are unchanged is not written again. */
export function writeRows(file: string, rows: object[]): void {
  const text = textOf(rows);
  if (existsSync(file) ? !unpacked(file).equals(text) : rows.length > 0) writeAtomic(file, gzipSync(text));
}

/** A table's file as it may be shared. A tool's last words can name the folders of the machine that it ran on. */
export function withoutLocalPaths(file: string): Buffer {
  const rows = storedRows<{ reason?: string }>(file);
  if (rows.every(({ reason }) => !reason || reason === withoutPaths(reason))) return readFileSync(file);
  return gzipSync(textOf(rows.map((row) => (row.reason ? { ...row, reason: withoutPaths(row.reason) } : row))));
}
