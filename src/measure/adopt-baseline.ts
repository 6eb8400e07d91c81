import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../base/files.ts";
import { DATASET_FOLDER } from "../study/download.ts";
import { readSources, SOURCES_FILE, writeSources } from "../study/sources.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, SCANS, type Table, VERDICTS } from "../study/tables.ts";

/** Gives a study with no list of sources the shipped ones and their measurements, so that it has people to compare with. */
export function adoptBaseline({ root }: Study): void {
  if (existsSync(join(root, SOURCES_FILE))) return;
  // A download of the published dataset brings its own `paper` reference.
  const hasPaper = existsSync(join(root, DATASET_FOLDER));
  const sources = readSources(PACKAGE_ROOT)
    .map((source) => ({ ...source, references: source.references.filter((name) => !(hasPaper && name === "paper")) }))
    .filter(({ references }) => references.length > 0);
  const adopt = <Row extends { artifact_id: string }>(table: Table<Row>): void => {
    const isAdopted = ({ artifact_id }: Row): boolean =>
      sources.some(({ name }) => artifact_id.startsWith(`human/${name}/`));
    table.write(root, [
      ...table.read(root).filter((row) => !isAdopted(row)),
      ...table.read(PACKAGE_ROOT).filter(isAdopted),
    ]);
  };
  adopt(ARTIFACTS);
  adopt(SCANS);
  adopt(VERDICTS);
  writeSources(root, sources);
}
