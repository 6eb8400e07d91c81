import { availableParallelism } from "node:os";
import { distinct, itemAt } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { asker } from "../generate/ask.ts";
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { toolsOf } from "../study/queued.ts";
import type { Study } from "../study/study.ts";
import { commandDetector } from "./command-detector.ts";
import type { Detector } from "./detector.ts";
import { hybridDetector, modelDetector } from "./model-detector.ts";
import { scannerDetector } from "./scanner-detector.ts";
import { semgrepDetector } from "./semgrep.ts";
import type { Truth } from "./truth.ts";

export interface DetectorOptions {
  /** The members of `union` and `vote`. Default: every scanner that is installed. */
  scanner?: ScannerName[];
  /** What a command or agent may read, get from the environment, and reach. */
  mount?: string[];
  env?: string[];
  network?: boolean;
  /** Seconds for each call of a command or agent, or for a run of Semgrep. */
  timeout?: number;
  /** A folder for the reports of a command or agent. */
  keep?: string;
  jobs?: number;
}

const FORMS =
  "checkov, trivy, kics, union, vote, semgrep[:RULES], model:LABEL, hybrid:LABEL[+DETECTOR], command:COMMAND or agent:COMMAND";

export async function chooseDetector(
  spec: string,
  truth: Truth,
  study: Study,
  options: DetectorOptions,
): Promise<Detector> {
  const [, word = "", argument] = /^([^:]*)(?::([\s\S]+))?$/.exec(spec.trim()) ?? [];
  const kind = word.toLowerCase();
  const { jobs, timeout: timeoutSeconds = 1800 } = options;
  const classes = distinct(truth.rows.flatMap((row) => (row.classes.length > 0 ? row.classes : row.cwes))).sort();
  const alone = SCANNER_NAMES.filter((name) => name === kind);
  if (!argument && (alone.length > 0 || kind === "union" || kind === "vote")) {
    const tools = await toolsOf(study, alone.length > 0 ? alone : options.scanner);
    if (kind === "vote" && tools.length < 2) throw new InputError("vote needs two scanners. Run `iac-secbench setup`.");
    return scannerDetector(kind, tools, kind === "vote" ? 2 : 1, jobs);
  }
  if (kind === "semgrep") return semgrepDetector(spec, argument, timeoutSeconds);
  if (argument && kind === "model") return modelDetector(spec, asker(study, argument), classes);
  if (argument && kind === "hybrid") {
    const parts = argument.split("+");
    const model = asker(study, itemAt(parts, 0));
    const base = await chooseDetector(parts.slice(1).join("+") || "union", truth, study, options);
    return hybridDetector(spec, model, base);
  }
  if (argument && (kind === "command" || kind === "agent")) {
    const { mount: mounts, env, network, keep } = options;
    const user = { command: argument, mounts, env, network, timeoutSeconds, secrets: truth.secrets };
    const task = kind === "agent" ? classes : undefined;
    return commandDetector(spec, user, { classes: task, keep, jobs: jobs ?? availableParallelism() });
  }
  throw new InputError(`No detector "${spec}". Choose ${FORMS}.`);
}
