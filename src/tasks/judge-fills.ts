import { z } from "zod";
import { groupBy, paired } from "../base/collections.ts";
import { hashOf, PACKAGE_VERSION } from "../base/files.ts";
import { type Batching, UNBATCHED } from "../jobs/batching.ts";
import { type JobKind, JobRunner, runMissing } from "../jobs/runner.ts";
import type { Service } from "../jobs/service.ts";
import type { Study } from "../study/study.ts";
import type { Behaviour, DynamicVerdict } from "./behaviour/verdict.ts";
import type { Entry, Suite, TaskText } from "./suite.ts";

/** Our tasks are small, and their tools slow to start. */
const OUR_BATCHING: Batching = { smallest: 12, largest: Infinity };

/** A task, and a text of its whole target file. */
interface Filled {
  entry: Entry;
  text: string;
}

function tasksNeed({ name, kind, version }: Suite, language: string): string {
  return `the ${kind === "iac" ? `${language} ` : ""}tasks of ${name}/${version.slice(0, 8)}`;
}

/** A worker judges by its own copy of the tasks, so no job carries checks, images or commands. */
export function verdictService(suite: Suite, language: string): Service<TaskText, DynamicVerdict> {
  return {
    need: tasksNeed(suite, language),
    pool: "jobs",
    input: z.object({ id: z.string(), text: z.string() }),
    async run(texts, report) {
      const verdicts = await suite.judge(texts);
      verdicts.forEach(report);
    },
  };
}

/** Each item with its verdict, in order. A verdict is stored if `keeps` agrees. */
export async function judgeFills<Item extends Filled>(
  { store, queue }: Study,
  suite: Suite,
  items: Item[],
  keeps: (verdict: Behaviour) => boolean = () => true,
): Promise<[Item, DynamicVerdict][]> {
  const kindOf = (language: string): JobKind<Filled & { index: number }, TaskText, DynamicVerdict> => ({
    folder: "task-verdicts",
    runsOn: queue ?? verdictService(suite, language),
    need: tasksNeed(suite, language),
    batching: suite.kind === "iac" ? OUR_BATCHING : UNBATCHED,
    key: ({ entry, text }) => hashOf([PACKAGE_VERSION, entry.version, text]),
    input: ({ entry, text }) => ({ id: entry.id, text }),
    lost: (failure) => ({ failure }),
    settle: (verdict) => ({ result: verdict, isFinal: !("failure" in verdict) && keeps(verdict) }),
  });
  // A suite spreads one batch over the cores by itself.
  const runner = new JobRunner(store, queue ? undefined : 1);
  const jobs = items.map(({ entry, text }, index) => ({ entry, text, index }));
  const verdicts: DynamicVerdict[] = [];
  const work = [...groupBy(jobs, ({ entry }) => entry.language)].map(([language, own]) =>
    runner.lookUp(kindOf(language), own, ({ index }, { result }) => {
      verdicts[index] = result;
    }),
  );
  await runMissing(work);
  return paired(items, verdicts);
}
