import { groupBy } from "../base/collections.ts";
import { InputError, withoutPaths } from "../base/errors.ts";
import { notify, print } from "../base/terminal.ts";
import { FORMATS, type Format } from "../formats/template.ts";
import { countOf, JobRunner, type Missing, runMissing, type Settled } from "../jobs/runner.ts";
import { structural } from "../measure/structural.ts";
import type { Study } from "../study/study.ts";
import { VERDICTS, type Verdict } from "../study/tables.ts";
import { sandboxProgram } from "../tools/confine.ts";
import { REMEDY } from "../tools/optional-tool.ts";
import { findValidator, INSTALLABLE } from "./install-validators.ts";
import { labelOf, VALIDATORS } from "./validate-batch.ts";
import { type Candidate, validationKind } from "./validation-job.ts";
import type { Validity } from "./validator.ts";

interface ValidateOptions {
  /** Of the models, validate only these. */
  models?: string[];
  jobs?: number;
  dryRun?: boolean;
  /** The phases that were asked for by name. */
  named?: string[];
}

/** Validates every artifact that parses and whose files are here. Returns false if a rerun may decide more. */
export async function validate(study: Study, options: ValidateOptions = {}): Promise<boolean> {
  const candidates = await candidatesOf(study, options);
  const verdicts = new Map(VERDICTS.read(study.root).map((verdict) => [verdict.artifact_id, verdict]));
  const undecided = candidates.filter(({ artifact_id, content, validator }) => {
    const verdict = verdicts.get(artifact_id);
    return verdict?.content !== content || verdict.validator !== validator || verdict.status === "unchecked";
  });
  const record = ({ artifact_id, content, validator }: Candidate, { result }: Settled<Validity>): void => {
    const reason = result.reason && withoutPaths(result.reason);
    verdicts.set(artifact_id, { artifact_id, content, status: result.status, validator, reason });
  };
  // A worker offers validations only if it has a sandbox.
  const hasSandbox = Boolean(study.queue ?? (await sandboxProgram()));
  const runner = new JobRunner(study.store, options.jobs);
  const missingByFormat = new Map<Format, Missing>();
  for (const [format, own] of groupBy(undecided, (candidate) => candidate.format)) {
    const missing = runner.lookUp(validationKind(study, format, hasSandbox), own, record);
    if (missing.count > 0) missingByFormat.set(format, missing);
  }
  const ready = await readyOf(study, [...missingByFormat.keys()], options);
  const work = ready.flatMap((format) => missingByFormat.get(format) ?? []);
  if (options.dryRun) {
    print(`validate: ${countOf(work)} validations to run`);
    return true;
  }

  const { ran, interrupted } = await runMissing(work, "validate");
  VERDICTS.write(study.root, [...verdicts.values()]);
  print(`validate: ${ran} validations run; ${tally(candidates, verdicts)}`);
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
    if (!files || !isChosen || status !== "ok" || !content || !format) return [];
    return { artifact_id, content, format, validator: labelOf(VALIDATORS[format]), files };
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

function tally(candidates: Candidate[], verdicts: Map<string, Verdict>): string {
  const statuses = candidates.map(({ artifact_id, content }) => {
    const verdict = verdicts.get(artifact_id);
    return verdict?.content === content ? verdict.status : "unchecked";
  });
  return ["valid", "invalid", "unchecked"]
    .map((status) => `${statuses.filter((one) => one === status).length} ${status}`)
    .join(", ");
}
