import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { groupBy, itemAt, sortedBy } from "../../base/collections.ts";
import { hashOf, PACKAGE_ROOT, readText } from "../../base/files.ts";
import type { Format } from "../../formats/template.ts";
import { runConfined, withWorkspace } from "../../tools/confine.ts";
import type { Place, RawScan, Scanner } from "../scanner.ts";
import { installKics, nativeKics, VERSION } from "./kics-install.ts";
import { PLATFORMS, type Query, queriesOf, wordsNeeded } from "./kics-queries.ts";
import { type Hit, readKics } from "./kics-report.ts";
import { evaluate, type Failure, parseApart } from "./kics-run.ts";

/** Some tags of this image were once replaced with malware. Two unrelated projects pin this digest for the version. */
const IMAGE_DIGEST = "sha256:ef29dbac14b046b1ef65f3280646112e927a61781c5f01bca1aeb723e0b96003";
const COVERAGE_RULE = "examined";
const SECTION = /^(resource|data|Resources) /;
const WHOLE = /^(resource|Resources)$/;

function coverageQuery(format: Format): Query {
  return {
    metadata: { id: COVERAGE_RULE, queryName: COVERAGE_RULE, severity: "INFO", platform: PLATFORMS[format].name },
    rego: readText(join(PACKAGE_ROOT, "assets", "kics-coverage.rego")),
  };
}

/**
 * Most queries leave KICS to find the line by fuzzy search for a key such as `Resources.Logs.Properties`, which can
 * end in another resource. The key is what counts. One that names no block is about the artifact as a whole.
 */
function lineOf(hit: Hit, coverage: Hit[]): number | undefined {
  if (WHOLE.test(hit.search_key ?? "")) return undefined;
  if (hit.search_line !== undefined && hit.search_line > 0) return hit.line;
  const words = (path = ""): string => `${path.match(/[\p{L}\p{N}_-]+/gu)?.join(" ")} `.replace(SECTION, "");
  const blocks = coverage.filter(({ file_name, actual_value }) => file_name === hit.file_name && actual_value);
  const named = blocks.find(({ actual_value }) => words(hit.search_key).startsWith(words(actual_value)));
  if (!named) return hit.line;
  const start = named.line;
  if (start === undefined || hit.line === undefined) return start;
  const later = blocks.flatMap(({ line }) => line ?? []).filter((line) => line > start);
  const isInside = start <= hit.line && later.length > 0 && hit.line < Math.min(...later);
  return isInside ? hit.line : start;
}

/** One artifact's part of a batch. `failed` has the ids of the queries that ended in an error on it. */
function rawScanOf(format: Format, hits: Hit[], failed: string[]): RawScan {
  const coverage = hits.filter(({ query_id }) => query_id === COVERAGE_RULE);
  const found = sortedBy(
    hits.filter(({ query_id }) => query_id !== COVERAGE_RULE).map((hit) => ({ ...hit, line: lineOf(hit, coverage) })),
    ({ query_id, file_name, line, search_key }) => `${query_id} ${file_name} ${String(line).padStart(9)} ${search_key}`,
  );
  const queries = [...groupBy(found, ({ query_id }) => query_id)].map(([query_id, all]) => ({
    query_id,
    query_name: all[0].query_name,
    severity: all[0].severity,
    files: all.map(({ file_name, line, resource_type, search_key, search_value, issue_type }) => ({
      file_name,
      line,
      resource_type,
      search_key,
      search_value,
      issue_type,
    })),
  }));
  let examined: Place[] | "all" = coverage
    .filter(({ actual_value }) => actual_value || format === "kubernetes")
    .map(({ file_name, line = null }) => ({ file: file_name, line }));
  if (format === "arm") examined = "all";
  // An error does not say which resource caused it, and loses that query's findings on all of them.
  if (failed.length > 0) return { state: "done", report: { queries, failed_queries: failed.sort() }, examined: [] };
  return { state: "done", report: { queries }, examined };
}

export const kics: Scanner = {
  name: "kics",
  version: VERSION,
  image: { reference: `docker.io/checkmarx/kics:v${VERSION}@${IMAGE_DIGEST}`, command: "/app/bin/kics" },
  batchSize: 300,
  keepsRemoteSources: true,
  knownAnswers: {
    terraform: ["cc997676-481b-4e93-aa81-d19f8c5e9b12"],
    cloudformation: ["80b7ac3f-d2b7-4577-9b10-df7913497162"],
    arm: ["1367dd13-2c90-4020-80b7-e4339a3dc2c4"],
    kubernetes: ["dd29336b-fe57-445b-a26e-e6aa867ae609"],
  },
  install: installKics,
  native: nativeKics,
  read: readKics,

  async identify(program) {
    const { stdout } = await withWorkspace((workspace) => runConfined(program, workspace, ["version"]));
    return { version: /v?(\d+\.\d+\S*)/.exec(stdout)?.[1] ?? "unknown", fingerprint: hashOf(await queriesOf(program)) };
  },

  async scan(tool, batch, done) {
    const { workspace, format, artifacts } = batch;
    const giveUp = (failure: Failure, id = itemAt([...artifacts.keys()], 0)): void => {
      if (artifacts.size === 1) done(id, failure);
    };
    const parsed = format === "terraform" ? await parseApart(tool, batch) : undefined;
    if (parsed && "state" in parsed) return giveUp(parsed);
    const contents = new Map<string, { text: string; files: string[] }>();
    for (const [id, files] of artifacts) {
      const folder = join(workspace, "in", "src", id);
      const content = parsed?.get(id) ?? { files, text: files.map((file) => readFileSync(join(folder, file))).join() };
      if ("state" in content) {
        rmSync(folder, { recursive: true });
        done(id, content);
      } else contents.set(id, content);
    }
    if (contents.size === 0) return;

    const jobs = [coverageQuery(format), ...(await queriesOf(tool))[format]].map((query) => {
      const words = wordsNeeded(query);
      const wanted = [...contents].filter(([, { text }]) => words?.some((word) => text.includes(word)) ?? true);
      return { query, ids: wanted.map(([id]) => id) };
    });
    const evaluated = await evaluate(
      tool,
      batch,
      jobs.filter(({ ids }) => ids.length > 0),
    );
    if ("state" in evaluated) return giveUp(evaluated);
    const byArtifact = groupBy(evaluated.hits, ({ file_name }) => itemAt(file_name.split("/"), 0));
    for (const [id, { files }] of contents) {
      const hits = (byArtifact.get(id) ?? []).map((hit) => ({ ...hit, file_name: hit.file_name.slice(id.length + 1) }));
      const failed = evaluated.failed.filter(({ ids }) => ids[0] === id).map(({ query }) => query.metadata.id);
      const unread = files.filter((file) => !hits.some(({ file_name }) => file_name === file));
      const refusal: Failure = { state: "rejected", reason: "KICS did not read it" };
      if (unread.length === 0 || (format === "kubernetes" && hits.length > 0))
        done(id, rawScanOf(format, hits, failed));
      // Terraform that parsed alone may have been spoilt by a neighbour.
      else if (parsed) giveUp(refusal, id);
      else done(id, refusal);
    }
  },
};
