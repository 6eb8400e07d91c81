// What travels from the study into the page.
import type { Measured } from "../../analyze/dataset.ts";
import type { Scope } from "../../analyze/scopes.ts";
import type { COMPARISONS, CONTROL_EXCESS, RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../analyze/tables.ts";
import type { Control } from "../../catalogue/catalogue.ts";
import type { ScannerSet } from "../../database/scanner-sets.ts";
import type { SourceFile } from "../../formats/template.ts";
import type { ScanResult } from "../../scan/scan-result.ts";
import type { ScannerName } from "../../scan/scanner.ts";
import type { LeftOut } from "../../study/attempts.ts";
import type { Leaderboard, Opening } from "../leaderboard.ts";

/** database/schema.ts defines the fields of resources, issues and artifacts. */
export interface PageResource {
  address: string;
  type: string;
  kind: string | null;
  component: number | null;
  has_owner: boolean;
  examined_by: ScannerSet;
}

export interface PageIssue {
  resource: string;
  resource_type: string;
  kind: string | null;
  component: number | null;
  file: string | null;
  line: number | null;
  control: Control;
  reported_by: ScannerSet;
  examined_by: ScannerSet;
}

export interface PageScan {
  status: ScanResult["status"];
  reason: string | null;
  unexamined: string[];
}

/** The fields of an artifact that travel as they are. */
export interface PlainArtifact extends Measured {
  artifact_id: string;
  reason: string | null;
  unmet: string[] | null;
  examined_by: ScannerSet;
  /** Empty where its scenario has no requirements. */
  required_kinds: string[];
  /** The element of the page that holds its text. */
  shard: number;
}

export interface PageArtifact extends PlainArtifact {
  scans: Partial<Record<ScannerName, PageScan>>;
  resources: PageResource[];
  issues: PageIssue[];
}

/** An index into the payload's `words`. */
export type Word = number;

type PackedResource = [
  address: Word,
  type: Word,
  kind: Word | null,
  component: number | null,
  has_owner: boolean,
  examined_by: ScannerSet,
];
type PackedIssue = [
  resource: Word,
  resource_type: Word,
  kind: Word | null,
  component: number | null,
  file: Word | null,
  line: number | null,
  control_index: number,
  reported_by: ScannerSet,
  examined_by: ScannerSet,
];

export interface PackedArtifact extends Omit<PageArtifact, "resources" | "issues"> {
  resources: PackedResource[];
  issues: PackedIssue[];
}

/** A measure as the page knows it. */
export interface PageMeasure {
  /** Flaws are matched on kinds, and issues on types or tasks. */
  matchedOn: "kind" | "type" | "task";
  scope: Scope;
}

/** Of a study that is too large for the page. */
export interface Sample {
  /** The artifacts of the whole study. */
  total: number;
  seed: number;
  /** In a smaller study the page computes these rows. */
  controlExcess: RowOf<typeof CONTROL_EXCESS>[];
}

/** All that the page knows, but for templates and replies. */
export interface Payload {
  board: Leaderboard;
  opening: Opening;
  /** In the order of the board. */
  models: string[];
  scanners: ScannerName[];
  formats: string[];
  clouds: string[];
  /** The leading one first. Each with the scanners that can enter a ratio against it. */
  references: { name: string; scanners: ScannerName[] }[];
  prompts: [scenario: string, wording: string, prompt: string][];
  /** Those that have rows in `comparisons`. */
  measures: (PageMeasure & { name: string })[];
  /** The corrected rows that pool all sets. */
  comparisons: RowOf<typeof COMPARISONS>[];
  seriousCategories: RowOf<typeof SERIOUS_CATEGORIES>[];
  seriousControls: RowOf<typeof SERIOUS_CONTROLS>[];
  /** The serious flaws of each human source against the others, the lowest first. */
  people: { source: string; estimate: number }[];
  housekeeping: "counted" | "dropped" | "absent";
  controls: Control[];
  words: string[];
  artifacts: PackedArtifact[];
  /** Present if `artifacts` is only a sample. Then nothing may be estimated from them. */
  sample?: Sample;
}

export interface Text {
  files?: SourceFile[];
  /** The files on disk are not those that were measured, so the findings' lines would be wrong. */
  isChanged?: true;
  reply?: string;
  /** The blocks of the reply that are no part of the attempt. */
  leftOut?: LeftOut[];
}

/**
 * `JSON.stringify` would turn the open end of an interval into null, which means unknown. `JSON.parse` reads a number
 * that is too large as infinity. Quotes inside a string are escaped, so no text of the study can match the marker.
 */
export function toJson({ artifacts, ...rest }: Payload): string {
  const marked = JSON.stringify(rest, (_, item) => (item === Number.POSITIVE_INFINITY ? { isInfinity: true } : item));
  // The artifacts are most of the payload and hold no interval, so they are spared the slow search.
  return `{"artifacts":${JSON.stringify(artifacts)},${marked.slice(1).replaceAll('{"isInfinity":true}', "1e999")}`;
}

function itemAt<T>(items: T[], index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`The payload has no item ${index}`);
  return item;
}

export function unpack({ artifacts, words, controls }: Payload): PageArtifact[] {
  const optional = (word: Word | null): string | null => (word === null ? null : itemAt(words, word));
  return artifacts.map((artifact) => ({
    ...artifact,
    resources: artifact.resources.map(([address, type, kind, component, has_owner, examined_by]) => ({
      address: itemAt(words, address),
      type: itemAt(words, type),
      kind: optional(kind),
      component,
      has_owner,
      examined_by,
    })),
    issues: artifact.issues.map(([resource, type, kind, component, file, line, control, reported_by, examined_by]) => ({
      resource: itemAt(words, resource),
      resource_type: itemAt(words, type),
      kind: optional(kind),
      component,
      file: optional(file),
      line,
      control: itemAt(controls, control),
      reported_by,
      examined_by,
    })),
  }));
}
