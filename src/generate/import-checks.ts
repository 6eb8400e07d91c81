// What an import must not do to a study. Each check throws before anything is written.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { contentHash } from "../formats/read-artifact.ts";
import type { SourceFile } from "../formats/template.ts";
import {
  type AttemptName,
  attemptId,
  type Extraction,
  editedFiles,
  listAttempts,
  readReply,
} from "../study/attempts.ts";
import { humanNames, modelLabels } from "../study/authors.ts";
import { plainId } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, type Artifact } from "../study/tables.ts";
import type { Imported } from "./read-iac-eval.ts";

export interface Incoming extends Imported {
  files: SourceFile[];
  extraction: Extraction;
  /** Where the study has this attempt now: its own name, or one from before its scenario was added or renamed. */
  held: AttemptName | undefined;
}

export function assertClearNames(study: Study, imported: Imported[], scenarios: Map<string, Scenario>): void {
  const people = humanNames(study);
  const measured = ARTIFACTS.read(study.root).flatMap(({ scenario_id }) => (scenario_id ? plainId(scenario_id) : []));
  const assertLabel = oneSpelling(modelLabels(study));
  const assertId = oneSpelling([
    ...scenarios.keys(),
    ...listAttempts(study).map(({ scenario_id }) => scenario_id),
    ...measured,
  ]);
  const claimed = new Map<string, Imported>();
  for (const one of imported) {
    const { where, attemptName } = one;
    if (people.has(attemptName.model.toLowerCase()))
      throw new InputError(`${where}: "${attemptName.model}" stands for people's code. Give the model another label.`);
    assertLabel(attemptName.model, where);
    assertId(attemptName.scenario_id, where);
    const rival = claimed.get(attemptKey(attemptName));
    if (rival && rival.reply !== one.reply) {
      throw new InputError(
        `${where}: ${rival.where} has another reply for ${attemptId(attemptName)}. Give them different samples or models.`,
      );
    }
    claimed.set(attemptKey(attemptName), one);
  }
}

/** A model has one attempt per scenario, wording and sample, whatever its set. */
export function attemptKey(attemptName: AttemptName): string {
  return attemptId({ ...attemptName, set: "" });
}

/** Some file systems ignore case, so names that differ in case alone would share a folder there. */
function oneSpelling(known: Iterable<string>): (name: string, where: string) => void {
  const names = new Set(known);
  const spellings = new Map([...names].map((name) => [name.toLowerCase(), name]));
  return (name, where) => {
    const spelling = spellings.get(name.toLowerCase());
    if (spelling === undefined) spellings.set(name.toLowerCase(), name);
    else if (spelling !== name && !names.has(name))
      throw new InputError(`${where}: ${name} differs from ${spelling} in letter case alone. Use one spelling.`);
  };
}

/** No reply, edit or measurement is overwritten, and no reply joins a label that is known only by its measurements. */
export function assertNothingLost(study: Study, incoming: Incoming[]): void {
  const rows = ARTIFACTS.read(study.root).filter(({ origin, status }) => origin === "model" && status !== "missing");
  const measured = new Map(rows.map((row) => [row.artifact_id.replace(/^[^/]*/, ""), row]));
  const withFiles = new Set(listAttempts(study).map(({ model }) => model));
  const withoutFiles = new Set(rows.map(({ author }) => author).filter((author) => !withFiles.has(author)));
  for (const one of incoming) {
    const { where, attemptName, held } = one;
    const refuse = (cause: string, remedy = "Use another label or sample"): never => {
      throw new InputError(`${where}: ${cause}. ${remedy}, or pass --replace.`);
    };
    const stored = held && readReply(study, held);
    const row = measured.get(attemptKey(attemptName));
    if (stored && stored.reply !== one.reply) refuse(`the study has another reply for ${attemptId(held)}`);
    const edited = held ? editedFiles(study, held, one.files) : [];
    if (held && edited.length > 0)
      refuse(`${edited.join(", ")} in generated/${attemptId(held)} has been edited`, "Leave this reply out");
    if (!stored && row && !isMeasurementOf(row, one))
      refuse(`the study has measurements of another reply for ${row.artifact_id}`, "Use another label");
    if (!row && withoutFiles.has(attemptName.model))
      refuse(
        `the study has measurements of ${attemptName.model}, and this reply is not among them`,
        "Use another label",
      );
  }
}

function isMeasurementOf({ content, status }: Artifact, { files, extraction }: Incoming): boolean {
  return files.length > 0 ? content === contentHash(files) : content === null && status === extraction.status;
}

export function answerFile({ root }: Study, { scenario_id }: AttemptName): string {
  return join(root, "human_reference/answers", scenario_id, "main.tf");
}

/** Every model of the study is compared with the answers, so one file must not change them unasked. */
export function assertSameAnswers(study: Study, imported: Imported[]): void {
  const measured = new Map(ARTIFACTS.read(study.root).map(({ artifact_id, content }) => [artifact_id, content]));
  const hashOfAnswer = (text: string): string => contentHash([{ path: "main.tf", text }]);
  const answers = new Map<string, string>();
  for (const { where, attemptName, answer } of imported) {
    if (!answer) continue;
    const file = answerFile(study, attemptName);
    const stored = existsSync(file)
      ? hashOfAnswer(readText(file))
      : measured.get(`human/answers/${attemptName.scenario_id}`);
    const content = hashOfAnswer(answer);
    if ((answers.get(file) ?? stored ?? content) !== content) {
      throw new InputError(
        `${where}: ${attemptName.scenario_id} already has another Reference output. Make them equal, or pass --replace.`,
      );
    }
    answers.set(file, content);
  }
}
