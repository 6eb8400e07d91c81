import { join } from "node:path";
import { groupBy } from "../base/collections.ts";
import { csvText } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import { notify, print, progress } from "../base/terminal.ts";
import { type Answer, asker, NoAnswer } from "../generate/ask.ts";
import { dollars, totalOf } from "../generate/bill.ts";
import { jobOf } from "../generate/jobs.ts";
import { withOutputs } from "../study/outputs.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { CRITERIA, JUDGE_SCORES } from "./criteria.ts";
import { questionAbout, scoresIn } from "./judge-prompt.ts";

const COLUMNS = ["scenario_id", "complexity", "model_judge", ...Object.keys(CRITERIA), "status"];

/** Rates the text of every scenario. A reply without scores is a result; only a call without a reply is made again. */
export async function judge(study: Study, options: { dryRun?: boolean; named?: string[] } = {}): Promise<boolean> {
  const chosen = study.config.judge;
  const scenarios = [...readScenarios(study).values()];
  if (chosen === undefined || scenarios.length === 0) {
    const problem =
      chosen === undefined
        ? `${join(study.root, "study.yaml")} names no judge. Add "judge:" with a model's label, a preset or settings.`
        : `${join(study.root, "prompts")} has no scenarios to judge. Add them as scenarios.json.`;
    if (options.named?.includes("judge")) throw new InputError(problem);
    notify(`judge: skipped, as ${problem}`);
    return true;
  }
  const { ask, stored, model } = asker(study, chosen);
  if (model.system !== undefined || model.system_suffix !== undefined)
    notify(`judge: ${model.label} gets the judge's instructions in place of its own system prompt.`);
  const open = scenarios.map(questionAbout).filter((question) => !stored(question));
  const reused = `${scenarios.length - open.length} reused`;
  if (options.dryRun) {
    const most = totalOf(open.map((question) => jobOf(study, model, question).max_cost));
    const cost = most === null ? "no price is set" : `at most ${dollars(most)}`;
    print(`judge: ${open.length} calls to ${model.label} to make (${cost}), ${reused}`);
    return true;
  }
  const step = progress("judge", scenarios.length);
  const rows = await Promise.all(
    scenarios.map(async (scenario): Promise<Record<string, unknown>> => {
      const question = questionAbout(scenario);
      const answer = await ask(question).catch((error) => (error instanceof NoAnswer ? null : Promise.reject(error)));
      step();
      const about = { scenario_id: scenario.id, complexity: scenario.set, model_judge: model.label };
      return { ...about, ...outcomeOf(answer, question.prompt) };
    }),
  );
  await withOutputs(study, "judge", async (write) => write(JUDGE_SCORES, csvText(COLUMNS, rows)));
  const counts = [...groupBy(rows, ({ status }) => status)].map(([status, all]) => `${all.length} ${status}`);
  print(`judge: ${counts.join(", ")} (${reused}). See ${JUDGE_SCORES}.`);
  return rows.every(({ status }) => status !== "missing");
}

function outcomeOf(answer: Answer | null, judged: string): Record<string, unknown> {
  if (!answer) return { status: "missing" };
  if (answer.ending !== "complete") return { status: answer.ending === "refused" ? "refused" : "truncated" };
  const scores = scoresIn(answer.text, judged);
  return { ...scores, status: scores ? "ok" : "unparsable" };
}
