import { armResources, isArm, isDeployment, nestedTemplateOf } from "./arm.ts";
import { cloudFormationResources, isCloudFormation } from "./cloudformation.ts";
import { type Declaration, declared } from "./declared.ts";
import { parseDocuments } from "./documents.ts";
import { isKubernetes, kubernetesResources } from "./kubernetes.ts";
import { NOT_READ } from "./limits.ts";
import { withReferences } from "./references/references.ts";
import {
  type Format,
  type Mapping,
  ParseError,
  type Resource,
  type SourceFile,
  type Template,
  type Value,
} from "./template.ts";
import { parseTerraform, TERRAFORM_BLOCK } from "./terraform.ts";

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
  const format = files.length > 1 ? "terraform" : (guessFormat(first?.text ?? "") ?? byName);
  const unread = files.find(({ text }) => text.startsWith(NOT_READ));
  if (unread) return { status: "unparsable", format, reason: `${unread.path}: ${unread.text.slice(NOT_READ.length)}` };
  if (files.every(({ text }) => text.replace(/\/\*[\s\S]*?(\*\/|(?![\s\S]))|(#|\/\/).*|^---/gm, "").trim() === "")) {
    return { status: "empty", format, reason: "no code" };
  }
  try {
    const template = format === "terraform" ? await parseTerraform(files) : parseDocumentFormat(first!);
    return { status: "ok", format: template.format, template: withReferences(template) };
  } catch (error) {
    if (error instanceof ParseError) return { status: "unparsable", format, reason: error.message };
    throw error;
  }
}

function parseDocumentFormat(file: SourceFile): Template {
  const documents = parseDocuments(file);
  const match = DOCUMENT_FORMATS.find(({ recognises }) => recognises(documents));
  if (!match) throw new ParseError(file.path, 1, "not Terraform (HCL), CloudFormation, ARM or Kubernetes");
  const resources = declared(file, match.resources(file.path, documents));
  const external = resources.filter(match.isExternal).map(({ address }) => `template of ${address}`);
  external.push(...(match.includes?.(documents) ?? []));
  return { format: match.format, files: [file], documents, resources, others: [], external };
}
