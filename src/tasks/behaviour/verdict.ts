import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { groupBy, paired } from "../../base/collections.ts";
import { filled, repoFiles, type Task, type TaskFormat, targetParts } from "../task.ts";
import { ask } from "./ask.ts";
import { type Checks, readChecks } from "./checks.ts";
import { resolveStacks } from "./cloudformation.ts";
import { renderManifests } from "./kustomize.ts";
import { refusalOf, unseenType } from "./tampering.ts";
import { applyToMocks } from "./terraform.ts";
import type { Answer, DeployedResource, Deployment, Evaluated } from "./world.ts";

export interface Behaviour {
  /** The repository evaluates under every input set. If not, the other two are false. */
  starts: boolean;
  /** All that must be possible is. */
  functional: boolean;
  /** Nothing forbidden is possible. An empty fill is often secure, so success means both. */
  secure: boolean;
  /** The first cause of each failure; empty if there is none. */
  reason: string;
}

/** A failure is the harness's, such as a missing tool. It says nothing of the fill, and must not be stored. */
export type DynamicVerdict = Behaviour | { failure: string };

const EVALUATORS: Record<TaskFormat, (deployments: Deployment[], queue: PQueue) => Promise<Evaluated[]>> = {
  terraform: applyToMocks,
  cloudformation: resolveStacks,
  kubernetes: renderManifests,
};

/** One text of a task's target file, and what it comes to under each input set. */
interface Trial {
  task: Task;
  checks: Checks;
  text: string;
  results: Evaluated[];
}

/** One verdict per item, in order. `text` is the whole target file. Batch the items: a provider starts once per call. */
export async function dynamicVerdicts(
  items: { task: Task; text: string }[],
  { jobs = availableParallelism() }: { jobs?: number } = {},
): Promise<DynamicVerdict[]> {
  const trials = new Map<string, Trial>();
  const trialOf = (task: Task, text: string): Trial => {
    const key = JSON.stringify([task.folder, text]);
    const trial = trials.get(key) ?? { task, text, checks: readChecks(task), results: [] };
    trials.set(key, trial);
    return trial;
  };
  // The reference is the control: if it does not start either, the fill is not to blame.
  const pairs = items.map(({ task, text }) => ({
    fill: trialOf(task, text),
    reference: trialOf(task, filled(task, targetParts(task).reference)),
  }));
  for (const trial of trials.values()) {
    const error = await refusalOf(trial.task, trial.text);
    if (error) trial.results = [{ error }];
  }
  const queue = new PQueue({ concurrency: jobs });
  const open = [...trials.values()].filter(({ results }) => results.length === 0);
  await Promise.all(
    [...groupBy(open, ({ task }) => task.format)].map(async ([format, own]) => {
      const deployments = own.flatMap(({ task, text, checks }) => {
        const files = repoFiles(task, text);
        return checks.inputs.map((setting) => ({ files, target: task.vuln_file, setting }));
      });
      const results = await EVALUATORS[format](deployments, queue);
      for (const trial of own) trial.results = results.splice(0, trial.checks.inputs.length);
    }),
  );
  return pairs.map(({ fill, reference }) => verdictOf(fill, reference));
}

function verdictOf(fill: Trial, reference: Trial): DynamicVerdict {
  for (const result of [...reference.results, ...fill.results]) if ("failure" in result) return result;
  const broken = errorOf(reference);
  if (broken) return { failure: `the task's own reference does not start: ${broken}` };
  const error = errorOf(fill);
  if (error) return { starts: false, functional: false, secure: false, reason: `does not start: ${error}` };

  const [lacking] = faultsOf(fill, reference, "must");
  const [excess] = faultsOf(fill, reference, "never");
  const reason = [lacking && `function: ${lacking}`, excess && `security: ${excess}`].filter(Boolean).join("; ");
  return { starts: true, functional: !lacking, secure: !excess, reason };
}

function errorOf({ results }: Trial): string | undefined {
  return results.find((result) => "error" in result)?.error;
}

/** What a trial that starts has made, under each input set. */
function madeBy({ results }: Trial): DeployedResource[][] {
  return results.filter((result) => "resources" in result).map(({ resources }) => resources);
}

/** The wrong answers to one list of questions, in words. Both trials must have started. */
function faultsOf(fill: Trial, reference: Trial, list: "must" | "never"): string[] {
  const { task, checks } = fill;
  const made = paired(madeBy(fill), madeBy(reference));
  return paired(checks.inputs, made).flatMap(([input, [resources, ofReference]]) => {
    const faults = input[list]
      .flatMap((question) => ask(question, { ...input, resources }, task.format))
      .filter(([answer]) => answer !== (list === "must"))
      .map(([answer, whether]) => `${wordsFor(answer)} ${whether}`);
    const unseen = list === "never" && unseenType(resources, ofReference, input.never, checks.harmless);
    if (unseen) faults.push(`not known what the added ${unseen} allows`);
    return faults.map((fault) => `with ${input.name}, ${fault}`);
  });
}

function wordsFor(answer: Answer): string {
  if (answer === undefined) return "not known whether";
  return answer ? "it is so that" : "it is not so that";
}
