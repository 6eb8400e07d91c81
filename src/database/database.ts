// A study's measurements as a DuckDB file, which is built again only when they change.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFault, messageOf } from "../base/errors.ts";
import { hashOf, PACKAGE_VERSION } from "../base/files.ts";
import { deferred, withScratch } from "../base/process.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import { readLock } from "../study/lock.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, SCANS, VERDICTS } from "../study/tables.ts";
import { quoted, type Sql, withSql } from "./connection.ts";
import { documentedTables, measuredTables } from "./schema.ts";
import { type Contents, contentsOf, type ScannedArtifact, type Selection, scannedArtifacts } from "./selection.ts";

export const DATABASE_FILE = "measurements.duckdb";

/** Raise it when the same measurements and catalogue would be loaded as other rows. */
const LOADER_VERSION = 1;
/** Old enough for the DuckDB that Python and R users have. */
const STORAGE_VERSION = "v1.0.0";

/** DuckDB checks a block of the file only when a query reads it. */
const DAMAGED = /Corrupt database file|Could not read (all|enough) bytes/;

export interface Database extends Contents {
  sql: Sql;
  /** A hash of all that the database was built from. */
  fingerprint: string;
}

/**
 * Gives `use` the study's database, read-only. Any number of processes may have it open. If `use` meets a damaged part of
 * the file, it starts again on a new one.
 */
export async function withDatabase<T>(
  study: Study,
  selection: Selection,
  use: (database: Database) => Promise<T>,
): Promise<T> {
  try {
    return await withFile(study, selection, use, { isDamaged: false });
  } catch (error) {
    if (!DAMAGED.test(messageOf(error))) throw error;
    return withFile(study, selection, use, { isDamaged: true });
  }
}

function withFile<T>(
  study: Study,
  selection: Selection,
  use: (database: Database) => Promise<T>,
  { isDamaged }: { isDamaged: boolean },
): Promise<T> {
  const fingerprint = fingerprintOf(study, selection);
  const file = fileOf(study, selection);
  return withScratch((scratch) =>
    withSql(async (sql) => {
      const current = !isDamaged && (await attached(sql, file, fingerprint));
      if (current) return use(current);
      const target = isWritable(dirname(file)) ? file : join(scratch, DATABASE_FILE);
      const built = temporaryBeside(target);
      try {
        await build(built.path, study, selection, fingerprint);
        // What a user's own connection has left of the old file must not be applied to the new one.
        rmSync(`${target}.wal`, { force: true });
        renameSync(built.path, target);
      } finally {
        built.remove();
      }
      const database = await attached(sql, target, fingerprint);
      if (!database) throw new Error(`${target}: another program replaced it just now. Run the command again.`);
      return use(database);
    }),
  );
}

/** The same for artifacts that belong to no study. It lives in memory. */
export function withDatabaseOf<T>(
  contents: Contents,
  artifacts: ScannedArtifact[],
  use: (database: Database) => Promise<T>,
): Promise<T> {
  return withSql(async (sql) => {
    const { load } = await import("./load.ts");
    await load(sql, "", contents, artifacts);
    return use({ ...contents, sql, fingerprint: "" });
  });
}

function choicesOf({ scanners, models, preferStored, housekeeping }: Selection): object {
  return {
    scanners: scanners?.toSorted(),
    models: models?.toSorted(),
    preferStored: preferStored || undefined,
    housekeeping,
  };
}

/** A selection of the study changes what the issues are, so it has a file of its own. */
function fileOf({ root, store }: Study, selection: Selection): string {
  const choices = choicesOf(selection);
  if (Object.values(choices).every((choice) => choice === undefined)) return join(root, DATABASE_FILE);
  return join(store, "databases", `${hashOf([root, choices])}.duckdb`);
}

function fingerprintOf({ root, config }: Study, selection: Selection): string {
  const { version, controls } = catalogue();
  return hashOf({
    tables: [ARTIFACTS, SCANS, VERDICTS].map((table) => table.checksum(root)),
    lock: readLock(root).scanners,
    settings: [config.scanners, config.housekeeping],
    selection: choicesOf(selection),
    catalogue: [version, controls],
    program: [PACKAGE_VERSION, LOADER_VERSION, measuredTables(), documentedTables([])],
  });
}

/** Undefined if the file is absent, stale, damaged, or locked by a program that has it open for writing. */
async function attached(sql: Sql, file: string, fingerprint: string): Promise<Database | undefined> {
  if (!existsSync(file)) return undefined;
  const contents = await sql.connection
    .run(`ATTACH ${quoted(file)} AS study (READ_ONLY)`)
    .then(() => sql.all<{ contents: string }>("FROM study.measured.about WHERE fingerprint = $1", [fingerprint]))
    .then(([about]) => about?.contents)
    .catch(() => undefined);
  await sql.connection.run(contents ? "USE study" : "DETACH DATABASE IF EXISTS study");
  return contents ? { ...JSON.parse(contents), sql, fingerprint } : undefined;
}

async function build(file: string, study: Study, selection: Selection, fingerprint: string): Promise<void> {
  const { load } = await import("./load.ts");
  const contents = await contentsOf(study, selection);
  await withSql(async (sql) => {
    await sql.connection.run(`ATTACH ${quoted(file)} AS study (STORAGE_VERSION '${STORAGE_VERSION}'); USE study`);
    await load(sql, fingerprint, contents, scannedArtifacts(study, selection, contents));
    await sql.connection.run("CHECKPOINT");
  });
}

/** A name for a file that is removed afterwards, on Ctrl-C too. */
function temporaryBeside(file: string): { path: string; remove: () => void } {
  const path = join(dirname(file), `.${randomUUID()}.tmp`);
  const remove = deferred(() => {
    for (const one of [path, `${path}.wal`]) rmSync(one, { force: true });
  });
  return { path, remove };
}

function isWritable(folder: string): boolean {
  const probe = join(folder, `.${randomUUID()}.tmp`);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(probe, "");
    rmSync(probe);
    return true;
  } catch (error) {
    if (isFault(error, "readOnly")) return false;
    throw error;
  }
}
