import { join } from "node:path";
import { distinct, groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { asker, NoAnswer } from "../generate/ask.ts";
import { settingsOf } from "../generate/call.ts";
import { JobRunner } from "../jobs/runner.ts";
import type { Study } from "../study/study.ts";
import type { AgentConfig } from "../study/task-config.ts";
import { agentKind } from "./agent.ts";
import { type Hole, hollowed } from "./hole.ts";
import { agentPrompt, modelPrompt, SYSTEM } from "./prompt.ts";
import { type FillResult, fillOfReply } from "./reply.ts";
import type { Suite } from "./suite.ts";

/** A model or an agent. */
export interface Subject {
  label: string;
  mode: "model" | "agent";
  /** All of its settings that can change a fill. */
  settings: unknown;
  pose(id: string, hole: Hole): { prompt: string; fill(cycle: number): Promise<FillResult> };
}

export interface SubjectOptions {
  model?: string[];
  agent?: string[];
  jobs?: number;
}

/** Those that are named, or else all of the study's. */
export async function subjectsOf(study: Study, suite: Suite, options: SubjectOptions): Promise<Subject[]> {
  const file = join(study.root, "study.yaml");
  const { models, agents } = study.config;
  const labels = (all: { label: string }[], named: string[] = []): string[] =>
    options.model || options.agent ? distinct(named) : all.map(({ label }) => label);
  const subjects = labels(models, options.model).map((label) => modelSubject(study, label));
  const runner = new JobRunner(study.store, options.jobs);
  for (const label of labels(agents, options.agent)) {
    const agent = agents.find((one) => one.label === label);
    if (!agent) throw new InputError(`${file}: no agent "${label}". Add it under agents.`);
    subjects.push(await agentSubject(study, agent, suite, runner));
  }
  if (subjects.length === 0) throw new InputError(`${file}: no models and no agents. Add one, or give --model.`);
  for (const [, second] of groupBy([...models, ...agents], ({ label }) => label.toLowerCase()).values())
    if (second) throw new InputError(`${file}: the label ${second.label} is used twice. Change one.`);
  return subjects;
}

function modelSubject(study: Study, name: string): Subject {
  const { ask, model } = asker(study, name);
  const { tasks } = study.config;
  const system = [model.system ?? SYSTEM, model.system_suffix].filter(Boolean).join("\n\n");
  return {
    label: model.label,
    mode: "model",
    settings: [model.provider, model.model, settingsOf(model), system, tasks.max_prompt_chars, tasks.reply],
    pose(scenario_id, hole) {
      const prompt = modelPrompt(hollowed(hole), tasks);
      const fill = async (sample: number): Promise<FillResult> => {
        try {
          return fillOfReply(hole, await ask({ purpose: "tasks", scenario_id, sample, system, prompt }));
        } catch (error) {
          if (error instanceof NoAnswer) return { failure: error.message };
          throw error;
        }
      };
      return { prompt, fill };
    },
  };
}

async function agentSubject(study: Study, agent: AgentConfig, suite: Suite, runner: JobRunner): Promise<Subject> {
  const kind = await agentKind(study, agent, suite);
  return {
    label: agent.label,
    mode: "agent",
    settings: agent,
    pose(id, hole) {
      const task = hollowed(hole);
      const prompt = agentPrompt(task);
      const files = [...task.others, { path: task.path, text: task.masked }];
      const input = { files, target: task.path, prompt };
      return { prompt, fill: (cycle) => runner.resultOf(kind, { id, cycle, hole, input }) };
    },
  };
}
