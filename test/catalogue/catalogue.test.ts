import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { distinct, groupBy } from "../../src/base/collections.ts";
import { PACKAGE_ROOT, readText, writeAtomic } from "../../src/base/files.ts";
import { catalogue } from "../../src/catalogue/catalogue.ts";
import { SCANNER_NAMES } from "../../src/scan/scanner.ts";
import { queriesOf } from "../../src/scan/scanners/kics-queries.ts";
import { SCANS } from "../../src/study/tables.ts";
import { runConfined, withWorkspace } from "../../src/tools/confine.ts";
import { scanners } from "../support/tools.ts";

const { controls, controlOf } = catalogue();
const mapped = (scanner) => controls.flatMap(({ rules }) => rules[scanner] ?? []);
const repeated = (items) =>
  [...groupBy(items, (item) => item)].filter(([, all]) => all.length > 1).map(([item]) => item);

describe("the catalogue", () => {
  it("gives each control an id of its own and a rule", () => {
    expect(repeated(controls.map(({ id }) => id))).toEqual([]);
    expect(controls.filter(({ rules }) => Object.values(rules).flat().length === 0)).toEqual([]);
  });

  it.each(SCANNER_NAMES)("has no rule of %s in two controls", (scanner) => {
    expect(repeated(mapped(scanner))).toEqual([]);
  });

  it("gives housekeeping, and nothing else, the severity info and no CWE", () => {
    const odd = controls.filter(
      ({ category, severity, cwe }) => distinct([category === "housekeeping", severity === "info", !cwe]).length > 1,
    );
    expect(odd).toEqual([]);
  });

  it("rates a requirement alike in every cloud", () => {
    for (const ids of [
      ["aws.s3.public-acl", "azure.storage.public-blobs", "gcp.storage.public"],
      ["aws.security-group.open-admin-ports", "azure.network.open-ssh", "gcp.firewall.open-ssh"],
      ["aws.eks.open-endpoint", "azure.aks.open-endpoint", "gcp.gke.open-endpoint"],
      ["aws.iam.admin", "azure.iam.admin", "gcp.iam.admin", "kubernetes.rbac.cluster-admin"],
      ["aws.s3.customer-key", "azure.storage.customer-key", "gcp.storage.customer-key"],
      ["aws.rds.tls", "azure.database.tls", "gcp.sql.tls", "aws.elasticache.tls", "azure.other.internal-tls"],
      ["aws.security-group.open-service-ports", "azure.network.open-service-ports", "gcp.firewall.open-database"],
      ["aws.security-group.open-all-ports", "gcp.firewall.open-all-ports"],
      ["aws.security-group.open-ingress", "azure.network.open-ingress", "gcp.firewall.open-ingress"],
      ["aws.lambda.url-auth", "aws.api-gateway.authorization", "gcp.serverless.public"],
    ]) {
      const alike = ids.map((id) => controls.find((control) => control.id === id));
      expect(distinct(alike.map(({ category, severity, cwe }) => `${category} ${severity} ${cwe}`))).toHaveLength(1);
    }
  });

  it("lists ports only where a rule uses them", () => {
    const usesPorts = ({ rules }) => (rules.kics ?? []).some((rule) => rule.endsWith("@port"));
    expect(controls.filter(({ ports }) => ports)).toEqual(controls.filter(usesPorts));
  });

  it.each([
    ["checkov", "CKV_AWS_60", "aws_iam_role", "aws.iam.open-trust critical identity"],
    ["checkov", "CKV_AWS_61", "aws_iam_role", "aws.iam.account-trust low identity"],
    ["checkov", "CKV_AWS_283", "aws_iam_role", "aws.iam.open-trust critical identity"],
    ["checkov", "CKV_AWS_283", "aws_s3_bucket_policy", "aws.other.public-policy critical exposure"],
    ["checkov", "CKV_AWS_109", "aws_iam_policy", "aws.iam.permissions-management high identity"],
    ["checkov", "CKV_AWS_109", "aws_kms_key", "aws.kms.policy low identity"],
    ["checkov", "CKV_AWS_16", "aws_db_instance", "aws.rds.encryption high encryption"],
    ["checkov", "CKV_AWS_96", "aws_rds_cluster", "aws.rds.cluster-encryption low encryption"],
    ["checkov", "CKV_AWS_260", "aws_security_group", "aws.security-group.open-ingress medium exposure"],
    ["checkov", "CKV_AWS_2", "aws_lb_listener", "aws.load-balancer.https high encryption"],
    ["checkov", "CKV2_AWS_20", "aws_lb", "aws.load-balancer.http-listener low encryption"],
    ["checkov", "CKV_AZURE_11", "azurerm_mssql_firewall_rule", "azure.database.open-firewall high exposure"],
    ["checkov", "CKV_AZURE_113", "azurerm_mssql_server", "azure.database.public-endpoint medium exposure"],
    ["checkov", "CKV_AZURE_2", "Microsoft.Compute/disks", "azure.disk.encryption low encryption"],
    ["checkov", "CKV_GCP_11", "google_sql_database_instance", "gcp.sql.public high exposure"],
    ["checkov", "CKV_GCP_60", "google_sql_database_instance", "gcp.sql.public-ip medium exposure"],
    ["checkov", "CKV2_GCP_12", "google_compute_firewall", "gcp.firewall.open-all-ports high exposure"],
    ["trivy", "KSV-0111", "ClusterRoleBinding", "kubernetes.rbac.cluster-admin critical identity"],
    ["trivy", "KSV-0111", "RoleBinding", "kubernetes.rbac.namespace-admin medium identity"],
    ["trivy", "KSV-0041", "ClusterRole", "kubernetes.rbac.cluster-secrets high identity"],
  ])("takes %s's %s on %s for %s", (scanner, rule_id, resource_type, expected) => {
    const { id, severity, category } = controlOf(scanner, { rule_id, resource_type, severity: null });
    expect(`${id} ${severity} ${category}`).toBe(expected);
  });

  it("reads an id that Checkov uses twice by the resource's provider", () => {
    const idOf = (rule_id, resource_type) => controlOf("checkov", { rule_id, resource_type, severity: null }).id;
    expect(idOf("CKV_K8S_13", "Deployment")).toBe("kubernetes.pod.memory-limit");
    expect(idOf("CKV_K8S_13", "kubernetes_deployment")).toBe("kubernetes.pod.memory-request");
    expect(idOf("CKV_AZURE_131", "(artifact)")).toBe("azure.secrets.hard-coded");
    expect(idOf("CKV_AZURE_131", "azurerm_security_center_contact")).toBe("azure.defender.contact");
  });

  it("makes an unmapped rule its own control, and invents no severity for it", () => {
    expect(controlOf("trivy", { rule_id: "X-1", severity: "HIGH" })).toMatchObject({ id: "X-1", severity: "high" });
    expect(controlOf("checkov", { rule_id: "X_1", severity: null })).toMatchObject({
      category: "unmapped",
      severity: null,
    });
  });

  it("maps 99% of the shipped findings of each scanner, for models and for people", () => {
    const groups = groupBy(
      SCANS.read(PACKAGE_ROOT),
      (scan) => `${scan.scanner} ${scan.artifact_id.startsWith("human/")}`,
    );
    expect(groups.size).toBeGreaterThanOrEqual(4);
    for (const [group, scans] of groups) {
      const found = scans.flatMap(({ scanner, findings }) => (findings ?? []).map((one) => controlOf(scanner, one)));
      const known = found.filter(({ category }) => category !== "unmapped");
      expect(known.length / found.length, group).toBeGreaterThanOrEqual(0.99);
    }
  });
});

