import { RULE_TYPES, restyle } from "./aws-restyle.ts";
import { TAGGABLE } from "./aws-taggable.ts";
import { ANYWHERE, type Changes, isWebPort, PRIVATE_NETWORK } from "./changes.ts";
import {
  addPart,
  addResource,
  attributeOf,
  type Block,
  block,
  ensureNested,
  leaveOut,
  nameOf,
  nested,
  parseHcl,
  partsOf,
  quoted,
  remove,
  resources,
  set,
  typeOf,
} from "./hcl.ts";

const DATABASES = [
  "aws_db_instance",
  "aws_rds_cluster",
  "aws_redshift_cluster",
  "aws_neptune_cluster",
  "aws_lightsail_database",
];
const SERVERS = ["aws_instance", "aws_lightsail_instance", "aws_launch_configuration", "aws_launch_template"];
const MAY_BE_PUBLIC = ["aws_db_instance", "aws_rds_cluster_instance", "aws_redshift_cluster", "aws_lightsail_database"];

const KEY = "aws_kms_key.at_rest.arn";

/** How each type that stores data is told to encrypt it: the path to a nested block, and the arguments there. */
const ENCRYPTION: Record<string, { within?: string[]; attributes: Record<string, string> }> = {
  aws_db_instance: { attributes: { storage_encrypted: "true", kms_key_id: KEY } },
  aws_rds_cluster: { attributes: { storage_encrypted: "true", kms_key_id: KEY } },
  aws_neptune_cluster: { attributes: { storage_encrypted: "true", kms_key_arn: KEY } },
  aws_redshift_cluster: { attributes: { encrypted: "true", kms_key_id: KEY } },
  aws_efs_file_system: { attributes: { encrypted: "true", kms_key_id: KEY } },
  aws_ebs_volume: { attributes: { encrypted: "true", kms_key_id: KEY } },
  aws_instance: { within: ["root_block_device"], attributes: { encrypted: "true" } },
  aws_launch_configuration: { within: ["root_block_device"], attributes: { encrypted: "true" } },
  aws_dynamodb_table: { within: ["server_side_encryption"], attributes: { enabled: "true", kms_key_arn: KEY } },
  aws_dax_cluster: { within: ["server_side_encryption"], attributes: { enabled: "true" } },
  aws_elasticsearch_domain: { within: ["encrypt_at_rest"], attributes: { enabled: "true", kms_key_id: KEY } },
  aws_opensearch_domain: { within: ["encrypt_at_rest"], attributes: { enabled: "true", kms_key_id: KEY } },
  aws_kinesis_stream: { attributes: { encryption_type: '"KMS"', kms_key_id: KEY } },
  aws_msk_cluster: { within: ["encryption_info"], attributes: { encryption_at_rest_kms_key_arn: KEY } },
  aws_sns_topic: { attributes: { kms_master_key_id: KEY } },
  aws_sqs_queue: { attributes: { kms_master_key_id: KEY } },
  aws_backup_vault: { attributes: { kms_key_arn: KEY } },
  aws_sagemaker_notebook_instance: { attributes: { kms_key_id: KEY } },
  aws_sagemaker_endpoint_configuration: { attributes: { kms_key_arn: KEY } },
  aws_kinesis_firehose_delivery_stream: {
    within: ["server_side_encryption"],
    attributes: { enabled: "true", key_type: '"CUSTOMER_MANAGED_CMK"', key_arn: KEY },
  },
};

const PADDING = await parseHcl(`
resource "aws_kms_key" "spare" {
  enable_key_rotation = true
}
resource "aws_security_group" "spare" {
  description = "Reaches the spare database"
  ingress {
    description = "PostgreSQL from one subnet"
    protocol    = "tcp"
    from_port   = 5432
    to_port     = 5432
    cidr_blocks = ["10.0.1.0/28"]
  }
}
resource "aws_db_instance" "spare" {
  engine                              = "postgres"
  instance_class                      = "db.t3.micro"
  allocated_storage                   = 20
  username                            = "spare"
  manage_master_user_password         = true
  storage_encrypted                   = true
  kms_key_id                          = aws_kms_key.spare.arn
  publicly_accessible                 = false
  iam_database_authentication_enabled = true
  deletion_protection                 = true
  multi_az                            = true
  backup_retention_period             = 14
  enabled_cloudwatch_logs_exports     = ["postgresql"]
  vpc_security_group_ids              = [aws_security_group.spare.id]
}`);

const SSH = { protocol: '"tcp"', from_port: "22", to_port: "22", cidr_blocks: `["${ANYWHERE}"]` };

