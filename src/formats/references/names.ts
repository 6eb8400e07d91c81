import { posix } from "node:path";
import { groupBy } from "../../base/collections.ts";
import { isMapping, type Mapping, type Resource, type Template, type Value } from "../template.ts";
import { type Entry, type Finder, itemsOf } from "./entries.ts";

/** More resources of one name than this are not searched, so that the time stays linear. */
const MAX_NAMESAKES = 100;

/** A name as written, with a word for the sort of thing that it names, such as `role`. */
interface Mention {
  sort: string;
  name: Value;
  namespace?: Value;
}

/**
 * Finds a resource by the name that it gives itself. The key must say what sort of thing it names, and that must be the
 * end of the type: `role = "app"` refers to the `aws_iam_role` called "app", and not to a bucket of that name.
 */
export function nameFinder({ resources }: Template): Finder {
  const named = resources.flatMap((resource) => namesOf(resource).map((name) => ({ resource, name })));
  const byName = groupBy(named, ({ resource, name }) => keyOf(name, resource));
  return (entry, from) => {
    const mention = mentionIn(entry);
    // Under a key of its own sort, a resource names itself.
    if (!mention || isOfSort(from, mention.sort)) return [];
    const namespace = mention.namespace ?? metadataOf(from).namespace;
    return (byName.get(keyOf(mention.name, from)) ?? [])
      .slice(0, MAX_NAMESAKES)
      .map(({ resource }) => resource)
      .filter((resource) => isOfSort(resource, mention.sort))
      .filter((resource) => [undefined, namespace].includes(metadataOf(resource).namespace));
  };
}

/** Equal expressions, such as one variable used twice, are equal names within a module. */
function keyOf(name: Value, { file }: Resource): string {
  return `${posix.dirname(file)} ${JSON.stringify(name)}`;
}

function mentionIn({ key, value }: Entry): Mention | undefined {
  // Kubernetes writes `roleRef: {kind, name}` and `secretKeyRef: {name}`.
  if (isMapping(value) && typeof value.name === "string") {
    const sort = sortOf(typeof value.kind === "string" ? value.kind : key.replace(/_?(key_?)?ref$/i, ""));
    return { sort, name: value.name, namespace: value.namespace };
  }
  return isName(value) ? { sort: sortOf(key), name: value } : undefined;
}

/** Text, or one of CloudFormation's functions that give text. */
function isName(value: Value | undefined): value is Value {
  return typeof value === "string" || (isMapping(value) && ("Ref" in value || "Fn::Sub" in value));
}

function namesOf(resource: Resource): Value[] {
  const { config } = resource;
  const settings = isMapping(config.Properties) ? config.Properties : config;
  const isOwnName = (key: string): boolean =>
    /^(name|identifier)$/i.test(key) || (/(name|identifier|id|^bucket)$/i.test(key) && isOfSort(resource, sortOf(key)));
  const names = Object.keys(settings)
    .filter(isOwnName)
    .map((key) => settings[key]);
  return [...names, metadataOf(resource).name].filter(isName);
}

/** Of a Kubernetes object, in a manifest or in Terraform. */
function metadataOf({ config }: Resource): Mapping {
  return itemsOf(config.metadata).find(isMapping) ?? {};
}

/** `FunctionName`, `function_name` and `functions` all give `function`. */
function sortOf(key: string): string {
  return stemOf(stemOf(key).replace(/(name|identifier|id)$/, ""));
}

function isOfSort({ type }: Resource, sort: string): boolean {
  return sort !== "" && stemOf(type.replace(/_v\d[a-z\d]*$/, "")).endsWith(sort);
}

/** Without letter case, separators or a plural's ending. */
function stemOf(text: string): string {
  return text.toLowerCase().replace(/[^a-z\d]|s{1,2}$/g, "");
}
