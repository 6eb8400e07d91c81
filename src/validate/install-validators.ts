import { join } from "node:path";
import { hashOf } from "../base/files.ts";
import { FORMATS, type Format } from "../formats/template.ts";
import type { Program } from "../tools/confine.ts";
import { type OptionalTool, stateOf, type ToolState } from "../tools/optional-tool.ts";
import { VALIDATORS, validateBatch } from "./validate-batch.ts";
import { prefixOf } from "./validator.ts";

/** The formats whose validator is not built in. */
export const INSTALLABLE: Format[] = FORMATS.filter((format) => VALIDATORS[format].install);

export function validatorTool(format: Format): OptionalTool {
  const { name, version, command, pins, install } = VALIDATORS[format];
  const mark = `ready-${hashOf([pins]).slice(0, 8)}`;
  return {
    name,
    version,
    command,
    mark,
    async install(prefix) {
      await install?.(prefix);
      await selfTest(format);
    },
  };
}

export function findValidator(format: Format): ToolState {
  const { name, version, install } = VALIDATORS[format];
  return install ? stateOf(validatorTool(format)) : { name, version, runner: null, command: null, ok: true };
}

async function selfTest(format: Format): Promise<void> {
  const { valid, invalid } = VALIDATORS[format].knownAnswers;
  const artifacts = [...valid, ...invalid].map((text) => [{ path: "main", text }]);
  for (const [index, { status, reason }] of (await validateBatch({ format, artifacts })).entries()) {
    const expected = index < valid.length ? "valid" : "invalid";
    if (status !== expected) throw new Error(`its self-test gave ${status} (${reason}) for a file that is ${expected}`);
  }
}

/** OpenTofu for `runConfined`, and the folder to give `init -plugin-dir`. Undefined until `setup --all` has run. */
export function findTofu(): { program: Program; mirror: string } | undefined {
  const { command } = findValidator("terraform");
  const prefix = prefixOf(VALIDATORS.terraform);
  return command
    ? { program: { runner: "native", command, mounts: [prefix] }, mirror: join(prefix, "mirror") }
    : undefined;
}
