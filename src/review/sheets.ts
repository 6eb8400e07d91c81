import { existsSync } from "node:fs";
import { join } from "node:path";
import { csvText, readCsv } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf, readText, writeAtomic } from "../base/files.ts";
import { notify } from "../base/terminal.ts";

export const REVIEWS_FOLDER = "human_reviews";
export const BLANK_SHEET = "review_template_blank.csv";
export const ANSWER_KEY = /judge_answer_key\.csv$/i;
const FILLED_SHEET = /^human[_ -]review.*\.csv$/i;

/** The answers that a column takes. `read` gets trimmed lower-case text, and returns undefined for any other. */
export interface Scale {
  hint: string;
  read(text: string): number | string | undefined;
}

/** One rater's answers by `idKey` and column. An empty cell has no entry. */
export type Answers = Map<string, { id: string; line: number; values: Record<string, number | string> }>;

/** Spreadsheets drop leading zeros, people change letter case, and some systems store accents apart. */
export function idKey(id: string): string {
  return id
    .trim()
    .normalize()
    .toLowerCase()
    .replace(/^0+(?=\d+$)/, "");
}

/** Rows without an answer are left out. */
export function readAnswers(file: string, idColumn: string, scales: Record<string, Scale>): Answers {
  const answers: Answers = new Map();
  for (const { line, cells } of readCsv(file, [idColumn, ...Object.keys(scales)])) {
    const values: Record<string, number | string> = {};
    for (const [column, { hint, read }] of Object.entries(scales)) {
      const text = cells[column]?.trim();
      if (!text) continue;
      const value = read(text.toLowerCase());
      if (value === undefined)
        throw new InputError(`${file}:${line}: ${column} is "${text.slice(0, 40)}". Write ${hint}, or leave it empty.`);
      values[column] = value;
    }
    if (Object.keys(values).length === 0) continue;
    const id = cells[idColumn]?.trim();
    if (!id) throw new InputError(`${file}:${line}: answers without a ${idColumn}. Fill it or remove the row.`);
    const earlier = answers.get(idKey(id));
    if (earlier)
      throw new InputError(
        `${file}:${line}: "${id}" is on line ${earlier.line} too. Keep one row, and one file a rater.`,
      );
    answers.set(idKey(id), { id, line, values });
  }
  return answers;
}

/** The filled sheets of a folder, by file name. Work that would go uncounted, or count twice, is pointed out. */
export function readSheets(folder: string, idColumn: string, scales: Record<string, Scale>): Map<string, Answers> {
  const sheets = new Map<string, Answers>();
  for (const name of entriesOf(folder, "file").filter((one) => /^[^~].*\.(csv|tsv|xlsx?|ods|numbers)$/i.test(one))) {
    const file = join(folder, name);
    if (FILLED_SHEET.test(name)) {
      const answers = readAnswers(file, idColumn, scales);
      const twin = [...sheets.keys()].find((other) => readText(join(folder, other)) === readText(file));
      if (twin) notify(`${file}: the same as ${twin}, and counted as another rater. Remove it if it is a copy.`);
      if (answers.size > 0) sheets.set(name, answers);
      else notify(`${file}: no answers yet.`);
    } else if (!ANSWER_KEY.test(name) && !(name === BLANK_SHEET && isBlank(file, idColumn, scales))) {
      notify(`${file}: not counted. If it is a review, save it as CSV under the name human_review_<rater>.csv.`);
    }
  }
  return sheets;
}

function isBlank(file: string, idColumn: string, scales: Record<string, Scale>): boolean {
  try {
    return readAnswers(file, idColumn, scales).size === 0;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** Without a byte order mark, Excel does not read a CSV file as UTF-8. */
export function sheetText(columns: string[], rows: Record<string, unknown>[]): string {
  return `\uFEFF${csvText(columns, rows)}`;
}

/** Writes every file or none. One that is there may be filled in, or belong to sheets that raters still hold. */
export function writeOnce(files: Map<string, string>, remedy: string): void {
  const fresh = [...files].filter(([file, text]) => {
    if (!existsSync(file)) return true;
    if (readText(file) === text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")) return false;
    throw new InputError(`${file}: filled in, or from another sample, so it is not overwritten. ${remedy}`);
  });
  for (const [file, text] of fresh) writeAtomic(file, text);
}
