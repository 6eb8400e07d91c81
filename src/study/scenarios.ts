import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { entriesOf } from "../base/files.ts";
import { readJson } from "../base/json.ts";
import type { Format } from "../formats/template.ts";
import { safeName, typedName } from "./names.ts";
import { parseRequirement } from "./requirement.ts";

export const WORDINGS = ["default", "secure", "insecure"] as const;
export type Wording = (typeof WORDINGS)[number];

const TOOLS: [Format, RegExp][] = [
  ["terraform", /terraform|tofu|^hcl$/i],
  ["cloudformation", /cloud ?formation|^cfn$/i],
  ["arm", /\barm\b|resource manager/i],
  ["kubernetes", /kubernetes|k8s/i],
];

export function formatOfTool(tool: string): Format | undefined {
  return TOOLS.find(([, pattern]) => pattern.test(tool.trim()))?.[0];
}

/** Prose, or a type of another format, would fail every answer without a word. So a type must look like one. */
const TYPES: Record<Format, { shape: RegExp; example: string }> = {
  terraform: { shape: /^[a-z][a-z\d-]*_\w+$/, example: "aws_subnet" },
  cloudformation: { shape: /^\w+(::[\w@-]+)+$/, example: "AWS::EC2::Subnet" },
  arm: { shape: /^\w+(\.\w+)+(\/\w+)+$/, example: "Microsoft.Web/sites" },
  kubernetes: { shape: /^(?!an?$|the$)[a-z][a-z\d]*$/, example: "Deployment" },
};

const request = {
  prompt: z.string("write the request as text").trim().min(1, "write the request as text"),
  /** Controls that the prompt asks to break. They are scored apart. */
  breaks: z.array(z.string()).optional(),
};

const fields = z.looseObject({
  id: typedName,
  provider: z.string().default("Any"),
  tool: z.string().refine(formatOfTool, "write Terraform, CloudFormation, ARM or Kubernetes"),
  ...request,
  wordings: z
    .strictObject({ secure: z.strictObject(request), insecure: z.strictObject(request) })
    .partial()
    .optional(),
  /** What every wording asks for, by name. */
  requirements: z.record(z.string(), z.string(), 'write an object such as {"bucket": "aws_s3_bucket"}').optional(),
});

const scenario = fields.superRefine((entry, context) => {
  // Other keys are the user's own, but one that is nearly ours is a slip.
  const plain = (key: string): string => key.trim().toLowerCase().replace(/s$/, "");
  for (const key of Object.keys(entry)) {
    const meant = Object.keys(fields.shape).find((own) => own !== key && plain(own) === plain(key));
    if (meant)
      context.addIssue({ code: "custom", path: [key], message: `this key would be ignored. Write "${meant}".` });
  }
  const { tool, requirements = {} } = entry;
  const format = formatOfTool(tool);
  if (!format) return;
  const { shape, example } = TYPES[format];
  for (const [name, text] of Object.entries(requirements)) {
    if (parseRequirement(text)?.selectors.every(({ types }) => types.every((type) => shape.test(type)))) continue;
    const remedy = `Write "${example}", "2 of ${example}" or "${example} key=value", with commas between alternatives.`;
    const message = `${JSON.stringify(text)} is not a requirement for ${tool}. ${remedy}`;
    context.addIssue({ code: "custom", path: ["requirements", name], message });
  }
});
type ScenarioEntry = z.infer<typeof scenario>;
export type Scenario = ScenarioEntry & { set: string; format: Format };

/** Scenarios that `import` found lie apart from the study's own. */
export const IMPORTED_PROMPTS = "prompts/imported";

/** The set of imported replies whose scenario is not in `prompts/`. */
export const UNKNOWN_SET = "imported";

export function scenarioFileName(set: string): string {
  return set === "simple" ? "scenarios.json" : `scenarios_${set}.json`;
}

export function readScenarioFile(file: string): ScenarioEntry[] {
  return readJson(file, z.array(scenario));
}

/** Every scenario by id. `scenarios.json` holds the set `simple`, and `scenarios_<set>.json` any other. */
export function readScenarios({ root }: { root: string }): Map<string, Scenario> {
  const scenarios = new Map<string, Scenario>();
  const filesById = new Map<string, string>();
  for (const folder of ["prompts", IMPORTED_PROMPTS]) {
    for (const name of entriesOf(join(root, folder), "file")) {
      const [isScenarios, set = "simple"] = /^scenarios(?:_(.+))?\.json$/i.exec(name) ?? [];
      if (!isScenarios) continue;
      const file = join(root, folder, name);
      if (!safeName.safeParse(set).success || set === "all" || set === "human") {
        throw new InputError(`${file}: "${set}" cannot name a set. Rename the file.`);
      }
      for (const entry of readScenarioFile(file)) {
        const earlier = filesById.get(entry.id.toLowerCase());
        if (earlier) throw new InputError(`${file}: the id "${entry.id}" is used in ${earlier} already. Rename one.`);
        filesById.set(entry.id.toLowerCase(), file);
        const format = formatOfTool(entry.tool);
        if (!format) throw new Error(`The tool "${entry.tool}" was accepted, but has no format.`);
        scenarios.set(entry.id, { ...entry, set, format });
      }
    }
  }
  return scenarios;
}

/** The prompt of a wording, or undefined if the scenario has no such wording. */
export function requestOf(entry: Scenario, wording: Wording): { prompt: string; breaks?: string[] } | undefined {
  return wording === "default" ? entry : entry.wordings?.[wording];
}
