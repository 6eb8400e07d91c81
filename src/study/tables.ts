import { join } from "node:path";
import { sortedBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import type { PublishedMetrics } from "../formats/published-counters.ts";
import type { Metrics } from "../formats/structure.ts";
import type { Block, Format } from "../formats/template.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import type { ScannerName } from "../scan/scanner.ts";
import type { Wording } from "./scenarios.ts";
import { holdRows, readRows, streamRows, versionOf, writeRows } from "./table-file.ts";

export type ArtifactStatus = "ok" | "truncated" | "refused" | "empty" | "unparsable" | "missing";

/** Whose an artifact is and what was asked for. */
export interface Identity {
  /** A model's attempt id, or `human/<source>/<path>`. */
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
  /** The content that was scanned. A scan of other content is stale. Null for a stored report of no file. */
  content: string | null;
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
  /** In the order of their artifact ids, and in little memory. */
  stream(root: string): AsyncGenerator<Row>;
  write(root: string, rows: Row[]): void;
  /** Has `read` give these rows in this process, until the files change. Nothing is written. */
  hold(root: string, rows: Row[]): void;
  /** Changes when the rows do, and costs no reading of the files. */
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
    stream: (root) => inOrder<Row>(join(root, modelFile), join(root, humanFile)),
    write: (root, rows) => toFiles(root, rows, writeRows),
    hold: (root, rows) => toFiles(root, rows, holdRows),
    checksum: (root) => files.map((file) => versionOf(join(root, file))).join("-"),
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

/** Merges the rows of two files, each of which is in the order of its artifact ids. */
async function* inOrder<Row extends { artifact_id: string }>(first: string, second: string): AsyncGenerator<Row> {
  const others = ascending<Row>(second);
  let other = await others.next();
  for await (const row of ascending<Row>(first)) {
    for (; !other.done && other.value.artifact_id < row.artifact_id; other = await others.next()) yield other.value;
    yield row;
  }
  if (!other.done) yield other.value;
  yield* others;
}

async function* ascending<Row extends { artifact_id: string }>(file: string): AsyncGenerator<Row> {
  let latest = "";
  for await (const row of streamRows<Row>(file)) {
    if (row.artifact_id < latest)
      throw new InputError(`${file}: ${row.artifact_id} is out of order. The rows must be sorted by artifact_id.`);
    latest = row.artifact_id;
    yield row;
  }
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
