import { hashOf } from "../../base/files.ts";
import { armResources, isArm } from "../../formats/arm.ts";
import { cloudFormationResources, isCloudFormation } from "../../formats/cloudformation.ts";
import { parseDocuments } from "../../formats/documents.ts";
import { type Format, isMapping, ParseError, type Value } from "../../formats/template.ts";
import { TERRAFORM_BLOCK } from "../../formats/terraform.ts";

/** One thing that a snippet declares. Snippets need not parse, so most of this is read from their text. */
export interface Declaration {
  /** Two declarations of one name cannot be deployed together. */
  name: string;
  /** Set for a resource or a module call. */
  type?: string;
  /** With the comments above it. In Terraform and Kubernetes, a snippet is the texts of its declarations in order. */
  text: string;
  /** It lacks what its kind cannot do without. */
  isPartial?: boolean;
}

const KEY = /([A-Za-z_][\w.-]{0,80})"?[ \t]{0,80}[:={]/g;
const IDENTITY_KEY = /^(apiVersion|kind|metadata|name|namespace|spec|type|properties)$/i;
const WORKLOAD = /^(Pod|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob)$/;

export function declarationsOf(text: string, format: Format): Declaration[] {
  if (format === "terraform") return terraformDeclarations(text);
  return format === "kubernetes" ? kubernetesDeclarations(text) : stackDeclarations(text, format);
}

/** Each declaration and each key that it sets. An excerpt has few of the settings of its whole. */
export function settingsOf(declarations: Declaration[]): Set<string> {
  return new Set(
    declarations.flatMap(({ name, text }) => {
      const keys = [...withoutComments(text).matchAll(KEY)].map(([, key = ""]) => key);
      return [name, ...keys.filter((key) => !IDENTITY_KEY.test(key)).map((key) => `${name}\n${key}`)];
    }),
  );
}

export function withoutComments(code: string): string {
  return code.replace(/(^|[ \t])(#|\/\/).*/gm, "");
}

function terraformDeclarations(code: string): Declaration[] {
  const headers = [...code.matchAll(TERRAFORM_BLOCK)];
  const starts = headers.map(({ index }, at) => (at === 0 ? 0 : startOfComments(code, index)));
  return headers.map(([header], at) => {
    const text = code.slice(starts[at], starts[at + 1]);
    const words = header.match(/[^\s"{]+/g) ?? [];
    const [keyword, label] = words;
    const type = keyword === "resource" ? label : keyword === "module" ? keyword : undefined;
    return { name: `${words.join(" ")} ${distinctionOf(keyword, text)}`, type, text };
  });
}

/** A module may have several `provider`, `terraform` and `locals` blocks, if they say different things. */
function distinctionOf(keyword: string | undefined, text: string): string {
  if (keyword === "provider") return /\balias\s*=\s*(\S+)/.exec(text)?.[1] ?? "";
  if (keyword === "terraform") return /\b(required_providers|backend|cloud)\b/.exec(text)?.[1] ?? "";
  return keyword === "locals" ? hashOf(text.trim()) : "";
}

/** The offset of the comment lines that stand directly above a line. */
function startOfComments(code: string, lineStart: number): number {
  let start = lineStart;
  while (start > 1) {
    const above = code.lastIndexOf("\n", start - 2) + 1;
    if (!/^[ \t]*(#|\/\/)/.test(code.slice(above, start))) break;
    start = above;
  }
  return start;
}

function kubernetesDeclarations(code: string): Declaration[] {
  return code.split(/^(?=---)/m).map((text) => {
    const object = documentOf(text);
    if (object === null) return { name: `comment ${hashOf(text)}`, text };
    const metadata = isMapping(object) && isMapping(object.metadata) ? object.metadata : {};
    const kind = isMapping(object) ? object.kind : /^kind: *(\S+)/m.exec(text)?.[1];
    const name = isMapping(object) ? metadata.name : /^ {1,4}name: *(\S+)/m.exec(text)?.[1];
    if (typeof kind !== "string") return { name: hashOf(text), text, isPartial: true };
    const hasName = name !== undefined || metadata.generateName !== undefined || kind.endsWith("List");
    const isPartial = !hasName || !text.includes("apiVersion") || (WORKLOAD.test(kind) && !/\bimage"?:/.test(text));
    return { name: `${kind} ${metadata.namespace ?? "default"} ${name ?? hashOf(text)}`, type: kind, text, isPartial };
  });
}

function stackDeclarations(text: string, format: Format): Declaration[] {
  const root = documentOf(text) ?? null;
  try {
    if (format === "arm" ? !isArm([root]) : !isCloudFormation([root])) return [];
    const resources = (format === "arm" ? armResources : cloudFormationResources)("", [root]);
    return resources.map(({ address, type, config }) => ({ name: address, type, text: JSON.stringify(config) }));
  } catch (error) {
    if (error instanceof ParseError) return [];
    throw error;
  }
}

/** Null for comments alone, and undefined for what does not parse. */
function documentOf(text: string): Value | undefined {
  try {
    const [document = null] = parseDocuments({ path: "", text });
    return document;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
