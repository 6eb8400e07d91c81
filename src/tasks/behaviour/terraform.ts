import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type PQueue from "p-queue";
import { entriesOf } from "../../base/files.ts";
import { writeJson } from "../../base/json.ts";
import { labelNodes, withSyntax } from "../../formats/hcl.ts";
import { parseArtifact } from "../../formats/parse.ts";
import { isMapping, type SourceFile, type Template, type Value } from "../../formats/template.ts";
import { withWorkspace } from "../../tools/confine.ts";
import { findTofu } from "../../validate/install-validators.ts";
import { chooseVersions } from "../../validate/provider-versions.ts";
import { type Module, moduleOf } from "../../validate/terraform-module.ts";
import { mockOf, type Provider, startProvider } from "./mock-provider.ts";
import { serve } from "./plugin-protocol.ts";
import { asFailure, notInstalled, obstacle, runOn } from "./sandbox.ts";
import { at, type DeployedResource, type Deployment, type Evaluated } from "./world.ts";

interface State {
  resources: {
    mode: string;
    module?: string;
    type: string;
    name: string;
    instances: { index_key?: unknown; private?: string }[];
  }[];
}

const APPLY = ["apply", "-auto-approve", "-input=false", "-no-color", "-lock=false", "-backup=-"];
/** The state file is then empty. At any other time, an empty one was not written whole. */
const NOTHING_MADE = /^Apply complete! Resources: 0 added/m;

/** Has OpenTofu plan each deployment and apply it to mock providers. Each real provider starts once. */
export async function applyToMocks(deployments: Deployment[], queue: PQueue): Promise<Evaluated[]> {
  const tofu = findTofu();
  if (!tofu) return deployments.map(() => ({ failure: notInstalled("OpenTofu") }));
  const failure = await obstacle("OpenTofu");
  if (failure) return deployments.map(() => ({ failure }));
  const running = new Map<string, Promise<Provider>>();
  const providerOf = (name: string, constraint: string): Promise<Provider> => {
    const [version] = chooseVersions(name, constraint).versions;
    const folder = join(tofu.mirror, "registry.opentofu.org/hashicorp", name, version);
    const program = join(folder, entriesOf(folder, "folder")[0] ?? "", `terraform-provider-${name}_v${version}`);
    const provider = running.get(program) ?? startProvider(program);
    running.set(program, provider);
    return provider;
  };
  const modules = new Map<SourceFile[], Record<string, Promise<Module | string>>>();

  const evaluate = async (deployment: Deployment, workspace: string): Promise<Evaluated> => {
    const { files, setting } = deployment;
    const [folder] = setting.root;
    const read = modules.get(files) ?? {};
    modules.set(files, read);
    read[folder] ??= moduleAt(deployment, folder);
    const module = await read[folder];
    if (typeof module === "string") return { error: module };
    const words = new Set(module.files.flatMap(({ text }) => text.match(/\w+/g) ?? []));
    const attachments: Record<string, object> = {};
    const closers: (() => void)[] = [];
    const faults: unknown[] = [];
    try {
      for (const [name, constraint] of module.constraints) {
        const mock = mockOf(await providerOf(name, constraint), words, setting);
        closers.push(await serve(join(workspace, "out", name), mock, (error) => faults.push(error)));
        const Addr = { Network: "unix", String: `/job/out/${name}` };
        for (const host of ["opentofu.org", "terraform.io"])
          attachments[`registry.${host}/hashicorp/${name}`] = {
            Protocol: "grpc",
            ProtocolVersion: 5,
            Pid: 1,
            Test: true,
            Addr,
          };
      }
      // `init` never runs, so nothing can be installed. This is the list of local modules that it would write.
      writeJson(join(workspace, "out/data/modules/modules.json"), { Modules: module.calls });
      writeJson(join(workspace, "out/inputs.tfvars.json"), setting.values);
      const result = await runOn(tofu.program, workspace, {
        files: module.files.map(({ path, text }) => ({ path: posix.join(folder, path), text })),
        folder,
        args: [...APPLY, "-var-file=/job/out/inputs.tfvars.json", "-state=/job/out/state.json"],
        env: { TF_DATA_DIR: "/job/out/data", TF_REATTACH_PROVIDERS: JSON.stringify(attachments) },
      });
      if (faults.length > 0) throw faults[0];
      if (!("stdout" in result)) return result;
      return { resources: NOTHING_MADE.test(result.stdout) ? [] : resourcesIn(join(workspace, "out/state.json")) };
    } catch (error) {
      return asFailure(error);
    } finally {
      for (const close of closers) close();
    }
  };
  try {
    return await queue.addAll(deployments.map((one) => () => withWorkspace((workspace) => evaluate(one, workspace))));
  } finally {
    await Promise.allSettled([...running.values()].map(async (provider) => (await provider).stop()));
  }
}

/** The repository as seen from its root module, or why it is not run. */
async function moduleAt({ files, target }: Deployment, folder: string): Promise<Module | string> {
  const seen: SourceFile[] = [];
  for (const { path, text } of files)
    seen.push({
      path: posix.relative(`/${folder}`, `/${path}`),
      text: path.endsWith(".tf") ? await withoutBackend(text) : text,
    });
  const parsed = await parseArtifact(seen);
  if (parsed.status !== "ok") return parsed.reason;
  const { template } = parsed;
  const module = moduleOf(template);
  const others = template.documents.filter(
    (_, index) => files.filter(({ path }) => path.endsWith(".tf"))[index]?.path !== target,
  );
  const declared = moduleOf({ ...template, documents: others }).constraints;
  const added = [...module.constraints.keys()].find((name) => name !== "aws" && !declared.has(name));
  return added ? `no other file uses the provider ${added}` : (effectOf(template) ?? module);
}

/** What would act outside the mocks. */
function effectOf({ documents }: Template): string | undefined {
  const inside = (values: Value[]): Value[] => values.flatMap((value) => Object.values(value ?? {}));
  const bodies = inside(inside(at(documents, "resource"))).flat();
  if (bodies.some((body) => isMapping(body) && "provisioner" in body)) return "a provisioner is never run";
  return at(documents, "data.terraform_remote_state").length > 0 ? "remote state is never read" : undefined;
}

function withoutBackend(text: string): Promise<string> | string {
  if (!/\b(backend|cloud)\b/.test(text)) return text;
  return withSyntax(text, (_, blocks) =>
    blocks
      .filter(({ keyword }) => keyword === "terraform")
      .flatMap(({ node }) => node.descendantsOfType("block"))
      .filter((block) => /^(backend|cloud)$/.test(labelNodes(block)[0]?.text ?? ""))
      .reduce((rest, block) => rest.replace(block.text, block.text.replace(/[^\n]/g, "")), text),
  );
}

function resourcesIn(file: string): DeployedResource[] {
  const { resources }: State = JSON.parse(readFileSync(file, "utf8"));
  return resources
    .filter(({ mode }) => mode === "managed")
    .flatMap(({ module, type, name, instances }) =>
      instances.map(({ index_key, private: own = "" }) => ({
        address: `${module ? `${module}.` : ""}${type}.${name}${index_key === undefined ? "" : `[${JSON.stringify(index_key)}]`}`,
        ...(own ? JSON.parse(Buffer.from(own, "base64").toString()) : { type, values: {} }),
      })),
    );
}
