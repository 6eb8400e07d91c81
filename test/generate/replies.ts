/** Parts to build chat replies from. */
export const fence = (tag, code) => `\`\`\`${tag}\n${code}\n\`\`\``;
export const hcl = (...blocks) => fence("hcl", blocks.join("\n\n"));
export const yaml = (...documents) => fence("yaml", documents.join("\n---\n"));

export const firewall = (name, cidr = '"10.0.0.0/16"') => `resource "aws_security_group" "${name}" {
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = [${cidr}]
  }
}`;
export const OPEN = '"0.0.0.0/0"';
export const bucket = (name) => `resource "aws_s3_bucket" "${name}" {\n  bucket = "${name}"\n}`;
export const call = (source, input = "") => `module "m" {\n  source = "${source}"\n  ${input}\n}`;
export const PROVIDER = 'provider "aws" {\n  region = "eu-west-1"\n}';
export const VARIABLE = 'variable "cidr" {\n  default = "10.0.0.0/16"\n}';

const head = (name) => `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: ${name}\nspec:`;
export const deployment = (name, privileged = true) => `${head(name)}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx:1.27
          securityContext:
            privileged: ${privileged}`;
export const patch = (name, spec) => `${head(name)}\n  ${spec}`;
export const NAMESPACE = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop";

export const stack = (name, type, properties = "{}") =>
  `Resources:\n  ${name}:\n    Type: AWS::${type}\n    Properties: ${properties}`;
export const armTemplate = (name, properties = {}) =>
  JSON.stringify(
    {
      $schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
      contentVersion: "1.0.0.0",
      resources: [{ type: "Microsoft.Storage/storageAccounts", apiVersion: "2023-01-01", name, properties }],
    },
    null,
    2,
  );
