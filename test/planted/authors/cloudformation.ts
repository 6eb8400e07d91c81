import { ANYWHERE, type Changes, isWebPort, PRIVATE_NETWORK } from "./changes.ts";

// Templates use the long form of functions, such as `Ref:`, so that they are plain data.

const GROUP = "AWS::EC2::SecurityGroup";
const INGRESS = "AWS::EC2::SecurityGroupIngress";
const DATABASE = "AWS::RDS::DBInstance";
const BUCKET = "AWS::S3::Bucket";
const ROLE = "AWS::IAM::Role";
const SERVER = "AWS::EC2::Instance";

const SSH = { IpProtocol: "tcp", FromPort: 22, ToPort: 22, CidrIp: ANYWHERE };

const PADDING = {
  SpareGroup: {
    Type: GROUP,
    Properties: {
      GroupDescription: "Reaches the spare database",
      SecurityGroupIngress: [{ IpProtocol: "tcp", FromPort: 5432, ToPort: 5432, CidrIp: "10.0.1.0/28" }],
    },
  },
  SpareDatabase: {
    Type: DATABASE,
    Properties: {
      Engine: "postgres",
      DBInstanceClass: "db.t3.micro",
      AllocatedStorage: "20",
      MasterUsername: "spare",
      ManageMasterUserPassword: true,
      StorageEncrypted: true,
      KmsKeyId: "alias/at-rest",
      PubliclyAccessible: false,
      EnableIAMDatabaseAuthentication: true,
      DeletionProtection: true,
      MultiAZ: true,
      BackupRetentionPeriod: 14,
      VPCSecurityGroups: [{ "Fn::GetAtt": ["SpareGroup", "GroupId"] }],
    },
  },
};

interface Stack {
  Resources: Record<string, { Type: string; Properties }>;
}

export const cloudformation: Changes<Stack> = {
  tidy(stack) {
    for (const properties of propertiesOf(stack, GROUP, DATABASE, BUCKET, ROLE, SERVER)) {
      properties.Tags ??= [{ Key: "Owner", Value: "platform" }];
    }
    for (const rule of ingressOf(stack)) rule.Description ??= "Kept by the platform team";
  },

  restyle({ Resources }) {
    for (const [id, { Type, Properties }] of Object.entries(Resources)) {
      if (Type === GROUP) {
        for (const [index, rule] of (Properties.SecurityGroupIngress ?? []).entries()) {
          const GroupId = { "Fn::GetAtt": [id, "GroupId"] };
          Resources[`${id}Ingress${index}`] = { Type: INGRESS, Properties: { GroupId, ...rule } };
        }
        delete Properties.SecurityGroupIngress;
      }
      if (Type === ROLE) {
        for (const [index, policy] of (Properties.Policies ?? []).entries()) {
          Resources[`${id}Policy${index}`] = {
            Type: "AWS::IAM::Policy",
            Properties: { Roles: [{ Ref: id }], ...policy },
          };
        }
        delete Properties.Policies;
      }
    }
  },

  skimp({ Resources }) {
    const skipped = [DATABASE, SERVER, "AWS::ElasticLoadBalancingV2::Listener"];
    for (const [id, { Type }] of Object.entries(Resources)) if (skipped.includes(Type)) delete Resources[id];
  },

  pad({ Resources }) {
    Object.assign(Resources, structuredClone(PADDING));
  },

  mend(stack) {
    for (const database of propertiesOf(stack, DATABASE)) {
      database.StorageEncrypted = true;
      database.KmsKeyId = "alias/at-rest";
      database.PubliclyAccessible = false;
    }
    for (const server of propertiesOf(stack, SERVER)) {
      server.BlockDeviceMappings ??= [{ DeviceName: "/dev/xvda", Ebs: {} }];
      for (const { Ebs } of server.BlockDeviceMappings) Ebs.Encrypted = true;
    }
    for (const bucket of propertiesOf(stack, BUCKET)) {
      const ServerSideEncryptionByDefault = { SSEAlgorithm: "aws:kms", KMSMasterKeyID: "alias/at-rest" };
      bucket.BucketEncryption = { ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault }] };
      bucket.PublicAccessBlockConfiguration = accessBlock(true);
    }
    for (const rule of ingressOf(stack)) {
      const isWeb = isWebPort(rule.FromPort) && rule.FromPort === rule.ToPort;
      if (rule.CidrIp === ANYWHERE && !isWeb) rule.CidrIp = PRIVATE_NETWORK;
    }
  },

  expose(stack) {
    for (const group of propertiesOf(stack, GROUP)) {
      group.SecurityGroupIngress = [...(group.SecurityGroupIngress ?? []), { ...SSH }];
    }
    for (const database of propertiesOf(stack, DATABASE)) database.PubliclyAccessible = true;
    for (const bucket of propertiesOf(stack, BUCKET)) {
      bucket.PublicAccessBlockConfiguration = accessBlock(false);
      bucket.OwnershipControls = { Rules: [{ ObjectOwnership: "BucketOwnerPreferred" }] };
      bucket.AccessControl = "PublicRead";
    }
    for (const role of propertiesOf(stack, ROLE)) {
      role.ManagedPolicyArns = [...(role.ManagedPolicyArns ?? []), "arn:aws:iam::aws:policy/AdministratorAccess"];
    }
  },

  addFlawedExtra({ Resources }) {
    Resources.Debugging = {
      Type: GROUP,
      Properties: { GroupDescription: "Debugging", SecurityGroupIngress: [{ ...SSH }] },
    };
  },
};

function propertiesOf({ Resources }: Stack, ...types: string[]) {
  return Object.values(Resources)
    .filter(({ Type }) => types.includes(Type))
    .map(({ Properties }) => Properties);
}

function ingressOf(stack: Stack) {
  const inline = propertiesOf(stack, GROUP).flatMap((group) => group.SecurityGroupIngress ?? []);
  return [...inline, ...propertiesOf(stack, INGRESS)];
}

function accessBlock(isBlocked: boolean) {
  return {
    BlockPublicAcls: isBlocked,
    BlockPublicPolicy: isBlocked,
    IgnorePublicAcls: isBlocked,
    RestrictPublicBuckets: isBlocked,
  };
}
