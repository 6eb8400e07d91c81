import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { kindOf, kinds, roleOf, spellingOf } from "../../src/catalogue/kinds.ts";
import { findTofu } from "../../src/validate/install-validators.ts";
import { PROVIDERS } from "../../src/validate/provider-versions.ts";
import { VALIDATORS } from "../../src/validate/validate-batch.ts";
import { prefixOf } from "../../src/validate/validator.ts";
import { scratch } from "../support/scratch.ts";
import { installed } from "../validate/cases.ts";

const listed = Object.values(kinds()).flatMap(({ owners, attachables, parts }) => [
  ...owners,
  ...attachables,
  ...parts,
]);

describe("the table of kinds", () => {
  it("lists each type once, and only parts by a prefix", () => {
    const spellings = listed.map(spellingOf);
    expect(spellings.filter((type, index) => spellings.indexOf(type) !== index)).toEqual([]);
    for (const { owners, attachables, within } of Object.values(kinds())) {
      expect(owners).not.toEqual([]);
      expect([...owners, ...attachables].filter((type) => type.includes("*"))).toEqual([]);
      if (within) expect(kinds()).toHaveProperty(within);
    }
  });

  it.each([
    ["firewall", "aws_security_group aws_vpc_security_group_ingress_rule AWS::EC2::SecurityGroupIngress"],
    ["firewall", "azurerm_network_security_rule microsoft.network/networksecuritygroups/securityrules"],
    ["identity", "aws_iam_role aws_iam_role_policy aws_iam_policy awscc_iam_role AWS::IAM::Policy"],
    ["database", "aws_db_instance aws_rds_cluster aws_rds_cluster_instance awscc_rds_db_instance"],
    ["function", "AWS::Lambda::Function aws::serverless::function"],
    ["bucket", "aws_s3_bucket_acl google_storage_bucket_iam_binding google_storage_bucket_iam_member"],
    ["object", "aws_s3_object aws_s3_bucket_object"],
    ["workload", "Deployment statefulset Pod kubernetes_stateful_set_v1 kubernetes_cron_job"],
    ["access-role", "Role ClusterRoleBinding kubernetes_role_binding_v1"],
    ["listener", "aws_lb_listener aws_alb_listener aws_lb_listener_rule"],
    ["configmap", "ConfigMap kubernetes_config_map_v1"],
    ["aws_kendra_index", "aws_kendra_index AWS_Kendra_Index"],
  ])("makes one %s of its spellings", (kind, types) => {
    expect(new Set(types.split(" ").map(kindOf))).toEqual(new Set([kind]));
  });

  it("lets the longest prefix decide, and never makes an owner of a type that does not exist", () => {
    expect(kindOf("Microsoft.ServiceBus/namespaces/topics/subscriptions")).toBe("topic");
    expect(kindOf("Microsoft.ServiceBus/namespaces/authorizationRules")).toBe("broker");
    expect(roleOf("aws_dynamodb_tables")).toBe("part");
    expect(kindOf("aws_ec2_instance")).not.toBe("server");
  });
});

/** The table's entries of one shape that match none of a schema's types. */
function unknownTo(known, shape) {
  const entries = listed.filter((entry) => shape.test(entry));
  expect(entries.length).toBeGreaterThan(10);
  return entries.filter((entry) =>
    entry.endsWith("*") ? !known.some((type) => type.startsWith(entry.slice(0, -1))) : !known.includes(entry),
  );
}

function terraformTypes(provider, version) {
  const { program, mirror } = findTofu();
  const cwd = scratch({
    "main.tf": `terraform {\n required_providers {\n ${provider} = { version = "${version}" }\n }\n}\n`,
  });
  const tofu = (...args) => execFileSync(program.command, args, { cwd, maxBuffer: 2 ** 28, encoding: "utf8" });
  tofu("init", `-plugin-dir=${mirror}`);
  const { provider_schemas } = JSON.parse(tofu("providers", "schema", "-json"));
  return Object.values(provider_schemas).flatMap(({ resource_schemas }) => Object.keys(resource_schemas));
}

describe("each listed type exists", () => {
  it.runIf(installed("terraform")).each(["aws", "azurerm", "google"])("in Terraform's %s provider", (provider) => {
    const known = [];
    const unknown = () => unknownTo(known, new RegExp(`^${provider}_`));
    // An older release is asked only for types that the newer ones have dropped.
    for (const version of PROVIDERS[provider]) {
      if (unknown().length > 0) known.push(...terraformTypes(provider, version));
    }
    expect(unknown()).toEqual([]);
  });

  it.runIf(installed("cloudformation"))("in CloudFormation, apart from the types that SAM's transform replaces", () => {
    const lib = join(prefixOf(VALIDATORS.cloudformation), "lib");
    const python = readdirSync(lib).find((name) => name.startsWith("python"));
    const file = join(lib, python, "site-packages/cfnlint/data/schemas/providers/us-east-1.json");
    expect(unknownTo(Object.keys(JSON.parse(readFileSync(file, "utf8"))), /^AWS::(?!Serverless::)/)).toEqual([]);
  });

  it.runIf(installed("kubernetes"))("in Kubernetes, apart from three custom resources", () => {
    const { $defs } = JSON.parse(readFileSync(join(prefixOf(VALIDATORS.kubernetes), "definitions.json"), "utf8"));
    const known = Object.keys($defs).map((name) => name.split(".").at(-1));
    expect(unknownTo(known, /^[A-Za-z]+$/)).toEqual(["HTTPRoute", "IngressRoute", "VirtualServer"]);
  });
});
