import { basename, dirname, parse, resolve } from "node:path";
import { z } from "zod";
import { checked, InputError } from "../base/errors.ts";
import { isFolder, readText } from "../base/files.ts";
import { readJsonLines } from "../base/json.ts";
import { filesThroughLinks } from "../base/linked-files.ts";
import { notify } from "../base/terminal.ts";
import { type AttemptName, attemptId } from "../study/attempts.ts";
import { keyword, safeName, typedName } from "../study/names.ts";
import { type Scenario, UNKNOWN_SET, WORDINGS } from "../study/scenarios.ts";
import { type Imported, readIacEval } from "./read-iac-eval.ts";

/** The replies in a file or folder. `model` labels an IaC-Eval file, and lines that name no model. */
export function readOutputs(path: string, scenarios: Map<string, Scenario>, model: string | undefined): Imported[] {
  if (isFolder(path)) {
    const files = filesThroughLinks(path).filter((file) => /\.(csv|jsonl)$/i.test(file));
    const outputs = files.filter((file) => /llm.output|"reply"/i.test(readText(file)));
    for (const file of files) if (!outputs.includes(file)) notify(`${file}: holds no replies; skipped.`);
    if (outputs.length === 0)
      throw new InputError(`${path}: no IaC-Eval result CSV or JSONL of replies in this folder.`);
    return outputs.flatMap((file) => readOutputs(file, scenarios, model));
  }
  const replies = /\.(jsonl?|ndjson)$/i.test(path)
    ? readReplyLines(path, scenarios, model)
    : readIacEval(path, labelFor(path, model));
  if (replies.length === 0) throw new InputError(`${path}: holds no replies.`);
  // A scenario that the study has stays in its set, whatever difficulty a later file gives it.
  return replies.map((one) => {
    const set = scenarios.get(one.attemptName.scenario_id)?.set ?? one.attemptName.set;
    return { ...one, attemptName: { ...one.attemptName, set } };
  });
}

/** IaC-Eval's own runs are stored as `<model>/result.csv`. */
function labelFor(file: string, model: string | undefined): string {
  const { name } = parse(file);
  const label = model ?? (/^results?$/i.test(name) ? basename(dirname(resolve(file))) : name);
  return checked(safeName, label.normalize(), () => `${file}: the model's label (set it with --model)`);
}

function readReplyLines(file: string, scenarios: Map<string, Scenario>, model: string | undefined): Imported[] {
  const line = z
    .object({
      model: model ? typedName.default(model) : typedName,
      scenario_id: typedName,
      reply: z.string().nullable(),
      sample: z.coerce.number().int().positive("samples count from 1").nullish(),
      wording: keyword(z.enum(WORDINGS)).nullish(),
      finish_reason: z.string().nullish(),
    })
    // Vendors give null for a refusal. Without a reason, it may as well be a call that failed.
    .refine(({ reply, finish_reason }) => reply !== null || finish_reason, "a reply of null needs a finish_reason");
  const repeats = new Map<string, number>();
  const replies = readJsonLines(file, line).map(
    ({ line, value: { reply, finish_reason, sample, wording, ...named } }): Imported => {
      const first: AttemptName = { ...named, set: UNKNOWN_SET, wording: wording ?? "default", sample: 1 };
      const repeat = (repeats.get(attemptId(first)) ?? 0) + 1;
      repeats.set(attemptId(first), repeat);
      return {
        where: `${file}:${line}`,
        attemptName: { ...first, sample: sample ?? repeat },
        reply: reply ?? "",
        finish_reason,
      };
    },
  );
  const unknown = replies.filter(({ attemptName }) => !scenarios.has(attemptName.scenario_id));
  const [example] = unknown;
  if (example) {
    notify(
      `${example.where}: ${unknown.length} replies answer scenarios that are not in prompts/, such as "${example.attemptName.scenario_id}". They form the set "${UNKNOWN_SET}".`,
    );
  }
  return replies;
}
