import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../base/files.ts";
import type { Template } from "../formats/template.ts";
import type { Verdict } from "../study/tables.ts";
import { type Program, runConfined, withWorkspace } from "../tools/confine.ts";
import { toolFolder } from "../tools/installers.ts";

/** What a validator says of one artifact. */
export interface Validity extends Pick<Verdict, "status" | "reason"> {
  /** Set when a rerun may give another result, so it must not be stored. */
  retry?: true;
}

export interface Validator {
  name: string;
  version: string;
  /** Whatever else decides a verdict. */
  pins?: unknown;
  /** Absent from a validator that is built in. */
  install?(prefix: string): Promise<void>;
  /** Its program, inside the prefix. */
  command?: string;
  /** Templates for the self-test. */
  knownAnswers: { valid: string[]; invalid: string[] };
  /** One validity per template, in order. `seconds` is the limit for each. */
  validate(templates: Template[], seconds: number): Promise<Validity[]>;
}

export function prefixOf({ name, version }: Validator): string {
  return toolFolder(name, version);
}

/** Why a worker has no result for an item. */
export interface Failure {
  failure: string;
}

const START_SECONDS = 120;

/** Runs a script from `assets/` in the sandbox. It reads JSON and prints one JSON line for each of `count` items. */
export async function runWorker<T>(
  program: Program,
  script: string,
  input: { seconds: number; [key: string]: unknown },
  count: number,
): Promise<(T | Failure)[]> {
  const { stdout } = await withWorkspace((workspace) => {
    copyFileSync(join(PACKAGE_ROOT, "assets", script), join(workspace, "in", script));
    return runConfined(program, workspace, [`in/${script}`], {
      input: JSON.stringify(input),
      env: { PYTHONHASHSEED: "0" },
      timeoutSeconds: START_SECONDS + count * input.seconds,
    });
  });
  const lines = stdout.split("\n").slice(0, -1);
  return Array.from({ length: count }, (_, index) =>
    lines[index] ? JSON.parse(lines[index]) : { failure: "the validator stopped" },
  );
}

/** A fault decides, whatever else could not be checked. */
export function worstOf(validities: Validity[]): Validity {
  const first = (status: Validity["status"]): Validity | undefined => validities.find((one) => one.status === status);
  return first("invalid") ?? first("unchecked") ?? { status: "valid" };
}
