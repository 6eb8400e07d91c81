// The stamp tells cheaply whether the measurement tables still describe the study's files.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isFolder, PACKAGE_VERSION } from "../base/files.ts";
import { openStore } from "../base/store.ts";
import { DATASET_FOLDER, DOWNLOAD_FILE } from "../study/download.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, SCANS } from "../study/tables.ts";

interface Stamp {
  files: string;
  tables: string;
  /** What a reader of the numbers must be told for as long as the stamp holds. */
  notices: string[];
}

const KIND = "measured";
const KEY = "stamp";

/** A hash of the names, sizes and times of all files that measuring reads. None is opened. */
export function filesDigest({ root }: Study): string {
  const isDownload = [DOWNLOAD_FILE, DATASET_FOLDER].some((name) => existsSync(join(root, name)));
  const folders = ["prompts", "generated", "human_reference"];
  if (isDownload) folders.push(DATASET_FOLDER, "scan_results", "scan_results_human");
  const hash = createHash("sha256").update(PACKAGE_VERSION);
  const visit = (folder: string): void => {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      if (entry.name.startsWith(".") || entry.name.endsWith(".jsonl.gz")) continue;
      const path = `${folder}/${entry.name}`;
      hash.update(`\n${path}`);
      if (entry.isDirectory()) visit(path);
      else if (entry.isFile() || existsSync(join(root, path))) {
        const { size, mtimeMs, ctimeMs } = statSync(join(root, path));
        hash.update(` ${size} ${mtimeMs} ${ctimeMs}`);
      }
    }
  };
  for (const folder of folders) if (isFolder(join(root, folder))) visit(folder);
  return hash.digest("hex");
}

function tablesDigest({ root }: Study): string {
  return `${ARTIFACTS.checksum(root)} ${SCANS.checksum(root)}`;
}

/** `files` is the digest from before they were read, so that an edit made meanwhile shows next time. */
export function writeStamp(study: Study, files: string, notices: string[]): void {
  openStore<Stamp>(study.store, KIND).put(KEY, { files, tables: tablesDigest(study), notices });
}

/** Undefined if anything has changed since the study was measured. */
export function currentStamp(study: Study): Stamp | undefined {
  const stamp = openStore<Stamp>(study.store, KIND).get(KEY);
  return stamp?.tables === tablesDigest(study) && stamp.files === filesDigest(study) ? stamp : undefined;
}
