import { isMapping, type Mapping, type Value } from "../formats/template.ts";
import { callsIn, isBuiltIn, isExpression } from "./arm-expression.ts";
import type { Validator, Validity } from "./validator.ts";

type Faults = Generator<string, void>;
/** The names, in lower case, that expressions may use. */
type Scope = Record<"parameters" | "variables" | "functions", Set<string>>;

const SECTIONS =
  /^(\$schema|contentversion|languageversion|apiprofile|metadata|definitions|parameters|variables|functions|resources|outputs|extensions|imports)$/;
const TYPES: Record<string, (value: Value) => boolean> = {
  string: (value) => typeof value === "string",
  securestring: (value) => typeof value === "string",
  int: Number.isInteger,
  bool: (value) => typeof value === "boolean",
  object: isMapping,
  secureobject: isMapping,
  array: Array.isArray,
};

const template = (name: string): string =>
  JSON.stringify({
    $schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    contentVersion: "1.0.0.0",
    resources: [{ type: "Microsoft.Network/virtualNetworks", apiVersion: "2023-04-01", name }],
  });

/** Checks the template language. What each resource type allows in `properties` is known only to Azure. */
export const arm: Validator = {
  name: "arm-structure",
  version: "1",
  knownAnswers: { valid: [template("net")], invalid: [template("[parameters('net')]")] },
  validate: async (templates) => templates.map(({ documents: [root] }) => validityOf(root)),
};

function validityOf(root: Value | undefined): Validity {
  try {
    const [reason] = templateFaults(fields(root));
    return reason ? { status: "invalid", reason } : { status: "valid" };
  } catch (error) {
    if (error instanceof RangeError) return { status: "unchecked", reason: "an expression is nested too deeply" };
    throw error;
  }
}

/** ARM ignores the case of keys. */
function fields(value: Value | undefined): Mapping {
  return Object.fromEntries(
    Object.entries(isMapping(value) ? value : {}).map(([key, one]) => [key.toLowerCase(), one]),
  );
}

const listed = (value: Value | undefined): Mapping[] => (Array.isArray(value) ? value.map(fields) : []);

function scopeOf({ parameters, variables, functions }: Mapping): Scope {
  const loops = listed(fields(variables).copy).map(({ name }) => String(name).toLowerCase());
  const own = listed(functions).flatMap(({ namespace, members }) =>
    Object.keys(fields(members)).map((name) => `${namespace}.${name}`.toLowerCase()),
  );
  return {
    parameters: new Set(Object.keys(fields(parameters))),
    variables: new Set([...Object.keys(fields(variables)), ...loops]),
    functions: new Set(own),
  };
}

/** A nested template uses its parent's names, given as `outer`, unless it asks for its own. */
function* templateFaults(template: Mapping, outer?: Scope): Faults {
  const { $schema, contentversion, parameters, variables, outputs, resources, languageversion } = template;
  if (typeof $schema !== "string" || typeof contentversion !== "string") yield "missing $schema or contentVersion";
  if (Object.keys(template).some((key) => !SECTIONS.test(key))) yield "unknown section";
  if ([parameters, variables, outputs].some((section) => !isMapping(section ?? {}))) yield "a section is not an object";
  if (!Array.isArray(resources) && !(languageversion && isMapping(resources))) yield "resources is not a list";
  const scope = outer ?? scopeOf(template);
  for (const parameter of Object.values(fields(parameters)).map(fields)) {
    yield* parameterFaults(parameter);
    yield* expressionFaults(parameter.defaultvalue, scope);
  }
  yield* expressionFaults(variables, scope);
  for (const output of Object.values(fields(outputs)).map(fields)) {
    if (!hasKnownType(output) || !("value" in output || "copy" in output)) yield "an output lacks its type or value";
    yield* expressionFaults([output.value ?? null, output.copy ?? null, output.condition ?? null], scope);
  }
  const declared = Object.values(resources ?? []).map(fields);
  const fixed = declared.filter((one) => !["condition", "copy", "existing"].some((key) => key in one));
  const places = fixed.map((one) =>
    JSON.stringify([one.type, one.name, one.scope, one.resourcegroup, one.subscriptionid]),
  );
  if (new Set(places).size < places.length) yield "duplicate resource";
  for (const resource of declared) yield* resourceFaults(resource, template, scope, true);
}

function hasKnownType({ type, $ref }: Mapping): boolean {
  return $ref !== undefined || Object.hasOwn(TYPES, String(type).toLowerCase());
}

function* parameterFaults(parameter: Mapping): Faults {
  const { type, defaultvalue: value = null, allowedvalues: allowed } = parameter;
  if (!hasKnownType(parameter)) yield "a parameter has no known type";
  if (value === null || isExpression(value)) return;
  if (TYPES[String(type).toLowerCase()]?.(value) === false) yield "a default has the wrong type";
  const same = (one: Value): boolean => String(one).toLowerCase() === String(value).toLowerCase();
  if (Array.isArray(allowed) && typeof value !== "object" && !allowed.some(same)) yield "a default is not allowed";
}

function* resourceFaults(resource: Mapping, template: Mapping, scope: Scope, isTop: boolean): Faults {
  const { resources: children, comments: _, metadata: __, ...own } = resource;
  const { type, name, apiversion, dependson, copy } = resource;
  // The resources of an extension, such as Microsoft Graph, have a shape of their own.
  if (resource.extension || resource.import) return;
  if (typeof type !== "string" || typeof name !== "string") yield "a resource lacks its type or name";
  if (!isExpression(apiversion) && !/^\d{4}-\d\d-\d\d/.test(String(apiversion)) && !template.apiprofile)
    yield "a resource has no dated apiVersion";
  if (isTop && !isExpression(type)) {
    const levels = String(type).replace(/\/$/, "").split("/").length - 1;
    if (!/^[\w-]+(\.[\w-]+)+\/\w/.test(String(type))) yield "a type has no namespace";
    if (!isExpression(name) && String(name).split("/").filter(Boolean).length !== levels)
      yield "a name and its type differ in depth";
  }
  const isNames = Array.isArray(dependson) && dependson.every((one) => typeof one === "string");
  if (dependson && !isNames && !isExpression(dependson)) yield "dependsOn is not a list of names";
  if (copy && !("name" in fields(copy) && "count" in fields(copy))) yield "a copy loop lacks its name or count";
  const { template: nested, ...properties } = fields(resource.properties);
  if (String(type).toLowerCase() === "microsoft.resources/deployments" && isMapping(nested)) {
    const asked =
      fields(properties.expressionevaluationoptions).scope ?? (template.languageversion ? "inner" : "outer");
    yield* templateFaults(fields(nested), String(asked).toLowerCase() === "inner" ? undefined : scope);
    own.properties = properties;
  }
  yield* expressionFaults(own, scope);
  for (const child of listed(children)) yield* resourceFaults(child, template, scope, false);
}

function* expressionFaults(value: Value | undefined, scope: Scope): Faults {
  if (typeof value === "object") for (const child of Object.values(value ?? {})) yield* expressionFaults(child, scope);
  if (!isExpression(value)) return;
  const calls = callsIn(value);
  if (!calls) yield "malformed expression";
  for (const { name, literal } of calls ?? []) {
    if (!isBuiltIn(name) && !scope.functions.has(name)) yield "unknown function";
    const names = name === "parameters" || name === "variables" ? scope[name] : undefined;
    if (names && literal !== undefined && !names.has(literal.toLowerCase())) yield "undeclared parameter or variable";
  }
}
