import { join } from "node:path";
import { onlyOf, paired, sortedBy } from "../base/collections.ts";
import { isMapping, type Mapping, type Template } from "../formats/template.ts";
import { pipInstall, pythonMounts } from "../tools/installers.ts";
import { prefixOf, runWorker, type Validator, type Validity, worstOf } from "./validator.ts";

const VERSION = "1.64.0";
const RULE_CRASHED = "E0002";
const UNKNOWN_TYPE = "E3006";

interface LintError {
  rule: string;
  path: string[];
}

const queue = (property: string): string =>
  `Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n    Properties:\n      ${property}: 5\n`;

export const cfnLint: Validator = {
  name: "cfn-lint",
  version: VERSION,
  command: "bin/cfn-lint",
  knownAnswers: { valid: [queue("DelaySeconds")], invalid: [queue("Delay")] },

  install: (prefix) => pipInstall(prefix, [`cfn-lint==${VERSION}`]),

  async validate(templates, seconds) {
    const command = join(prefixOf(cfnLint), "bin", "python");
    const reports = await runWorker<{ errors: LintError[] }>(
      { runner: "native", command, mounts: await pythonMounts(command) },
      "cfn-lint-worker.py",
      { seconds, templates: templates.map(({ files }) => onlyOf(files).text) },
      templates.length,
    );
    return paired(templates, reports).map(([template, report]) => {
      if ("failure" in report) return { status: "unchecked", reason: report.failure, retry: true };
      const errors = sortedBy(report.errors, ({ rule }) => rule);
      return worstOf(errors.map((error) => validityOf(error, template)));
    });
  },
};

function validityOf({ rule, path }: LintError, { documents }: Template): Validity {
  const { Resources, Transform = [] } = documents[0] as Mapping;
  const [_section, logicalId = ""] = path;
  const resource = (Resources as Mapping)[logicalId];
  if (rule === RULE_CRASHED) return { status: "unchecked", reason: "a cfn-lint rule crashed" };
  // A macro rewrites the template before CloudFormation reads it, so what it is given may look wrong.
  if ([Transform].flat().some((name) => typeof name === "string" && !name.startsWith("AWS::")))
    return { status: "unchecked", reason: "uses a custom macro" };
  if (rule === UNKNOWN_TYPE && isMapping(resource) && /^(?!AWS::)\w+::\w+::\w+$/i.test(String(resource.Type)))
    return { status: "unchecked", reason: "uses a third-party resource type" };
  return { status: "invalid", reason: `cfn-lint ${rule}` };
}
