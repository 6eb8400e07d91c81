import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { componentsOf } from "../../src/catalogue/components.ts";
import { kindOf, roleOf } from "../../src/catalogue/kinds.ts";
import { parseArtifact } from "../../src/formats/parse.ts";

const block = (address, ...lines) => `resource "${address.replace(".", '" "')}" {\n${lines.join("\n")}\n}\n`;
const described = (resources) =>
  componentsOf(resources).map(({ addresses, isOrphan }) => `${isOrphan ? "orphan " : ""}${addresses.join(" ")}`);

async function parsed(source) {
  const files = Object.entries(typeof source === "string" ? { main: source } : source);
  const { template } = await parseArtifact(files.map(([path, text]) => ({ path, text })));
  return template.resources;
}
const components = async (...blocks) => described(await parsed(blocks.join("")));

describe("in Terraform", () => {
  it("a part finds its owner by an expression, a local, a data block or a name", async () => {
    const found = await components(
      block("aws_s3_bucket.a"),
      block("aws_s3_bucket.b", 'bucket = "site"'),
      "locals {\n id = aws_s3_bucket.a.id\n}\n",
      'data "aws_s3_bucket" "d" {\n bucket = local.id\n}\n',
      block("aws_s3_bucket_acl.b", "bucket = data.aws_s3_bucket.d.id # not aws_s3_bucket.b"),
      block("aws_s3_bucket_policy.a", 'bucket = "site"'),
      block("aws_s3_bucket_versioning.a", 'bucket = "elsewhere"'),
    );
    expect(found).toEqual([
      "aws_s3_bucket.a aws_s3_bucket_acl.b",
      "aws_s3_bucket.b aws_s3_bucket_policy.a",
      "orphan aws_s3_bucket_versioning.a",
    ]);
  });

  it("a rule joins its own group, and not its source", async () => {
    const found = await components(
      block("aws_security_group.a"),
      block("aws_security_group.b"),
      block(
        "aws_vpc_security_group_ingress_rule.r",
        "referenced_security_group_id = aws_security_group.a.id",
        "security_group_id = aws_security_group.b.id",
      ),
    );
    expect(found).toEqual(["aws_security_group.a", "aws_security_group.b aws_vpc_security_group_ingress_rule.r"]);
  });

  it("a policy joins one of its roles, or is built alone", async () => {
    const found = await components(
      block("aws_iam_role.a", "managed_policy_arns = [aws_iam_policy.shared.arn]"),
      block("aws_iam_role.b", "managed_policy_arns = [aws_iam_policy.shared.arn]"),
      block("aws_iam_role_policy_attachment.b", "role = aws_iam_role.b.name", "policy_arn = aws_iam_policy.own.arn"),
      ...["shared", "own", "alone"].map((name) => block(`aws_iam_policy.${name}`)),
    );
    expect(found).toEqual([
      "aws_iam_role.a aws_iam_policy.shared",
      "aws_iam_role.b aws_iam_role_policy_attachment.b aws_iam_policy.own",
      "aws_iam_policy.alone",
    ]);
  });

  it("wiring builds no database", async () => {
    expect(await components(block("aws_db_subnet_group.g"))).toEqual(["orphan aws_db_subnet_group.g"]);
  });

  it("references cross a local module, and survive a cycle of locals", async () => {
    const resources = await parsed({
      "main.tf": `module "m" {\n source = "./m"\n}\nlocals {\n a = [local.b, module.m.id]\n b = local.a\n}\n${block("aws_s3_bucket_acl.x", "bucket = local.b")}`,
      "m/main.tf": `${block("aws_s3_bucket.x")}output "id" {\n value = aws_s3_bucket.x.id\n}\n`,
    });
    expect(described(resources)).toEqual(["module.m.aws_s3_bucket.x aws_s3_bucket_acl.x"]);
  });
});

