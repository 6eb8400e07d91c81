import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { sortedBy } from "../base/collections.ts";
import { InputError, messageOf, withoutPaths } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { assertReadable, FORMAT_VERSION } from "../base/store.ts";
import type { PublishedMetrics } from "../formats/published-counters.ts";
import type { Metrics } from "../formats/structure.ts";
import type { Block, Format } from "../formats/template.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import type { ScannerName } from "../scan/scanner.ts";
import type { Wording } from "./scenarios.ts";

export type ArtifactStatus = "ok" | "truncated" | "refused" | "empty" | "unparsable" | "missing";

/** Whose an artifact is and what was asked for. */
export interface Identity {
  /** A model's cell id, or `human/<source>/<path>`. */
  artifact_id: string;
  origin: "model" | "human";
  /** The model's label or the human source's name. */
  author: string;
  /** The references that a human artifact belongs to. */
  references: string[];
  set: string | null;
  /** Artifacts pair by it. One that answers another request than its scenario's has `~` and that request after the id. */
  scenario_id: string | null;
  wording: Wording | null;
  sample: number | null;
  /** The format that the scenario asks for. */
  asked_format: Format | null;
  /** Controls that the prompt asks to break. */
  breaks: string[];
  /** Its file or folder, relative to the study. */
  path: string;
  source_valid?: boolean;
  /** The hash of the request that it answers, where that is known. */
  request?: string;
}

/** What the content alone decides. Measures are null unless the status is `ok`. */
export interface Structure {
  status: ArtifactStatus;
  reason?: string;
  content: string | null;
  /** Null for a module of several files, and where there is no file. */
  file_name: string | null;
  format: Format | null;
  cloud: string | null;
  resources: Block[] | null;
  metrics: Metrics | null;
  published: PublishedMetrics | null;
  /** The `PARSER_VERSION` that measured it. Absent for version 1. */
  parser_version?: number;
}

export interface Artifact extends Identity, Structure {
  /** Artifacts of one family are not independent, so resampling draws them together. */
  family: string;
  /** The scenario's requirements that it does not meet. Absent where there are none, or it does not parse. */
  unmet?: string[];
  /** The types that the scenario's requirements name, in lower case. Absent where it has no requirements. */
  required_types?: string[];
}

/** The rules of a report that somebody else made. */
export const STORED_RULES = "stored";

export interface Scan extends ScanResult {
  artifact_id: string;
  /** The content that was scanned. A scan of other content is stale. */
  content: string;
  scanner: ScannerName;
  /** `rulesOf` the tool, or `STORED_RULES`. */
  rules: string;
  /** Set when a rerun may give another result. */
  retry?: true;
}

/** A measurement table: gzipped JSON lines, models' rows in `folder` and people's in `human_reference/`. */
export interface Table<Row extends { artifact_id: string }> {
  files: [model: string, human: string];
  read(root: string): Row[];
  write(root: string, rows: Row[]): void;
  /** Has `read` give these rows in this process, until the files change. Nothing is written. */
  hold(root: string, rows: Row[]): void;
  /** Changes when the rows do, and costs no reading of them. */
  checksum(root: string): string;
}

export function table<Row extends { artifact_id: string }>(
  folder: string,
  name: string,
  order: (row: Row) => string,
): Table<Row> {
  const files: Table<Row>["files"] = [`${folder}/${name}.jsonl.gz`, `human_reference/${name}.jsonl.gz`];
  const [modelFile, humanFile] = files;
  const toFiles = (root: string, rows: Row[], put: (file: string, rows: Row[]) => void): void => {
    const sorted = sortedBy(rows, order);
    put(
      join(root, modelFile),
      sorted.filter((row) => !isHuman(row)),
    );
    put(join(root, humanFile), sorted.filter(isHuman));
  };
  return {
    files,
    read: (root) => files.flatMap((file) => readRows<Row>(join(root, file))),
    write: (root, rows) => toFiles(root, rows, writeRows),
    hold: (root, rows) => toFiles(root, rows, holdRows),
    checksum: (root) => files.map((file) => trailerOf(join(root, file))).join("-"),
  };
}

