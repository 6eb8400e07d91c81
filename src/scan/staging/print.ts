import { originOf } from "../../formats/documents.ts";
import { expansionBudget } from "../../formats/limits.ts";
import { type Mapping, partsOf, type SourceFile, type Template, type Value } from "../../formats/template.ts";
import type { Locate } from "../scan-result.ts";
import { suppressedBy } from "./suppressions.ts";

/** Where a staged line came from. */
interface Source {
  line: number;
  address?: string;
}

type Emit = (text: string, source: Source) => void;
type Entry = { key: string; value: Value; source: Source };

/** Prints each document to its own file in one fixed spelling: JSON for ARM, block YAML otherwise. */
export function printDocuments(
  template: Template,
  documentsOf: (part: Template) => Mapping[],
): { files: SourceFile[]; locate: Locate } {
  const pathOf = ({ files: [file] }: Template): string => file?.path ?? "";
  const documents = partsOf(template).flatMap((part) =>
    documentsOf(part).map((document) => ({ document, original: pathOf(part) })),
  );
  const isJson = template.format === "arm";
  const starts = new Map(template.resources.map(({ address, line }) => [address, line]));
  const spend = expansionBudget(pathOf(template));
  const originals = new Map<string, string>();
  const sources = new Map<string, Source[]>();
  const files = documents.map(({ document, original }, index) => {
    const path = `${index === 0 ? "main" : `part-${index}`}.${isJson ? "json" : "yaml"}`;
    const lines: string[] = [];
    const from: Source[] = [];
    const emit: Emit = (text, source) => {
      spend(text.length);
      lines.push(text);
      from.push(source);
    };
    const source = { line: originOf(document)?.line ?? 1, address: originOf(document)?.address };
    if (isJson) printJson({ key: "", value: document, source }, "", "", emit);
    else printYaml(entriesOf(document, source), false, "", "", emit);
    sources.set(path, from);
    originals.set(path, original);
    return { path, text: `${lines.join("\n")}\n` };
  });
  const locate: Locate = (place) => {
    // A finding without a line belongs to the file as a whole, which in Kubernetes is one object.
    const source = sources.get(place.file ?? "")?.[Math.max(0, (place.line ?? 1) - 1)];
    const line = place.line ? source?.line : starts.get(source?.address ?? "");
    const file = originals.get(place.file ?? "") ?? pathOf(template);
    return { file, line: line ?? null, address: source?.address };
  };
  return { files, locate };
}

function entriesOf(value: Value, parent: Source): Entry[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value)
    .filter(([key, child]) => child !== undefined && suppressedBy(key, child) === 0)
    .map(([key, child = null]) => {
      const origin = typeof child === "object" && child !== null ? originOf(child) : undefined;
      const ofKey = originOf(value)?.lines.get(key);
      const line = (Array.isArray(value) ? (origin?.line ?? ofKey) : (ofKey ?? origin?.line)) ?? parent.line;
      return { key, value: child, source: { line, address: origin?.address ?? parent.address } };
    });
}

/** JSON, which is also YAML once the characters that YAML forbids or reads as line breaks are escaped. */
function flow(value: Value): string {
  const text = JSON.stringify(typeof value === "object" && value !== null ? (Array.isArray(value) ? [] : {}) : value);
  return text.replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function printJson({ key: label, value, source }: Entry, indent: string, comma: string, emit: Emit): void {
  const entries = entriesOf(value, source);
  if (entries.length === 0) {
    emit(`${indent}${label}${flow(value)}${comma}`, source);
    return;
  }
  const isList = Array.isArray(value);
  emit(`${indent}${label}${isList ? "[" : "{"}`, source);
  entries.forEach((entry, index) => {
    const key = isList ? "" : `${flow(entry.key)}: `;
    printJson({ ...entry, key }, `${indent}  `, index < entries.length - 1 ? "," : "", emit);
  });
  emit(`${indent}${isList ? "]" : "}"}${comma}`, source);
}

/** Quotes a scalar unless it is a plain word, which no YAML version reads as anything but text. */
function scalar(value: Value): string {
  const isWord =
    typeof value === "string" &&
    /^[A-Za-z][\w./:-]*\w$/.test(value) &&
    !/^(true|false|null|yes|no|on|off)$/i.test(value);
  return isWord ? value : flow(value);
}

/** `lead` starts the first line: it holds the dashes of the lists that open there. */
function printYaml(entries: Entry[], isList: boolean, lead: string, indent: string, emit: Emit): void {
  entries.forEach(({ key, value, source }, index) => {
    const margin = index === 0 ? lead : indent;
    const name = scalar(key);
    // YAML takes a key of over 1,024 characters only on a line of its own.
    if (name.length > 1000) emit(`${margin}? ${name}`, source);
    const start = name.length > 1000 ? `${indent}:` : `${margin}${isList ? "-" : `${name}:`}`;
    const children = entriesOf(value, source);
    if (children.length === 0) emit(`${start} ${scalar(value)}`, source);
    else if (!isList) emit(start, source);
    printYaml(children, Array.isArray(value), isList ? `${start} ` : `${indent}  `, `${indent}  `, emit);
  });
}
