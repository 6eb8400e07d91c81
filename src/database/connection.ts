// The one door to DuckDB.
import { type DuckDBConnection, DuckDBInstance, type DuckDBValue } from "@duckdb/node-api";
import { withScratch } from "../base/process.ts";

/** DuckDB's share of the memory. What does not fit goes to a scratch folder. */
const MEMORY_LIMIT = "384MiB";

/** Users' text goes in through `$1`, `$2`…, never into the statement. */
export type Parameters = (string | number | boolean)[];

export interface Sql {
  connection: DuckDBConnection;
  /** Rows as objects. The caller states their type, which must follow from the statement. */
  all<Row>(statement: string, parameters?: Parameters): Promise<Row[]>;
  /** The same a few thousand at a time, for more rows than should be in memory. No other query may run meanwhile. */
  batches<Row>(statement: string, parameters?: Parameters): AsyncIterable<Row[]>;
}

/** Gives `use` an empty database in memory, to which files can be attached. */
export function withSql<T>(use: (sql: Sql) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => {
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      memory_limit: MEMORY_LIMIT,
      temp_directory: scratch,
    });
    const connection = await instance.connect();
    try {
      return await use(sqlOn(connection));
    } catch (error) {
      throw withSystemCode(error);
    } finally {
      connection.closeSync();
      instance.closeSync();
    }
  });
}

/** DuckDB tells of a full disk only in words. This gives such an error the code that Node's own have. */
function withSystemCode(error: unknown): unknown {
  if (!(error instanceof Error) || !/No space left on device|Disk quota exceeded/.test(error.message)) return error;
  return Object.assign(error, { code: "ENOSPC", syscall: "write" });
}

function sqlOn(connection: DuckDBConnection): Sql {
  async function* batches<Row>(statement: string, parameters?: Parameters): AsyncIterable<Row[]> {
    const result = await connection.stream(statement, parameters);
    const columns = result.deduplicatedColumnNames();
    for await (const rows of result.yieldRows()) yield rows.map((row) => objectOf(columns, row) as Row);
  }
  async function all<Row>(statement: string, parameters?: Parameters): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const batch of batches<Row>(statement, parameters)) rows.push(...batch);
    return rows;
  }
  return { connection, all, batches };
}

function objectOf(columns: string[], values: DuckDBValue[]): Record<string, unknown> {
  const row: Record<string, unknown> = {};
  for (const [index, name] of columns.entries()) row[name] = plain(values[index]);
  return row;
}

/** Counts become numbers, and lists arrays. */
function plain(value: DuckDBValue | undefined): unknown {
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "object" && value !== null && "items" in value) return value.items.map(plain);
  return value;
}

/** For the few places where SQL takes no parameter, such as the path in `ATTACH`. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
