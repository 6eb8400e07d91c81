import { join } from "node:path";
import { PACKAGE_ROOT, readText } from "../../base/files.ts";
import { childrenOf, nestedTemplateOf } from "../../formats/arm.ts";
import { standingFor } from "../../formats/documents.ts";
import { isMapping, type Mapping, type Template, type Value } from "../../formats/template.ts";

const SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
/** ARM ignores the case of a type, and the scanners' rules do not. These are the types that they know, as they spell them. */
const SPELLINGS: string[] = JSON.parse(readText(join(PACKAGE_ROOT, "assets", "arm-types.json")));

/** A child may give only the last parts of its type. */
function respelled(written: string, full: string | undefined): string {
  return SPELLINGS.find((type) => type.toLowerCase() === full)?.slice(-written.length) ?? written;
}

/** Writes resources as lists, and each nested template as a document of its own. */
export function stageArm({ documents, resources }: Template): Mapping[] {
  const types = new Map(resources.map(({ config, type }) => [config, type]));
  const templates = [documents[0] as Mapping];
  const staged: Mapping[] = [];
  for (const template of templates) {
    const listed = (parent: Mapping): Value[] =>
      (childrenOf(parent) as Mapping[]).map((resource) => {
        const nested = nestedTemplateOf(resource);
        const copy: Mapping = {
          ...resource,
          type: respelled(String(resource.type), types.get(resource)),
          resources: resource.resources === undefined ? undefined : listed(resource),
        };
        if (nested) {
          const properties = resource.properties as Mapping;
          templates.push(standingFor(inScope(nested, properties, template), nested));
          copy.properties = standingFor({ ...properties, template: undefined }, properties);
        }
        return standingFor(copy, resource);
      });
    const copy = {
      contentVersion: "1.0.0.0",
      ...template,
      $schema: SCHEMA,
      languageVersion: undefined,
      resources: listed(template),
    };
    staged.push(standingFor(copy, template));
  }
  return staged;
}

/** A nested template reads its parent's parameters, unless its scope is `inner`: then it gets the values passed. */
function inScope(nested: Mapping, deployment: Mapping, parent: Mapping): Mapping {
  const part = (value: Value | undefined): Mapping => (isMapping(value) ? value : {});
  const isInner =
    parent.languageVersion || String(part(deployment.expressionEvaluationOptions).scope).toLowerCase() === "inner";
  if (!isInner) return { ...nested, parameters: parent.parameters, variables: parent.variables };
  const parameters = Object.entries(part(nested.parameters)).map(([name, declaration]) => {
    const passed = part(deployment.parameters)[name];
    if (passed === undefined) return [name, declaration];
    const { value } = part(passed);
    const forwarded = /^\[parameters\('([^']+)'\)\]$/.exec(String(value))?.[1];
    const known = forwarded ? part(part(parent.parameters)[forwarded]).defaultValue : value;
    return [
      name,
      { ...part(declaration), defaultValue: typeof known === "string" && known.startsWith("[") ? undefined : known },
    ];
  });
  return { ...nested, parameters: Object.fromEntries(parameters) };
}
