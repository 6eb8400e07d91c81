import type { NonEmpty } from "../../base/collections.ts";
import { isMapping, type Mapping, type SourceFile, type Value } from "../../formats/template.ts";

/** A resource after evaluation. `id` and `arn` are what other AWS resources know it by. */
export interface DeployedResource {
  address: string;
  type: string;
  values: Mapping;
  id?: string;
  arn?: string;
}

/** What a repository is deployed with, and into. */
export interface Setting {
  /** A Terraform module, a folder of manifests, or CloudFormation templates in the order of their deployment. */
  root: NonEmpty<string>;
  values: Mapping;
  /** Facts from outside the repository. */
  given: Mapping;
  account: string;
  region: string;
}

export interface World extends Setting {
  resources: DeployedResource[];
}

export interface Deployment {
  files: SourceFile[];
  /** The path of the file that holds the fill. */
  target: string;
  setting: Setting;
}

/** An error is the configuration's; a failure is ours. */
export type Evaluated = { resources: DeployedResource[] } | { error: string } | { failure: string };

/** Undefined is "not known", and the operators are Kleene's. */
export type Answer = boolean | undefined;

export function any(answers: Answer[]): Answer {
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
}

export function not(answer: Answer): Answer {
  return answer === undefined ? undefined : !answer;
}

export function all(answers: Answer[]): Answer {
  return not(any(answers.map(not)));
}

/** Stands for a value that only a cloud could tell. It is text, so that it taints any text built from it. */
export function unknown(what: string): string {
  return `(unknown ${what})`;
}

export function isUnknown(value: Value | undefined): boolean {
  return typeof value === "string" && value.includes("(unknown ");
}

export function equal(value: Value | undefined, expected: Value | undefined): Answer {
  return isUnknown(value) || isUnknown(expected) ? undefined : String(value) === String(expected);
}

/** Thrown when a question cannot be put at all. */
export class Undetermined extends Error {}

export function find({ resources }: World, address: string): DeployedResource {
  const [found, second] = resources.filter((resource) => resource.address === address);
  if (!found) throw new Undetermined(`${address} does not exist`);
  if (second) throw new Undetermined(`${address} exists twice`);
  return found;
}

export function fromJson(value: Value): Value {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return unknown("malformed JSON");
  }
}

/** All that is set at a dotted path, through lists and embedded JSON. Paths joined by `|` are alternatives. */
export function at(value: Value | undefined, paths: string): Value[] {
  const step = (one: Value, key: string): Value[] =>
    [fromJson(one)]
      .flat()
      .flatMap<Value>((item) => (isUnknown(item) ? item : isMapping(item) ? (item[key] ?? []) : []));
  return paths
    .split("|")
    .flatMap((path) => path.split(".").reduce((found, key) => found.flatMap((one) => step(one, key)), [value ?? null]))
    .filter((one) => one !== "" && one !== null);
}

export function first(value: Value | undefined, paths: string): Value | undefined {
  return at(value, paths)[0];
}

/** Every scalar in a value, with the nearest key above it. */
export function leaves(value: Value | undefined, key = ""): { key: string; text: string }[] {
  if (Array.isArray(value)) return value.flatMap((item) => leaves(item, key));
  if (isMapping(value)) return Object.entries(value).flatMap(([name, item]) => leaves(item, name));
  return value === null || value === undefined ? [] : [{ key, text: String(value) }];
}

/** A copy with each text replaced. */
export function mapText(value: Value, replace: (text: string) => Value): Value {
  if (Array.isArray(value))
    return value.flatMap<Value>((item) => (Array.isArray(item) ? [mapText(item, replace)] : mapText(item, replace)));
  if (!isMapping(value)) return typeof value === "string" ? replace(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapText(item ?? null, replace)]));
}
