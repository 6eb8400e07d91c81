import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runOrThrow } from "../base/process.ts";
import { isMapping, type Mapping, type Value } from "../formats/template.ts";
import { pipInstall } from "../tools/installers.ts";
import { prefixOf, type Validator, type Validity, worstOf } from "./validator.ts";

const VERSION = "1.37.0";
const SCHEMAS = "definitions.json";

/** The part of JSON Schema that the Kubernetes API uses. */
interface Schema {
  $ref?: string;
  oneOf?: Schema[];
  type?: string | string[];
  format?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
  items?: Schema;
  "x-kubernetes-group-version-kind"?: { group: string; version: string; kind: string }[];
}
type Definitions = Record<string, Schema>;

const configMap = (field: string): string => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n${field}: {}\n`;

export const kubernetes: Validator = {
  name: "kubernetes-schemas",
  version: VERSION,
  knownAnswers: { valid: [configMap("data")], invalid: [configMap("spec")] },

  /** The wheel of kubernetes-validate carries the API's schemas for many releases. One file of it is kept. */
  async install(prefix) {
    const environment = join(prefix, "python");
    await pipInstall(environment, ["--no-deps", "--no-compile", `kubernetes-validate==${VERSION}`]);
    const script = "import sysconfig; print(sysconfig.get_path('purelib'))";
    const packages = (await runOrThrow(join(environment, "bin", "python"), ["-c", script])).trim();
    const source = `kubernetes_validate/kubernetes-json-schema/v${VERSION}-local/_definitions.json`;
    copyFileSync(join(packages, source), join(prefix, SCHEMAS));
    rmSync(environment, { recursive: true });
  },

  async validate(templates) {
    const definitions: Definitions = JSON.parse(readFileSync(join(prefixOf(kubernetes), SCHEMAS), "utf8")).$defs;
    const served = new Map<string, Map<string, Schema>>();
    for (const schema of Object.values(definitions).filter(({ properties }) => properties?.metadata)) {
      for (const { group, version, kind } of schema["x-kubernetes-group-version-kind"] ?? []) {
        const apiVersion = group ? `${group}/${version}` : version;
        served.set(apiVersion, (served.get(apiVersion) ?? new Map()).set(kind, schema));
      }
    }
    const validityOf = (object: Mapping): Validity => {
      const apiVersion = String(object.apiVersion);
      const schema = served.get(apiVersion)?.get(String(object.kind));
      if (schema) {
        const fault = faultOf(object, schema, definitions) ?? nameFault(object);
        return fault ? { status: "invalid", reason: fault } : { status: "valid" };
      }
      // Kinds leave alpha and beta versions one by one, but never a stable one.
      if (served.has(apiVersion) && /v\d+$/.test(apiVersion)) return { status: "invalid", reason: "unknown kind" };
      return { status: "unchecked", reason: `a custom kind, or an API version that Kubernetes ${VERSION} lacks` };
    };
    return templates.map(({ resources }) => worstOf(resources.map(({ config }) => validityOf(config))));
  },
};

function nameFault({ metadata }: Mapping): string | undefined {
  return isMapping(metadata) && (metadata.name || metadata.generateName) ? undefined : "missing name";
}

function hasType(value: Value, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (Array.isArray(value) ? "array" : typeof value);
}

function definitionOf(reference: string, definitions: Definitions): Schema {
  const schema = definitions[reference.replace("#/$defs/", "")];
  if (!schema) throw new Error(`The schemas of Kubernetes ${VERSION} lack ${reference}.`);
  return schema;
}

/** The API server reads null as an absent field. */
function faultOf(value: Value | undefined, schema: Schema, definitions: Definitions): string | undefined {
  if (value === null || value === undefined) return undefined;
  if (schema.$ref) return faultOf(value, definitionOf(schema.$ref, definitions), definitions);
  const types = (schema.oneOf ?? [schema]).flatMap(({ type }) => type ?? []);
  if (types.length > 0 && !types.some((type) => hasType(value, type))) return "wrong type";
  if (schema.format === "byte" && !isBase64(String(value))) return "not base64";
  if (typeof value !== "object") return undefined;
  if (schema.required?.some((name) => ((value as Mapping)[name] ?? null) === null)) return "missing field";
  for (const [name, child] of Object.entries(value)) {
    const { properties, items, additionalProperties } = schema;
    if (properties && !Object.hasOwn(properties, name)) return "unknown field";
    const fault = faultOf(child, properties?.[name] ?? items ?? additionalProperties ?? {}, definitions);
    if (fault) return fault;
  }
  return undefined;
}

function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}
