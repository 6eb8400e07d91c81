import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Caveat, caveatsOf } from "../analyze/caveats.ts";
import type { Comparison } from "../analyze/comparisons.ts";
import { CORE_TABLES } from "../analyze/core-tables.ts";
import { type Dataset, loadDataset } from "../analyze/dataset.ts";
import { OBSERVED_EXPECTED, SERIOUS_FLAWS } from "../analyze/measures.ts";
import type { Method, StatisticsOptions } from "../analyze/statistics.ts";
import { COMPARISONS, PLACEBO, type RowOf, readTable, type SummaryTable } from "../analyze/tables.ts";
import { distinct, sortedBy } from "../base/collections.ts";
import { longCsv } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import { readSources, type Source } from "../study/sources.ts";
import type { Study } from "../study/study.ts";
import { STORED_RULES } from "../study/tables.ts";
import { type Leaderboard, leaderboard, pooledRows, type Quote, referencesInOrder } from "./leaderboard.ts";
import { ratio, span } from "./words.ts";

/** What the sections and figures are made from. Nothing here estimates: it reads what `statistics` wrote. */
export interface Results {
  study: Study;
  method: Method;
  dataset: Dataset;
  /** The dataset behind the published tables, which prefer the reports that came with a download. */
  stored: Dataset;
  sources: Source[];
  board: Leaderboard;
  /** The references worth a verdict. The first one leads. */
  references: string[];
  /** The reference of the published estimator: the paper's own, where the study has it. */
  publishedReference: string | undefined;
  rows<T extends SummaryTable>(table: T): RowOf<T>[];
  /** The pooled row of each model, then of the human answers where they were compared too. */
  pooled(reference: string | undefined, measure: string | "published"): Comparison[];
  quote: Quote;
  quoted: Map<string, string>;
}

export function loadResults(study: Study, { method = "corrected", models, scanners }: StatisticsOptions): Results {
  const load = (preferStored: boolean): Dataset => loadDataset(study, { models, scanners, preferStored });
  const dataset = load(method === "published");
  assertCurrent(study, dataset);
  const hasStored = dataset.artifacts.some(({ allScans }) => allScans.some(({ rules }) => rules === STORED_RULES));
  const [tables, quoted] = [new Map<SummaryTable, unknown>(), new Map<string, string>()];
  const rows = <T extends SummaryTable>(table: T): RowOf<T>[] =>
    (tables.get(table) ?? tables.set(table, readTable(study, table)).get(table)) as RowOf<T>[];
  const pooled: Results["pooled"] = (reference, measure) => pooledRows(rows(COMPARISONS), reference, measure);
  const ordered = referencesInOrder(rows(COMPARISONS));
  const references = ordered.filter((name, index) => name !== "paper" || index === 0);
  return {
    study,
    method,
    dataset,
    references,
    rows,
    pooled,
    quoted,
    board: leaderboard(study),
    stored: hasStored && method !== "published" ? load(true) : dataset,
    sources: readSources(study.root),
    publishedReference: ordered.includes("paper")
      ? "paper"
      : referencesInOrder(rows(COMPARISONS), OBSERVED_EXPECTED.name)[0],
    quote: (key, text) => quoted.set(key, String(text)).get(key)!,
  };
}

/** The report sets the tables beside the measurements, so they must be of the same models, scans and catalogue. */
function assertCurrent({ root }: Study, dataset: Dataset): void {
  for (const { name, columns, rows } of CORE_TABLES.filter(({ name }) => ["artifacts", "scans"].includes(name))) {
    const file = join(root, "summary_reports", `${name}.csv`);
    if (!existsSync(file)) throw new InputError(`${file}: no such file. Run --phase statistics,report.`);
    if (!readFileSync(file).equals(longCsv(Object.keys(columns), rows(dataset)))) {
      const cause = "made from other measurements, or with another --model, --scanner or --method";
      throw new InputError(`${file}: ${cause}. Run --phase statistics,report.`);
    }
  }
}

export function ofModels(rows: Comparison[]): Comparison[] {
  return rows.filter(({ subject_kind }) => subject_kind === "model");
}