export const ARTIFACTS: Table<Artifact> = table("generated", "artifacts", (row) => row.artifact_id);
export const SCANS: Table<Scan> = table<Scan>("scan_results", "scans", scanKey);

/** A study keeps one scan of its own per artifact and scanner, and one that came with a download. */
export function scanKey({ artifact_id, scanner, rules }: Pick<Scan, "artifact_id" | "scanner" | "rules">): string {
  return `${artifact_id}\n${scanner}\n${rules === STORED_RULES}`;
}

function isHuman({ artifact_id }: { artifact_id: string }): boolean {
  return artifact_id.startsWith("human/");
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

/** A table's file as it may be shared. A tool's last words can name the folders of the machine that it ran on. */
export function withoutLocalPaths(file: string): Buffer {
  const bytes = readFileSync(file);
  const rows = parseRows(file, bytes) as { reason?: string }[];
  if (rows.every(({ reason }) => !reason || reason === withoutPaths(reason))) return bytes;
  return gzipSync(textOf(rows.map((row) => (row.reason ? { ...row, reason: withoutPaths(row.reason) } : row))));
}

function textOf(rows: object[]): Buffer {
  const lines = [{ format_version: FORMAT_VERSION }, ...rows].map((row) => Buffer.from(`${JSON.stringify(row)}\n`));
  return Buffer.concat(lines);
}

/** Bytes, since a large table is longer than a string may be. */
function unpacked(file: string, bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { chunkSize: 2 ** 22 });
  } catch (error) {
    const remedy = "Restore it from a copy or, if the templates are here, delete it and run --phase scan.";
    throw new InputError(`${file}: damaged (${messageOf(error)}). ${remedy}`);
  }
}

/** A run reads a table in several phases. Its rows are shared between them, so nobody may change one in place. */
const parsed = new Map<string, { bytes: Buffer; rows: unknown[] }>();

function readRows<Row>(file: string): Row[] {
  if (!existsSync(file)) return [];
  const bytes = readFileSync(file);
  if (!parsed.get(file)?.bytes.equals(bytes)) parsed.set(file, { bytes, rows: parseRows(file, bytes) });
  return parsed.get(file)!.rows as Row[];
}

function holdRows(file: string, rows: unknown[]): void {
  if (existsSync(file)) parsed.set(file, { bytes: readFileSync(file), rows });
}

function parseRows(file: string, bytes: Buffer): unknown[] {
  const text = unpacked(file, bytes);
  const [rows, words]: [unknown[], Map<string, string>] = [[], new Map()];
  let start = text.indexOf("\n") + 1 || text.length;
  assertReadable(file, JSON.parse(text.toString("utf8", 0, start)).format_version);
  for (let end: number; start < text.length; start = end) {
    end = text.indexOf(10, start) + 1 || text.length;
    const line = text.toString("utf8", start, end);
    if (line.trim()) rows.push(sharing(words, JSON.parse(line)));
  }
  return rows;
}

/** Makes equal strings one string. Findings repeat a few rules, types and names, so this halves their memory. */
function sharing(words: Map<string, string>, parent: Record<string, unknown>): unknown {
  for (const key in parent) {
    const value = parent[key];
    if (typeof value === "string") parent[key] = words.get(value) ?? words.set(value, value).get(value);
    else if (value && typeof value === "object") sharing(words, value as Record<string, unknown>);
  }
  return parent;
}

/** Compressed bytes differ between zlib builds, so a table whose rows are unchanged is not written again. */
function writeRows(file: string, rows: object[]): void {
  const text = textOf(rows);
  if (existsSync(file) ? !unpacked(file, readFileSync(file)).equals(text) : rows.length > 0)
    writeAtomic(file, gzipSync(text));
}

/** What a validator said. `unchecked` is a time-out, a missing provider and the like: it says nothing of the file. */
export interface Verdict {
  artifact_id: string;
  content: string;
  status: "valid" | "invalid" | "unchecked";
  /** Name and version. */
  validator: string;
  /** The kind of fault, or why there is no verdict. It quotes no template. */
  reason?: string;
}

export const VERDICTS: Table<Verdict> = table<Verdict>("scan_results", "verdicts", (row) => row.artifact_id);
