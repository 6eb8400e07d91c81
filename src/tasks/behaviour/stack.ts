import { posix } from "node:path";
import { hashOf } from "../../base/files.ts";
import { isMapping, type Mapping, type Value } from "../../formats/template.ts";
import { namesOf, namingProperties } from "./aws-names.ts";
import { type DeployedResource, isUnknown, type Setting, unknown } from "./world.ts";

/** CloudFormation would refuse the template. */
export class StackError extends Error {}

const MAX_STEPS = 200_000;
const MAX_DEPTH = 100;
const MAX_CHARACTERS = 1_000_000;

function fail(cause: string): never {
  throw new StackError(cause);
}

function entry(holder: Value | undefined, key: Value | undefined): Value | undefined {
  return isMapping(holder) && Object.hasOwn(holder, String(key)) ? holder[String(key)] : undefined;
}

/** The resources and outputs of a template, with parameters, conditions and functions resolved. Adds to `exports`. */
export function resolveStack(path: string, template: Mapping, setting: Setting, exports: Mapping): DeployedResource[] {
  if (template.Transform) fail("a Transform is not evaluated");
  const pseudo: Mapping = {
    "AWS::AccountId": setting.account,
    "AWS::Region": setting.region,
    "AWS::Partition": "aws",
    "AWS::URLSuffix": "amazonaws.com",
    "AWS::StackName": posix.parse(path).name,
    "AWS::StackId": unknown("stack id"),
    "AWS::NotificationARNs": [],
  };
  const list = (value: Value | undefined): Value[] => {
    if (Array.isArray(value)) return value;
    return value !== undefined && isUnknown(value) ? [value] : fail("a function needs a list here");
  };
  const text = (value: Value | undefined): string =>
    typeof value === "object" || value === undefined ? fail("a function needs text here") : String(value);
  const isMade = (body: Value | undefined): boolean => {
    const name = entry(body, "Condition");
    return name === undefined || truth({ Condition: name });
  };
  const truth = (value: Value): boolean => {
    const result = resolve(value);
    return typeof result === "boolean" ? result : fail("a condition is neither true nor false");
  };

  const resourceOf = (name: string) => {
    const body = entry(template.Resources, name);
    if (!body || !isMade(body)) fail(`${name} is referred to, but does not exist`);
    const type = String(entry(body, "Type"));
    const property = (key: string): Value | undefined => resolve(entry(entry(body, "Properties"), key));
    const values = Object.fromEntries([...namingProperties(type), "Path"].map((key) => [key, property(key)]));
    const generated = `${pseudo["AWS::StackName"]}-${name}-${hashOf([path, name, setting.values]).slice(0, 12)}`;
    return { type, property, ...namesOf(type, values, generated.toLowerCase(), setting) };
  };
  const reference = (name: string): Value | undefined => {
    if (name === "AWS::NoValue" || Object.hasOwn(pseudo, name)) return pseudo[name];
    const parameter = entry(template.Parameters, name);
    if (!parameter) return resourceOf(name).id;
    const type = String(entry(parameter, "Type"));
    const value = entry(setting.values, name) ?? entry(parameter, "Default") ?? fail(`parameter ${name} has no value`);
    const actual = type.startsWith("AWS::SSM::Parameter::Value")
      ? (entry(setting.given, value) ?? unknown(name))
      : value;
    return type.includes("List") ? String(actual).split(/\s*,\s*/) : String(actual);
  };
  /** The value of `Resource.Attribute`. */
  const dotted = (whole: string): Value => {
    const [name = "", ...parts] = whole.split(".");
    const resource = resourceOf(name);
    const key = parts.join(".");
    if (/^(Topic|Policy)?Arn$/.test(key)) return resource.arn;
    if (/^(Id|GroupId|KeyId|QueueUrl)$/.test(key)) return resource.id;
    if (/^(Queue|Topic)Name$/.test(key)) return resource.name;
    const written = resource.property(key === "Endpoint.Port" ? "Port" : key);
    return written ?? unknown(`${name}.${key}`);
  };

  const functions: Record<string, (argument: Value) => Value | undefined> = {
    Ref: (name) => reference(text(name)),
    "Fn::GetAtt": (parts) => dotted([parts].flat().map(text).join(".")),
    "Fn::Sub": (argument) => {
      const [pattern, own] = [argument].flat();
      return text(pattern).replace(/\$\{([^}]*)\}/g, (_, name: string) =>
        name.startsWith("!")
          ? `\${${name.slice(1)}}`
          : text(entry(own, name) ?? (name.includes(".") ? dotted(name) : reference(name))),
      );
    },
    "Fn::Join": (argument) => {
      const [separator, items] = list(argument);
      return list(items).map(text).join(text(separator));
    },
    "Fn::Split": (argument) => {
      const [separator, whole] = list(argument).map(text);
      return isUnknown(whole) ? unknown("part") : text(whole).split(text(separator));
    },
    "Fn::Select": (argument) => {
      const [index, items] = list(argument);
      return isUnknown(items) ? items : (list(items)[Number(index)] ?? fail("Fn::Select is out of range"));
    },
    "Fn::FindInMap": (keys) =>
      resolve(list(keys).reduce(entry, template.Mappings)) ?? fail("Fn::FindInMap finds nothing"),
    "Fn::ImportValue": (name) => entry(exports, name) ?? fail(`no stack exports ${name}`),
    "Fn::Base64": (value) => (isUnknown(value) ? value : Buffer.from(text(value)).toString("base64")),
    "Fn::GetAZs": () => [..."abc"].map((zone) => setting.region + zone),
    "Fn::Cidr": () => unknown("Fn::Cidr"),
    "Fn::Equals": (pair) => {
      const [left, right] = list(pair);
      return list(pair).some(isUnknown) ? unknown("condition") : String(left) === String(right);
    },
    "Fn::And": (parts) => list(parts).every(truth),
    "Fn::Or": (parts) => list(parts).some(truth),
    "Fn::Not": (parts) => !list(parts).every(truth),
  };

  let steps = 0;
  let depth = 0;
  function resolve(value: Value | undefined): Value | undefined {
    if (typeof value !== "object" || value === null) return value;
    if (++steps > MAX_STEPS || ++depth > MAX_DEPTH) fail("references form a cycle, or are too many");
    const result = Array.isArray(value)
      ? value.map(resolve).filter((item) => item !== undefined)
      : resolveMapping(value);
    if (typeof result === "string" && result.length > MAX_CHARACTERS) fail("a text is too long");
    depth--;
    return result;
  }
  function resolveMapping(value: Mapping): Value | undefined {
    const entries = Object.entries(value);
    const [key = "", argument = null] = entries[0] ?? [];
    if (entries.length === 1) {
      if (key === "Fn::If") {
        const [condition, ifTrue, ifFalse] = list(argument);
        return resolve(truth({ Condition: text(condition) }) ? ifTrue : ifFalse);
      }
      if (key === "Condition" && typeof argument === "string")
        return truth(entry(template.Conditions, argument) ?? fail(`there is no condition ${argument}`));
      const evaluate = Object.hasOwn(functions, key) ? functions[key] : undefined;
      if (evaluate) return evaluate(resolve(argument) ?? null);
    }
    const call = Object.keys(value).find((name) => name.startsWith("Fn::"));
    if (call) fail(`${call} is not evaluated here`);
    return Object.fromEntries(
      entries.map(([name, item]) => [name, resolve(item)]).filter(([, item]) => item !== undefined),
    );
  }

  const made = (section: Value | undefined) =>
    Object.entries(isMapping(section) ? section : {}).filter(([, body]) => isMade(body));
  const resources = made(template.Resources).map(([address, body]): DeployedResource => {
    const { type, id, arn } = resourceOf(address);
    const values = resolve(entry(body, "Properties"));
    return { address, type, id, arn, values: isMapping(values) ? values : {} };
  });
  const outputs = made(template.Outputs).map(([name, body]) => {
    const value = resolve(entry(body, "Value"));
    const exported = resolve(entry(entry(body, "Export"), "Name"));
    if (exported) exports[text(exported)] = text(value);
    return [name, value];
  });
  return [
    ...resources,
    { address: `${pseudo["AWS::StackName"]}.Outputs`, type: "Outputs", values: Object.fromEntries(outputs) },
  ];
}
