import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { distinct, itemAt, lastOf, splitInTurn } from "../../base/collections.ts";
import { PACKAGE_ROOT, readText, writeAtomic } from "../../base/files.ts";
import type { Finished } from "../../base/process.ts";
import { type Program, runConfined } from "../../tools/confine.ts";
import type { Batch, RawScan } from "../scanner.ts";
import { PLATFORMS, type Query } from "./kics-queries.ts";
import { type Hit, hitsOf, kicsReport } from "./kics-report.ts";

export type Failure = Exclude<RawScan, { state: "done" }>;

/** A query, and the artifacts to evaluate it on. */
interface Job {
  query: Query;
  ids: string[];
}

/** Two rounds of this many parts find the artifacts of a batch on which a query fails. */
const PARTS = 20;

const ENV = {
  GOMAXPROCS: "1",
  GOGC: "400",
  GOMEMLIMIT: "450MiB",
  DISABLE_CRASH_REPORT: "0",
  // No flag stops KICS asking GitHub for its latest version. Where there is no sandbox, an impossible port does.
  HTTPS_PROXY: "http://127.0.0.1:99999",
};

function scanArguments({ format }: Batch): string[] {
  return [
    "scan",
    ...["--type", PLATFORMS[format].name],
    "--disable-secrets",
    "--exclude-gitignore",
    "--ignore-on-exit=results",
    "--max-resolver-depth=0",
    "--strict-source-resolution",
    "--max-file-size=1000",
    "--timeout=86400",
    "--ci",
    "--log-format=json",
    "--log-level=ERROR",
    "--preview-lines=1",
  ];
}

function limitOf({ timeoutSeconds, artifacts }: Batch): number {
  return timeoutSeconds + 2 * artifacts.size;
}

function failureOf({ exitCode, timedOut, stdout, stderr }: Finished, batch: Batch): Failure {
  if (timedOut) return { state: "interrupted", reason: `no result within ${limitOf(batch)} s` };
  if (/^(panic|fatal error: stack overflow)/m.test(stderr)) return { state: "rejected", reason: "KICS crashed" };
  const words = (stderr.trim() || stdout.trim()).split("\n").at(-1);
  return { state: "interrupted", reason: `KICS stopped with code ${exitCode}: ${words}` };
}

const PARSE_EACH = `for folder in in/src/*; do
  out="out/\${folder##*/}"
  "$0" "$@" --path "$folder" --output-path "$out" --payload-path "$out/payload.json" > "$out.log" 2> "$out.err"
  echo "$?" > "$out.code"
done`;

/**
 * Parses each Terraform artifact in a process of its own, because KICS's parser keeps the references that it has met
 * in a global table: after one `aws_s3_bucket.a.arn` in a `jsonencode`, it can read no policy about another bucket.
 * The documents travel to the queries in a file beside the artifact's own, which still give the line numbers.
 */
export async function parseApart(
  program: Program,
  batch: Batch,
): Promise<Map<string, { text: string; files: string[] } | Failure> | Failure> {
  const { workspace, artifacts } = batch;
  mkdirSync(join(workspace, "in", "none"));
  const args = ["-c", PARSE_EACH, program.command, ...scanArguments(batch), "--queries-path", "in/none"];
  const shell = { ...program, command: "/bin/sh" };
  const finished = await runConfined(shell, workspace, args, { timeoutSeconds: limitOf(batch), env: ENV });
  if (finished.exitCode !== 0) return failureOf(finished, batch);
  const parsed = (id: string): { text: string; files: string[] } | Failure => {
    const output = (suffix: string): string => readFileSync(join(workspace, "out", id + suffix), "utf8");
    // On a full disk the files are empty, which must not read as an exit code of 0.
    const own = {
      exitCode: Number.parseInt(output(".code"), 10),
      timedOut: false,
      stdout: output(".log"),
      stderr: output(".err"),
    };
    if (own.exitCode !== 0) return failureOf(own, batch);
    const unparsed: Failure = { state: "rejected", reason: "KICS cannot parse it" };
    if (!existsSync(join(workspace, "out", id, "payload.json"))) return unparsed;
    const { files_parsed, files_scanned } = kicsReport.parse(JSON.parse(output("/results.json")));
    if (files_parsed !== files_scanned || /panic during parsing|failed to marshal/.test(own.stdout)) return unparsed;
    const documents: { file: string }[] = JSON.parse(output("/payload.json")).document;
    const text = JSON.stringify(documents);
    // `$` and `%` would start a template, and can only stand inside JSON's strings.
    const literal = JSON.stringify(text.replaceAll("$", "\\u0024").replaceAll("%", "\\u0025"));
    writeAtomic(join(workspace, "in", "src", id, "parsed", "documents.tf"), `documents = jsondecode(${literal})\n`);
    return { text, files: documents.map(({ file }) => lastOf(file.split(`/in/src/${id}/`))) };
  };
  return new Map([...artifacts.keys()].map((id) => [id, parsed(id)]));
}

/**
 * Runs the jobs in one process. An error on one artifact fails a query for all, so failed jobs run again in parts;
 * `failed` has those of one artifact. File names start with the artifact's id.
 */
export async function evaluate(
  program: Program,
  batch: Batch,
  jobs: Job[],
): Promise<{ hits: Hit[]; failed: Job[] } | Failure> {
  const queries = join(batch.workspace, "in", "queries");
  const results = join(batch.workspace, "out", "results.json");
  for (const stale of [queries, results]) rmSync(stale, { recursive: true, force: true });
  const wrapper = readText(join(PACKAGE_ROOT, "assets", "kics-wrapper.rego"));
  for (const [index, { query, ids }] of jobs.entries()) {
    const folder = join(queries, `job${index}`);
    const wanted = `secbench_wanted := {${ids.map((id) => JSON.stringify(id))}}`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, "query.rego"),
      `${query.rego.replaceAll("CxPolicy", "secbench_policy")}\n${wanted}\n${wrapper}`,
    );
    // Without `aggregation`, the report counts each job once.
    writeFileSync(join(folder, "metadata.json"), JSON.stringify({ ...query.metadata, aggregation: undefined }));
  }
  const args = [...scanArguments(batch), "--path", "in/src", "--queries-path", "in/queries", "--output-path", "out"];
  const finished = await runConfined(program, batch.workspace, args, { timeoutSeconds: limitOf(batch), env: ENV });
  if (finished.exitCode !== 0) return failureOf(finished, batch);
  if (!existsSync(results)) return { state: "rejected", reason: "KICS did not read it" };
  const report = kicsReport.parse(JSON.parse(readFileSync(results, "utf8")));
  const errors = [...finished.stdout.matchAll(/query executed with error, query=job(\d+)/g)];
  if (report.queries_total !== jobs.length || report.queries_failed_to_execute !== errors.length) {
    return { state: "interrupted", reason: "KICS could not load all its queries" };
  }
  const hits = hitsOf(report).map((hit) => ({ ...hit, file_name: lastOf(hit.file_name.split("in/src/")) }));
  const failed = distinct(errors.map(([, index]) => itemAt(jobs, Number(index))));
  const parts = failed.flatMap(({ query, ids }) =>
    ids.length > 1 ? splitInTurn(ids, PARTS).map((ids) => ({ query, ids })) : [],
  );
  const rest = parts.length > 0 ? await evaluate(program, batch, parts) : { hits: [], failed: [] };
  if ("state" in rest) return rest;
  return { hits: [...hits, ...rest.hits], failed: [...failed.filter(({ ids }) => ids.length === 1), ...rest.failed] };
}
