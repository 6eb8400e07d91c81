import { z } from "zod";
import { isFault } from "../base/errors.ts";
import { notify, print } from "../base/terminal.ts";
import type { SourceFile } from "../formats/template.ts";
import {
  type AttemptName,
  attemptId,
  type Ending,
  type Extraction,
  editedFiles,
  hasExtracted,
  listAttempts,
  readReply,
  type StoredReply,
  writeReply,
} from "../study/attempts.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { endingOf } from "./extract/ending.ts";
import { EXTRACTOR_VERSION, extract } from "./extract/extract.ts";
import { isAtLimit } from "./providers/check-reply.ts";

/** A stored reply that an earlier extractor read, and what today's makes of it. */
interface Outdated {
  attemptName: AttemptName;
  stored: StoredReply;
  extraction: Extraction;
  files: SourceFile[];
  /** It now gives other files or another status. */
  differs: boolean;
  isEdited: boolean;
}

/** Brings the attempts that an earlier extractor wrote up to date, with no call. An edited attempt is left alone. */
export function extractAgain(study: Study, { models }: { models?: string[] } = {}): void {
  let changed = 0;
  const edited: string[] = [];
  for (const { attemptName, stored, extraction, files, differs, isEdited } of outdated(study, models)) {
    if (isEdited) {
      if (differs) edited.push(attemptId(attemptName));
      continue;
    }
    try {
      writeReply(study, attemptName, files, { ...stored, ...extraction });
    } catch (error) {
      // A study that cannot be written to loses nothing here but a version number.
      if (differs || !isFault(error, "readOnly")) throw error;
    }
    if (differs) changed++;
  }
  if (changed > 0) print(`extract: ${changed} stored replies now give other files or another status`);
  if (edited.length > 0) {
    notify(
      `extract: ${edited.length} attempts, such as generated/${edited[0]}, keep their files, because these were edited. Today's rules would read their replies differently.`,
    );
  }
}

/** For a run that does not scan, and so could not measure new files. */
export function warnOfOutdated(study: Study): void {
  let count = 0;
  for (const { differs, isEdited } of outdated(study)) if (differs && !isEdited) count++;
  if (count === 0) return;
  notify(
    `${count} attempts were extracted by earlier rules, and today's give other files or another status. These numbers keep the earlier ones. To update them with no call, run --phase validate,scan,analyze.`,
  );
}

function* outdated(study: Study, models?: string[]): Iterable<Outdated> {
  const attemptNames = listAttempts(study).filter(({ model }) => models?.includes(model) ?? true);
  const scenarios = attemptNames.length > 0 ? readScenarios(study) : undefined;
  for (const attemptName of attemptNames) {
    const stored = readReply(study, attemptName);
    if (!stored || (stored.extractor_version ?? 1) >= EXTRACTOR_VERSION) continue;
    const asked = scenarios?.get(attemptName.scenario_id)?.format ?? stored.format;
    const { files, ...extraction } = extract(stored.reply, asked, stored.ending ?? unrecordedEnding(stored));
    const differs = extraction.status !== stored.status || !hasExtracted(stored, files);
    yield {
      attemptName,
      stored,
      extraction,
      files,
      differs,
      isEdited: editedFiles(study, attemptName, files).length > 0,
    };
  }
}

/** Release 0.1.0 did not store it. Of a reply that we asked for, the status tells what the vendor's reason meant. */
function unrecordedEnding(stored: StoredReply): Ending {
  const { request, status, finish_reason } = stored;
  if (!request) return endingOf(finish_reason);
  if (status === "truncated") return "cut";
  if (status === "refused") return "refused";
  return stoppedAtLimit(stored) ? "cut" : "complete";
}

const tokens = z.number().nullable();
const limit = z.number().optional();
/** The counts of a call, and its limit in each vendor's words. */
const countedCall = z.object({
  usage: z.object({ completion_tokens: tokens, reasoning_tokens: tokens }),
  request: z.object({
    settings: z.object({
      max_tokens: limit,
      max_completion_tokens: limit,
      generationConfig: z.object({ maxOutputTokens: limit }).optional(),
    }),
  }),
});

function stoppedAtLimit(stored: StoredReply): boolean {
  const { data: call } = countedCall.safeParse(stored);
  if (!call) return false;
  const { max_tokens, max_completion_tokens, generationConfig } = call.request.settings;
  return isAtLimit(call.usage, max_completion_tokens ?? max_tokens ?? generationConfig?.maxOutputTokens);
}