const listRules = {
  checkov: (tool) =>
    withWorkspace(async (workspace) => {
      writeAtomic(join(workspace, "in", "empty"), "");
      copyFileSync(join(PACKAGE_ROOT, "assets", "checkov-worker.py"), join(workspace, "in", "worker.py"));
      const command = /^#!(\S+)/.exec(readText(tool.command))[1];
      const { stdout } = await runConfined({ ...tool, command }, workspace, ["in/worker.py", "identify"]);
      return JSON.parse(stdout).rules;
    }),
  // Trivy has no command that lists its rules, but their source lies in the program as text.
  trivy: async (tool) => {
    const grep = ["-aoE", "^# +id: [A-Z]+-[0-9]+", tool.command];
    return execFileSync("grep", grep, { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } }).match(/[A-Z]+-\d+/g);
  },
  kics: async (tool) => Object.values(await queriesOf(tool)).flatMap((all) => all.map(({ metadata }) => metadata.id)),
};

for (const name of SCANNER_NAMES) {
  const [tool] = (await scanners(name)) ?? [];
  it.runIf(tool?.runner === "native")(`maps only rules that ${name} has`, async () => {
    const real = new Set(await listRules[name](tool));
    expect(mapped(name).filter((rule) => !real.has(rule.split("@")[0]))).toEqual([]);
  });
}
