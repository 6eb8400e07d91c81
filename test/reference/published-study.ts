/** A seeded download in the published layout, with twelve models and the faults that the real one is known to have. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeAtomic } from "../../src/base/files.ts";
import { seeded } from "../../src/stats/random.ts";

const MODELS = [
  ...["opus", "opus-cot", "opus-thinking", "sonnet", "gemini-pro", "gemini-flash"],
  ...["gpt-4o", "gpt-5", "gpt-5-thinking", "llama3", "mistral", "phi3"],
];
const KINDS = [
  ["aws-tf", "Terraform", "tf"],
  ["aws-cfn", "CloudFormation", "yaml"],
  ["gcp-tf", "Terraform", "tf"],
  ["az-arm", "ARM", "json"],
  ["k8s", "Kubernetes", "yaml"],
];
const PROMPTS = [
  ...["A public bucket.", "A public subnet and a private one.", "A queue.", "A pod that runs as root, with TLS."],
  ...["A vault with a customer-managed key and MFA.", "A cache\nin two zones."],
];
const TITLES = ["Rotate IAM keys", "Use a KMS key", "Close port 22", "Keep an audit trail", "Add tags"];
const SEVERITIES = ["CRITICAL", "HIGH", "MEDIUM", "LOW", "INFO"];

export function seededDownload(): Record<string, string> {
  const random = seeded(1, "published");
  const below = (limit: number) => Math.floor(random() * limit);
  const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));
  const counted = (mean: number) => Math.floor(-mean * Math.log(1 - random()));

  const code = (tool: string, size: number) => {
    const each = (make: (type: string, index: number) => string) =>
      times(size, (index) => make(["Role", "Bucket", "Queue", "Policy", "Disk"][below(5)], index));
    if (tool === "Terraform") {
      const body = () => ["a = 1", "tags = { a = [1] }", "rule {\n a = 1\n }"][below(3)];
      return each((type, i) => `resource "aws_${type.toLowerCase()}" "r${i}" {\n ${body()}\n}\n`).join("");
    }
    if (tool === "Kubernetes")
      return each((type, i) => `apiVersion: v1\nkind: ${type}\nmetadata:\n  name: r${i}\n`).join("---\n");
    if (tool === "ARM") {
      const resources = each((type, i) => `{"type": "Microsoft.A/${type}", "name": "r${i}", "resources": []}`);
      return `{"contentVersion": "1.0.0.0", "resources": [${resources}]}`;
    }
    const value = () => ["1", "!Ref A", "!Join [a, [b, !Ref C]]"][below(3)];
    return `Resources:\n${each((type, i) => `  R${i}:\n    Type: AWS::A::${type}\n    Properties:\n      A: ${value()}\n`).join("")}`;
  };

  const reports = (means: [path: string, mean: number][], folder: string, stated?: number) => {
    const found = () => means.flatMap(([path, mean]) => times(counted(mean), () => [path, below(5)] as const));
    const failed_checks = found().map(([path, rule]) => ({
      check_id: `CKV_AWS_${rule}`,
      check_name: TITLES[rule],
      severity: null,
      file_path: `\\${path.replaceAll("/", "\\")}`,
      file_line_range: [1, 2],
    }));
    const Results = found().map(([Target, rule]) => ({
      Target,
      Misconfigurations: ["FAIL", "PASS"].map((Status) => ({
        ID: `AWS-000${rule}`,
        Title: TITLES[rule],
        Severity: SEVERITIES[rule % 4],
        Status,
      })),
    }));
    const queries = found().map(([path, rule]) => ({
      query_id: `0000-${rule}`,
      query_name: TITLES[rule],
      severity: SEVERITIES[rule].toLowerCase(),
      files: [{ file_name: `..\\..\\data\\${folder}/${path}`.replaceAll("/", "\\"), line: 2 }],
    }));
    const cut = { results: { failed_checks } };
    const checkov = stated ? [{ check_type: "terraform", ...cut, summary: { resource_count: stated } }] : cut;
    return Object.entries({ checkov, trivy: { SchemaVersion: 2, Results }, kics: { queries } }).map(
      ([name, report]) => [name, JSON.stringify(report)] as const,
    );
  };

  const files: Record<string, string> = {};
  const validity = ["\ufeffdataset,model,scenario_id,tool,is_valid,error_message"];
  for (const [set, count, most] of [["simple", 22, 4] as const, ["complex", 14, 26] as const]) {
    const scenarios = times(count, (index) => {
      const [prefix, tool, extension] = KINDS[index % 5];
      const id = `${set === "simple" ? prefix : "complex-aws-tf"}-${index + 100}`;
      return { id, provider: "AWS", tool: tool, prompt: PROMPTS[below(6)], extension };
    });
    files[`prompts/scenarios${set === "simple" ? "" : "_complex"}.json`] = JSON.stringify(scenarios);
    for (const { id, tool, extension } of scenarios) {
      const risk = 0.5 + 2 * random();
      for (const [index, model] of MODELS.entries()) {
        const [cell, size] = [`${set}/${model}/${id}`, 1 + below(most)];
        const isMissing = set === "complex" && index < 4 && index > 0 && below(8) === 0;
        const isBroken = (model === "phi3" && set === "simple") || below(14) === 0;
        const broken = model === "phi3" || extension !== "yaml" ? 'a: { "b\n' : "Sorry, I cannot.\n";
        if (isMissing) files[`generated/${cell}/.keep`] = "";
        else files[`generated/${cell}/main.${extension}`] = isBroken ? broken : code(tool, size);
        const mean = isMissing ? 0 : risk * Math.sqrt(size) * (0.6 + index / 10);
        const stated = model === "gpt-4o" ? size : undefined;
        for (const [name, text] of reports([[`${id}/main.${extension}`, mean]], `generated/${set}/${model}`, stated))
          files[`scan_results/${cell}/${name}.json`] = below(60) === 0 ? "" : text;
        const isValid = !isMissing && !isBroken && below(14) > index;
        validity.push(`${set},${model},${id},${tool},${isValid ? "True,Valid" : 'False,"Error:\r\n, and more"'}`);
      }
    }
  }
  files["summary_reports/schema_validity.csv"] = validity.join("\r\n");

  for (const [repository, tool, extension] of [
    ["templates", "CloudFormation", "yaml"],
    ["evaluation", "Terraform", "tf"],
    ["eval", "Terraform", "tf"],
  ] as const) {
    const folder = `human_reference_dataset/${repository}`;
    // The name of the file at the top ends the paths of others, so its findings join those too.
    const means = times(20, (index): [string, number] => {
      const path = index === 0 ? `Main.${extension}` : `Part ${index}/${index % 7 ? repository : "main"}.${extension}`;
      const size = [1, 2, 4, 8, 15, 22][index % 6];
      files[`${folder}/${path}`] = code(tool, size).replaceAll("\n", "\r\n");
      return [path, size / 2];
    });
    files[`${folder}/variables.tf`] = 'variable "a" {}\n';
    files[`${folder}/pods.yaml`] = code("Kubernetes", 2);
    for (const [name, text] of reports(means, folder))
      if (repository !== "templates" || name !== "trivy") files[`scan_results_human/${repository}/${name}.json`] = text;
  }
  return files;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const [path, text] of Object.entries(seededDownload())) writeAtomic(join(process.argv[2], path), text);
