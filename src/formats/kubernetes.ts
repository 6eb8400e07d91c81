import type { Declaration } from "./declared.ts";
import { parsedOrigin } from "./documents.ts";
import { isMapping, type Mapping, ParseError, type Value } from "./template.ts";

function isObject(value: Value): value is Mapping & { kind: string } {
  return isMapping(value) && typeof value.kind === "string" && typeof value.apiVersion === "string";
}

export function isKubernetes(documents: Value[]): boolean {
  return documents.flat().some(isObject);
}

/** The items of a `List` count, and the list does not. */
export function kubernetesResources(path: string, documents: Value[]): Declaration[] {
  return documents.flat().flatMap((config) => {
    if (!isObject(config)) {
      throw new ParseError(
        path,
        isMapping(config) ? parsedOrigin(config).line : 1,
        "a document has no apiVersion and kind",
      );
    }
    if (config.kind.endsWith("List") && Array.isArray(config.items)) return kubernetesResources(path, config.items);
    const { namespace, name, generateName } = isMapping(config.metadata) ? config.metadata : ({} as Mapping);
    const address = `${config.kind}.${namespace ?? "default"}.${name ?? generateName ?? "unnamed"}`;
    return [{ type: config.kind, address, config }];
  });
}
