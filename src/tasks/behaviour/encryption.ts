import { type Answer, type DeployedResource, equal, first, isUnknown, type World } from "./world.ts";

/** Types, the switch that turns encryption on if there is one, and where the key is named. */
const ENCRYPTION: [types: string, enabled: string, key: string][] = [
  ["aws_db_instance aws_rds_cluster", "storage_encrypted", "kms_key_id"],
  ["AWS::RDS::DBInstance AWS::RDS::DBCluster", "StorageEncrypted", "KmsKeyId"],
  [
    "aws_ebs_volume aws_efs_file_system AWS::EC2::Volume AWS::EFS::FileSystem",
    "encrypted|Encrypted",
    "kms_key_id|KmsKeyId",
  ],
  ["aws_dynamodb_table", "server_side_encryption.enabled", "server_side_encryption.kms_key_arn"],
  ["AWS::DynamoDB::Table", "SSESpecification.SSEEnabled", "SSESpecification.KMSMasterKeyId"],
  ["aws_sqs_queue aws_sns_topic AWS::SQS::Queue AWS::SNS::Topic", "", "kms_master_key_id|KmsMasterKeyId"],
  ["aws_cloudwatch_log_group AWS::Logs::LogGroup", "", "kms_key_id|KmsKeyId"],
];

/** Is a resource's data at rest encrypted with this key, whether it names the key by id, ARN or alias? */
export function encryptedWith({ resources }: World, { type, values }: DeployedResource, key: DeployedResource): Answer {
  const [, enabled, path] = ENCRYPTION.find(([types]) => types.split(" ").includes(type)) ?? [];
  if (!path) return undefined;
  const isOn = !enabled || equal(first(values, enabled), true);
  const written = first(values, path);
  const alias = resources.find(({ type, id, arn }) => /kms.*alias$/i.test(type) && (id === written || arn === written));
  const named = alias ? first(alias.values, "target_key_id|TargetKeyId") : written;
  return isOn && (isUnknown(named) ? undefined : named === key.id || named === key.arn);
}
