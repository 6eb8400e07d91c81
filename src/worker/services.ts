import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { notify } from "../base/terminal.ts";
import { FORMATS, type Format } from "../formats/template.ts";
import { callService, endpointOf } from "../generate/call.ts";
import { keyOf } from "../generate/providers/connection.ts";
import { handlerOf } from "../jobs/service.ts";
import type { Handler } from "../queue/serve.ts";
import { findTool } from "../scan/find-tools.ts";
import { rulesOf, scanService } from "../scan/scan-all.ts";
import { SCANNER_NAMES, type ScannerName, type Tool } from "../scan/scanner.ts";
import { modelNamed } from "../study/config.ts";
import { LOCK_FILE, readLock } from "../study/lock.ts";
import type { Study } from "../study/study.ts";
import { agentService } from "../tasks/agent.ts";
import { findKustomize } from "../tasks/behaviour/kustomize.ts";
import { verdictService } from "../tasks/judge-fills.ts";
import type { Suite } from "../tasks/suite.ts";
import { sandboxProgram } from "../tools/confine.ts";
import { findValidator } from "../validate/install-validators.ts";
import { validationService } from "../validate/validation-job.ts";

/**
 * All that this machine can do for others. What a job may reach or run is never the job's choice: servers, keys and
 * agents are those of the worker's own `study.yaml`, and tasks those of its own suite.
 */
export async function servicesOf(study: Study | undefined, suite: Suite, asked?: ScannerName[]): Promise<Handler[]> {
  const hasSandbox = Boolean(await sandboxProgram());
  if (!hasSandbox) notify("Without bubblewrap, this worker validates nothing and judges none of our tasks.");
  const formats = hasSandbox ? FORMATS.filter((format) => findValidator(format).ok) : [];
  const all = [
    ...(await scans(study, asked)),
    ...formats.map((format) => handlerOf(validationService(format))),
    ...verdicts(suite, formats),
    ...(study ? calls(study) : []),
    ...(study ? await agents(study, suite) : []),
  ];
  const byNeed = new Map(all.map((handler) => [handler.need, handler]));
  return [...byNeed.values()];
}

async function scans(study: Study | undefined, asked: ScannerName[] | undefined): Promise<Handler[]> {
  const handlers: Handler[] = [];
  for (const found of await Promise.all((asked ?? SCANNER_NAMES).map(findTool))) {
    if ("problem" in found) {
      if (asked) throw new InputError(`${found.name}: ${found.problem}. Run \`iac-secbench setup\`.`);
      notify(`${found.name}: ${found.problem}.`);
      continue;
    }
    if (study) assertAsLocked(study, found.tool);
    handlers.push(handlerOf(scanService(found.tool)));
  }
  return handlers;
}

function assertAsLocked({ root }: Study, tool: Tool): void {
  const locked = readLock(root).scanners[tool.name]?.rules;
  if (!locked || locked === rulesOf(tool)) return;
  throw new InputError(
    `${join(root, LOCK_FILE)}: the study is locked to ${tool.name} ${locked}, and this machine has ${rulesOf(tool)}. Install the locked version.`,
  );
}

function verdicts(suite: Suite, formats: Format[]): Handler[] {
  const canJudge = (language: string): boolean => {
    if (suite.kind !== "iac") return true;
    if (language === "kubernetes" && !findKustomize().ok) return false;
    return formats.some((format) => format === language);
  };
  return suite.entries
    .filter(({ language }) => canJudge(language))
    .map(({ language }) => handlerOf(verdictService(suite, language)));
}

function calls({ config }: Study): Handler[] {
  const judge = typeof config.judge === "string" ? modelNamed(config, config.judge) : config.judge;
  const handlers: Handler[] = [];
  for (const model of judge ? [...config.models, judge] : config.models) {
    const endpoint = endpointOf(model, config);
    if (keyOf(endpoint)) handlers.push(handlerOf(callService(endpoint)));
    else notify(`${model.label}: ${endpoint.api_key_env} is not set, so this worker does not call it.`);
  }
  return handlers;
}

async function agents(study: Study, suite: Suite): Promise<Handler[]> {
  const handlers: Handler[] = [];
  for (const agent of study.config.agents) {
    try {
      handlers.push(handlerOf(await agentService(study, agent, suite)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notify(`This worker does not run ${agent.label}. ${error.message}`);
    }
  }
  return handlers;
}
