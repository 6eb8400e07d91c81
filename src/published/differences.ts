import { z } from "zod";
import { distinct } from "../base/collections.ts";
import { readCsv } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import { readJson } from "../base/json.ts";
import { type CsvTable, isTable, type Row } from "./output.ts";

type Value = Row[string];

export interface Difference {
  table: string;
  row?: string;
  column?: string;
  theirs?: Value;
  ours?: Value;
  note?: Value;
}

/** statsmodels stops iterating early enough to move the fifth digit of a small p-value. */
const TOLERANCE = 1e-4;

/** Sentences, which differ by their author and not by the data. */
const PROSE = new Set([
  ...["note", "error", "label", "test", "primary_test", "primary_model", "interpretation", "outcome_filtering"],
  ...["method", "description", "error_message", "prompt"],
]);

/** The columns and keys that say what a row is about. */
const NAMING = [
  ...["comparison", "dataset", "dataset_type", "complexity", "repo", "model", "model_a", "model_b", "scenario_id"],
  ...["file_path", "scanner", "rule_id", "severity", "cis_category", "metric"],
];

/** Tables with a row per finding, which are compared by counting. Paths are as each scanner spelled them. */
const COUNTED = ["findings_raw.csv", "human_baseline_findings.csv"];

/** How a table or JSON file that came with a download differs from ours. Order and spelling do not count. */
export async function differences(name: string, file: string, ours: object): Promise<Difference[]> {
  try {
    const found = isTable(ours)
      ? await ofTable(file, ours, COUNTED.includes(name))
      : between(flattened(readJson(file, z.unknown())), flattened(ours));
    return found.map((difference) => ({ table: name, ...difference }));
  } catch (error) {
    if (error instanceof InputError) return [{ table: name, note: `not compared: ${error.message}` }];
    throw error;
  }
}

type Found = Omit<Difference, "table">;

async function ofTable(file: string, { columns, batches }: CsvTable, isCounted: boolean): Promise<Found[]> {
  const keys = NAMING.filter((key) => columns.includes(key) && !(isCounted && key === "file_path"));
  const compared = isCounted ? [] : columns.filter((column) => !keys.includes(column));
  /** For each name, how many rows have it, and the values of the first. */
  const byName = async (all: ReturnType<CsvTable["batches"]>): Promise<Map<string, Row>> => {
    const named = new Map<string, Row & { rows: number }>();
    for await (const batch of all) {
      for (const row of batch) {
        const name = nameOf(row, keys);
        const known = named.get(name);
        if (known) known.rows++;
        else named.set(name, { rows: 1, ...Object.fromEntries(compared.map((column) => [column, row[column]])) });
      }
    }
    return named;
  };
  const theirs = await byName([readCsv(file, keys).map(({ cells }) => cells)]);
  return between(theirs, await byName(batches()));
}

function nameOf(row: Row, keys: string[]): string {
  return keys
    .map((key) => {
      const text = String(row[key]).trim();
      if (key === "file_path") return text.replaceAll("\\", "/").replace(/^.*human_reference_dataset\//, "");
      // Trivy's `AVD-AWS-0086` and `KSV001` are `AWS-0086` and `KSV-0001` in our tables.
      const [, prefix, number] = (key === "rule_id" && /^(?:AVD-)?([A-Z]+)-?(\d+)$/.exec(text)) || [];
      return prefix && number ? `${prefix}-${number.padStart(4, "0")}` : text;
    })
    .join(" ");
}

/** Each object of a JSON value as a row of its plain values, under its path. */
function flattened(value: unknown, path = "", rows = new Map<string, Row>()): Map<string, Row> {
  const isObject = (item: unknown): item is Row => typeof item === "object" && item !== null;
  const row: Row = {};
  for (const [key, item] of Object.entries(isObject(value) ? value : {})) {
    if (!isObject(item)) row[key] = item;
    else if (Array.isArray(item) && !item.some(isObject)) row[key] = item.join(" ");
    else {
      const names = NAMING.filter((name) => Array.isArray(value) && name in item);
      flattened(item, `${path}/${names.length > 0 ? nameOf(item, names) : key}`, rows);
    }
  }
  return Object.keys(row).length > 0 ? rows.set(path || "/", row) : rows;
}

function between(theirRows: Map<string, Row>, ourRows: Map<string, Row>): Found[] {
  return distinct([...theirRows.keys(), ...ourRows.keys()]).flatMap((row): Found[] => {
    const theirs = theirRows.get(row);
    const ours = ourRows.get(row);
    if (!ours) return [{ row, theirs: theirs?.rows, note: "only in theirs" }];
    // A row of ours that only says why there is no test stands for one that they leave out.
    if (!theirs) return ours.p_value === null ? [] : [{ row, ours: ours.rows, note: "only in ours" }];
    return distinct([...Object.keys(theirs), ...Object.keys(ours)])
      .filter((column) => !PROSE.has(column) && column !== "rows_not_scanned" && !isSame(theirs[column], ours[column]))
      .map((column) => ({ row, column, theirs: numeric(theirs[column]), ours: ours[column], note: ours.note }));
  });
}

function numeric(value: Value): Value {
  return typeof value === "string" && value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : value;
}

function isSame(theirValue: Value, ourValue: Value): boolean {
  const theirs = numeric(theirValue);
  const ours = numeric(ourValue);
  if (typeof theirs !== "number" || typeof ours !== "number") {
    const textOf = (value: Value): string => String(value ?? "").toLowerCase();
    return textOf(theirs).trim() === textOf(ours);
  }
  if (Number.isInteger(theirs) && Number.isInteger(ours)) return theirs === ours;
  return Math.abs(theirs - ours) <= TOLERANCE * Math.max(Math.abs(theirs), Math.abs(ours));
}