export const aws: Changes<Block> = {
  tidy(file) {
    for (const { attributes } of resources(file, ...TAGGABLE)) {
      attributes.tags ??= '{ Name = "planted", Owner = "platform", Environment = "production" }';
    }
    const groups = resources(file, "aws_security_group");
    const inlineRules = groups.flatMap((group) => nested(group, "ingress", "egress"));
    for (const { attributes } of [...groups, ...inlineRules, ...resources(file, ...RULE_TYPES)]) {
      attributes.description ??= '"Kept by the platform team"';
    }
  },

  restyle,

  skimp(file) {
    leaveOut(file, [...DATABASES, ...SERVERS, "aws_lb_listener"]);
  },

  pad(file) {
    file.blocks.push(...structuredClone(PADDING.blocks));
  },

  mend(file) {
    encryptStorage(file);
    for (const database of resources(file, ...MAY_BE_PUBLIC)) set(database, { publicly_accessible: "false" });
    for (const bucket of resources(file, "aws_s3_bucket")) {
      blockPublicAccess(file, bucket, true);
      for (const { attributes } of [bucket, ...partsOf(file, bucket, "bucket", "aws_s3_bucket_acl")]) {
        if (attributes.acl) attributes.acl = attributes.acl.replace(/public-read(-write)?/, "private");
      }
    }
    closeIngress(file);
  },

  expose(file) {
    for (const group of resources(file, "aws_security_group")) openSsh(file, group);
    for (const database of resources(file, ...MAY_BE_PUBLIC)) set(database, { publicly_accessible: "true" });
    for (const bucket of resources(file, "aws_s3_bucket")) publish(file, bucket);
    for (const role of resources(file, "aws_iam_role")) {
      addPart(file, role, `aws_iam_role_policy_attachment.${nameOf(role)}_administrator`, {
        role: attributeOf(role, "name"),
        policy_arn: '"arn:aws:iam::aws:policy/AdministratorAccess"',
      });
    }
  },

  addFlawedExtra(file) {
    addResource(file, "aws_security_group.debugging", {}, [block("ingress", { ...SSH })]);
  },
};

function encryptStorage(file: Block): void {
  const stores = resources(file, ...Object.keys(ENCRYPTION));
  const buckets = resources(file, "aws_s3_bucket");
  if (stores.length + buckets.length === 0) return;
  addResource(file, "aws_kms_key.at_rest", { enable_key_rotation: "true" });
  for (const store of stores) {
    // A delivery stream that reads from another stream stores nothing, and may not have the setting.
    if (nested(store, "kinesis_source_configuration", "msk_source_configuration").length > 0) continue;
    const { within = [], attributes } = ENCRYPTION[typeOf(store)];
    set(within.reduce(ensureNested, store), attributes);
  }
  for (const bucket of buckets) {
    const encryption = ensureBucketPart(file, bucket, "aws_s3_bucket_server_side_encryption_configuration");
    const byDefault = ensureNested(ensureNested(encryption, "rule"), "apply_server_side_encryption_by_default");
    set(byDefault, { sse_algorithm: '"aws:kms"', kms_master_key_id: KEY });
  }
}

function closeIngress(file: Block): void {
  const rules = [
    ...resources(file, "aws_security_group").flatMap((group) => nested(group, "ingress")),
    ...resources(file, "aws_vpc_security_group_ingress_rule"),
    ...resources(file, "aws_security_group_rule").filter(({ attributes }) => attributes.type === '"ingress"'),
  ];
  for (const { attributes } of rules) {
    if (isWebPort(attributes.from_port) && attributes.from_port === attributes.to_port) continue;
    for (const [name, value] of Object.entries(attributes)) {
      attributes[name] = value.replace(ANYWHERE, PRIVATE_NETWORK).replace('"::/0"', '"fd00::/64"');
    }
  }
}

/** In the style of the group's other rules. */
function openSsh(file: Block, group: Block): void {
  if (nested(group, "ingress", "egress").length > 0) {
    group.blocks.push(block("ingress", { ...SSH }));
    return;
  }
  addPart(file, group, `aws_vpc_security_group_ingress_rule.${nameOf(group)}_ssh`, {
    security_group_id: attributeOf(group, "id"),
    ip_protocol: '"tcp"',
    from_port: "22",
    to_port: "22",
    cidr_ipv4: quoted(ANYWHERE),
  });
}

function publish(file: Block, bucket: Block): void {
  blockPublicAccess(file, bucket, false);
  const ownership = ensureBucketPart(file, bucket, "aws_s3_bucket_ownership_controls");
  set(ensureNested(ownership, "rule"), { object_ownership: '"BucketOwnerPreferred"' });
  const acl = "acl" in bucket.attributes ? bucket : ensureBucketPart(file, bucket, "aws_s3_bucket_acl");
  remove(acl, nested(acl, "access_control_policy"));
  if (!acl.attributes.acl?.includes("public-read")) set(acl, { acl: '"public-read"' });
}

function blockPublicAccess(file: Block, bucket: Block, isBlocked: boolean): void {
  set(ensureBucketPart(file, bucket, "aws_s3_bucket_public_access_block"), {
    block_public_acls: String(isBlocked),
    block_public_policy: String(isBlocked),
    ignore_public_acls: String(isBlocked),
    restrict_public_buckets: String(isBlocked),
  });
}

function ensureBucketPart(file: Block, bucket: Block, type: string): Block {
  const [existing] = partsOf(file, bucket, "bucket", type);
  return existing ?? addPart(file, bucket, `${type}.of_${nameOf(bucket)}`, { bucket: attributeOf(bucket, "id") });
}
