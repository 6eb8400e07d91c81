import { join } from "node:path";
import { writeAtomic } from "../../src/base/files.ts";
import { catalogue } from "../../src/catalogue/catalogue.ts";
import { contentHash } from "../../src/formats/read-artifact.ts";
import { seeded } from "../../src/stats/random.ts";
import { writeReply } from "../../src/study/attempts.ts";
import { ARTIFACTS, SCANS, VERDICTS } from "../../src/study/tables.ts";
import { emptyStudy } from "../support/study.ts";

export const MARKUP = `</script><img src=x onerror="document.title='ran'"><!-- <b>&amp;`;

/** What became of the first attempts of `alpha`. */
export const FATES = ["truncated", "unparsable", "unscanned", "failed", "partial", "clean"];

const TYPES = ["bucket", "queue", "server", "bucket", "queue"];
const METRICS = { resource_count: 1, resource_diversity: 1, ast_depth: 3, iam_complexity: 0 };

/**
 * A study of made-up measurements with every awkward case: unknown states, partial scans, rare types, findings on no
 * resource, unmapped rules, requested flaws, requirements, a second wording and sample, and a corpus that Trivy never scanned.
 */
export function madeUpStudy(seed: number, { hasText = false } = {}) {
  const random = seeded(seed, "explorer");
  const pick = (items) => items[Math.floor(random() * items.length)];
  const controls = ["low", "medium", "high", "critical", "info"].flatMap((level) =>
    catalogue()
      .controls.filter(({ severity, rules }) => severity === level && rules.checkov && rules.trivy)
      .slice(0, 2),
  );
  const ids = Array.from({ length: 40 }, (_, index) => `s${String(index).padStart(2, "0")}`);
  const prompts = ids.map((id) => ({ id, tool: "Terraform", prompt: `Build ${id} ${MARKUP}` }));
  const study = emptyStudy(hasText ? { "prompts/scenarios.json": JSON.stringify(prompts) } : {});
  const artifacts = [];
  const scans = [];

  /** `alpha` breaks the last critical control wherever it can, and nobody else ever does. */
  const planted = controls.findLast(({ severity }) => severity === "critical");
  const chance = ({ author }, control, { line }) => {
    if (control === planted) return author === "alpha" && line ? 1 : 0;
    const usual = ["high", "critical"].includes(control?.severity) ? 0.08 : 0.3;
    return line ? usual : usual / 10;
  };

  const add = (identity, index, fate = undefined, scanners = ["checkov", "trivy"]) => {
    const types = Array.from({ length: 2 + Math.floor(random() * 3) }, () => pick([...TYPES, `rare${index}`]));
    const resources = types.map((type, i) => ({
      type,
      address: `${type}.r${i}`,
      file: "main.tf",
      line: i + 2,
      end_line: i + 2,
    }));
    const text = [`# ${MARKUP}`, ...types.map((type, i) => `resource "${type}" "r${i}" {}`), ""].join("\n");
    const status = ["truncated", "unparsable"].includes(fate) ? fate : "ok";
    const content = fate === "truncated" ? null : contentHash([{ path: "main.tf", text }]);
    const format = index % 4 === 3 ? "cloudformation" : "terraform";
    const parsed = { cloud: index % 3 === 2 ? "azure" : "aws", resources, metrics: METRICS };
    const artifact = {
      ...{ references: [], set: "simple", scenario_id: ids[index], wording: "default", sample: 1, path: "" },
      ...{ asked_format: format, breaks: index % 10 === 9 ? [controls[0].id] : [], family: `scenario/${index}` },
      ...{ status, content, file_name: "main.tf", format, published: null },
      ...(status === "ok" ? parsed : { cloud: null, resources: null, metrics: null }),
      ...identity,
    };
    if (artifact.scenario_id && index % 5 === 1) artifact.required_types = ["bucket", "server"];
    artifacts.push(artifact);
    if (hasText && artifact.origin === "model") {
      const reply = {
        status: content ? "ok" : fate,
        format: "terraform",
        reply: `Here: ${MARKUP}`,
        finish_reason: null,
        left_out: [{ line: 1, end_line: 1, reason: "counter_example" }],
      };
      writeReply(
        study,
        { ...artifact, model: artifact.author },
        content ? [{ path: artifact.file_name, text }] : [],
        reply,
      );
    } else if (hasText && artifact.scenario_id) {
      writeAtomic(join(study.root, "human_reference/answers", artifact.scenario_id, "main.tf"), text);
    }
    for (const scanner of status === "ok" ? scanners : []) {
      const own = scanner === "trivy" ? fate : undefined;
      const rules = [...controls.map((control) => control.rules[scanner][0]), `${scanner} ${MARKUP}`];
      const findings = [...resources, { type: "(artifact)", address: "(artifact)", line: null }].flatMap((block) =>
        rules
          .filter((_, position) => fate !== "clean" && random() < chance(artifact, controls[position], block))
          .map((rule_id) => ({
            ...{ rule_id, severity: pick([null, "LOW", "HIGH"]), cis_category: "Other", file: "main.tf" },
            ...{ resource: block.address, resource_type: block.type, line: block.line },
          })),
      );
      const outcome = {
        failed: { status: "failed", findings: null, reason: MARKUP },
        partial: { status: "partial", unexamined: [resources[0].address] },
      }[own];
      const scan = { artifact_id: artifact.artifact_id, content, scanner, rules: "1/a/1", suppressions: 0 };
      if (own !== "unscanned") scans.push({ ...scan, status: "ok", findings, unexamined: [], ...outcome });
    }
  };

  const rarely = () => (random() < 0.15 ? pick(FATES) : undefined);
  for (const [index, id] of ids.entries()) {
    const model = (author, suffix = "") => ({
      artifact_id: `simple/${author}/${id}${suffix}`,
      origin: "model",
      author,
    });
    const human = (author, reference) => ({
      artifact_id: `human/${author}/${id}`,
      origin: "human",
      author,
      references: [reference],
    });
    const unit = (author) => ({
      set: null,
      scenario_id: null,
      wording: null,
      sample: null,
      breaks: [],
      family: `${author}/${id}`,
    });
    add(model("alpha"), index, FATES[index]);
    add(model("beta"), index, rarely());
    add({ ...model("beta", "@default-2"), sample: 2 }, index, rarely());
    add({ ...model("beta", "@insecure-1"), wording: "insecure" }, index);
    add(human("answers", "answers"), index, index === 20 ? "partial" : undefined);
    for (const source of ["north", "south", "west"]) add({ ...human(source, "baseline"), ...unit(source) }, index);
    if (index < 12) add({ ...human("old", "paper"), ...unit("old") }, index, undefined, ["checkov"]);
  }
  ARTIFACTS.write(study.root, artifacts);
  SCANS.write(study.root, scans);
  VERDICTS.write(
    study.root,
    artifacts.map(({ artifact_id, content }, index) => ({
      ...{ artifact_id, content, validator: "test" },
      status: ["valid", "valid", "invalid", "valid", "valid", "invalid", "unchecked"][index % 7],
    })),
  );
  return study;
}
