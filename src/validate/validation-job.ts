import { z } from "zod";
import { hashOf } from "../base/files.ts";
import type { Format, SourceFile } from "../formats/template.ts";
import type { Batching } from "../jobs/batching.ts";
import type { JobKind } from "../jobs/runner.ts";
import { jobFiles, type Service } from "../jobs/service.ts";
import type { Study } from "../study/study.ts";
import { DEFAULT_TIMEOUT_SECONDS, labelOf, VALIDATORS, validateBatch } from "./validate-batch.ts";
import type { Validity } from "./validator.ts";

/**
 * Each batch starts its providers anew, and an interruption loses the batches that are running. Neighbours tend to
 * need the same providers.
 */
const BATCHING: Batching = { smallest: 50, largest: 400, keepsNeighbours: true };

/** An artifact that parses. Its files are read only when it must be validated. */
export interface Candidate {
  artifact_id: string;
  content: string;
  format: Format;
  /** The label of its format's validator. */
  validator: string;
  files(): SourceFile[];
}

interface ValidationInput {
  files: SourceFile[];
  timeoutSeconds: number;
}

export function validationService(format: Format): Service<ValidationInput, Validity> {
  return {
    need: labelOf(VALIDATORS[format]),
    pool: "jobs",
    input: z.object({ files: jobFiles, timeoutSeconds: z.number() }),
    async run(inputs, report) {
      const artifacts = inputs.map(({ files }) => files);
      const timeoutSeconds = Math.max(...inputs.map((input) => input.timeoutSeconds));
      const validities = await validateBatch({ format, artifacts, timeoutSeconds });
      validities.forEach(report);
    },
  };
}

export function validationKind(
  { queue, config }: Study,
  format: Format,
  hasSandbox: boolean,
): JobKind<Candidate, ValidationInput, Validity> {
  // Without a sandbox some modules are not run, and installing one must bring them back.
  const setting = hasSandbox ? [] : ["no sandbox"];
  return {
    folder: "verdicts",
    runsOn: queue ?? validationService(format),
    need: labelOf(VALIDATORS[format]),
    batching: BATCHING,
    key: ({ content, validator }) => hashOf([content, validator, ...setting]),
    input: ({ files }) => ({ files: files(), timeoutSeconds: config.scan_timeout ?? DEFAULT_TIMEOUT_SECONDS }),
    lost: (reason) => ({ status: "unchecked", reason, retry: true }),
    settle: (validity) => ({ result: validity, isFinal: !validity.retry }),
  };
}
