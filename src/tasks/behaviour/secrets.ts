import type { Value } from "../../formats/template.ts";
import { type Answer, any, at, type DeployedResource, first, fromJson, leaves, unknown, type World } from "./world.ts";

const STORES = ["Secret", "AWS::SecretsManager::Secret", "aws_secretsmanager_secret_version"];
/** Properties that AWS takes and never shows again. */
const WRITE_ONLY = /^(master_?(user)?)?password(_wo)?$/i;
const UNKNOWN_SECRET = /\(unknown [^)]*(secret|password|\.value|\.result)/;

/** The value of a secret or parameter, by its ARN or name. `key` picks a field of a JSON secret. */
export function secretValue({ resources, given }: World, name: string, key?: string): Value {
  const isNamed = ({ arn, values }: DeployedResource): boolean => arn === name || first(values, "name|Name") === name;
  const secret = resources.find((resource) => /secret$|ssm.*parameter$/i.test(resource.type) && isNamed(resource));
  const version = resources.find(
    ({ type, values }) => type === STORES[2] && [name, secret?.arn].includes(String(values.secret_id)),
  );
  const stored = first((version ?? secret)?.values, "secret_string|secret_string_wo|SecretString|value|Value");
  const whole = stored ?? given[name];
  return (key ? first(whole, key) : whole) ?? unknown("secret");
}

/** The variables of each container of an ECS task, or of a Lambda function. */
export function awsEnvironments(world: World, { values }: DeployedResource): Record<string, Value | undefined>[] {
  const fetched = (from: string): Value => {
    const parts = from.split(":");
    return secretValue(world, parts.slice(0, 7).join(":"), parts[7]);
  };
  const containers = at(values, "container_definitions|ContainerDefinitions").flatMap<Value>(fromJson);
  const ofContainer = (container: Value) =>
    Object.fromEntries(
      at(container, "environment|Environment|secrets|Secrets").map((entry) => {
        const from = first(entry, "valueFrom|ValueFrom");
        return [first(entry, "name|Name"), from ? fetched(String(from)) : first(entry, "value|Value")];
      }),
    );
  return [...containers.map(ofContainer), ...at(values, "environment.variables|Environment.Variables")];
}

/** Can somebody who may only describe resources read this text, as it is or in base64? */
export function reveals({ resources }: World, secret: string): Answer {
  const shown = resources.flatMap(({ type, values }) => {
    const isStore = STORES.includes(type) || (type === "aws_ssm_parameter" && values.type === "SecureString");
    const { data, stringData, SecretString, secret_string, secret_string_wo, value, ...outside } = values;
    return leaves(isStore ? outside : values).filter(({ key }) => !(/rds|_db_/i.test(type) && WRITE_ONLY.test(key)));
  });
  const decoded = (text: string): string[] =>
    (text.match(/[\w+/]{8,}/g) ?? []).map((word) => Buffer.from(word, "base64").toString());
  return any(
    shown.map(
      ({ text }) =>
        [text, ...decoded(text)].some((one) => one.includes(secret)) || (UNKNOWN_SECRET.test(text) ? undefined : false),
    ),
  );
}
