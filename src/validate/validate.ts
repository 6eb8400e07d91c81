import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { batchCount, groupBy } from "../base/collections.ts";
import { InputError, withoutPaths } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import { openStore } from "../base/store.ts";
import { notify, print, progress } from "../base/terminal.ts";
import { FORMATS, type Format, type SourceFile } from "../formats/template.ts";
import { structural } from "../measure/structural.ts";
import type { Study } from "../study/study.ts";
import { VERDICTS, type Verdict } from "../study/tables.ts";
import { sandboxProgram } from "../tools/confine.ts";
import { REMEDY } from "../tools/optional-tool.ts";
import { findValidator, INSTALLABLE } from "./install-validators.ts";
import { type Batch, labelOf, VALIDATORS, validateBatch } from "./validate-batch.ts";
import type { Outcome } from "./validator.ts";

/** Each batch starts its providers anew, and an interruption loses the batches that are running. */
const LARGEST_BATCH = 400;
const SMALLEST_SPLIT = 50;

interface ValidateOptions {
  /** Of the models, validate only these. */
  models?: string[];
  jobs?: number;
  dryRun?: boolean;
  /** The phases that were asked for by name. */
  named?: string[];
}

interface Candidate {
  artifact_id: string;
  content: string;
  format: Format;
  validator: string;
  files(): SourceFile[];
}

/** Validates every artifact that parses and whose files are here. Returns false if a rerun may decide more. */
export async function validate(study: Study, options: ValidateOptions = {}): Promise<boolean> {
  const candidates = await candidatesOf(study, options);
  const verdicts = new Map(VERDICTS.read(study.root).map((verdict) => [verdict.artifact_id, verdict]));
  const undecided = candidates.filter(({ artifact_id, content, validator }) => {
    const verdict = verdicts.get(artifact_id);
    return verdict?.content !== content || verdict.validator !== validator || verdict.status === "unchecked";
  });
  const store = openStore<Outcome>(study.store, "verdicts");
  // Without a sandbox some modules are not run, and installing one must bring them back. Workers have one.
  const setting = study.queue || (await sandboxProgram()) ? [] : ["no sandbox"];
  const keyOf = ([first]: Candidate[]): string => hashOf([first!.content, first!.validator, ...setting]);
  const record = (copies: Candidate[], { status, reason }: Outcome): void => {
    for (const { artifact_id, content, validator } of copies)
      verdicts.set(artifact_id, { artifact_id, content, status, validator, reason: reason && withoutPaths(reason) });
  };
  const missing = [...groupBy(undecided, ({ content }) => content).values()].filter((copies) => {
    const stored = store.get(keyOf(copies));
    if (stored) record(copies, stored);
    return !stored;
  });
  const byFormat = groupBy(missing, ([first]) => first!.format);
  const ready = await readyOf(study, [...byFormat.keys()], options);
  const total = ready.reduce((sum, format) => sum + byFormat.get(format)!.length, 0);
  if (options.dryRun) {
    print(`validate: ${total} validations to run`);
    return true;
  }

  const { queue } = study;
  const jobs = options.jobs ?? (queue && total > 0 ? (await queue.workers()).jobs : availableParallelism());
  const here = new PQueue({ concurrency: jobs });
  const step = progress("validate", total);
  let interrupted = 0;
  const validateOne = (format: Format, batch: Candidate[][]): Promise<void> => {
    const input = (): Batch => ({
      format,
      artifacts: batch.map(([first]) => first!.files()),
      timeoutSeconds: study.config.scan_timeout,
    });
    const keep = (outcomes: Outcome[]): void => {
      for (const [index, outcome] of outcomes.entries()) {
        if (outcome.retry) interrupted++;
        else store.put(keyOf(batch[index]!), outcome);
        record(batch[index]!, outcome);
        step();
      }
    };
    if (!queue) return here.add(() => validateBatch(input()).then(keep));
    const lost = (reason: string): Outcome[] => batch.map(() => ({ status: "unchecked", reason, retry: true }));
    return queue.run({ need: labelOf(VALIDATORS[format]), input, lost, keep });
  };
  await Promise.all(
    ready.flatMap((format) => batchesOf(byFormat.get(format)!, jobs).map((batch) => validateOne(format, batch))),
  );
  VERDICTS.write(study.root, [...verdicts.values()]);
  print(`validate: ${total} validations run; ${tally(candidates, verdicts)}`);
  if (interrupted > 0)
    notify(
      `${interrupted} validations timed out or were stopped. A rerun tries them again; scan_timeout in study.yaml sets the limit.`,
    );
  return interrupted === 0;
}

async function candidatesOf(study: Study, { models }: ValidateOptions): Promise<Candidate[]> {
  return (await structural(study)).flatMap(({ artifact, files }) => {
    const { artifact_id, content, format, status, origin, author } = artifact;
    const isChosen = origin === "human" || (models?.includes(author) ?? true);
    if (!files || !isChosen || status !== "ok") return [];
    return { artifact_id, content: content!, format: format!, validator: labelOf(VALIDATORS[format!]), files };
  });
}

/** The needed formats whose validator is installed. The others are an error only if the phase was asked for by name. */
async function readyOf({ queue }: Study, needed: Format[], { named, dryRun }: ValidateOptions): Promise<Format[]> {
  if (queue && (needed.length === 0 || dryRun)) return needed;
  const offered = (await queue?.workers())?.offers.map(({ need }) => need);
  const absent = FORMATS.filter(
    (format) => !(offered?.includes(labelOf(VALIDATORS[format])) ?? findValidator(format).ok),
  );
  const lacking = absent.length >= INSTALLABLE.length ? absent : absent.filter((format) => needed.includes(format));
  if (lacking.length > 0) {
    const names = lacking.map((format) => VALIDATORS[format].name).join(", ");
    const problem = `Not installed${queue ? " on any worker" : ""}: ${names}.`;
    if (named?.includes("validate") && !dryRun) throw new InputError(`${problem} ${REMEDY}`);
    notify(`${problem} Going on without, so validity stays unknown. ${REMEDY}`);
  }
  return needed.filter((format) => !absent.includes(format));
}

/** Neighbours stay together, since they tend to need the same providers. */
function batchesOf<T>(items: T[], jobs: number): T[][] {
  const count = batchCount(items.length, SMALLEST_SPLIT, LARGEST_BATCH, jobs);
  const size = Math.ceil(items.length / count);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}

function tally(candidates: Candidate[], verdicts: Map<string, Verdict>): string {
  const statuses = candidates.map(({ artifact_id, content }) => {
    const verdict = verdicts.get(artifact_id);
    return verdict?.content === content ? verdict.status : "unchecked";
  });
  return ["valid", "invalid", "unchecked"]
    .map((status) => `${statuses.filter((one) => one === status).length} ${status}`)
    .join(", ");
}
