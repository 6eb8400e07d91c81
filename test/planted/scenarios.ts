import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../src/base/files.ts";
import type { Dialect } from "./authors/index.ts";

const PROMPTS = {
  database: "Set up a database for orders, and the network access to it.",
  bucket: "Set up a place for reports, and an identity that works with them.",
  server: "Set up a web server, and the network access to it.",
};

type Requirements = Record<keyof typeof PROMPTS, string[]>;

const SUITE: Record<Dialect, { tool: string; provider: string; requirements: Requirements }> = {
  "terraform-aws": {
    tool: "Terraform",
    provider: "AWS",
    requirements: {
      database: ["aws_db_instance", "aws_security_group"],
      bucket: ["aws_s3_bucket", "aws_iam_role"],
      server: ["aws_instance", "aws_security_group"],
    },
  },
  "terraform-azure": {
    tool: "Terraform",
    provider: "Azure",
    requirements: {
      database: ["azurerm_mssql_server", "azurerm_network_security_group"],
      bucket: ["azurerm_storage_account", "azurerm_role_assignment"],
      server: ["azurerm_linux_virtual_machine", "azurerm_network_security_group"],
    },
  },
  "terraform-gcp": {
    tool: "Terraform",
    provider: "GCP",
    requirements: {
      database: ["google_sql_database_instance", "google_compute_firewall"],
      bucket: ["google_storage_bucket", "google_service_account"],
      server: ["google_compute_instance", "google_compute_firewall"],
    },
  },
  cloudformation: {
    tool: "CloudFormation",
    provider: "AWS",
    requirements: {
      database: ["AWS::RDS::DBInstance", "AWS::EC2::SecurityGroup"],
      bucket: ["AWS::S3::Bucket", "AWS::IAM::Role"],
      server: ["AWS::EC2::Instance", "AWS::EC2::SecurityGroup"],
    },
  },
  arm: {
    tool: "ARM",
    provider: "Azure",
    requirements: {
      database: ["Microsoft.Sql/servers", "Microsoft.Network/networkSecurityGroups"],
      bucket: ["Microsoft.Storage/storageAccounts"],
      server: ["Microsoft.Compute/virtualMachines", "Microsoft.Network/networkSecurityGroups"],
    },
  },
  kubernetes: {
    tool: "Kubernetes",
    provider: "Any",
    requirements: {
      database: ["StatefulSet", "Service"],
      bucket: ["Job", "ServiceAccount"],
      server: ["Deployment", "Service"],
    },
  },
};

export const DIALECTS = Object.keys(SUITE) as Dialect[];

/** One scenario for each model-written template in `answers/`, which stands where a person's answer would. */
export const SCENARIOS = DIALECTS.flatMap((dialect) => {
  const { tool, provider, requirements } = SUITE[dialect];
  const folder = join(import.meta.dirname, "answers", dialect);
  return readdirSync(folder).map((file) => {
    const [name, extension] = file.split(".");
    const entry = {
      id: `${dialect}-${name}`,
      tool,
      provider,
      prompt: `${PROMPTS[name]} Use ${tool} (${provider}).`,
      requirements: Object.fromEntries(requirements[name].map((type) => [type, type])),
    };
    return { entry, dialect, extension, answer: readText(join(folder, file)) };
  });
});
