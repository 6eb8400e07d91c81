import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../base/collections.ts";
import { writeAtomic } from "../base/files.ts";
import { writeJson } from "../base/json.ts";
import { notify } from "../base/terminal.ts";
import { type AttemptName, attemptId, listAttempts, readReply, writeReply } from "../study/attempts.ts";
import { moveAttempt } from "../study/move-attempt.ts";
import { type Asked, askedOf, requestIn, textHash } from "../study/request.ts";
import {
  IMPORTED_PROMPTS,
  readScenarioFile,
  readScenarios,
  type Scenario,
  scenarioFileName,
  UNKNOWN_SET,
} from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { endingOf } from "./extract/ending.ts";
import { extract, MAX_REPLY_LENGTH } from "./extract/extract.ts";
import {
  answerFile,
  assertClearNames,
  assertNothingLost,
  assertSameAnswers,
  attemptKey,
  type Incoming,
} from "./import-checks.ts";
import { listedRequirements } from "./listed-requirements.ts";
import type { Imported } from "./read-iac-eval.ts";
import { readOutputs } from "./read-outputs.ts";

interface ImportOptions {
  /** The label for an IaC-Eval file, and for lines that name no model. */
  model?: string;
  /** Overwrite replies, edits, human answers and measurements that differ from what is imported. */
  replace?: boolean;
}

/** Reads every file before it writes anything, so bad input changes nothing. Returns the count of each status. */
export async function importOutputs(
  study: Study,
  paths: string[],
  options: ImportOptions = {},
): Promise<Record<string, number>> {
  const scenarios = readScenarios(study);
  const imported = paths.flatMap((path) => readOutputs(path, scenarios, options.model)).map(withinLimit);
  assertClearNames(study, imported, scenarios);
  const incoming = incomingOf(study, imported, scenarios);
  if (!options.replace) {
    assertNothingLost(study, incoming);
    assertSameAnswers(study, imported);
  }

  await writeScenarios(study, scenarios, imported, options);
  const pasted = imported.filter(({ reply }) => /^(resource)?\u00a0|:\u00a0\S+$/m.test(reply));
  if (pasted[0]) {
    const cause = "no-break spaces, as text copied from a web page has. Code with them does not parse";
    notify(
      `${pasted[0].where}: ${pasted.length} replies hold ${cause}. If the model did not write them, replace them.`,
    );
  }
  const written = readScenarios(study);
  const counts: Record<string, number> = {};
  for (const one of incoming) {
    const { attemptName, held, files, extraction, reply, finish_reason = null, source_valid } = one;
    if (held && attemptId(held) !== attemptId(attemptName)) moveAttempt(study, held, attemptName);
    const stored = readReply(study, attemptName);
    // The same reply still answers what it was first asked, and keeps the record of its call if it has one.
    const earlier = stored?.reply === reply && !options.replace ? stored : undefined;
    const asked = earlier ? earlier.asked : askedOfImport(one, written);
    writeReply(study, attemptName, files, { ...earlier, ...extraction, reply, finish_reason, source_valid, asked });
    counts[extraction.status] = (counts[extraction.status] ?? 0) + 1;
  }
  for (const { attemptName, answer } of imported) if (answer) writeAtomic(answerFile(study, attemptName), answer);
  return counts;
}

/** A file that brings its prompts says what was asked. Other replies answer the study's prompt as it is now. */
function askedOfImport({ attemptName, scenario }: Imported, scenarios: Map<string, Scenario>): Asked | undefined {
  const own = scenarios.get(attemptName.scenario_id);
  if (own && scenario && textHash(own.prompt) !== textHash(scenario.prompt))
    return askedOf(scenario, attemptName.wording);
  return own && askedOf(own, attemptName.wording);
}

/** Extracts each attempt once, and finds where the study has it already. */
function incomingOf(study: Study, imported: Imported[], scenarios: Map<string, Scenario>): Incoming[] {
  const attempts = new Map(imported.map((one) => [attemptKey(one.attemptName), one]));
  const attemptNames = listAttempts(study);
  const byAttempt = groupBy(attemptNames, attemptKey);
  const withoutScenario = (attemptName: AttemptName): string => attemptKey({ ...attemptName, scenario_id: "" });
  const unlisted = attemptNames
    .filter((attemptName) => !scenarios.has(attemptName.scenario_id) && !attempts.has(attemptKey(attemptName)))
    .map((attemptName) => ({ attemptName, stored: readReply(study, attemptName) }));
  const byReply = groupBy(unlisted, ({ attemptName, stored }) => `${withoutScenario(attemptName)}\n${stored?.reply}`);
  /** The same reply under an id that has left `prompts/`. Refusals are alike, so only their request tells them apart. */
  const renamedTo = (one: Imported): AttemptName | undefined => {
    const request = askedOfImport(one, scenarios)?.request;
    const rivals = (request && byReply.get(`${withoutScenario(one.attemptName)}\n${one.reply}`)) || [];
    const index = rivals.findIndex(({ stored }) =>
      requestIn(stored) ? requestIn(stored) === request : stored?.status === "ok",
    );
    return index < 0 ? undefined : rivals.splice(index, 1).at(0)?.attemptName;
  };
  return [...attempts].map(([key, one]) => {
    const format = (one.scenario ?? scenarios.get(one.attemptName.scenario_id))?.format ?? null;
    const { files, ...extraction } = extract(one.reply, format, endingOf(one.finish_reason ?? null));
    const same = byAttempt.get(key) ?? [];
    const held = same.find(({ set }) => set === one.attemptName.set) ?? same.at(0) ?? renamedTo(one);
    // Without its scenario, nothing says that an attempt belongs in another set than it is in.
    const attemptName = held && one.attemptName.set === UNKNOWN_SET ? held : one.attemptName;
    return { ...one, attemptName, files, extraction, held };
  });
}

/** Adds new scenarios, and requirements to those that were imported without. Others are changed only by `replace`. */
async function writeScenarios(
  study: Study,
  known: Map<string, Scenario>,
  imported: Imported[],
  { replace }: ImportOptions,
): Promise<void> {
  const scenarios = new Map<string, Scenario>();
  const requirements = new Map<string, Record<string, string>>();
  for (const { scenario, answer, listed } of imported) {
    if (!scenario) continue;
    const { id } = scenario;
    scenarios.set(id, known.get(id) ?? scenario);
    const isSettled = requirements.has(id) || (known.get(id)?.requirements && !replace);
    if (answer && listed && !isSettled) requirements.set(id, await listedRequirements(listed, answer));
  }
  for (const [set, members] of groupBy(scenarios.values(), (scenario) => scenario.set)) {
    const file = join(study.root, IMPORTED_PROMPTS, scenarioFileName(set));
    const added = members
      .filter(({ id }) => !known.has(id))
      .map(({ id, provider, tool, prompt }) => ({ id, provider, tool, prompt }));
    const entries = [...(existsSync(file) ? readScenarioFile(file) : []), ...added].map((entry) => {
      const found = requirements.get(entry.id) ?? {};
      return Object.keys(found).length > 0 ? { ...entry, requirements: found } : entry;
    });
    if (entries.length > 0) writeJson(file, entries);
  }
}

/** The study keeps enough of a reply to show that it is too long. Every later run would have to read the rest. */
function withinLimit(one: Imported): Imported {
  if (one.reply.length <= MAX_REPLY_LENGTH) return one;
  notify(`${one.where}: over the limit of ${MAX_REPLY_LENGTH} characters, so this reply counts as truncated.`);
  return { ...one, reply: one.reply.slice(0, MAX_REPLY_LENGTH + 1) };
}
