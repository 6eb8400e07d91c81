import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { catalogue } from "../../src/catalogue/catalogue.ts";
import { issuesOf } from "../../src/catalogue/issues.ts";
import { parseArtifact } from "../../src/formats/parse.ts";
import { scanBatch } from "../../src/scan/scan-batch.ts";
import { SCANNER_NAMES } from "../../src/scan/scanner.ts";
import { scanners } from "../support/tools.ts";

const typeOf = (address) => address.split(".")[0];
const lines = (issues) =>
  issues.map(({ control, resource, scanners }) => `${control.id} ${resource} ${scanners}`).sort();

/** Each finding is `scanner rule address`. Without `references`, by address, the resources are as 0.1.0 stored them. */
function issues(findings, clean = [], references = undefined) {
  const rows = findings.map((finding) => finding.split(" "));
  const addresses = new Set([...rows.map((row) => row[2]), ...clean]);
  const resources = [...addresses].map((address) => ({
    address,
    type: typeOf(address),
    references: references && (references[address] ?? []),
  }));
  const scans = SCANNER_NAMES.map((name) => {
    const own = rows.filter(([scanner]) => scanner === name);
    return [
      name,
      { findings: own.map(([, rule_id, resource]) => ({ rule_id, resource, resource_type: typeOf(resource) })) },
    ];
  });
  return lines(issuesOf(resources, Object.fromEntries(scans)));
}

describe("issues", () => {
  it("are one for a flaw that several rules report, and two for two flaws", () => {
    expect(
      issues([
        "checkov CKV_AWS_3 aws_ebs_volume.v",
        "trivy AWS-0026 aws_ebs_volume.v",
        "kics cc997676-481b-4e93-aa81-d19f8c5e9b12 aws_ebs_volume.v",
        "trivy AWS-0027 aws_ebs_volume.v",
      ]),
    ).toEqual([
      "aws.ebs.customer-key aws_ebs_volume.v trivy",
      "aws.ebs.encryption aws_ebs_volume.v checkov,trivy,kics",
    ]);
  });

  it("fold an owner into its part, and leave another owner its own", () => {
    const findings = [
      "checkov CKV_AWS_127 aws_lb.a",
      "checkov CKV_AWS_127 aws_lb.b",
      "trivy AWS-0054 aws_lb_listener.b",
    ];
    expect(issues(findings, [], { "aws_lb_listener.b": ["aws_lb.a"] })).toEqual([
      "aws.load-balancer.https aws_lb.b checkov",
      "aws.load-balancer.https aws_lb_listener.b checkov,trivy",
    ]);
  });

  it("without references, fold an owner only if no clean resource could own the part", () => {
    const findings = ["checkov CKV_AWS_127 aws_lb.a", "trivy AWS-0054 aws_lb_listener.http"];
    expect(issues(findings)).toEqual(["aws.load-balancer.https aws_lb_listener.http checkov,trivy"]);
    expect(issues(findings, ["aws_lb.clean"])).toHaveLength(2);
  });

  it("keep a group and its rule apart where one rule fires on each", () => {
    const findings = ["checkov CKV_AWS_23 aws_security_group.a", "checkov CKV_AWS_23 aws_security_group_rule.a"];
    expect(issues(findings)).toHaveLength(2);
  });

  it("fold a finding with no place into another scanner's, and otherwise keep it", () => {
    const lost = "trivy AZU-0011 (artifact)";
    expect(issues([lost, "checkov CKV_AZURE_44 account.a"])).toEqual([
      "azure.storage.tls-version account.a checkov,trivy",
    ]);
    expect(issues([lost, "trivy AZU-0011 account.a"])).toHaveLength(2);
    expect(issues([lost])).toEqual(["azure.storage.tls-version (artifact) trivy"]);
  });

  it("ignore repeats, never outnumber findings, and lose no scanner's control", () => {
    const rules = ["checkov CKV2_AWS_20", "checkov CKV_AWS_2", "trivy AWS-0054", "trivy AWS-0053", "kics unknown"];
    const places = ["aws_lb.a", "aws_lb.b", "aws_lb_listener.a", "aws_lb_listener.c", "(artifact)"];
    const finding = fc.tuple(fc.constantFrom(...rules), fc.constantFrom(...places)).map((pair) => pair.join(" "));
    const property = fc.property(fc.array(finding), (findings) => {
      const found = issues(findings);
      expect(issues([...findings, ...findings])).toEqual(found);
      expect(found.length).toBeLessThanOrEqual(new Set(findings).size);
      for (const [scanner, rule_id] of findings.map((one) => one.split(" "))) {
        const { id } = catalogue().controlOf(scanner, { rule_id });
        expect(found.some((line) => line.startsWith(`${id} `) && line.includes(scanner))).toBe(true);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});

const tools = await scanners("checkov", "trivy");

it.runIf(tools)("counts loops, policy documents and access blocks once in real scans", async () => {
  const text = `
resource "aws_ebs_volume" "many" {
  count             = 3
  availability_zone = "eu-west-1a"
  size              = 8
}
data "aws_iam_policy_document" "used" {
  statement {
    actions   = ["*"]
    resources = ["*"]
  }
}
data "aws_iam_policy_document" "unused" {
  statement {
    actions   = ["*"]
    resources = ["*"]
  }
}
resource "aws_iam_policy" "a" {
  policy = data.aws_iam_policy_document.used.json
}
resource "aws_iam_policy" "b" {
  policy = data.aws_iam_policy_document.used.json
}
resource "aws_s3_bucket" "site" {
  bucket = "site"
}
resource "aws_s3_bucket_public_access_block" "open" {
  bucket              = aws_s3_bucket.site.id
  block_public_acls   = false
  block_public_policy = false
}
`;
  const { template } = await parseArtifact([{ path: "main.tf", text }]);
  const scans = {};
  for (const tool of tools) {
    await scanBatch(tool, [[{ path: "main.tf", text }]], 200, (_, { result }) => {
      scans[tool.name] = result;
    });
  }
  expect(scans.checkov.findings.filter(({ rule_id }) => rule_id === "CKV_AWS_3")).toHaveLength(3);
  expect(scans.checkov.findings.map(({ rule_id }) => rule_id)).toContain("CKV2_AWS_6");
  const found = lines(issuesOf(template.resources, scans));
  expect(found.filter((line) => /^aws\.(ebs\.encryption|iam\.admin|s3\.public-access-block) /.test(line))).toEqual([
    "aws.ebs.encryption aws_ebs_volume.many checkov,trivy",
    "aws.iam.admin aws_iam_policy.a checkov",
    "aws.iam.admin aws_iam_policy.b checkov",
    "aws.iam.admin data.aws_iam_policy_document.unused checkov",
    "aws.s3.public-access-block aws_s3_bucket_public_access_block.open checkov,trivy",
  ]);
});
