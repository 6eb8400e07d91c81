import { join, posix } from "node:path";
import type PQueue from "p-queue";
import { paired } from "../../base/collections.ts";
import { runOrThrow } from "../../base/process.ts";
import { parseArtifact } from "../../formats/parse.ts";
import type { Template } from "../../formats/template.ts";
import { withWorkspace } from "../../tools/confine.ts";
import { condaInstall, toolFolder } from "../../tools/installers.ts";
import { type OptionalTool, stateOf, type ToolState } from "../../tools/optional-tool.ts";
import { findValidator } from "../../validate/install-validators.ts";
import { kubernetes } from "../../validate/kubernetes.ts";
import { notInstalled, obstacle, runOn } from "./sandbox.ts";
import type { Deployment, Evaluated } from "./world.ts";

const NAME = "kustomize";
const VERSION = "5.8.1";
const inPrefix = (...path: string[]): string => join(toolFolder(NAME, VERSION), ...path);

export const kustomize: OptionalTool = {
  name: NAME,
  version: VERSION,
  command: `bin/${NAME}`,
  async install(prefix) {
    await condaInstall(prefix, [`${NAME}=${VERSION}`]);
    await runOrThrow(inPrefix("bin", NAME), ["version"]);
  },
};

export const findKustomize = (): ToolState => stateOf(kustomize);

/** Builds each deployment's overlay, and checks the result against the API's schemas. */
export async function renderManifests(deployments: Deployment[], queue: PQueue): Promise<Evaluated[]> {
  const tools = "kustomize with the Kubernetes schemas";
  const isInstalled = findKustomize().ok && findValidator("kubernetes").ok;
  const failure = isInstalled ? await obstacle(tools) : notInstalled(tools);
  if (failure) return deployments.map(() => ({ failure }));
  const rendered = await queue.addAll(deployments.map((deployment) => () => render(deployment)));
  const templates = rendered.filter((one) => "resources" in one);
  const validities = new Map(paired(templates, await kubernetes.validate(templates, 0)));
  return rendered.map((one) => {
    if (!("resources" in one)) return one;
    const validity = validities.get(one);
    if (validity?.status === "invalid") return { error: `the API would refuse a manifest: ${validity.reason}` };
    // A custom kind can borrow the name of a built-in one, and must not be taken for it.
    const resources = one.resources.map(({ address, type, config: values }) => {
      const isBuiltIn = /^(v1|(apps|batch|policy|autoscaling|[\w.]+\.k8s\.io)\/v\d+)$/.test(String(values.apiVersion));
      return isBuiltIn
        ? { address, type, values }
        : { address: `${values.apiVersion}/${address}`, type: `${values.apiVersion}/${type}`, values };
    });
    return { resources };
  });
}

async function render({ files, setting }: Deployment): Promise<Template | { error: string } | { failure: string }> {
  const [folder] = setting.root;
  const names = files.filter(({ path }) => posix.dirname(path) === folder).map(({ path }) => posix.basename(path));
  const listing = {
    path: posix.join(folder, "kustomization.yaml"),
    text: JSON.stringify({ resources: names.filter((name) => /\.ya?ml$/.test(name)) }),
  };
  const all = names.some((name) => /^kustomization(\.ya?ml)?$/i.test(name)) ? files : [...files, listing];
  const program = { runner: "native" as const, command: inPrefix("bin", NAME), mounts: [inPrefix()] };
  const result = await withWorkspace((workspace) => runOn(program, workspace, { files: all, folder, args: ["build"] }));
  if (!("stdout" in result)) return result;
  const parsed = await parseArtifact([{ path: "rendered.yaml", text: result.stdout }]);
  return parsed.status === "ok" ? parsed.template : { error: parsed.reason };
}
