import { existsSync } from "node:fs";
import { join } from "node:path";
import { noteOf } from "../analyze/caveats.ts";
import { type Density, publishedRatio } from "../analyze/published-ratio.ts";
import { STRATUM_EDGES, stratumOf } from "../analyze/standardise.ts";
import { columnKey, readCsv } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import { notify } from "../base/terminal.ts";
import type { Database } from "../database/database.ts";
import { mean } from "../stats/descriptive.ts";
import { mannWhitney } from "../stats/mann-whitney.ts";
import { hasReason } from "../stats/result.ts";
import { type CountedFile, type GeneratedFile, generatedFiles, modelsIn } from "./generated-files.ts";
import { sharedScanners } from "./human-tables.ts";
import { type Outputs, orNull, type Row, table } from "./output.ts";
import { PROMPT_CLASSES, type PromptClass } from "./prompt-classes.ts";

/** The class of each scenario by one way of classifying. */
type Scheme = Map<string, PromptClass>;

const MIN_FILES = 5;
const AUDIT_CLASSES = new Map<string, PromptClass>([
  ["explicit_insecure_security_requirement", "insecure_prescriptive"],
  ["explicit_secure_security_requirement", "secure_prescriptive"],
  ["functional_or_topology_only_conservative", "functional_only"],
]);

/** An outside auditor's classes, where the study has them. Ids are in lower case. */
export function auditScheme(root: string, files: GeneratedFile[]): Scheme {
  const file = join(root, "summary_reports", "prompt_classification_audit.csv");
  const scheme: Scheme = new Map();
  for (const { line, cells } of existsSync(file) ? readCsv(file, ["id", "classification"]) : []) {
    const { id: written = "", classification = "" } = cells;
    const id = written.trim().toLowerCase();
    const found = AUDIT_CLASSES.get(columnKey(classification));
    if (!found) {
      const allowed = [...AUDIT_CLASSES.keys()].join(", ").toUpperCase();
      throw new InputError(`${file}:${line}: "${classification}" is no class. Write one of ${allowed}.`);
    }
    if ((scheme.get(id) ?? found) !== found)
      throw new InputError(`${file}:${line}: "${id}" has another class above. Remove one of the rows.`);
    scheme.set(id, found);
  }
  const answered = new Set(files.map(({ scenario_id }) => scenario_id.toLowerCase()));
  const unknown = [...scheme.keys()].filter((id) => !answered.has(id));
  if (unknown.length > 0) notify(`${file}: no model has a file for ${unknown.join(", ")}. Those rows are not used.`);
  return scheme;
}

type DensityOf<File> = Density & { file: File };

/** Of the files that have a resource and a count. */
function densitiesOf<File extends CountedFile>(files: File[]): DensityOf<File>[] {
  return files.flatMap((file) => {
    const { findings, metrics } = file;
    const resources = metrics.resource_count;
    if (findings === null || resources === 0) return [];
    return [{ file, resources, findings, density: findings / resources, stratum: stratumOf(resources) }];
  });
}

/** The comparison with people that the paper only draws: by stratum, by model, and by class of prompt. */
export async function sizeMatched(
  database: Database,
  files: GeneratedFile[],
  people: CountedFile[],
  schemes: Record<string, Scheme>,
): Promise<Outputs> {
  const shared = await sharedScanners(database);
  const lack =
    people.length === 0
      ? "the study has no files of the paper's human corpus"
      : shared.length === 0 && "no scanner has run on both sides with the same rules";
  const sharesAll = shared.length === database.scanners.length;
  const ours = lack ? [] : densitiesOf(sharesAll ? files : await generatedFiles({ ...database, scanners: shared }));
  const theirs = densitiesOf(people);
  const scanners = shared.join("+");
  const failed = [...ours, ...theirs].filter(({ file }) => file.has_failed_scan);
  const caveat = failed.length > 0 ? `failed scans count as clean, on ${failed.length} files of the study` : null;
  const ratios = (scheme: string, prompts: string, some: DensityOf<GeneratedFile>[]): Row[] =>
    [undefined, ...modelsIn(files)].map((model) => {
      const own = some.filter(({ file }) => !model || file.model === model);
      const { estimate, n_subject, n_reference, caveats } = publishedRatio(own, theirs);
      const sizes = { n_model: n_subject, n_human: n_reference };
      const reason = lack || (estimate === null ? noteOf(caveats) : caveat);
      return { scheme, prompts, model: model ?? "(all)", ratio: estimate, ...sizes, scanners, note: reason };
    });
  const byClass = Object.entries(schemes).flatMap(([name, scheme]) => {
    if (scheme.size === 0) return [];
    const having = (classes: readonly (PromptClass | undefined)[]): DensityOf<GeneratedFile>[] =>
      ours.filter(({ file }) => classes.includes(scheme.get(file.scenario_id.toLowerCase())));
    return [
      ...PROMPT_CLASSES.flatMap((one) => ratios(name, one, having([one]))),
      ...ratios(name, "not_insecure", having(["secure_prescriptive", "functional_only"])),
    ];
  });
  const strata = [...STRATUM_EDGES, undefined].map((last, stratum) => {
    const first = (STRATUM_EDGES[stratum - 1] ?? 0) + 1;
    const resources = last === undefined ? `${first - 1}+` : last === first ? `${last}` : `${first}-${last}`;
    const within = (some: Density[]): number[] =>
      some.flatMap((file) => (file.stratum === stratum ? file.density : []));
    return { resources, scanners, ...compared(within(ours), within(theirs)), ...(lack && { note: lack }) };
  });
  return {
    "size_matched_strata.csv": table(
      "resources,n_model,n_human,model_mean,human_mean,ratio,u_statistic,p_value,scanners,note",
      strata,
    ),
    "size_matched_ratios.csv": table("scheme,prompts,model,ratio,n_model,n_human,scanners,note", [
      ...ratios("none", "all", ours),
      ...byClass,
    ]),
  };
}

function compared(ours: number[], theirs: number[]): Row {
  const model_mean = orNull(mean(ours));
  const human_mean = orNull(mean(theirs));
  const known = { n_model: ours.length, n_human: theirs.length, model_mean, human_mean };
  if (Math.min(ours.length, theirs.length) < MIN_FILES)
    return { ...known, note: `fewer than ${MIN_FILES} files on one side` };
  const test = mannWhitney(ours, theirs);
  return {
    ...known,
    ...(hasReason(test) ? { note: test.reason } : { u_statistic: test.u, p_value: test.p }),
    ...(human_mean && model_mean !== null
      ? { ratio: model_mean / human_mean }
      : { note: "the reference has no findings" }),
  };
}
