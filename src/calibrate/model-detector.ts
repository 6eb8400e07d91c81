import { z } from "zod";
import { distinct, itemAt, lookUp } from "../base/collections.ts";
import { progress } from "../base/terminal.ts";
import { type Answer, type Asker, NoAnswer } from "../generate/ask.ts";
import { numeric } from "../study/model-config.ts";
import {
  type Detector,
  type Failure,
  type Finding,
  isFailure,
  type Run,
  type Staged,
  totalCost,
  type Verdict,
} from "./detector.ts";
import { reviewPrompt, SYSTEM, triagePrompt } from "./prompts.ts";

const review = z.object({
  findings: z.array(
    z.object({
      file: z.string().nullish(),
      line: numeric(z.int().nonnegative()).nullish(),
      class: z.string(),
      reason: z.string().nullish(),
    }),
  ),
});

/** Models wrap JSON in prose and fences. The last block is their final word. */
function jsonIn(reply: string): unknown {
  const text = reply.replace(/^[\s\S]*<\/think>/, "");
  const block = [...text.matchAll(/```\w*\n([\s\S]*?)```/g)].at(-1)?.[1] ?? "";
  for (const candidate of [block, text]) {
    try {
      return JSON.parse(candidate.slice(candidate.indexOf("{"), candidate.lastIndexOf("}") + 1));
    } catch {
      // The next candidate may parse.
    }
  }
  return undefined;
}

type Ask = <T>(prompt: string, schema: z.ZodType<T>) => Promise<{ reply: T } | Failure>;

/** One run in which `judge` may put a question about each case or target. */
async function runWith(
  model: Asker,
  staged: Staged[],
  sample: number,
  judge: (one: Staged, ask: Ask) => Promise<Verdict>,
): Promise<Run> {
  const answers: Answer[] = [];
  const tick = progress(`model, run ${sample}`, staged.length);
  const askAbout =
    (scenario_id: string): Ask =>
    async (prompt, schema) => {
      try {
        const answer = await model.ask({ purpose: "calibrate", scenario_id, sample, system: SYSTEM, prompt });
        answers.push(answer);
        if (answer.ending !== "complete") return { state: "unparsable", reason: `the reply was ${answer.ending}` };
        const { success, data } = schema.safeParse(jsonIn(answer.text));
        return success ? { reply: data } : { state: "unparsable", reason: "the reply is not the JSON asked for" };
      } catch (error) {
        if (error instanceof NoAnswer) return { state: "crashed", reason: error.message };
        throw error;
      }
    };
  const verdicts = await Promise.all(
    staged.map(async (one) => [one.id, await judge(one, askAbout(one.id)).finally(tick)] as const),
  );
  return {
    version:
      distinct(answers.flatMap(({ model_version }) => model_version ?? []))
        .sort()
        .join(", ") || null,
    verdicts: new Map(verdicts),
    cost: totalCost(answers),
  };
}

export function modelDetector(name: string, model: Asker, classes: string[]): Detector {
  const judge = async (one: Staged, ask: Ask): Promise<Verdict> => {
    const answer = await ask(reviewPrompt(one, classes), review);
    if (!("reply" in answer)) return answer;
    return answer.reply.findings.map(
      ({ file, line, reason, ...finding }): Finding => ({
        file: one.files.length === 1 ? itemAt(one.files, 0).path : (file?.replace(/^\.?\//, "") ?? null),
        lines: line ? [line, line] : null,
        names: [finding.class],
        message: reason ?? "",
      }),
    );
  };
  return { name, asksModel: true, run: (staged, repeat) => runWith(model, staged, repeat, judge) };
}

/** The model keeps or drops each finding of `base`, and can add none. */
export function hybridDetector(name: string, model: Asker, base: Detector): Detector {
  return {
    name,
    asksModel: true,
    async run(staged, repeat) {
      const scan = await base.run(staged, repeat);
      const triage = await runWith(model, staged, repeat, async (one, ask) => {
        const found = lookUp(scan.verdicts, one.id);
        if (isFailure(found) || found.length === 0) return found;
        const schema = z.object({ keep: z.array(numeric(z.int().min(1).max(found.length))) });
        const answer = await ask(triagePrompt(one, found), schema);
        return "reply" in answer ? found.filter((_, at) => answer.reply.keep.includes(at + 1)) : answer;
      });
      const cost = totalCost([triage, scan]);
      return { ...triage, cost, version: [triage.version, scan.version].filter(Boolean).join(", ") };
    },
  };
}
