import { compare } from "../../src/analyze/compare.ts";
import { comparisons } from "../../src/analyze/comparisons.ts";
import { correctedTables } from "../../src/analyze/corrected.ts";
import { datasetOf } from "../../src/analyze/dataset.ts";
import { withDatabase } from "../../src/database/database.ts";
import { studyAt } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS, VERDICTS } from "../../src/study/tables.ts";
import { scratch } from "../support/scratch.ts";

/**
 * A study made of measurement tables. Each answer has an `author`, a `scenario` number, and `resources` as
 * [type, ...rules that fail]. No catalogue maps these rules; those starting with C are critical, with H high, with I
 * housekeeping, and with U of no severity.
 */
export function studyOf(answers, config = "") {
  const study = studyAt(scratch({ "study.yaml": `version: 1\n${config}` }));
  const [artifacts, scans, verdicts] = [[], [], []];
  for (const { author, scenario, resources = [], scan = {}, verdict, reference, ...own } of answers) {
    const references = reference ? [reference] : author === "answers" ? ["answers"] : [];
    const { sample = 1, wording = "default", status = "ok" } = own;
    const artifact_id = `${references.length > 0 ? "human" : "simple"}/${author}/s${scenario}@${wording}-${sample}`;
    const blocks = resources.map(([type], index) => ({
      address: `${type}.r${index}`,
      type,
      file: "main.tf",
      line: 1,
      end_line: 2,
    }));
    const metrics = { resource_count: blocks.length };
    artifacts.push({
      ...{ artifact_id, origin: references.length > 0 ? "human" : "model", author, references, breaks: [] },
      ...(reference
        ? { set: null, scenario_id: null }
        : { set: "simple", scenario_id: `s${scenario}`, wording, sample }),
      ...{
        family: `${reference ? author : "scenario"}/${scenario}`,
        status,
        content: "c",
        format: "terraform",
        cloud: "aws",
      },
      ...{
        resources: status === "ok" ? blocks : null,
        metrics,
        published: { generated: metrics, human: metrics },
        ...own,
      },
    });
    const findings = resources.flatMap(([type, ...rules], index) =>
      rules.map((rule_id) => {
        const severity = { C: "CRITICAL", H: "HIGH", I: "INFO", U: null }[rule_id[0]];
        const place = { resource: blocks[index].address, resource_type: type, file: "main.tf", line: 1 };
        return { rule_id, severity: severity === undefined ? "LOW" : severity, ...place };
      }),
    );
    const result = { status: "ok", findings, unexamined: [], suppressions: 0, ...scan };
    if (status === "ok") scans.push({ artifact_id, content: "c", scanner: "trivy", rules: "1/r", ...result });
    if (verdict) verdicts.push({ artifact_id, content: "c", status: verdict, validator: "test" });
  }
  ARTIFACTS.write(study.root, artifacts);
  SCANS.write(study.root, scans);
  VERDICTS.write(study.root, verdicts);
  return study;
}

export const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));

/** Answers whose buckets break 1 to 3 low rules each; `change` alters one. */
export function answersOf(author: string, change = (_answer) => ({}), count = 30) {
  return times(count, (scenario) => {
    const rules = times(1 + ((scenario * author.length + (scenario >> 2)) % 3), (index) => `L${index}`);
    const answer = { author, scenario, resources: times(1 + (scenario % 4), () => ["bucket", ...rules]) };
    return { ...answer, ...change(answer) };
  });
}

export function withDataset(study, use) {
  return withDatabase(study, {}, async (database) => use(await datasetOf(database, study.config.seed)));
}

export const comparisonsOf = (study) => withDataset(study, comparisons);

export const compareIn = (study, subject, reference, expected = []) =>
  withDataset(study, (dataset) => compare(dataset, subject, reference, expected));

export async function tablesOf(study) {
  const tables = {};
  const keep = ({ name, columns }, rows) => {
    tables[name] = rows.map((row) => Object.fromEntries(Object.keys(columns).map((column) => [column, row[column]])));
  };
  await withDataset(study, (dataset) => correctedTables(dataset, keep));
  return tables;
}

export const rowOf = (rows, key) =>
  rows.find((row) => Object.entries(key).every(([column, value]) => row[column] === value));
