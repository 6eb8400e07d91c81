import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { datasetInfo, HUB_URL, HubApiError, type ListFileEntry, listFiles } from "@huggingface/hub";
import PQueue from "p-queue";
import { InputError } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { causesOf } from "../base/http.ts";
import { writeJson } from "../base/json.ts";
import { FORMAT_VERSION } from "../base/store.ts";
import { notify, progress } from "../base/terminal.ts";
import { DOWNLOAD_FILE, type Download, readDownload } from "../study/download.ts";
import { hubFetch } from "./hub-fetch.ts";

const DATASET = "AnimeshShaw/GenIaC-SecBench";
const CONCURRENCY = 8;

/** Nothing else is taken, so that a server cannot plant settings or stored results. */
const LAYOUT =
  /^(prompts|generated|scan_results|scan_results_human|human_reference_dataset|human_reviews|summary_reports|figures)\/|^(generation_usage\.jsonl|batch_jobs\.json|README\.md|LICENSE[^/]*)$/;
const OUR_TABLES = /^[^/]+\/([^/]+\.jsonl\.gz|\.[^/]*)$/;

interface DatasetOptions {
  /** A branch, tag or commit. Default: the one that the folder was begun with, else `main`. */
  revision?: string;
  hubUrl?: string;
  accessToken?: string;
}

/**
 * Downloads the published dataset into a new folder, or finishes a download there. Returns its record, or undefined
 * if a rerun may help. A file is written whole or not at all, so one that is there is left alone.
 */
export async function fetchDataset(folder: string, options: DatasetOptions = {}): Promise<Download | undefined> {
  const root = resolve(folder);
  const hub = {
    hubUrl: (options.hubUrl ?? HUB_URL).replace(/\/+$/, ""),
    accessToken: options.accessToken,
    fetch: hubFetch(),
  };
  const earlier = readDownload(root);
  if (!earlier && existsSync(root) && readdirSync(root).some((name) => !name.startsWith(".")))
    throw new InputError(`${root}: not empty. Name a new or empty folder with --study.`);
  if (hub.accessToken && !hub.accessToken.startsWith("hf_"))
    throw new InputError("HF_TOKEN is not a Hugging Face token. Correct it, or unset it: the dataset is public.");
  try {
    const wanted = options.revision ?? earlier?.revision ?? "main";
    const { sha: revision } = await datasetInfo({ ...hub, name: DATASET, revision: wanted, additionalFields: ["sha"] });
    if (!/^[0-9a-f]{40}$/.test(revision)) throw new Error("the server named no commit");
    if (earlier && earlier.revision !== revision)
      throw new InputError(`${root} holds revision ${earlier.revision}. Name a new folder for ${revision}.`);
    const source = { ...hub, repo: { type: "dataset", name: DATASET } as const, revision };
    const entries: ListFileEntry[] = [];
    for await (const entry of listFiles({ ...source, recursive: true })) if (entry.type === "file") entries.push(entry);
    const missing = inLayout(entries).filter(({ path }) => !existsSync(join(root, path)));
    const record = { format_version: FORMAT_VERSION, dataset: DATASET, revision };
    writeJson(join(root, DOWNLOAD_FILE), { ...record, complete: false });
    const queue = new PQueue({ concurrency: CONCURRENCY });
    const step = progress("fetch", missing.length);
    const headers = hub.accessToken ? { authorization: `Bearer ${hub.accessToken}` } : undefined;
    // The client's own download spends a second request on each file, to learn what the listing has told us.
    const download = async (entry: ListFileEntry): Promise<void> => {
      const path = entry.path.split("/").map(encodeURIComponent).join("/");
      const response = await hub.fetch(`${hub.hubUrl}/datasets/${DATASET}/resolve/${revision}/${path}`, { headers });
      if (!response.ok) throw new Error(`${entry.path} is listed but not served (status ${response.status})`);
      writeAtomic(join(root, entry.path), verified(entry, Buffer.from(await response.arrayBuffer())));
      step();
    };
    await queue.addAll(missing.map((entry) => () => download(entry))).finally(() => {
      queue.clear();
      return queue.onIdle();
    });
    writeJson(join(root, DOWNLOAD_FILE), { ...record, complete: true });
    return { ...record, complete: true };
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof HubApiError && [401, 403, 404].includes(error.statusCode))
      throw new InputError(`${DATASET}: ${error.message}. Check --revision, HF_TOKEN and HF_ENDPOINT.`);
    notify(`${DATASET}: ${causesOf(error)}`);
    return undefined;
  }
}

function inLayout(entries: ListFileEntry[]): ListFileEntry[] {
  const unsafe = entries.find(({ path }) => path.split("/").some((part) => /^[. ]*$|[\\:\p{Cc}]/u.test(part)));
  if (unsafe) {
    throw new InputError(
      `${DATASET}: the server lists ${JSON.stringify(unsafe.path)}, which is not a plain path inside the study. ` +
        "Nothing was downloaded. Check HF_ENDPOINT, or choose another --revision.",
    );
  }
  const kept = entries.filter(({ path }) => LAYOUT.test(path) && !OUR_TABLES.test(path));
  if (!kept.some(({ path }) => path.startsWith("generated/")))
    throw new InputError(`${DATASET}: this revision has no generated/ folder. Choose another --revision.`);
  return kept;
}

/** The listing has Git's hash of each file, or the SHA-256 of one in large file storage. */
function verified({ path, oid, lfs }: ListFileEntry, bytes: Buffer): Buffer {
  const hash = lfs ? createHash("sha256") : createHash("sha1").update(`blob ${bytes.length}\0`);
  if (hash.update(bytes).digest("hex") !== (lfs?.oid ?? oid)) throw new Error(`${path} arrived damaged`);
  return bytes;
}
