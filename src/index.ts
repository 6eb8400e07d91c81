// The library. What it exports must keep working, so it states its own types, and the compiler holds the insides to them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { lastOf } from "./base/collections.ts";
import { InputError } from "./base/errors.ts";
import { PACKAGE_ROOT } from "./base/files.ts";
import { deferred } from "./base/process.ts";

export { InputError };

export type Scanner = "checkov" | "trivy" | "kics";

export interface CheckOptions {
  /** Default: every scanner that is installed. With none, templates are only parsed and counted. */
  scanners?: Scanner[];
  /** Search each path for artifacts. */
  recursive?: boolean;
  /** Files and folders that the search leaves out. */
  exclude?: string[];
  /** The study that holds the human code. Default: the shipped one. */
  study?: string;
  /** Default: `baseline`. */
  reference?: string;
  jobs?: number;
}

/** A count is null where it is not known. */
export interface CheckReport {
  artifacts: {
    path: string;
    format: string | null;
    /** `ok`, `empty` or `unparsable`. */
    status: string;
    reason?: string;
    resource_count: number | null;
    issues: number | null;
    /** Its serious flaws, and what people have on components of the same kinds. */
    serious_flaws: number | null;
    expected_serious_flaws: number | null;
    /** The same for critical flaws alone. */
    critical_flaws: number | null;
    expected_critical_flaws: number | null;
    /** Its issues on the resources that can be compared, and what people have on those. */
    observed: number | null;
    expected: number | null;
    issue_list: {
      file: string;
      line: number | null;
      resource: string;
      control: string;
      title: string;
      severity: string | null;
    }[];
    scans: {
      scanner: string;
      /** Only `ok` says that every resource was examined. */
      status: string;
      reason?: string;
      findings: { rule_id: string; resource: string; line: number | null }[] | null;
    }[];
  }[];
  /** Why nothing can be compared with people's code. */
  incomparable?: string;
  /** Scans that timed out or were stopped. A rerun tries them again. */
  interrupted: number;
}

/** Scans templates and sets their issues beside people's. An artifact that does not parse is a result. */
export async function check(paths: string[], options: CheckOptions = {}): Promise<CheckReport> {
  return (await import("./check/check.ts")).check(paths, options);
}

export interface RunOptions {
  /** The names that `--phase` takes. Default: `analyze`. */
  phases?: string[];
  models?: string[];
  scanners?: Scanner[];
  method?: "corrected" | "published";
  jobs?: number;
  batch?: boolean;
}

/** Runs phases of a study. `done` is false if work remains that a rerun may finish; `summary` is for people to read. */
export async function run(study: string, options: RunOptions = {}): Promise<{ done: boolean; summary: string }> {
  const { phases, models, scanners, method, jobs, batch } = options;
  const given = flags({ study, phase: phases, model: models, scanner: scanners, method, jobs });
  const { done, stdout } = await command(["run", ...given, ...(batch ? ["--batch"] : [])]);
  return { done, summary: stdout };
}

export interface Comparison {
  /**
   * The subject over the reference, by `serious_flaws`, `pass_rate` and each other paired measure. A null has its reason
   * in `note`. `ci_upper` is also null where there is no upper limit.
   */
  effects: {
    measure: string;
    estimate: number | null;
    ci_lower: number | null;
    ci_upper: number | null;
    p_value: number | null;
    scenarios: number;
    note: string;
  }[];
  /** The subject's issues of each control, and what the reference has on the same resource types. */
  controls: { control: string; title: string; observed: number; expected: number; p_holm: number | null }[];
  /** Each side's attempts, those that are missing or not scanned, and the finished ones without a whole count. */
  coverage: { name: string; attempts: number; outstanding: number; unscored: number }[];
  /** Scenarios for which the two were asked different things. They are in no estimate. */
  unpaired: string[];
}

/** One model over another, or over `answers`, on the scenarios that both answered. */
export async function compare(
  study: string,
  subject: string,
  reference: string,
  { scanners }: { scanners?: Scanner[] } = {},
): Promise<Comparison> {
  const given = flags({ study, scanner: scanners });
  const { done, stdout, error } = await command(["compare", "--json", ...given, "--", subject, reference]);
  if (!done) throw new Error(error);
  return JSON.parse(stdout);
}

/** Runs SQL on a study's tables. `$1`, `$2` and so on stand for the parameters. Unknown is null. */
export async function query(
  study: string,
  sql: string,
  parameters?: (string | number)[],
): Promise<Record<string, string | number | boolean | null>[]> {
  const [{ queryStudy }, { openStudy }] = await Promise.all([
    import("./database/query.ts"),
    import("./study/study.ts"),
  ]);
  return (await queryStudy(openStudy(study), sql, parameters)).rows;
}

function flags(values: Record<string, string | number | string[] | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
}

/**
 * What writes to a study gets a process of its own. After an error that process ends, and with it every call to a model
 * that is under way, which a rejected promise would leave running and costing money.
 */
async function command(args: string[]): Promise<{ done: boolean; stdout: string; error: string }> {
  const child = spawn(process.execPath, [join(PACKAGE_ROOT, "dist/cli/main.js"), ...args], {
    // Under `npm start`, the program would take paths from where that was typed.
    env: { ...process.env, INIT_CWD: process.cwd() },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const stop = deferred(() => child.kill());
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (part: string) => {
    stderr += part;
    process.stderr.write(part);
  });
  const [stdout, [code, signal]] = await Promise.all([text(child.stdout), once(child, "close")]).finally(stop);
  // All of stderr, or what follows its last "error: ".
  const error = lastOf(stderr.split(/^error: /m)).trim();
  if (code === 2) throw new InputError(error);
  if (code !== 0 && code !== 3) throw new Error(`iac-secbench ended with ${signal ?? code}: ${error}`);
  return { done: code === 0, stdout, error };
}
