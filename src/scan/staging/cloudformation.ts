import { loopOf } from "../../formats/cloudformation.ts";
import { standingFor } from "../../formats/documents.ts";
import { expansionBudget, type Spend } from "../../formats/limits.ts";
import { firstFile, isMapping, type Mapping, type Template, type Value } from "../../formats/template.ts";

/** CloudFormation's own limit on resources. */
const MAX_INSTANCES = 500;

/** Unrolls loops and drops each resource's `Condition`: a declared resource is counted, so it must be examined. */
export function stageCloudFormation({ documents, files }: Template): Mapping[] {
  const spend = expansionBudget(firstFile(files).path);
  const root = documents[0] as Mapping;
  const resources = new Map<string, Mapping>();
  const add = (section: Mapping): void => {
    for (const [name, value] of Object.entries(section)) {
      const loop = loopOf(name, value);
      if (loop) {
        const [variable, collection, body] = loop;
        const items = itemsOf(collection, root);
        for (const item of resources.size + items.length > MAX_INSTANCES ? items.slice(0, 1) : items) {
          add(substituted(body, variable, item, spend) as Mapping);
        }
      } else if (isMapping(value) && value.Type) {
        resources.set(
          resources.has(name) ? `${name}${resources.size}` : name,
          // Checkov passes over a resource with no properties, though its defaults are often the flaw.
          standingFor({ ...value, Condition: undefined, Properties: value.Properties ?? {} }, value),
        );
      }
    }
  };
  add(root.Resources as Mapping);
  const Resources = standingFor(Object.fromEntries(resources), root.Resources as Mapping);
  // Outputs create nothing, and their loops and exports are a common cause of crashes.
  return [standingFor({ AWSTemplateFormatVersion: "2010-09-09", ...root, Resources, Outputs: undefined }, root)];
}

/** A literal list or a parameter's default. Any other collection stands as one item. */
function itemsOf(collection: Value, root: Mapping): string[] {
  const parameter =
    isMapping(collection) && isMapping(root.Parameters) ? root.Parameters[String(collection.Ref)] : undefined;
  const given = isMapping(parameter) ? parameter.Default : collection;
  const items = typeof given === "string" ? given.split(",") : Array.isArray(given) ? given : [];
  return items.length > 0
    ? items.map((item, index) => (typeof item === "object" ? `Item${index}` : String(item).trim()))
    : ["Item"];
}

function substituted(body: Mapping, variable: string, item: string, spend: Spend): Value {
  const paid = (text: string): string => {
    spend(text.length);
    return text;
  };
  const inText = (text: string): string =>
    paid(text)
      .replaceAll(`\${${variable}}`, () => paid(item))
      .replaceAll(`&{${variable}}`, () => paid(item).replace(/[^A-Za-z0-9]/g, ""));
  const within = (value: Value | undefined): Value => {
    if (typeof value === "string") return inText(value);
    spend(0);
    if (Array.isArray(value)) return standingFor(value.map(within), value);
    if (!isMapping(value)) return value ?? null;
    if (value.Ref === variable) return item;
    const entries = Object.entries(value).map(([key, child]) => [inText(key), within(child)]);
    return standingFor(Object.fromEntries(entries), value);
  };
  return within(body);
}
