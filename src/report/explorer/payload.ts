import type { Measured } from "../../analyze/dataset.ts";
import type { COMPARISONS, RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../analyze/tables.ts";
import type { Control } from "../../catalogue/catalogue.ts";
import type { SourceFile } from "../../formats/template.ts";
import type { ScanResult } from "../../scan/scan-result.ts";
import type { ScannerName } from "../../scan/scanner.ts";
import type { LeftOut } from "../../study/cells.ts";
import type { Leaderboard, Opening } from "../leaderboard.ts";

/** The fields of an artifact that travel as they are. */
const PLAIN_FIELDS = [
  ...(["artifact_id", "origin", "author", "references", "scenario_id", "wording", "sample", "family"] as const),
  ...(["status", "reason", "format", "cloud", "breaks", "valid", "unmet", "required_kinds"] as const),
];

/** An artifact in the page: enough of one for `observe` and the measures. */
export type PageArtifact = Pick<Measured, (typeof PLAIN_FIELDS)[number] | "resources" | "issues" | "components"> & {
  /** `findings` says only whether there is a result. The findings themselves are in `issues`. */
  scans: Partial<Record<ScannerName, ScanResult>>;
  /** The element of the page that holds its text. */
  shard: number;
};

/** Names and files are indexes into `words`. */
type PackedBlock = [address: number, type: number, file: number, line: number];
type PackedIssue = [resource: number, type: number, file: number, line: number | null, control: number, bits: number];

type PackedComponent = [kind: number, addresses: number[], isOrphan: boolean];

interface Packed extends Omit<PageArtifact, "resources" | "issues" | "components"> {
  resources: PackedBlock[] | null;
  issues: PackedIssue[];
  components: PackedComponent[];
}

/** All that the page knows, but for templates and replies. */
export interface Payload {
  board: Leaderboard;
  opening: Opening;
  /** In the order of the board. */
  models: string[];
  scanners: ScannerName[];
  /** The leading one first. Each with the scanners that can enter a ratio against it. */
  references: { name: string; scanners: ScannerName[] }[];
  prompts: [scenario: string, wording: string, prompt: string][];
  /** The corrected rows that pool all sets. */
  comparisons: RowOf<typeof COMPARISONS>[];
  seriousCategories: RowOf<typeof SERIOUS_CATEGORIES>[];
  seriousControls: RowOf<typeof SERIOUS_CONTROLS>[];
  /** The serious flaws of each human source against the others, the lowest first. */
  people: { source: string; estimate: number }[];
  housekeeping: "counted" | "dropped" | "absent";
  controls: Control[];
  words: (string | null)[];
  artifacts: Packed[];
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
export function toJson(value: unknown): string {
  const marked = JSON.stringify(value, (_, item) => (item === Number.POSITIVE_INFINITY ? { isInfinity: true } : item));
  return marked.replaceAll('{"isInfinity":true}', "1e999");
}

/** Returns a function that gives each distinct value an index into `values`. */
function indexer<T>(values: T[], keyOf: (value: T) => unknown): (value: T) => number {
  const indexes = new Map<unknown, number>();
  return (value) => {
    const key = keyOf(value);
    if (!indexes.has(key)) indexes.set(key, values.push(value) - 1);
    return indexes.get(key)!;
  };
}

export function pack(
  measured: Measured[],
  scanners: ScannerName[],
  shardOf: (artifact: Measured) => number,
): Pick<Payload, "controls" | "words" | "artifacts"> {
  const [words, controls]: [Payload["words"], Control[]] = [[], []];
  const word = indexer(words, (text) => text);
  // An unmapped rule takes its severity from each finding.
  const control = indexer(controls, ({ id, severity }) => `${id} ${severity}`);
  const artifacts = measured.map(
    (artifact): Packed => ({
      ...(Object.fromEntries(PLAIN_FIELDS.map((field) => [field, artifact[field]])) as unknown as PageArtifact),
      shard: shardOf(artifact),
      scans: Object.fromEntries(
        Object.entries(artifact.scans).map(([name, { status, reason, findings, unexamined }]) => [
          name,
          { status, reason, findings: findings && [], unexamined, suppressions: null },
        ]),
      ),
      resources:
        artifact.resources?.map((one) => [word(one.address), word(one.type), word(one.file), one.line]) ?? null,
      components: artifact.components.map((one) => [word(one.kind), one.addresses.map(word), one.isOrphan]),
      issues: artifact.issues.map((one) => [
        word(one.resource),
        word(one.resource_type),
        word(one.file),
        one.line,
        control(one.control),
        one.scanners.reduce((bits, name) => bits | (1 << scanners.indexOf(name)), 0),
      ]),
    }),
  );
  return { controls, words, artifacts };
}

export function unpack({ artifacts, words, controls, scanners }: Payload): PageArtifact[] {
  const sets = Array.from({ length: 1 << scanners.length }, (_, bits) => scanners.filter((_, i) => bits & (1 << i)));
  return artifacts.map((artifact) => ({
    ...artifact,
    resources:
      artifact.resources?.map(([address, type, file, line]) => ({
        address: words[address]!,
        type: words[type]!,
        file: words[file]!,
        line,
        end_line: line,
      })) ?? null,
    components: artifact.components.map(([kind, addresses, isOrphan]) => ({
      kind: String(words[kind]),
      addresses: addresses.map((address) => String(words[address])),
      isOrphan,
    })),
    issues: artifact.issues.map(([resource, type, file, line, control, bits]) => ({
      resource: words[resource]!,
      resource_type: words[type]!,
      file: words[file] ?? null,
      line,
      control: controls[control]!,
      scanners: sets[bits]!,
    })),
  }));
}
