import { hashOf } from "../base/files.ts";
import { parseArtifact } from "../formats/parse.ts";
import { type Format, partsOf, type SourceFile, type Template } from "../formats/template.ts";
import { arm } from "./arm.ts";
import { cfnLint } from "./cfn-lint.ts";
import { kubernetes } from "./kubernetes.ts";
import { opentofu } from "./opentofu.ts";
import { type Validator, type Validity, worstOf } from "./validator.ts";

/** Raise when our own code changes what a validator is given, or how its answer is read. */
const READING_VERSION = 1;
export const DEFAULT_TIMEOUT_SECONDS = 180;

export const VALIDATORS: Record<Format, Validator> = { terraform: opentofu, cloudformation: cfnLint, kubernetes, arm };

/** Verdicts with equal labels are comparable. */
export function labelOf({ name, version, pins }: Validator): string {
  return `${name} ${version}/${hashOf([pins, READING_VERSION]).slice(0, 8)}`;
}

/** Plain JSON with no path of this machine, so that another machine can take it. */
export interface Batch {
  format: Format;
  /** The files of each artifact. All must parse as the format. */
  artifacts: SourceFile[][];
  /** The limit for one artifact. */
  timeoutSeconds?: number;
}

/** One validity per artifact, in order. No artifact's validity depends on the others. */
export async function validateBatch({ format, artifacts, timeoutSeconds }: Batch): Promise<Validity[]> {
  const templates: Template[] = [];
  for (const files of artifacts) {
    const parsed = await parseArtifact(files);
    if (parsed.status !== "ok") throw new Error(`A file changed during validation (${parsed.reason}). Run it again.`);
    templates.push(parsed.template);
  }
  const stacks = templates.map(stacksOf);
  const validities = await VALIDATORS[format].validate(stacks.flat(), timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS);
  return stacks.map(({ length }) => {
    const own = validities.splice(0, length);
    // One valid stack's note, such as the provider version that it needed, stays.
    return own.find(({ status }) => status === worstOf(own).status) ?? worstOf(own);
  });
}

/** The parts of an artifact that are deployed one by one, and so validated one by one. */
function stacksOf(template: Template): Template[] {
  return template.roots?.map((root) => ({ ...template, roots: [root] })) ?? partsOf(template);
}
