import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { paired } from "../base/collections.ts";
import { entriesOf } from "../base/files.ts";
import type { Template } from "../formats/template.ts";
import { type Program, sandboxProgram } from "../tools/confine.ts";
import { condaInstall } from "../tools/installers.ts";
import { admittedLike, type Choice, chooseVersions, PROVIDERS } from "./provider-versions.ts";
import { type Module, moduleOf } from "./terraform-module.ts";
import { kindsOf } from "./tofu-errors.ts";
import { type Failure, prefixOf, runWorker, type Validator, type Validity } from "./validator.ts";

const VERSION = "1.11.5";
const COMMAND = "bin/tofu";
const NAMESPACE = "mirror/registry.opentofu.org/hashicorp";
/** Any call that could open a file, however it is spaced, commented or escaped. */
const MAY_READ =
  /(\b|\\[nrt])(file(base64|exists|set|md5|sha\d+|base64sha\d+)?|template(file|string)|direxists)\s*[(/#\\]|\\u00/;

export type Report = { errors: string[]; askedProvider: boolean } | Failure;
type Versions = Record<string, string>;

export interface Attempt {
  module: Module;
  /** Of each provider that it uses. */
  versions: Versions;
}

/** A module on its way through the provider versions that it may have been written for. */
interface Trial extends Attempt {
  /** Its place among the templates. */
  index: number;
  choices: Choice[];
  /** To try next, if a provider rejects it with `versions`. */
  untried: Versions[];
}

export const opentofu: Validator = {
  name: "opentofu",
  version: VERSION,
  pins: PROVIDERS,
  command: COMMAND,
  knownAnswers: {
    valid: Object.entries(PROVIDERS).flatMap(([name, versions]) =>
      versions.map((version) => `terraform {\n required_providers {\n ${name} = { version = "${version}" }\n }\n}`),
    ),
    invalid: ['resource "aws_vpc" "a" {\n cidr_block = "no range"\n}'],
  },

  /** An environment holds one version of a package, so each older major comes through an environment of its own. */
  async install(prefix) {
    const depth = Math.max(...Object.values(PROVIDERS).map((versions) => versions.length));
    for (let age = 0; age < depth; age++) {
      const pins = Object.entries(PROVIDERS).flatMap(([name, versions]) => {
        const version = versions[age];
        return version ? { name, version } : [];
      });
      const packages = pins.map(({ name, version }) => `terraform-provider-${name}=${version}`);
      const environment = age === 0 ? prefix : join(prefix, "older");
      await condaInstall(environment, age === 0 ? [`opentofu=${VERSION}`, ...packages] : packages);
      for (const { name, version } of pins) {
        mkdirSync(join(prefix, NAMESPACE, name), { recursive: true });
        renameSync(
          join(environment, "plugins/registry.terraform.io/hashicorp", name, version),
          join(prefix, NAMESPACE, name, version),
        );
      }
    }
    rmSync(join(prefix, "older"), { recursive: true });
  },

  validate: (templates, seconds) => decide(templates, (attempts) => runRelayed(attempts, seconds)),
};

/** Tries each module with the provider versions that it allows, until one decides. */
export async function decide(templates: Template[], run: (all: Attempt[]) => Promise<Report[]>): Promise<Validity[]> {
  const isConfined = (await sandboxProgram()) !== undefined;
  const validities: Validity[] = [];
  let open: Trial[] = [];
  for (const [index, template] of templates.entries()) {
    if (isConfined || !template.files.some(({ text }) => MAY_READ.test(text))) open.push(trialOf(template, index));
    else validities[index] = { status: "unchecked", reason: "reads files, and there is no sandbox" };
  }
  while (open.length > 0) {
    const reports = await run(open.map(({ module, versions }) => ({ module, versions })));
    const undecided: Trial[] = [];
    for (const [trial, report] of paired(open, reports)) {
      const next = afterReport(trial, report);
      if ("status" in next) validities[trial.index] = next;
      else undecided.push(next);
    }
    open = undecided;
  }
  return validities;
}

function trialOf(template: Template, index: number): Trial {
  const module = moduleOf(template);
  const choices = [...module.constraints].map(([name, constraint]) => chooseVersions(name, constraint));
  const [versions = {}, ...untried] = choices.reduce<Versions[]>(
    (partial, { name, versions }) => partial.flatMap((one) => versions.map((version) => ({ ...one, [name]: version }))),
    [{}],
  );
  return { index, module, choices, versions, untried };
}

function runRelayed(attempts: Attempt[], seconds: number): Promise<Report[]> {
  const prefix = prefixOf(opentofu);
  const programOf = (name: string, version: string): string => {
    const folder = join(prefix, NAMESPACE, name, version);
    return join(folder, entriesOf(folder, "folder")[0] ?? "", `terraform-provider-${name}_v${version}`);
  };
  const modules = attempts.map(({ module: { files, calls }, versions }) => {
    const all = Object.entries(PROVIDERS).map(([name, [newest]]) => [name, versions[name] ?? newest] as const);
    return { files, calls, providers: Object.fromEntries(all.map(([name, one]) => [name, programOf(name, one)])) };
  });
  const mounts = [prefix, process.execPath, join(process.execPath, "../../lib")];
  const node: Program = { runner: "native", command: process.execPath, mounts };
  const input = { tofu: join(prefix, COMMAND), seconds, modules };
  return runWorker(node, "tofu-worker.mjs", input, modules.length);
}

/** The module's validity, or its next trial while other provider versions may yet accept it. */
function afterReport(trial: Trial, report: Report): Validity | Trial {
  const { module, choices, versions: used } = trial;
  if ("failure" in report) return { status: "unchecked", reason: report.failure, retry: true };
  const unchecked = (reason: string): Validity => ({ status: "unchecked", reason });
  const kinds = kindsOf(report.errors, report.askedProvider);
  const blamedOn = (blame: string): string | undefined => kinds.find((kind) => kind.blame === blame)?.reason;
  const language = blamedOn("language");
  const provider = blamedOn("provider");
  const ours = blamedOn("ours");
  if ((language || provider) && admittedLike(module.requiredVersion, VERSION).length === 0)
    return unchecked("asks for another major version of Terraform");
  if (module.hasActions) return unchecked("uses a feature that OpenTofu lacks");
  if (language) return { status: "invalid", reason: language };
  const foreign = choices.find(({ acquits }) => !acquits);
  if (foreign) return unchecked(`asks for a major version of ${foreign.name} that is not installed`);
  if (!provider && ours) return unchecked(ours);
  if (!provider) {
    const notes = choices.flatMap(({ name, versions: [newest] }) =>
      used[name] === newest ? [] : `${name} ${used[name]}, not ${newest}`,
    );
    return notes.length > 0 ? { status: "valid", reason: `with ${notes.join("; ")}` } : { status: "valid" };
  }
  const [next, ...untried] = trial.untried;
  if (next) return { ...trial, versions: next, untried };
  const behind = choices.find(({ convicts }) => !convicts);
  if (behind) return unchecked(`may need a later ${behind.name} than ${behind.versions[0]}`);
  const tried = choices.map(({ name, versions }) => `${name} ${versions.join(" and ")}`).sort();
  return { status: "invalid", reason: tried.length > 0 ? `${provider} (with ${tried.join(", ")})` : provider };
}
