import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readVersioned } from "../base/store.ts";

/** Where a download of the published dataset keeps its human code. */
export const DATASET_FOLDER = "human_reference_dataset";

/** What `fetch --dataset` records. */
export const DOWNLOAD_FILE = "download.json";
const download = z.object({
  format_version: z.number(),
  dataset: z.string(),
  revision: z.string(),
  complete: z.boolean(),
});
export type Download = z.infer<typeof download>;

export function readDownload(root: string): Download | undefined {
  const file = join(root, DOWNLOAD_FILE);
  if (!existsSync(file)) return undefined;
  return readVersioned(file, download);
}
