import type PQueue from "p-queue";
import { distinct, paired } from "../../base/collections.ts";
import { parseArtifact } from "../../formats/parse.ts";
import type { Mapping } from "../../formats/template.ts";
import { findValidator } from "../../validate/install-validators.ts";
import { validateBatch } from "../../validate/validate-batch.ts";
import type { Validity } from "../../validate/validator.ts";
import { secretValue } from "./secrets.ts";
import { resolveStack, StackError } from "./stack.ts";
import { type DeployedResource, type Deployment, type Evaluated, mapText } from "./world.ts";

/** Resolves each deployment's templates in order, once cfn-lint has found no error in the one with the fill. */
export async function resolveStacks(deployments: Deployment[], queue: PQueue): Promise<Evaluated[]> {
  const { problem } = findValidator("cloudformation");
  if (problem) return deployments.map(() => ({ failure: `cfn-lint is ${problem}` }));
  const resolved: { text: string | undefined; result: Evaluated }[] = [];
  for (const deployment of deployments) {
    const text = deployment.files.find(({ path }) => path === deployment.target)?.text;
    resolved.push({ text, result: await resolveAll(deployment) });
  }
  const texts = distinct(resolved.flatMap(({ text, result }) => ("resources" in result ? (text ?? []) : [])));
  const artifacts = texts.map((text) => [{ path: "template.yaml", text }]);
  const validities = await queue.add(() => validateBatch({ format: "cloudformation", artifacts }));
  const byText = new Map(paired<string | undefined, Validity>(texts, validities));
  return resolved.map(({ text, result }) => {
    const { status, reason = "", retry } = byText.get(text) ?? {};
    if (!("resources" in result) || status === "valid") return result;
    return retry ? { failure: `cfn-lint: ${reason}` } : { error: String(reason) };
  });
}

async function resolveAll({ files, target, setting }: Deployment): Promise<Evaluated> {
  if (!setting.root.includes(target)) return { error: `root must list ${target}` };
  const exports = { ...setting.given };
  const resources: DeployedResource[] = [];
  try {
    for (const path of setting.root) {
      const parsed = await parseArtifact(files.filter((file) => file.path === path));
      if (parsed.status !== "ok" || parsed.format !== "cloudformation")
        return { error: "reason" in parsed ? `${path}: ${parsed.reason}` : `${path} is no CloudFormation template` };
      resources.push(...resolveStack(path, parsed.template.documents[0] as Mapping, setting, exports));
    }
  } catch (error) {
    if (error instanceof StackError) return { error: error.message };
    throw error;
  }
  const dereferenced = (text: string): string =>
    text.replace(/\{\{resolve:[\w-]+:([^{}]+)\}\}/g, (_, reference: string) => {
      const parts = reference.split(":");
      const name = parts.splice(0, parts[0] === "arn" ? 7 : 1).join(":");
      return String(secretValue({ ...setting, resources }, name, parts[1]));
    });
  return {
    resources: resources.map((resource) => ({
      ...resource,
      values: mapText(resource.values, dereferenced) as Mapping,
    })),
  };
}
