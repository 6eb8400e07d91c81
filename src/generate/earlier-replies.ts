// A call is stored under its label and scenario id. When either is renamed, the same request must not be paid for again.
import { groupBy } from "../base/collections.ts";
import { hashOf } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { type AttemptName, attemptId, listAttempts } from "../study/attempts.ts";
import { copyAttempt, moveAttempt } from "../study/move-attempt.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { type Attempt, type Held, heldIn, recordOf } from "./attempt.ts";
import { openBatches } from "./batch-jobs.ts";
import { withoutIgnored } from "./ignored-settings.ts";
import { jobOf, storedAnswer } from "./jobs.ts";
import { GENERATION, ledgerOf } from "./ledger.ts";

/**
 * Finds open attempts the replies that their requests got under a name that the study no longer uses: a label that has
 * left `study.yaml`, or a scenario that has left `prompts/` or its set. Names that are both in use get replies of their
 * own, so each reply is given once.
 */
export function withEarlierReplies(study: Study, open: Attempt[], scenarios: Map<string, Scenario>): Attempt[] {
  if (open.length === 0) return open;
  const labels = new Set(study.config.models.map(({ label }) => label));
  const isListed = ({ scenario_id, set }: AttemptName): boolean => scenarios.get(scenario_id)?.set === set;
  const held = heldIn(study, listAttempts(study));
  const inUse = held.filter(({ attemptName }) => labels.has(attemptName.model) && isListed(attemptName));
  const taken = new Set(inUse.map(({ request }) => request.key));
  const byRequest = groupBy(held, ({ attemptName, request }) => requestKey(attemptName, request));
  const batched = openBatches(study).flatMap(([, { calls }]) => calls);
  const waiting = new Set(batched.map(({ key }) => key));
  const calls = [...ledgerOf(study).rows(), ...batched.map(({ about, key }) => ({ ...about, request: key }))];
  const isFormer = ({ model, scenario_id }: (typeof calls)[number]): boolean =>
    !labels.has(model) || !scenarios.has(scenario_id ?? "");
  const heldKeys = new Set(held.map(({ request }) => request.key));
  // Calls whose replies are in the store or in a batch, but in no folder. Those of scenarios that are gone lie under null.
  const formerCalls = groupBy(
    calls.filter((call) => call.purpose === GENERATION && isFormer(call) && !heldKeys.has(call.request)),
    ({ scenario_id }) => (scenarios.has(scenario_id ?? "") ? scenario_id : null),
  );

  return open.map((attempt) => {
    const { attemptName, model, job } = attempt;
    const isFree = (one: Held): boolean =>
      !taken.has(one.request.key) &&
      (one.attemptName.model === attemptName.model || !labels.has(one.attemptName.model)) &&
      (one.attemptName.scenario_id === attemptName.scenario_id || !scenarios.has(one.attemptName.scenario_id));
    const free = (byRequest.get(requestKey(attemptName, recordOf(job))) ?? []).filter(isFree);
    const isPaid = waiting.has(job.key) || storedAnswer(study, job) !== undefined;
    const earlier = free.find((one) => one.attemptName.model === attemptName.model) ?? (isPaid ? undefined : free[0]);
    if (earlier) {
      taken.add(earlier.request.key);
      return { ...attempt, earlier: earlier.attemptName };
    }
    if (isPaid) return attempt;
    const { system, prompt } = job.request;
    const question = { wording: attemptName.wording, sample: attemptName.sample, system, prompt, purpose: GENERATION };
    const former = [...(formerCalls.get(attemptName.scenario_id) ?? []), ...(formerCalls.get(null) ?? [])]
      .filter((call) => call.model === attemptName.model || !labels.has(call.model))
      .map((call) =>
        jobOf(study, { ...model, label: call.model }, { ...question, scenario_id: call.scenario_id ?? "" }),
      )
      .find((one) => !taken.has(one.key) && (waiting.has(one.key) || storedAnswer(study, one)));
    if (!former) return attempt;
    taken.add(former.key);
    return { ...attempt, job: former };
  });
}

function requestKey({ wording, sample }: AttemptName, request: Held["request"]): string {
  const { provider, address, model, settings, system, prompt } = request;
  return hashOf([wording, sample, provider, address, model, withoutIgnored(model, settings), system, prompt]);
}

/** Puts earlier replies under their new names. A former label that has other replies too stays whole, to compare with. */
export function takeEarlierReplies(study: Study, attempts: Attempt[]): void {
  const changes = attempts.flatMap(({ attemptName, earlier }) => (earlier ? [{ from: earlier, to: attemptName }] : []));
  const leaving = new Set(changes.map(({ from }) => attemptId(from)));
  const staying = new Set(
    listAttempts(study).flatMap((attemptName) => (leaving.has(attemptId(attemptName)) ? [] : attemptName.model)),
  );
  const isCopied = ({ from, to }: (typeof changes)[number]): boolean =>
    from.model !== to.model && staying.has(from.model);
  const describe = (change: (typeof changes)[number]): string => {
    const { from, to } = change;
    if (from.model === to.model) return `of ${to.model} move to their scenarios' new ids or sets`;
    const verb = isCopied(change) ? "are copied" : "move";
    return `${verb} from ${from.model}, which has left study.yaml, to ${to.model}, which makes the same requests`;
  };
  for (const [what, { length }] of groupBy(changes, describe)) notify(`generate: ${length} replies ${what}.`);
  for (const change of changes) {
    if (isCopied(change)) copyAttempt(study, change.from, change.to);
    else moveAttempt(study, change.from, change.to);
  }
}
