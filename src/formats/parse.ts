import { posix } from "node:path";
import { armResources, isArm, isDeployment, nestedTemplateOf } from "./arm.ts";
import { cloudFormationResources, isCloudFormation } from "./cloudformation.ts";
import { type Declaration, declared } from "./declared.ts";
import { parseDocuments } from "./documents.ts";
import { isKubernetes, kubernetesResources } from "./kubernetes.ts";
import { NOT_READ } from "./limits.ts";
import { stringsIn } from "./references/entries.ts";
import { withReferences } from "./references/references.ts";
import {
  type Format,
  type Mapping,
  ParseError,
  type Resource,
  type SourceFile,
  type Template,
  uniqueAddresses,
  type Value,
} from "./template.ts";
import { CODE_FILE, parseTerraform, TERRAFORM_BLOCK } from "./terraform.ts";

/**
 * Raise when parsing gives other measurements. Templates are then parsed again, and not scanned again: a change that
 * moves a resource's address or lines needs a new `STAGING_VERSION` too.
 */
export const PARSER_VERSION = 2;

export type Parsed =
  | { status: "ok"; format: Format; template: Template }
  | { status: "empty" | "unparsable"; format: Format | null; reason: string };

interface DocumentFormat {
  format: Format;
  recognises(documents: Value[]): boolean;
  resources(path: string, documents: Value[]): Declaration[];
  /** Does this resource pull in a template from elsewhere? */
  isExternal(resource: Resource): boolean;
  /** Entries that are no resource and stand for resources from elsewhere. */
  includes?(documents: Value[]): string[];
}

const DOCUMENT_FORMATS: DocumentFormat[] = [
  { format: "kubernetes", recognises: isKubernetes, resources: kubernetesResources, isExternal: () => false },
  {
    format: "cloudformation",
    recognises: isCloudFormation,
    resources: cloudFormationResources,
    isExternal: ({ type }) =>
      /^(AWS::CloudFormation::Stack|AWS::Serverless::Application|.*::MODULE|\(macro\))$/.test(type),
    includes: ([root]) => ("Fn::Transform" in ((root as Mapping).Resources as Mapping) ? ["Fn::Transform"] : []),
  },
  {
    format: "arm",
    recognises: isArm,
    resources: armResources,
    isExternal: ({ config }) => isDeployment(config) && !nestedTemplateOf(config),
  },
];

const SIGNS: [format: Format, sign: RegExp, later?: string][] = [
  ["terraform", TERRAFORM_BLOCK],
  ["arm", /deploymentTemplate\.json|"contentVersion"|"resources"\s*:\s*\[\s*\{[^[]*?"Microsoft\./i],
  ["cloudformation", /AWSTemplateFormatVersion|^[ \t]*(?:\{ ?)?"?Resources"?[ \t]*:[ \t]*\{/m],
  ["cloudformation", /^[ \t]*(?:\{ ?)?"?Resources"?[ \t]*:[ \t]*(?:#.*)?\n/m, "Type"],
  ["kubernetes", /^[ \t-]*(?:\{ ?)?"?(?:apiVersion"?[ \t]*:[ \t]*"?(?:[\w.-]+\/)?v\d|kind"?[ \t]*:[ \t]*"?[A-Z])/m],
];

/** The format that a text looks like, valid or not. The earliest sign wins, as one format can be quoted in another. */
export function guessFormat(text: string): Format | null {
  const found = SIGNS.flatMap(([format, sign, later = ""]) => {
    const at = text.search(sign);
    return at >= 0 && text.includes(later, at) ? { format, at } : [];
  });
  return found.sort((a, b) => a.at - b.at)[0]?.format ?? null;
}

/** Chooses the parser by content. A file's name matters only when its content looks like no format. */
export async function parseArtifact(files: SourceFile[]): Promise<Parsed> {
  const [first] = files;
  const byName = first && /\.tf$/i.test(first.path) ? "terraform" : null;
  const isModule = files.length > 1 && files.some(({ path }) => CODE_FILE.test(path));
  const format = isModule ? "terraform" : (guessFormat(first?.text ?? "") ?? byName);
  const unread = files.find(({ text }) => text.startsWith(NOT_READ));
  if (unread) return { status: "unparsable", format, reason: `${unread.path}: ${unread.text.slice(NOT_READ.length)}` };
  if (files.every(({ text }) => text.replace(/\/\*[\s\S]*?(\*\/|(?![\s\S]))|(#|\/\/).*|^---/gm, "").trim() === "")) {
    return { status: "empty", format, reason: "no code" };
  }
  try {
    const template = format === "terraform" ? withReferences(await parseTerraform(files)) : parseDocumentFiles(files);
    return { status: "ok", format: template.format, template };
  } catch (error) {
    if (error instanceof ParseError) return { status: "unparsable", format, reason: error.message };
    throw error;
  }
}

/** Several files are several stacks, or one set of Kubernetes objects. The first file decides the format. */
function parseDocumentFiles(files: SourceFile[]): Template {
  const unique = uniqueAddresses();
  const objects = new Map<string, string>();
  const all = files.map((file) => {
    const others = files.filter((other) => other !== file);
    return parseDocumentFile(file, { unique, objects, others: others.map(({ path }) => posix.basename(path)) });
  });
  const [first] = all;
  if (!first) throw new Error("An artifact has at least one file.");
  if (all.length === 1) return withReferences(first);
  const { format } = first;
  const parts = all.filter((part) => part.format === format);
  const foreign = all.filter((part) => part.format !== format).flatMap((part) => part.files.map(({ path }) => path));
  const whole: Template = {
    format,
    files,
    documents: parts.flatMap(({ documents }) => documents),
    resources: parts.flatMap(({ resources }) => resources),
    others: [],
    external: [...parts.flatMap(({ external }) => external), ...foreign],
    parts,
  };
  // A name reaches across files in a cluster, and ends with its stack elsewhere.
  if (format === "kubernetes") return withReferences(whole);
  return { ...whole, resources: parts.flatMap((part) => withReferences(part).resources) };
}

/** What a file shares with the rest of its artifact. */
interface Siblings {
  unique(address: string): string;
  /** The file that first declared each Kubernetes object. Applying it again from another makes no second one. */
  objects: Map<string, string>;
  /** The names of the other files. A nested template among them is seen, and so not external. */
  others: string[];
}

function parseDocumentFile(file: SourceFile, { unique, objects, others }: Siblings): Template {
  const documents = parseDocuments(file);
  const match = DOCUMENT_FORMATS.find(({ recognises }) => recognises(documents));
  if (!match) throw new ParseError(file.path, 1, "not Terraform (HCL), CloudFormation, ARM or Kubernetes");
  const isNew = ({ config }: Declaration): boolean => {
    if (match.format !== "kubernetes" || others.length === 0) return true;
    const object = JSON.stringify(config);
    if (!objects.has(object)) objects.set(object, file.path);
    return objects.get(object) === file.path;
  };
  const namesSibling = ({ config }: Resource): boolean =>
    stringsIn(config).some((text) => others.includes(posix.basename(text)));
  const resources = declared(file, match.resources(file.path, documents).filter(isNew), unique);
  const external = resources
    .filter((resource) => match.isExternal(resource) && !namesSibling(resource))
    .map(({ address }) => `template of ${address}`);
  external.push(...(match.includes?.(documents) ?? []));
  return { format: match.format, files: [file], documents, resources, others: [], external };
}
