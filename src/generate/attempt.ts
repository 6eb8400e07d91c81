import { type AttemptName, readReply, writeReply } from "../study/attempts.ts";
import type { ModelConfig } from "../study/model-config.ts";
import { askedOf } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { extract } from "./extract/extract.ts";
import type { Answer, Job } from "./jobs.ts";
import { isAtLimit } from "./providers/check-reply.ts";

/** An attempt that the study's settings ask for. */
export interface Attempt {
  attemptName: AttemptName;
  model: ModelConfig;
  scenario: Scenario;
  job: Job;
  /** Where its reply lies under a name that the study no longer uses. */
  earlier?: AttemptName;
}

/** What `reply.json` says of the call behind it. Replies from elsewhere have no `request`. */
export interface Held {
  attemptName: AttemptName;
  status: string;
  request: ReturnType<typeof recordOf>;
  answered_at: string;
  model_version: string | null;
}

export function recordOf({ key, address, request: { provider, model, settings, system, prompt } }: Job) {
  return { key, provider, address, model, settings, system, prompt };
}

export function writeAttempt(study: Study, { attemptName, scenario, job }: Attempt, answer: Answer): void {
  const { text, ending, ...rest } = answer;
  // The store may hold an answer from release 0.1.0, which took the server's word for it.
  const isCut = ending === "complete" && isAtLimit(answer.usage, job.request.max_tokens);
  const { files, ...extraction } = extract(text, scenario.format, isCut ? "cut" : ending);
  const asked = askedOf(scenario, attemptName.wording);
  writeReply(study, attemptName, files, { ...extraction, reply: text, request: recordOf(job), asked, ...rest });
}

/** The replies of these attempts that this study asked for. */
export function heldIn(study: Study, attemptNames: AttemptName[]): Held[] {
  return attemptNames.flatMap((attemptName) => {
    const { status, request, answered_at, model_version } = (readReply(study, attemptName) ?? {}) as Partial<Held>;
    return request ? ({ attemptName, status, request, answered_at, model_version } as Held) : [];
  });
}
