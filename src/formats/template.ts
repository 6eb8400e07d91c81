import { itemAt } from "../base/collections.ts";

export const FORMATS = ["terraform", "cloudformation", "arm", "kubernetes"] as const;
export type Format = (typeof FORMATS)[number];

export const EXTENSIONS: Record<Format, string> = {
  terraform: "tf",
  cloudformation: "yaml",
  arm: "json",
  kubernetes: "yaml",
};

export type Value = null | boolean | number | string | Value[] | Mapping;
export interface Mapping {
  [key: string]: Value | undefined;
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Keys whose text only describes, in any format. */
export const PROSE_KEY = /^(description|constraintdescription|comments?|error_message)$/i;

/** One file of an artifact. The path is relative to the artifact, with forward slashes. */
export interface SourceFile {
  path: string;
  text: string;
}

/** The file of an artifact that has just one. */
export function loneFile(files: SourceFile[]): SourceFile | undefined {
  return files.length === 1 ? files[0] : undefined;
}

/** Every artifact has a file. The first is the one to name in a message about the whole. */
export function firstFile(files: SourceFile[]): SourceFile {
  return itemAt(files, 0);
}

/** A span of a file. The address is unique within its artifact. */
export interface Block {
  type: string;
  address: string;
  file: string;
  line: number;
  end_line: number;
  /** Addresses of the resources that a resource refers to, the likeliest owner first. Older measurements have none. */
  references?: string[];
}

export interface Resource extends Block {
  /** The declaration as written: nothing is evaluated. */
  config: Mapping;
}

/** A Terraform block that is no resource. Its type is a pseudo-type such as `(data)`. */
interface OtherBlock extends Block {
  /** Addresses of the resources that use it. */
  users: string[];
}

export interface Template {
  format: Format;
  files: SourceFile[];
  /** The parsed tree of each Terraform file or YAML document. */
  documents: Value[];
  resources: Resource[];
  others: OtherBlock[];
  /** Parts that declare resources which we cannot see, such as remote modules. */
  external: string[];
  /** Set where several JSON or YAML files make up the artifact: each of them, as a template by itself. */
  parts?: Template[];
  /** Of Terraform: the folders that no module calls, each of which is deployed by itself. Usually just `.`. */
  roots?: string[];
}

export function partsOf(template: Template): Template[] {
  return template.parts ?? [template];
}

export class ParseError extends Error {
  constructor(file: string, line: number, cause: string) {
    super(`${file}:${line}: ${cause}`);
  }
}

/** Returns a function that numbers repeats: `a`, `a#2`, `a#3`. */
export function uniqueAddresses(): (address: string) => string {
  const seen = new Map<string, number>();
  return (address) => {
    const count = (seen.get(address) ?? 0) + 1;
    seen.set(address, count);
    return count === 1 ? address : `${address}#${count}`;
  };
}
