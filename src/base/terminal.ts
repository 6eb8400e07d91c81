import { itemAt } from "./collections.ts";

/** Text from templates, models and users must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Progress and warnings, on stderr. */
export function notify(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${printable(text)}\n`);
}

const NAMED = 3;

/** The first few names, and how many more there are. */
export function someOf(names: string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
  return `${names.slice(0, NAMED).join(", ")}${more}`;
}

const BAR_WIDTH = 24;

/** Returns a function to call once per finished item. Draws a bar on a terminal, and a line every 10 s elsewhere. */
export function progress(label: string, total: number): () => void {
  let done = 0;
  let shownAt = Date.now();
  return () => {
    done++;
    const { isTTY } = process.stderr;
    if (done < total && Date.now() - shownAt < (isTTY ? 100 : 10_000)) return;
    shownAt = Date.now();
    const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "-");
    if (isTTY && done < total) process.stderr.write(`\r\x1b[K${printable(label)} [${bar}] ${done}/${total}`);
    else notify(`${label}: ${done}/${total}`);
  };
}

/** Left-aligned columns; the first row is the header. */
export function aligned(rows: string[][]): string {
  const widthOf = (column: number): number => rows.reduce((most, row) => Math.max(most, itemAt(row, column).length), 0);
  const widths = itemAt(rows, 0).map((_, column) => widthOf(column));
  return rows
    .map((row) =>
      row
        .map((cell, column) => (column < widths.length ? cell.padEnd(itemAt(widths, column)) : cell))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
