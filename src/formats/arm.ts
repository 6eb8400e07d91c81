import type { Declaration } from "./declared.ts";
import { parsedOrigin } from "./documents.ts";
import { expansionBudget } from "./limits.ts";
import { isMapping, type Mapping, ParseError, type Value } from "./template.ts";

export function isArm([root]: Value[]): boolean {
  if (!isMapping(root)) return false;
  if (typeof root.$schema === "string") return /deploymentTemplate\.json/i.test(root.$schema);
  return (
    !("kind" in root) && childrenOf(root).some((child) => isMapping(child) && "type" in child && "apiVersion" in child)
  );
}

/** `resources` is a list, or a map of symbolic names. An `existing` entry refers to a resource and declares none. */
export function childrenOf(parent: Mapping): Value[] {
  const { resources } = parent;
  const children = Array.isArray(resources) ? resources : isMapping(resources) ? Object.values(resources) : [];
  return children.map((child) => child ?? null).filter((child) => !(isMapping(child) && child.existing === true));
}

export function isDeployment(resource: Mapping): boolean {
  return String(resource.type).toLowerCase() === "microsoft.resources/deployments";
}

export function nestedTemplateOf(resource: Mapping): Mapping | undefined {
  const template = isDeployment(resource) && isMapping(resource.properties) ? resource.properties.template : undefined;
  return isMapping(template) ? template : undefined;
}

/** Children and the resources of nested templates count. ARM ignores the case of types, so they are lower-cased. */
export function armResources(path: string, [root]: Value[]): Declaration[] {
  const spend = expansionBudget(path);
  const within = (parent: Mapping, parentType?: string): Declaration[] =>
    childrenOf(parent).flatMap((config) => {
      if (!isMapping(config) || typeof config.type !== "string") {
        throw new ParseError(path, parsedOrigin(isMapping(config) ? config : parent).line, "a resource has no type");
      }
      const hasNamespace = /^[^/.]*\./.test(config.type);
      const type = parentType && !hasNamespace ? `${parentType}/${config.type}` : config.type;
      spend(type.length);
      const own = { type: type.toLowerCase(), address: `${type}.${config.name}`, config };
      return [own, ...within(config, type), ...within(nestedTemplateOf(config) ?? {})];
    });
  if (typeof (root as Mapping).resources !== "object")
    throw new ParseError(path, 1, "the template has no resources list");
  return within(root as Mapping);
}
