import type { Caveat } from "../analyze/caveats.ts";
import {
  type Interval,
  jackknifeText,
  noteMark,
  noteText,
  ratio,
  type Share,
  shownRatio,
  shownShare,
} from "./words.ts";

/** Every string in a block is plain text. Markdown, LaTeX and SVG each escape it when they print it. */
export type Block = string | Heading | Lead | List | Table | Figure | LeftOut;

type Heading = { kind: "heading"; level: number; text: string };
type Lead = { kind: "lead"; text: string };
type List = { kind: "list"; items: string[] };

export interface Table {
  kind: "table";
  name: string;
  caption: string;
  /** Each is a key for the macros and a heading. */
  columns: [key: string, heading: string][];
  rows: { key: string; entries: Entry[] }[];
}

/** What a table holds in one row and column. */
export type Entry = string | RichEntry;

interface RichEntry {
  text: string;
  /** Goes beneath the table. */
  note?: string;
  /** Stays beside the note's mark. */
  aside?: string;
  /** The numbers within the text, each of which gets a macro of its own. */
  parts?: Record<string, string>;
}

/** Fields that start with `_` place a mark, and stay out of the figure's CSV. */
type Datum = Record<string, string | number | boolean | null | undefined>;

export interface Chart {
  data: Datum[];
  /** Vega-Lite, without the data and the shared style. */
  spec: object;
}

export interface Figure extends Chart {
  kind: "figure";
  name: string;
  caption: string;
}

type LeftOut = { kind: "left_out"; name: string; reason: string };

export const heading = (text: string): Block => ({ kind: "heading", level: 2, text });
export const subheading = (text: string): Block => ({ kind: "heading", level: 3, text });
export const lead = (text: string): Block => ({ kind: "lead", text });
export const leftOut = (name: string, reason: string): LeftOut => ({ kind: "left_out", name, reason });
export const figure = (name: string, caption: string, chart: Chart): Figure => ({
  kind: "figure",
  name,
  caption,
  ...chart,
});

export function blocksOf<Kind extends Exclude<Block, string>["kind"]>(blocks: Block[], kind: Kind) {
  return blocks.filter(
    (block): block is Extract<Block, { kind: Kind }> => typeof block !== "string" && block.kind === kind,
  );
}

export type Column<Row> = [key: string, heading: string, entryOf: (row: Row) => Entry];

/** No block at all for a table without rows. */
export function table<Row>(
  name: string,
  caption: string,
  rows: Row[],
  keyOf: (row: Row) => string,
  columns: Column<Row>[],
): Table[] {
  if (rows.length === 0) return [];
  return [
    {
      kind: "table",
      name,
      caption,
      columns: columns.map(([key, title]) => [key, title]),
      rows: rows.map((row) => ({ key: keyOf(row), entries: columns.map(([, , entryOf]) => entryOf(row)) })),
    },
  ];
}

/** A ratio as an entry. Whatever it lacks, the table says why beneath. */
export function ratioEntry(row: (Interval & { caveats: Caveat[] }) | undefined): RichEntry {
  if (!row) return { text: "n/a" };
  return { ...shownRatio(row), note: noteText(row), aside: jackknifeText(row.caveats) };
}

/** The published estimator never has an interval, which the captions say once. */
export function pointEntry(row: (Interval & { caveats: Caveat[] }) | undefined): Entry {
  return row && row.estimate !== null ? ratio(row.estimate) : ratioEntry(row);
}

export function shareEntry(row: (Share & { caveats: Caveat[] }) | undefined): Entry {
  return row ? { ...shownShare(row), note: noteText(row) } : "n/a";
}

/** The table as text, with its distinct notes numbered. */
export function withNotes({ rows }: Table): { body: string[][]; notes: string[] } {
  const notes: string[] = [];
  const body = rows.map(({ entries }) =>
    entries.map((entry) => {
      if (typeof entry === "string") return entry;
      return entry.note ? `${entry.text} ${noteMark(notes, entry.note, entry.aside)}` : entry.text;
    }),
  );
  return { body, notes: notes.map((note, index) => `Note ${index + 1}: ${note}.`) };
}
