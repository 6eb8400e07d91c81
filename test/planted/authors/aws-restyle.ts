import {
  addPart,
  attributeOf,
  type Block,
  block,
  moveInside,
  nameOf,
  nested,
  partsOf,
  pick,
  quoted,
  remove,
  resources,
  set,
  typeOf,
} from "./hcl.ts";

export const RULE_TYPES = [
  "aws_vpc_security_group_ingress_rule",
  "aws_vpc_security_group_egress_rule",
  "aws_security_group_rule",
];

/** An argument of a separate rule, and the list that holds it in an inline one. */
const PEERS = {
  cidr_ipv4: "cidr_blocks",
  cidr_ipv6: "ipv6_cidr_blocks",
  prefix_list_id: "prefix_list_ids",
  referenced_security_group_id: "security_groups",
  source_security_group_id: "security_groups",
};

/** Separate rules, policies and bucket settings go inside their owners. Inline firewall rules come out. */
export function restyle(file: Block): void {
  for (const group of resources(file, "aws_security_group")) {
    if (nested(group, "ingress", "egress").length > 0) moveRulesOut(file, group);
    else moveRulesIn(file, group);
  }
  for (const role of resources(file, "aws_iam_role")) movePoliciesIn(file, role);
  for (const bucket of resources(file, "aws_s3_bucket")) moveSettingsIn(file, bucket);
}

function moveRulesIn(file: Block, group: Block): void {
  const rules = partsOf(file, group, "security_group_id", ...RULE_TYPES);
  moveInside(file, group, rules, "security_group_id", (rule) => {
    const { type = typeOf(rule), ip_protocol, protocol = ip_protocol } = rule.attributes;
    const inline = block(type.includes("ingress") ? "ingress" : "egress", { protocol, from_port: "0", to_port: "0" });
    set(inline, pick(rule, "from_port", "to_port", "description", "self", ...Object.values(PEERS)));
    for (const [single, list] of Object.entries(PEERS)) {
      if (single in rule.attributes) inline.attributes[list] = `[${rule.attributes[single]}]`;
    }
    group.blocks.push(inline);
  });
}

function moveRulesOut(file: Block, group: Block): void {
  const rules = nested(group, "ingress", "egress");
  // A separate rule names one group, where an inline one has a list.
  if (rules.some(({ attributes }) => attributes.security_groups?.includes(","))) return;
  for (const [index, { keyword, attributes }] of rules.entries()) {
    const { security_groups, ...rest } = attributes;
    const rule = addPart(file, group, `aws_security_group_rule.${nameOf(group)}_${index}`, {
      type: quoted(keyword),
      security_group_id: attributeOf(group, "id"),
      ...rest,
    });
    if (security_groups) set(rule, { source_security_group_id: security_groups.slice(1, -1).trim() });
  }
  remove(group, rules);
}

function movePoliciesIn(file: Block, role: Block): void {
  moveInside(file, role, partsOf(file, role, "role", "aws_iam_role_policy"), "role", (policy) => {
    role.blocks.push(block("inline_policy", { name: quoted(nameOf(policy)), ...pick(policy, "name", "policy") }));
  });
  const arns: string[] = [];
  moveInside(file, role, partsOf(file, role, "role", "aws_iam_role_policy_attachment"), "role", (attachment) => {
    arns.push(attachment.attributes.policy_arn);
  });
  if (arns.length > 0) set(role, { managed_policy_arns: `[${arns.join(", ")}]` });
}

function moveSettingsIn(file: Block, bucket: Block): void {
  const move = (type: string, write: (part: Block) => void, fits = (_: Block) => true): void =>
    moveInside(file, bucket, partsOf(file, bucket, "bucket", type).filter(fits), "bucket", write);
  move("aws_s3_bucket_policy", (policy) => set(bucket, pick(policy, "policy")));
  move(
    "aws_s3_bucket_acl",
    (acl) => set(bucket, pick(acl, "acl")),
    ({ attributes }) => "acl" in attributes,
  );
  move("aws_s3_bucket_server_side_encryption_configuration", ({ blocks }) => {
    bucket.blocks.push(block("server_side_encryption_configuration", {}, blocks));
  });
  move("aws_s3_bucket_versioning", (versioning) => {
    const [{ attributes }] = nested(versioning, "versioning_configuration");
    bucket.blocks.push(block("versioning", { enabled: String(attributes.status === '"Enabled"') }));
  });
}