export function estimatesOf(rows: { estimate: number | null }[]): number[] {
  return rows.flatMap(({ estimate }) => estimate ?? []);
}

/** In the order of the leaderboard, with people last. */
export function inRankOrder<Row extends { subject: string }>({ board }: Results, rows: Row[]): Row[] {
  const places = new Map(board.models.map(({ subject }, place) => [subject, place]));
  return sortedBy(rows, ({ subject }) => places.get(subject) ?? places.size);
}

export function hasEstimate({ estimate }: { estimate: number | null }): boolean {
  return estimate !== null;
}

/**
 * Each human source against all other people, for the band that a model's ratio is set in. A screened source, or one too
 * small for an interval, would widen the band and so flatter the models. One source alone is no range.
 */
export function humanSpread(study: Study, measure: string | "published" = SERIOUS_FLAWS.name): Spread[] {
  const screened = readSources(study.root).flatMap((source) => (source.screened ? source.name : []));
  const spread = readTable(study, PLACEBO).flatMap((row) => {
    const { estimate } = row;
    const isOfMeasure =
      row.method === "published" ? measure === "published" : row.measure === measure && row.ci_lower !== null;
    if (row.design !== "others" || !isOfMeasure || estimate === null || screened.includes(row.source)) return [];
    return [{ ...row, estimate }];
  });
  return spread.length > 1 ? sortedBy(spread, ({ estimate }) => estimate) : [];
}

export type Spread = RowOf<typeof PLACEBO> & { estimate: number };

/** Whether housekeeping is among the issues that count, so that leaving it out makes a difference. */
export function countsHousekeeping({ dataset }: Pick<Results, "dataset">): boolean {
  return (
    dataset.housekeeping &&
    dataset.artifacts.some(({ issues }) => issues.some(({ control }) => control.severity === "info"))
  );
}

export function isClear({ p_holm }: { p_holm: number | null }): boolean {
  return p_holm !== null && p_holm < 0.05;
}

/** Whether any attempt's scenario says what the code must hold. If none does, the joint rate has no lower bound. */
export function hasRequirements({ dataset }: Results): boolean {
  return dataset.artifacts.some(
    ({ origin, status, complete }) => origin === "model" && status === "ok" && complete !== null,
  );
}

export function hasVerdicts({ dataset }: Pick<Results, "dataset">): boolean {
  return dataset.artifacts.some(({ origin, status, valid }) => origin === "model" && status === "ok" && valid !== null);
}

/** The families that make up most of the variance of these intervals, as a sentence. */
export function dominance(rows: { caveats: Caveat[] }[]): string | undefined {
  const dominated = rows.flatMap(({ caveats }) => caveatsOf(caveats, "dominated"));
  if (dominated.length === 0) return undefined;
  const families = distinct(dominated.map(({ family }) => family));
  const all = rows.length > 1 ? "The intervals are" : "The interval is";
  const which = dominated.length < rows.length ? "Some intervals are" : all;
  return `${which} doubtful, since one family makes up most of the variance: ${families.join(" or ")}.`;
}

/** Why a study has no ratio at all, where that is so for a plain reason. */
export function whyNoRatio({ dataset }: Results): string | undefined {
  if (dataset.models.length === 0) return "the study has no model output";
  if (!dataset.artifacts.some(({ origin, wording }) => origin === "model" && wording === "default"))
    return "no model was given the default wording";
  if (!dataset.artifacts.some(({ origin, status }) => origin === "model" && status === "ok"))
    return "no model has code that parses";
  if (dataset.scanners.length === 0) return "none of the models' code has been scanned";
  return dataset.references.length === 0 ? "the study has no human code" : undefined;
}

/** The lowest and highest of some values, as words. */
export function range(
  { quote }: Results,
  key: string,
  values: number[],
  format: (value: number) => string = ratio,
): string {
  return span(
    quote(`${key}/lowest`, format(Math.min(...values))),
    quote(`${key}/highest`, format(Math.max(...values))),
  );
}
