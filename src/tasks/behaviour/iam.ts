import { distinct } from "../../base/collections.ts";
import { isMapping, type Mapping, type Value } from "../../formats/template.ts";
import { covers, names, type Request } from "./iam-statement.ts";
import {
  type Answer,
  all,
  any,
  at,
  type DeployedResource,
  equal,
  fromJson,
  isUnknown,
  not,
  unknown,
  type World,
} from "./world.ts";

/** `identity`, `boundary`, or the service whose resource the policy guards. */
type Kind = string;

/** Types, the kind of policy, where its documents or their ARNs stand, and what holds it if not the resource itself. */
const POLICIES: [types: string, kind: Kind, documents: string, holders?: string][] = [
  ["aws_iam_role AWS::IAM::Role", "iam", "assume_role_policy|AssumeRolePolicyDocument"],
  ["aws_iam_role", "identity", "inline_policy.policy|managed_policy_arns"],
  ["AWS::IAM::Role", "identity", "Policies.PolicyDocument|ManagedPolicyArns"],
  ["aws_iam_role AWS::IAM::Role", "boundary", "permissions_boundary|PermissionsBoundary"],
  ["aws_iam_role_policy AWS::IAM::RolePolicy", "identity", "policy|PolicyDocument", "role|RoleName"],
  ["aws_iam_role_policy_attachment aws_iam_policy_attachment", "identity", "policy_arn", "role|roles"],
  ["aws_iam_policy AWS::IAM::Policy AWS::IAM::ManagedPolicy", "identity", "PolicyDocument", "Roles"],
  ["aws_s3_bucket", "s3", "policy"],
  ["aws_s3_bucket_policy AWS::S3::BucketPolicy", "s3", "policy|PolicyDocument", "bucket|Bucket"],
  ["aws_sqs_queue", "sqs", "policy"],
  ["aws_sqs_queue_policy AWS::SQS::QueuePolicy", "sqs", "policy|PolicyDocument", "queue_url|Queues"],
  ["AWS::SQS::QueueInlinePolicy", "sqs", "PolicyDocument", "Queue"],
  ["aws_sns_topic", "sns", "policy"],
  ["aws_sns_topic_policy AWS::SNS::TopicPolicy", "sns", "policy|PolicyDocument", "arn|Topics"],
  ["aws_kms_key AWS::KMS::Key", "kms", "policy|KeyPolicy"],
  ["aws_kms_key_policy", "kms", "policy", "key_id"],
  ["aws_secretsmanager_secret", "secretsmanager", "policy"],
  ["aws_secretsmanager_secret_policy", "secretsmanager", "policy", "secret_arn"],
  ["AWS::SecretsManager::ResourcePolicy", "secretsmanager", "ResourcePolicy", "SecretId"],
  ["AWS::ECR::Repository", "ecr", "RepositoryPolicyText"],
  ["aws_ecr_repository_policy", "ecr", "policy", "repository"],
];
export const POLICY_TYPES: string[] = POLICIES.flatMap(([types, , , holders]) => (holders ? types.split(" ") : []));

function documentsOf(world: World, holder: DeployedResource | undefined, kind: Kind): Value[] {
  if (!holder) return [];
  const resolved = (document: Value): Value => {
    if (!String(document).startsWith("arn:")) return fromJson(document);
    const managed = at(world.resources.find(({ arn }) => arn === document)?.values, "policy|PolicyDocument");
    return fromJson(managed[0] ?? world.given[String(document)] ?? unknown(String(document)));
  };
  return POLICIES.filter(([, own]) => own === kind).flatMap(([types, , documents, holders]) =>
    world.resources
      .filter(({ type }) => types.split(" ").includes(type))
      .flatMap((resource) => {
        const named = holders ? at(resource.values, holders) : [];
        const isHeld = holders ? named.some((name) => name === holder.id || name === holder.arn) : resource === holder;
        if (isHeld) return at(resource.values, documents).map(resolved);
        return named.filter(isUnknown);
      }),
  );
}

/** Those of every policy that something holds. */
export function statementsOf(world: World): Value[] {
  const kinds = distinct(POLICIES.map(([, kind]) => kind));
  const holders = world.resources.filter(({ arn }) => arn);
  return at(
    holders.flatMap((resource) => kinds.flatMap((kind) => documentsOf(world, resource, kind))),
    "Statement",
  );
}

/** Is there a statement with this effect of which `test` holds? */
function says(documents: Value[], effect: string, test: (statement: Value) => Answer): Answer {
  const ofStatement = (statement: Value): Answer => {
    if (!isMapping(statement)) return undefined;
    const isValid = statement.Effect === "Allow" || statement.Effect === "Deny";
    return all([isValid ? equal(statement.Effect, effect) : undefined, test(statement)]);
  };
  return any(documents.flatMap((one) => (isMapping(one) ? at(one, "Statement").map(ofStatement) : undefined)));
}

/**
 * AWS's policy evaluation logic for one account with no organisation above it. Another account is taken to allow
 * whatever it can: its principals have every permission, and its resources admit ours.
 */
export function iamAllows(world: World, principal: string, action: string, resource: string, keys: Mapping): Answer {
  const accountOf = (arn: Value | undefined): string | undefined => String(arn).split(":")[4] || undefined;
  const account = principal.includes(":oidc-provider/") ? undefined : accountOf(principal);
  const role = world.resources.find(({ arn }) => arn === principal);
  const target = world.resources.find(
    ({ arn }) => arn && (arn === resource || (!accountOf(arn) && resource.startsWith(`${arn}/`))),
  );
  const stated = Object.fromEntries(Object.entries(keys).map(([key, value]) => [key.toLowerCase(), value]));
  const context = {
    "aws:securetransport": "true",
    "aws:requestedregion": world.region,
    "aws:principalarn": account ? principal : null,
    "aws:principalaccount": account ?? null,
    "aws:principalisawsservice": String(/^[\w.-]+\.amazonaws\.com$/.test(principal)),
    "aws:resourceaccount": target ? world.account : accountOf(resource),
    "aws:sourceaccount": accountOf(stated["aws:sourcearn"]),
    ...stated,
  };
  const request: Request = { principal, action, resource, context };
  const service = resource.split(":")[2] ?? "";
  const root = account ? [account, `arn:aws:iam::${account}:root`] : [];

  const identity = documentsOf(world, role, "identity");
  const boundary = documentsOf(world, role, "boundary");
  const written = documentsOf(world, target, service);
  // A resource has one policy. Of two, the one that is deployed last wins.
  const guard = written.length > 1 ? [unknown("policy")] : written;
  const own = (statement: Value): Answer => covers(statement, request, false);
  const guarding = (effect: string, candidates: string[]): Answer =>
    says(guard, effect, (one) => all([names(one, candidates), covers(one, request, service === "iam")]));

  const denied = any([says([...identity, ...boundary], "Deny", own), guarding("Deny", [principal, ...root])]);
  const directly = guarding("Allow", [principal]);
  const delegated = guarding("Allow", root);
  if (account !== world.account) return all([not(denied), target ? any([directly, delegated]) : undefined]);
  const needsGuard = guard.length > 0 && (service === "kms" || /^sts:/i.test(action));
  const granted = any([directly, all([says(identity, "Allow", own), !needsGuard || delegated])]);
  // A policy that admits everybody admits the role's session too, and no boundary limits a grant to a session.
  const bounded = boundary.length === 0 || any([says(boundary, "Allow", own), guarding("Allow", [])]);
  return all([not(denied), granted, bounded]);
}
