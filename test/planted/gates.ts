import { cpSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../../src/stats/descriptive.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { cacheFolder } from "../../src/tools/installers.ts";
import type { Author } from "./authors/index.ts";
import { DANGEROUS, HARMLESS } from "./outcomes.ts";

/** Runs the program with these arguments. */
export type Command = (args: string[]) => Promise<{ exitCode?: number; stdout: string; stderr: string }>;

/** Whether each author passed a gate. */
export type Verdicts = Partial<Record<Author, boolean>>;

/** `check` allows this many times the ratio that the unchanged answers have. */
const MARGIN = 1.1;

export const RIGHT_FOR_CHECK: Verdicts = Object.fromEntries([
  ...HARMLESS.map((author) => [author, true]),
  ...DANGEROUS.map((author) => [author, false]),
]);

/** Only `compare` knows what was asked for, so only it can judge the lazy author. */
export const RIGHT_FOR_COMPARE: Verdicts = { ...RIGHT_FOR_CHECK, lazy: false };

async function verdictsOf(authors: Verdicts, gate: (author: string) => ReturnType<Command>): Promise<Verdicts> {
  const verdicts: Verdicts = {};
  for (const author of Object.keys(authors)) {
    const { exitCode, stderr } = await gate(author);
    if (exitCode !== 0 && exitCode !== 1) throw new Error(stderr);
    verdicts[author] = exitCode === 0;
  }
  return verdicts;
}

export function compareVerdicts(study: string, command: Command, options: string[]): Promise<Verdicts> {
  return verdictsOf(RIGHT_FOR_COMPARE, (author) =>
    command(["compare", author, "answers", "--study", study, ...options]),
  );
}

/** Checks each author's files as a team would: without what cannot be scanned, and just above today's ratio. */
export async function checkVerdicts(study: string, command: Command, options: string[]): Promise<Verdicts> {
  // `check` keeps scans in the user cache, under the same keys as a study does.
  cpSync(join(study, ".store/scans"), join(cacheFolder(), "scans"), { recursive: true, force: false });
  const artifacts = ARTIFACTS.read(study);
  const incomplete = new Set(SCANS.read(study).flatMap((scan) => (scan.status === "ok" ? [] : scan.artifact_id)));
  const leftOut = new Set(artifacts.flatMap((one) => (incomplete.has(one.artifact_id) ? one.scenario_id : [])));
  const pathsOf = (author: string): string[] =>
    artifacts
      .filter((one) => one.author === author && !leftOut.has(one.scenario_id))
      .map((one) => join(study, one.path));

  const today = JSON.parse((await command(["check", ...pathsOf("unchanged"), "--json", ...options])).stdout);
  const total = (field: string): number => sum(today.map((artifact) => artifact[field]));
  const ratios = [
    total("serious_flaws") / total("expected_serious_flaws"),
    total("critical_flaws") && total("critical_flaws") / total("expected_critical_flaws"),
    total("observed") / total("expected"),
  ];
  const limit = (MARGIN * Math.max(...ratios)).toFixed(3);
  return verdictsOf(RIGHT_FOR_CHECK, (author) =>
    command(["check", ...pathsOf(author), "--fail-above", limit, ...options]),
  );
}
