import { posix } from "node:path";
import { isMapping, type Mapping, type SourceFile, type Template, type Value } from "../formats/template.ts";
import { CODE_FILE, codeFiles } from "../formats/terraform.ts";
import { PROVIDERS } from "./provider-versions.ts";

/** A Terraform artifact as OpenTofu gets it, and what it asks for. */
export interface Module {
  files: SourceFile[];
  /** The entries of `modules.json`: the root, and each call of a module inside the artifact. */
  calls: { Key: string; Source: string; Dir: string }[];
  /** For each of our providers that it uses, all its version constraints, joined. */
  constraints: Map<string, string>;
  requiredVersion: string;
  /** Terraform has `action` blocks, and OpenTofu does not. */
  hasActions: boolean;
}

/** Calls can form cycles. Those past the limit count as not installed. */
const MAX_CALLS = 200;
const REQUIRED_VERSION = /(\brequired_version\s*=\s*)"[\d\s.,<>=~!v]+"/g;

const bodies = (value: Value | undefined): Mapping[] => [value].flat().filter(isMapping);
const entries = (value: Value | undefined): [string, Value | undefined][] => bodies(value).flatMap(Object.entries);

/** The template's first root module. OpenTofu runs at the top, so a root that lies deeper is moved there. */
export function moduleOf({ files, documents, roots: [root = "."] = [] }: Template): Module {
  const folders = codeFiles(files).map(({ path }) => posix.dirname(path));
  const calls = callsOf(root, folders, documents as Mapping[]);
  const parsed = (documents as Mapping[]).filter((_, index) => calls.some(({ Dir }) => Dir === folders[index]));
  const moved = root === "." ? files : files.flatMap((file) => movedUp(file, root));
  const settings = parsed.flatMap(({ terraform }) => bodies(terraform));
  return {
    // `required_version` names releases of Terraform, which OpenTofu would compare with its own number.
    files: moved.map(({ path, text }) => ({
      path: files.length === 1 ? "main.tf" : path.replace(/\.tf$/i, ".tf"),
      text: `${text.replace(REQUIRED_VERSION, '$1">= 0"')}${/\.tf$/i.test(path) || files.length === 1 ? "\n" : ""}`,
    })),
    calls: calls.map((call) => (call.Dir === root ? { ...call, Dir: "." } : call)),
    constraints: constraintsOf(parsed, settings),
    requiredVersion: settings.flatMap(({ required_version }) => required_version ?? []).join(","),
    hasActions: parsed.some(({ action }) => Object.values(action ?? {}).some(isMapping)),
  };
}

/** What lies at the top belongs to another root. Files below the root stay too, since calls name them there. */
function movedUp(file: SourceFile, root: string): SourceFile[] {
  if (!file.path.includes("/")) return [];
  if (!file.path.startsWith(`${root}/`)) return [file];
  const moved = { ...file, path: file.path.slice(root.length + 1) };
  if (!moved.path.includes("/")) return [moved];
  return CODE_FILE.test(file.path) ? [file] : [file, moved];
}

function callsOf(root: string, folders: string[], documents: Mapping[]): Module["calls"] {
  const calls = [{ Key: "", Source: "", Dir: root }];
  for (const { Key, Dir } of calls) {
    const blocks = documents.flatMap(({ module }, index) => (folders[index] === Dir ? entries(module) : []));
    for (const [name, body] of blocks) {
      const source = String(bodies(body)[0]?.source);
      const called = posix.join(Dir, source, ".");
      const clean = posix.join(source, ".");
      if (!/^\.\.?\//.test(source) || called === Dir || !folders.includes(called) || calls.length > MAX_CALLS) continue;
      const Source = clean.startsWith("../") ? clean : `./${clean}`;
      calls.push({ Key: Key ? `${Key}.${name}` : name, Source, Dir: called });
    }
  }
  return calls;
}

function constraintsOf(documents: Mapping[], settings: Mapping[]): Map<string, string> {
  const required = settings.flatMap(({ required_providers }) => entries(required_providers));
  const sources = new Map(required.map(([local, entry]) => [local, bodies(entry)[0]?.source]));
  const uses: [local: string, constraint?: Value][] = [
    ...required.map(([local, entry]): [string, Value?] => [local, isMapping(entry) ? entry.version : entry]),
    ...documents.flatMap(({ provider }) =>
      entries(provider).flatMap(([local, all]) => bodies(all).map(({ version }): [string, Value?] => [local, version])),
    ),
    ...documents
      .flatMap(({ resource, data, ephemeral }) => [resource, data, ephemeral].flatMap(entries))
      .map(([type]): [string] => [type.replace(/_.*/s, "")]),
  ];
  const constraints = new Map<string, string>();
  for (const [local, constraint] of uses) {
    const source = String(sources.get(local) ?? local).toLowerCase();
    const name = source.replace(/^(registry\.(terraform\.io|opentofu\.org)\/)?hashicorp\//, "");
    if (Object.hasOwn(PROVIDERS, name)) constraints.set(name, `${constraints.get(name) ?? ""},${constraint ?? ""}`);
  }
  return constraints;
}
