import { describe, expect, it } from "vitest";
import { distinct } from "../../src/base/collections.ts";
import { issuesOf } from "../../src/catalogue/issues.ts";
import { parseArtifact } from "../../src/formats/parse.ts";
import { lacksDetails, withoutDetails } from "../../src/scan/details.ts";
import { scanned } from "../support/scan.ts";
import { scanners } from "../support/tools.ts";

const group = (port) => `resource "aws_security_group" "main" {
  ingress {
    protocol    = "tcp"
    from_port   = ${port}
    to_port     = ${port}
    cidr_blocks = ["0.0.0.0/0"]
  }
}`;

const azureRule = (port) => `resource "azurerm_network_security_rule" "main" {
  name                   = "main"
  direction              = "Inbound"
  access                 = "Allow"
  protocol               = "Tcp"
  source_address_prefix  = "0.0.0.0/0"
  destination_port_range = "${port}"
}`;

const role = (principal) => `resource "aws_iam_role" "main" {
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "${principal}" } }]
  })
}`;

const queuePolicy = (condition) => `resource "aws_sqs_queue_policy" "main" {
  queue_url = "https://sqs.us-east-1.amazonaws.com/111122223333/orders"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = "*"
      Action    = "sqs:SendMessage"
      Resource  = "arn:aws:sqs:us-east-1:111122223333:orders"
      ${condition}
    }]
  })
}`;

const block = (type, body = "") => `resource "${type}" "main" {\n  ${body}\n}`;

const method = (verb) => `resource "aws_api_gateway_rest_api" "main" {
  name = "main"
}
resource "aws_api_gateway_resource" "main" {
  rest_api_id = aws_api_gateway_rest_api.main.id
}
resource "aws_api_gateway_method" "main" {
  rest_api_id   = aws_api_gateway_rest_api.main.id
  resource_id   = aws_api_gateway_resource.main.id
  http_method   = "${verb}"
  authorization = "NONE"
}`;

const KEY_POLICY = `data "aws_iam_policy_document" "main" {
  statement {
    actions   = ["kms:*"]
    resources = ["*"]
    principals {
      type        = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
  }
}
resource "aws_kms_key" "main" {
  policy = data.aws_iam_policy_document.main.json
}`;

const sshRule = (source) => `resource "aws_vpc_security_group_ingress_rule" "main" {
  security_group_id = "sg-0a1b2c3d"
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  ${source}
}`;

const listener = (action) => `Resources:
  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      Port: 80
      Protocol: HTTP
      DefaultActions:
        - ${action}
`;

const FROM_TOPIC = `Condition = { ArnEquals = { "aws:SourceArn" = "arn:aws:sns:us-east-1:111122223333:orders" } }`;
const REDIRECT = `{ Type: redirect, RedirectConfig: { Protocol: HTTPS, Port: "443", StatusCode: HTTP_301 } }`;

/** Each template, with the serious controls that it breaks. */
const CASES = {
  "HTTPS open": [group(443), []],
  "PostgreSQL open": [group(5432), ["aws.security-group.open-service-ports"]],
  "SSH open": [group(22), ["aws.security-group.open-admin-ports"]],
  "SSH from another group": [sshRule('referenced_security_group_id = "sg-4e5f6a7b"'), []],
  "SSH open in a rule of its own": [sshRule('cidr_ipv4 = "0.0.0.0/0"'), ["aws.security-group.open-admin-ports"]],
  "HTTPS open on Azure": [azureRule(443), []],
  "MongoDB open on Azure": [azureRule(27017), ["azure.network.open-service-ports"]],
  "trust in one account": [role("arn:aws:iam::111122223333:root"), []],
  "trust in everyone": [role("*"), ["aws.iam.open-trust"]],
  "a queue for one topic": [queuePolicy(FROM_TOPIC), []],
  "a queue for everyone": [queuePolicy(""), ["aws.sqs.public-policy"]],
  "the default key policy": [KEY_POLICY, []],
  "a preflight method": [method("OPTIONS"), []],
  "an open method": [method("POST"), ["aws.api-gateway.authorization"]],
  "a default Aurora cluster": [block("aws_rds_cluster", 'engine = "aurora-mysql"'), []],
  "a default warehouse": [block("aws_redshift_cluster"), []],
  "a public warehouse": [block("aws_redshift_cluster", "publicly_accessible = true"), ["aws.redshift.public"]],
  "a default storage account": [block("azurerm_storage_account", 'name = "main"'), []],
  "HTTP to storage": [block("azurerm_storage_account", "https_traffic_only_enabled = false"), ["azure.storage.https"]],
  "a default managed disk": [block("azurerm_managed_disk", 'name = "main"'), []],
  "a default private AKS cluster": [block("azurerm_kubernetes_cluster", "private_cluster_enabled = true"), []],
  "a redirect to HTTPS": [listener(REDIRECT), []],
  "plain HTTP": [listener("{ Type: forward, TargetGroupArn: arn }"), ["aws.load-balancer.https"]],
};

const tools = await scanners("checkov", "trivy", "kics");

it.runIf(tools)("finds a serious flaw in dangerous code, and none in its harmless neighbour", async () => {
  const cases = Object.entries(CASES).map(([name, [text, serious]]) => {
    const path = text.startsWith("Resources") ? "main.yaml" : "main.tf";
    return { name, path, text: `${text}\n`, serious };
  });
  const scans = await scanned(Object.fromEntries(cases.map(({ name, path, text }) => [name, { [path]: text }])), tools);
  for (const { name, path, text, serious } of cases) {
    const { template } = await parseArtifact([{ path, text }]);
    const found = issuesOf(template.resources, scans[name])
      .filter(({ control }) => ["high", "critical"].includes(control.severity))
      .map(({ control }) => control.id);
    expect.soft(distinct(found), name).toEqual(serious);
    expect.soft(scans[name].kics.status, name).toBe("ok");
  }
});

describe("scans stored without details", () => {
  const rule_id = "381c3f2a-ef6f-4eff-99f7-b169cda3422c";
  const detailed = { findings: [{ rule_id, detail: "5432" }] };
  const bare = { findings: [{ rule_id }] };
  const unrelated = { findings: [{ rule_id: "CKV_AWS_24" }] };
  const failed = { findings: null };

  it("are known by a finding that should have one", () => {
    expect([detailed, bare, unrelated, failed].filter(lacksDetails)).toEqual([bare]);
  });

  it("are what a scan becomes when it loses them", () => {
    expect([detailed, bare, unrelated, failed].map(withoutDetails)).toEqual([bare, bare, unrelated, failed]);
  });
});
