import { CsvError, type Options, parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { itemAt } from "./collections.ts";
import { InputError } from "./errors.ts";
import { readText } from "./files.ts";
import { printable } from "./terminal.ts";

export type CsvValue = string | number | boolean | null | undefined;

interface CsvRow {
  /** Where the row starts in the file. */
  line: number;
  /** Keyed by `columnKey` of each heading. */
  cells: Record<string, string>;
}

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_SEARCH_ROWS = 20;
const MAX_HEADING = 200;

/** "LLM Output #0" and "llm_output_0" are the same column. */
export function columnKey(heading: string): string {
  return (heading.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("_");
}

/** The text under a heading that `readCsv` was told to require. */
export function requiredText({ cells }: Pick<CsvRow, "cells">, heading: string): string {
  const text = cells[columnKey(heading)];
  if (text === undefined) throw new RangeError(`The column "${heading}" was not required.`);
  return text;
}

/** Reads a table as spreadsheets save it. The header is the first row that has every required column. */
export function readCsv(file: string, required: string[]): CsvRow[] {
  const text = readText(file);
  const isHeader = (cells: string[]): boolean =>
    required.map(columnKey).every((key) => cells.some((cell) => cell.length <= MAX_HEADING && columnKey(cell) === key));
  const lenient = { to: HEADER_SEARCH_ROWS, relax_quotes: true, skip_records_with_error: true };
  const delimiter = DELIMITERS.find((one) => records(file, text, one, lenient).some(({ cells }) => isHeader(cells)));
  if (!delimiter) {
    throw new InputError(
      `${file}:1: no header row with the columns ${required.map((name) => `"${name}"`).join(", ")}.`,
    );
  }
  const all = records(file, text, delimiter, {});
  const start = all.findIndex(({ cells }) => isHeader(cells));
  const header = itemAt(all, start);
  const keys = header.cells.map(columnKey);
  const repeated = keys.toSorted().find((key, index, sorted) => key !== "" && key === sorted[index + 1]);
  if (repeated) throw new InputError(`${file}:${header.line}: two columns are named "${repeated}". Remove one.`);
  const width = keys.findLastIndex((key) => key !== "") + 1;
  return all
    .slice(start + 1)
    .filter(({ cells }) => cells.some((cell) => cell.trim() !== "") && !isHeader(cells))
    .map(({ line, cells }) => {
      if (cells.length < width || cells.slice(keys.length).some((cell) => cell !== "")) {
        const counts = `${cells.length} cells under ${keys.length} headings`;
        throw new InputError(`${file}:${line}: ${counts}. Look for a cut-off row or an unquoted separator.`);
      }
      return { line, cells: Object.fromEntries(keys.map((key, index) => [key, cells[index] ?? ""])) };
    });
}

function records(file: string, text: string, delimiter: string, options: Options): { line: number; cells: string[] }[] {
  const rows: { line: number; cells: string[] }[] = [];
  let line = 1;
  try {
    parse(text, {
      ...options,
      delimiter,
      ltrim: true,
      relax_column_count: true,
      on_record: (cells: string[], { lines }) => {
        rows.push({ line, cells });
        line = lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(`${file}:${line}: broken CSV (${error.message.split(":")[0]}). Mend the quotes in this row.`);
  }
  return rows;
}

/**
 * Unknown is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe, and no control
 * character reaches the terminal of someone who prints the file.
 */
export function csvText<Row extends object>(columns: readonly (keyof Row & string)[], rows: readonly Row[]): string {
  return stringify([columns, ...rows.map((row) => columns.map((column) => row[column]))], {
    // Spreadsheets may split on these too, and what follows would then start a cell of its own.
    quoted_match: /[;\t]|^\s/,
    cast: {
      boolean: (value) => (value ? "True" : "False"),
      string: (value) => (/^\s*[=+\-@]|^[\t\r]/.test(value) ? "'" : "") + printable(value.replace(/\r\n?/g, "\n")),
    },
  });
}

/** The text of `csvText` in parts, for a table with more rows than should be in memory at once. */
export async function* csvParts(
  columns: string[],
  batches: AsyncIterable<Record<string, unknown>[]> | Iterable<Record<string, unknown>[]>,
): AsyncIterable<string> {
  const header = csvText(columns, []);
  yield header;
  for await (const rows of batches) yield csvText(columns, rows).slice(header.length);
}
