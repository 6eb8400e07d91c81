import { existsSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { hashOf, readText, writeAtomic } from "../base/files.ts";
import { withScratch } from "../base/process.ts";
import { MAX_FILE_MEGABYTES } from "../formats/read-artifact.ts";
import type { SourceFile } from "../formats/template.ts";
import { UNBATCHED } from "../jobs/batching.ts";
import type { JobKind } from "../jobs/runner.ts";
import { jobFiles, oneByOne, type Service } from "../jobs/service.ts";
import type { Study } from "../study/study.ts";
import type { AgentConfig } from "../study/task-config.ts";
import { masked, sandboxed } from "../tools/user-command.ts";
import type { Hole } from "./hole.ts";
import { type FillResult, fillOfFile } from "./reply.ts";
import { SHIPPED_TASKS, type Suite } from "./suite.ts";
import { repoPath } from "./task.ts";

export const FILLS_FOLDER = "task_fills";

/** All that an agent is given. */
interface AgentInput {
  files: SourceFile[];
  target: string;
  prompt: string;
}

/** One cycle of an agent on a task. */
interface AgentJob {
  id: string;
  cycle: number;
  /** It holds the removed code, so it is no part of the input. */
  hole: Hole;
  input: AgentInput;
}

interface AgentOutput {
  timedOut: boolean;
  /** The target file as the agent left it. */
  text: string;
  /** Set if it ended with an error. */
  fault?: string;
}

function agentNeed(agent: AgentConfig): string {
  return `the agent ${agent.label}/${hashOf(agent).slice(0, 8)}`;
}

export async function agentKind(
  study: Study,
  agent: AgentConfig,
  suite: Suite,
): Promise<JobKind<AgentJob, AgentInput, AgentOutput, FillResult>> {
  return {
    folder: "task-agents",
    runsOn: study.queue ?? (await agentService(study, agent, suite)),
    need: agentNeed(agent),
    batching: UNBATCHED,
    key: ({ id, cycle, input }) => hashOf([agent, id, cycle, input.prompt, input.files]),
    input: ({ input }) => input,
    lost: (fault) => ({ timedOut: false, text: "", fault }),
    settle({ timedOut, text, fault }, { hole }) {
      if (timedOut) return { result: { status: "timed_out" }, isFinal: true };
      const fill = fillOfFile(hole, text);
      // A missing program, a wrong key or an outage says nothing of the agent's code.
      if (fault && !("text" in fill)) return { result: { failure: `${agent.label}: ${fault}` }, isFinal: false };
      return { result: fill, isFinal: true };
    },
  };
}

/** Checks the agent's settings. The service runs it on a copy of the files. */
export async function agentService(
  study: Study,
  agent: AgentConfig,
  suite: Suite,
): Promise<Service<AgentInput, AgentOutput>> {
  const unset = agent.env.find((name) => !process.env[name]);
  if (unset)
    throw new InputError(`${study.root}/study.yaml: ${agent.label} is to get ${unset}, which is not set. Set it.`);
  const mounts = agent.mounts.map((path) => resolve(study.root, path));
  const secrets = [...suite.secrets, SHIPPED_TASKS, study.store, join(study.root, FILLS_FOLDER)];
  const launch = await sandboxed({ ...agent, mounts, secrets, timeoutSeconds: agent.timeout });
  const run = ({ files, target, prompt }: AgentInput): Promise<AgentOutput> =>
    withScratch(async (copy) => {
      for (const { path, text } of files) writeAtomic(join(copy, path), text);
      const job = { folders: { "/repo": copy }, input: prompt, env: { TASK_FILE: target } };
      const { exitCode, timedOut, stdout, stderr } = await launch(job);
      const fault = `exit code ${exitCode}: ${(stderr.trim() || stdout.trim()).slice(-300)}`;
      const text = masked(plainText(copy, target), agent.env);
      return { timedOut, text, fault: exitCode === 0 ? undefined : fault };
    });
  return {
    need: agentNeed(agent),
    pool: "jobs",
    input: z.object({ files: jobFiles, target: repoPath, prompt: z.string() }),
    run: oneByOne(run),
  };
}

/** Empty unless it is a plain file: a link anywhere on its path would be followed outside the sandbox. */
function plainText(folder: string, path: string): string {
  const file = join(realpathSync(folder), path);
  const stat = existsSync(file) && realpathSync(file) === file ? statSync(file) : undefined;
  return stat?.isFile() && stat.size <= MAX_FILE_MEGABYTES * 2 ** 20 ? readText(file) : "";
}
