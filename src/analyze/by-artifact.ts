// Reads the result of a query of numbers, to be looked up by artifact. A large study gives millions of rows, so they are
// kept as bytes, and become objects only while they are in use.
import type { DuckDBValue } from "@duckdb/node-api";
import type { Database } from "../database/database.ts";
import type { Measured } from "./dataset.ts";

/** The query runs once for each range of this many artifacts, which bounds the memory that its groups take. */
const ARTIFACTS_AT_ONCE = 20_000;
const BYTES = 8;

/** Gives the columns of one row after another, in the order of the SELECT. */
export interface Reader {
  number(): number;
  boolean(): boolean;
  /** A NULL is the empty list. */
  list<T>(itemAt: (number: number) => T): T[];
}

export type ByArtifact<Row> = (artifact: Pick<Measured, "index">) => Row[];

/**
 * `statement` must keep to the artifacts from `$1` up to `$2`, and order its rows by its first column, the artifact.
 * `rowOf` reads the other columns.
 */
export async function byArtifact<Row>(
  { sql }: Database,
  statement: string,
  rowOf: (read: Reader) => Row,
): Promise<ByArtifact<Row>> {
  const [{ total } = { total: 0 }] = await sql.all<{ total: number }>(
    "SELECT count(*) AS total FROM measured.artifacts",
  );
  const values = numberBuffer();
  /** Where each artifact's values start. One more entry marks the end. */
  const starts = numberBuffer();
  for (let first = 0; first < total; first += ARTIFACTS_AT_ONCE) {
    // With parameters, DuckDB plans a statement twice, and in a small study planning takes most of the time.
    const ranged = statement.replaceAll("$1", `${first}`).replaceAll("$2", `${first + ARTIFACTS_AT_ONCE - 1}`);
    const result = await sql.connection.run(ranged);
    const isList = result.columnTypes().map((type) => "valueType" in type);
    for await (const rows of result.yieldRows()) {
      for (const row of rows) {
        while (starts.length() <= Number(row[0])) starts.push(values.length());
        for (let column = 1; column < row.length; column++) {
          if (isList[column]) pushList(values, row[column]);
          else values.push(Number(row[column]));
        }
      }
    }
  }
  while (starts.length() <= total) starts.push(values.length());

  let position = 0;
  const number = (): number => values.at(position++);
  const reader: Reader = {
    number,
    boolean: () => number() === 1,
    list<T>(itemAt: (number: number) => T): T[] {
      const items: T[] = [];
      for (let left = number(); left > 0; left--) items.push(itemAt(number()));
      return items;
    },
  };
  return ({ index }) => {
    const rows: Row[] = [];
    position = starts.at(index);
    const end = starts.at(index + 1);
    while (position < end) rows.push(rowOf(reader));
    return rows;
  };
}

function pushList(values: NumberBuffer, list: DuckDBValue | undefined): void {
  const items = typeof list === "object" && list !== null && "items" in list ? list.items : [];
  values.push(items.length);
  for (const item of items) values.push(Number(item));
}

interface NumberBuffer {
  length(): number;
  at(index: number): number;
  push(value: number): void;
}

function numberBuffer(): NumberBuffer {
  let view = new DataView(new ArrayBuffer(2 ** 16));
  let length = 0;
  return {
    length: () => length,
    at: (index) => view.getFloat64(BYTES * index, true),
    push(value: number): void {
      if (BYTES * length === view.byteLength) {
        const larger = new Uint8Array(2 * view.byteLength);
        larger.set(new Uint8Array(view.buffer));
        view = new DataView(larger.buffer);
      }
      view.setFloat64(BYTES * length++, value, true);
    },
  };
}