it("follows CloudFormation's functions and names", async () => {
  const found = await components(`Resources:
  A: {Type: AWS::IAM::Role}
  B: {Type: AWS::IAM::Role, Properties: {RoleName: app}}
  P: {Type: AWS::IAM::Policy, Properties: {Roles: [app]}}
  Q: {Type: AWS::IAM::RolePolicy, Properties: {RoleName: !Sub "\${A}"}}
  C: {Type: AWS::RDS::DBCluster}
  I: {Type: AWS::RDS::DBInstance, Properties: {DBClusterIdentifier: !Ref C}}
  J: {Type: AWS::RDS::DBInstance}
  G: {Type: AWS::EC2::SecurityGroup}
  R: {Type: AWS::EC2::SecurityGroupIngress, Properties: {GroupId: !GetAtt G.GroupId}}
`);
  expect(found.map((line) => line.replace(/AWS::\S+\./g, ""))).toEqual(["A Q", "B P", "C I", "J", "G R"]);
});

it("follows ARM's nesting, names and ids", async () => {
  const type = "Microsoft.Sql/servers";
  const resources = await parsed(
    JSON.stringify({
      $schema: "deploymentTemplate.json",
      variables: { server: `[resourceId('${type}', parameters('b'))]` },
      resources: [
        { type, name: "sql1", resources: [{ type: "databases", name: "inner" }] },
        { type, name: "[parameters('b')]" },
        { type: `${type}/firewallRules`, name: "[concat(parameters('b'), '/all')]" },
        { type: `${type}/firewallRules`, name: "sql10/all" },
        { type: "Microsoft.Network/privateEndpoints", name: "e", properties: { to: "[variables('server')]" } },
      ],
    }),
  );
  expect(described(resources).map((line) => line.replaceAll(type, ""))).toEqual([
    ".sql1 /databases.inner",
    ".[parameters('b')] /firewallRules.[concat(parameters('b'), '/all')]",
    "orphan /firewallRules.sql10/all",
    "Microsoft.Network/privateEndpoints.e",
  ]);
  expect(resources.at(-1).references).toEqual([`${type}.[parameters('b')]`]);
});

it("follows a Kubernetes binding to the role of its own namespace", async () => {
  const object = (kind, namespace, rest = "") =>
    `apiVersion: v1\nkind: ${kind}\nmetadata: {name: r, namespace: ${namespace}}\n${rest}\n---\n`;
  const found = await components(
    object("Role", "a"),
    object("Role", "b"),
    object("RoleBinding", "b", "roleRef: {kind: Role, name: r}"),
  );
  expect(found).toEqual(["Role.a.r", "Role.b.r RoleBinding.b.r"]);
});

it("gives a part without references to the only owner, and makes no guess among several", () => {
  const stored = (...addresses) => described(addresses.map((address) => ({ address, type: address.split(".")[0] })));
  expect(stored("aws_iam_policy.p", "aws_iam_role.a")).toEqual(["aws_iam_role.a aws_iam_policy.p"]);
  expect(stored("aws_iam_policy.a", "aws_iam_role.a", "aws_iam_role.b")).toEqual([
    "aws_iam_role.a",
    "aws_iam_role.b",
    "orphan aws_iam_policy.a",
  ]);
});

it("puts every resource in exactly one component of its kind, with each owner first in its own", () => {
  const type = fc.constantFrom("aws_iam_role", "aws_iam_policy", "aws_iam_role_policy", "aws_s3_bucket_acl", "other");
  const drawn = fc.array(fc.record({ type, references: fc.array(fc.nat(9).map(String), { maxLength: 3 }) }));
  const property = fc.property(drawn, fc.boolean(), (all, isOld) => {
    const resources = all.map(({ type, references }, index) => ({
      type,
      address: String(index),
      references: isOld ? undefined : references,
    }));
    const found = componentsOf(resources);
    expect(found.flatMap(({ addresses }) => addresses).sort()).toEqual(resources.map(({ address }) => address).sort());
    for (const { kind, addresses, isOrphan } of found) {
      const types = addresses.map((address) => resources[address].type);
      expect(new Set(types.map(kindOf))).toEqual(new Set([kind]));
      expect(types.slice(isOrphan ? 0 : 1).map(roleOf)).not.toContain("owner");
      if (!isOrphan) expect(roleOf(types.at(0))).not.toBe("part");
    }
  });
  fc.assert(property, { seed: 1 });
});
