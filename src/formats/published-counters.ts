import { extname } from "node:path";
import { originOf, parseDocuments } from "./documents.ts";
import type { Parsed } from "./parse.ts";
import { ACCESS_TYPE, depthOf, type Metrics, metrics, metricsOf } from "./structure.ts";
import { firstFile, isMapping, ParseError, type SourceFile, type Value } from "./template.ts";
import { CODE_FILE } from "./terraform.ts";

/** What each of the published method's two counters gives, faults included. Its human counter drops some files. */
export interface PublishedMetrics {
  generated: Metrics;
  human: Metrics | null;
}

const ZEROS: Metrics = { resource_count: 0, resource_diversity: 0, ast_depth: 0, iam_complexity: 0 };

/** Both counters choose their rule by the file's extension. */
export function publishedMetricsOf(files: SourceFile[], parsed: Parsed): PublishedMetrics {
  const isModule = files.length > 1 && files.some(({ path }) => CODE_FILE.test(path));
  const extension = isModule ? ".tf" : extname(firstFile(files).path).toLowerCase();
  const template = parsed.status === "ok" ? parsed.template : undefined;
  // The published method knows one file for each answer, so it has no faults to copy here.
  if (template?.parts) return { generated: metricsOf(template), human: metricsOf(template) };
  if (extension === ".tf") {
    // A file of comments parses, to an empty map.
    if (parsed.status === "empty") return { generated: { ...ZEROS, ast_depth: 1 }, human: null };
    if (template?.format !== "terraform") return { generated: ZEROS, human: null };
    const counted = metrics(
      template.resources.map(({ type }) => type),
      metricsOf(template).ast_depth,
      ACCESS_TYPE,
    );
    return { generated: counted, human: counted.resource_count > 0 ? counted : null };
  }
  try {
    // Python's JSON reader knows no comments.
    if (extension === ".json") JSON.parse(firstFile(files).text);
    const documents =
      template && template.format !== "terraform" ? template.documents : parseDocuments(firstFile(files));
    return {
      generated: extension === ".json" ? generatedJson(documents[0]) : generatedYaml(documents),
      human: human(documents),
    };
  } catch (error) {
    if (error instanceof ParseError || error instanceof SyntaxError) return { generated: ZEROS, human: null };
    throw error;
  }
}

/** A YAML tag is ignored, and its node kept. */
function untagged(value: Value | undefined): Value | undefined {
  return isMapping(value) ? (originOf(value)?.tagged ?? value) : value;
}

type Entries = (Value | undefined)[];

function entriesIn(section: Value | undefined): Entries {
  return typeof section === "object" && section !== null ? Object.values(section) : [];
}

/** The paper's counters stop at an entry that is no map or whose type is no text, and keep what they have by then. */
function untilFault(entries: Entries, keys: string[], depth: number, access: RegExp): Metrics & { stop: number } {
  const types = entries.map(untagged).map((entry) => {
    const key = isMapping(entry) && keys.find((name) => name in entry);
    return key ? untagged(entry[key]) : isMapping(entry) && "Unknown";
  });
  const stop = types.findIndex((type) => typeof type !== "string");
  const counted = metrics(types.slice(0, stop < 0 ? undefined : stop).map(String), depth, access);
  return { ...counted, resource_diversity: stop < 0 ? counted.resource_diversity : 0, stop };
}

function generatedJson(root: Value | undefined): Metrics {
  const entries = entriesIn(isMapping(root) ? ("Resources" in root ? root.Resources : root.resources) : undefined);
  const access = /iam|policy|role|permission/i;
  const { stop: _, ...counted } = untilFault(entries, ["type", "Type"], depthOf(root, false), access);
  return { ...counted, resource_count: entries.length };
}

/** Counts documents, so every CloudFormation template has one resource. */
function generatedYaml(documents: Value[]): Metrics {
  const filled = documents.filter((one) => (typeof one === "object" ? entriesIn(one).length > 0 : one));
  const { stop, ...counted } = untilFault(filled, ["kind"], depthOf(documents, false), /role|serviceaccount/i);
  return { ...counted, resource_count: stop < 0 ? filled.length : stop + 1 };
}

/** An entry with no type, such as a `Fn::ForEach`, counts as a resource and adds nothing to diversity. */
function human(documents: Value[]): Metrics | null {
  const [root] = documents;
  if (documents.length !== 1 || !isMapping(root)) return null;
  const key = isMapping(root.Resources) ? "Type" : "kind";
  let entries: Entries = Array.isArray(root.items) ? root.items : [];
  if (isMapping(root.Resources)) entries = entriesIn(root.Resources);
  else if ("kind" in root && "apiVersion" in root) entries = [root];
  const types = entries
    .map(untagged)
    .flatMap((entry) => (isMapping(entry) && key in entry ? [untagged(entry[key])] : []));
  if (entries.length === 0 || types.some((type) => typeof type === "object" && type !== null)) return null;
  return { ...metrics(types.map(String), depthOf(root, false), ACCESS_TYPE), resource_count: entries.length };
}
