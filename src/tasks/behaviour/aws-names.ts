import type { Mapping } from "../../formats/template.ts";
import { first, type Setting, unknown } from "./world.ts";

const HERE = "{region}:{account}";

/** Types, the property that names one, the end of its ARN, and its id if that is not its name. */
const NAMING: [types: string, property: string, arn: string, id?: string][] = [
  ["aws_s3_bucket AWS::S3::Bucket", "bucket|BucketName", "s3:::{name}"],
  ["aws_iam_role AWS::IAM::Role", "name|RoleName", "iam::{account}:role{path}{name}"],
  ["aws_iam_policy AWS::IAM::ManagedPolicy", "name|ManagedPolicyName", "iam::{account}:policy{path}{name}", "{arn}"],
  ["aws_iam_openid_connect_provider AWS::IAM::OIDCProvider", "url|Url", "iam::{account}:oidc-provider/{name}", "{arn}"],
  [
    "aws_sqs_queue AWS::SQS::Queue",
    "name|QueueName",
    `sqs:${HERE}:{name}`,
    "https://sqs.{region}.amazonaws.com/{account}/{name}",
  ],
  ["aws_sns_topic AWS::SNS::Topic", "name|TopicName", `sns:${HERE}:{name}`, "{arn}"],
  ["aws_kms_key AWS::KMS::Key", "key_id", `kms:${HERE}:key/{name}`],
  ["aws_kms_alias AWS::KMS::Alias", "name|AliasName", `kms:${HERE}:{name}`],
  ["aws_dynamodb_table AWS::DynamoDB::Table", "name|TableName", `dynamodb:${HERE}:table/{name}`],
  [
    "aws_secretsmanager_secret AWS::SecretsManager::Secret",
    "name|Name",
    `secretsmanager:${HERE}:secret:{name}-x7Kq2Z`,
    "{arn}",
  ],
  ["aws_ssm_parameter AWS::SSM::Parameter", "name|Name", `ssm:${HERE}:parameter/{name}`],
  ["aws_cloudwatch_log_group", "name", `logs:${HERE}:log-group:{name}`],
  ["AWS::Logs::LogGroup", "LogGroupName", `logs:${HERE}:log-group:{name}:*`],
  ["aws_lambda_function AWS::Lambda::Function", "function_name|FunctionName", `lambda:${HERE}:function:{name}`],
  [
    "aws_ecs_task_definition AWS::ECS::TaskDefinition",
    "family|Family",
    `ecs:${HERE}:task-definition/{name}:1`,
    "{arn}",
  ],
  ["aws_ecr_repository AWS::ECR::Repository", "name|RepositoryName", `ecr:${HERE}:repository/{name}`],
];

const namingOf = (type: string) => NAMING.find(([types]) => types.split(" ").includes(type));

/** The properties that decide a resource's id and ARN. The first is its name. */
export function namingProperties(type: string): string[] {
  const [, property] = namingOf(type) ?? [];
  return property?.split("|") ?? [];
}

/** What AWS would call a resource. `generated` serves where AWS would make up a name or id. */
export function namesOf(
  type: string,
  values: Mapping,
  generated: string,
  { account, region }: Setting,
): { name: string; id: string; arn: string } {
  const naming = namingOf(type);
  if (!naming) return { name: generated, id: generated, arn: unknown(`${generated}.arn`) };
  const [, property, pattern, id = "{name}"] = naming;
  const name = String(first(values, property) ?? `${first(values, "name_prefix|bucket_prefix") ?? ""}${generated}`);
  const path = String(first(values, "path|Path") ?? "/");
  const write = (text: string, parts: Record<string, string>): string =>
    text.replace(/\{(\w+)\}/g, (_, key) => ({ account, region, path, ...parts })[key as "path"]);
  const arn = write(`arn:aws:${pattern}`, { name: name.replace(/^(https:\/)?\//, "") });
  return { name, arn, id: write(id, { name, arn }) };
}
