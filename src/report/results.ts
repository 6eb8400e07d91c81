import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Caveat, caveatsOf } from "../analyze/caveats.ts";
import type { Comparison } from "../analyze/comparisons.ts";
import { OBSERVED_EXPECTED, SERIOUS_FLAWS } from "../analyze/measures.ts";
import { FINGERPRINT_FILE, type Method, type StatisticsOptions, selectionOf } from "../analyze/statistics.ts";
import { COMPARISONS, PLACEBO, type RowOf, readTable } from "../analyze/tables.ts";
import { distinct, sortedBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { type Database, withDatabase } from "../database/database.ts";
import type { Contents, Selection } from "../database/selection.ts";
import { readSources, type Source } from "../study/sources.ts";
import type { Study } from "../study/study.ts";
import { type Facts, factsOf } from "./facts.ts";
import { type Leaderboard, leaderboard, pooledRows, type Quote, referencesInOrder } from "./leaderboard.ts";
import { type PublishedCounts, publishedCountsOf } from "./published-counts.ts";
import { type TableReader, tableReader } from "./table-reader.ts";
import { ratio, span } from "./words.ts";

/** What the sections and figures are made from. Nothing here estimates: it reads what `statistics` wrote. */
export interface Results {
  study: Study;
  method: Method;
  contents: Contents;
  facts: Facts;
  /** As in the published tables, these prefer the reports that came with a download. */
  publishedCounts: PublishedCounts;
  sources: Source[];
  board: Leaderboard;
  /** The references worth a verdict. The first one leads. */
  references: string[];
  /** The reference of the published estimator: the paper's own, where the study has it. */
  publishedReference: string | undefined;
  rows: TableReader;
  /** The pooled row of each model, then of the human answers where they were compared too. */
  pooled(reference: string | undefined, measure: string | "published"): Comparison[];
  quote: Quote;
  quoted: Map<string, string>;
}

export async function loadResults(study: Study, options: StatisticsOptions): Promise<Results> {
  const answers = await askDatabase(study, selectionOf(options));
  const rows = tableReader(study);
  const ordered = referencesInOrder(rows(COMPARISONS));
  const quoted = new Map<string, string>();
  return {
    ...answers,
    study,
    method: options.method ?? "corrected",
    references: ordered.filter((name, index) => name !== "paper" || index === 0),
    rows,
    pooled: (reference, measure) => pooledRows(rows(COMPARISONS), reference, measure),
    quoted,
    board: leaderboard(study, rows),
    sources: readSources(study.root),
    publishedReference: ordered.includes("paper")
      ? "paper"
      : referencesInOrder(rows(COMPARISONS), OBSERVED_EXPECTED.name)[0],
    quote(key, text) {
      quoted.set(key, String(text));
      return String(text);
    },
  };
}

function askDatabase(
  study: Study,
  selection: Selection,
): Promise<Pick<Results, "contents" | "facts" | "publishedCounts">> {
  return withDatabase(study, selection, async (database) => {
    await assertCurrent(study, selection, database);
    const { sql, fingerprint, ...contents } = database;
    const publishedCounts =
      contents.hasStored && !selection.preferStored
        ? await withDatabase(study, { ...selection, preferStored: true }, publishedCountsOf)
        : await publishedCountsOf(database);
    return { contents, facts: await factsOf(sql), publishedCounts };
  });
}

/** The report sets the tables beside the measurements, so they must be of the same models, scans and catalogue. */
async function assertCurrent(study: Study, selection: Selection, database: Database): Promise<void> {
  const table = join(study.root, "summary_reports", "artifacts.csv");
  if (!existsSync(table)) throw new InputError(`${table}: no such file. Run --phase statistics,report.`);
  const file = join(study.root, FINGERPRINT_FILE);
  if (existsSync(file)) {
    const madeFrom = readText(file);
    if (madeFrom === database.fingerprint) return;
    // Where both methods count the same scans, the tables of either serve.
    const otherMethod = { ...selection, preferStored: !selection.preferStored };
    const isSame = async ({ fingerprint, rules }: Database): Promise<boolean> =>
      fingerprint === madeFrom && isDeepStrictEqual(rules, database.rules);
    if (await withDatabase(study, otherMethod, isSame)) return;
  }
  const cause = "made from other measurements, or with another --model, --scanner or --method";
  throw new InputError(`${table}: ${cause}. Run --phase statistics,report.`);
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

export function isClear({ p_holm }: { p_holm: number | null }): boolean {
  return p_holm !== null && p_holm < 0.05;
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
export function whyNoRatio({ contents, facts }: Results): string | undefined {
  if (contents.models.length === 0) return "the study has no model output";
  if (facts.attempts.total === 0) return "no model was given the default wording";
  if (!facts.hasParsed) return "no model has code that parses";
  if (contents.scanners.length === 0) return "none of the models' code has been scanned";
  return contents.references.length === 0 ? "the study has no human code" : undefined;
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
