// Writes test/analyze/repeat-study.json from a scanned copy of the repeat study:
//   iac-secbench run --study FOLDER --phase structural,scan --scanner checkov,trivy
//   npx tsx test/reference/repeat-study.ts FOLDER
import { writeFileSync } from "node:fs";
import { loadDataset } from "../../src/analyze/dataset.ts";
import { observeAll } from "../../src/analyze/observe.ts";
import { isInScope } from "../../src/analyze/scopes.ts";
import { openStudy } from "../../src/study/study.ts";

const SOURCE =
  "Our Checkov and Trivy measurements of five samples of gpt-5.4-mini on 60 prompts from L00188348/iac-llm-threshold " +
  "(MIT). A resource is [its index in `types`, its issues, the categories of its serious ones].";

const dataset = loadDataset(openStudy(process.argv[2]), { scanners: ["checkov", "trivy"] });
const attempts = dataset.artifacts.filter(({ origin }) => origin === "model");
const answers = observeAll(attempts, { scanners: dataset.scanners });
const withoutCode = attempts
  .filter(({ status }) => status !== "ok")
  .map(({ scenario_id, family }) => ({ scenario_id, family }));
if (answers.length + withoutCode.length < attempts.length) throw new Error("Some attempts are not scanned");
const types = [...new Set(answers.flatMap(({ artifact }) => artifact.resources.map(({ type }) => type)))];

function counted(issues) {
  const serious = issues.filter(({ control }) => isInScope("serious", control));
  return [issues.length, ...serious.map(({ control }) => control.category)];
}

const artifacts = answers.map(({ artifact, issues, unexamined }) => {
  const typeAt = new Map(artifact.resources.map(({ address, type }) => [address, types.indexOf(type)]));
  const resourceAt = (address) => [
    typeAt.get(address),
    ...counted(issues.filter(({ resource }) => resource === address)),
  ];
  return {
    scenario: artifact.scenario_id,
    family: artifact.family,
    set: artifact.set,
    components: artifact.components.map(({ kind, isOrphan, addresses }) => ({
      kind,
      isOrphan: isOrphan || undefined,
      isUnexamined: addresses.some((address) => unexamined.includes(address)) || undefined,
      resources: addresses.map(resourceAt),
    })),
    hasUnreadPart: unexamined.some((address) => !typeAt.has(address)) || undefined,
    onNoResource: counted(issues.filter(({ resource }) => !typeAt.has(resource))),
  };
});
const target = new URL("../analyze/repeat-study.json", import.meta.url);
writeFileSync(target, `${JSON.stringify({ source: SOURCE, types, artifacts, withoutCode })}\n`);
