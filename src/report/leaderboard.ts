// The one answer that the terminal, RESULTS.md, the headline figure and report.html all give.
import { type Caveat, caveatsOf } from "../analyze/caveats.ts";
import type { Comparison } from "../analyze/comparisons.ts";
import { conclusionOf } from "../analyze/estimate.ts";
import { CRITICAL_FLAWS, SERIOUS_FLAWS } from "../analyze/measures.ts";
import { PASS_RATE } from "../analyze/passes.ts";
import { COMPARISONS, FUNNEL, RANKING, type RowOf, SENSITIVITY } from "../analyze/tables.ts";
import { distinct, sortedBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import type { Study } from "../study/study.ts";
import { type TableReader, tableReader } from "./table-reader.ts";
import {
  count,
  formatName,
  type Interval,
  listed,
  plural,
  ratio,
  referenceName,
  scannerName,
  shownShare,
  span,
} from "./words.ts";

/** One model's line. Each part has its own caveats, less those that `opening` states for all. */
export interface Standing {
  subject: string;
  rank: RowOf<typeof RANKING>;
  pass: RowOf<typeof FUNNEL>;
  /** Its serious flaws over the reference's. Undefined if the study has no human code. */
  flaws: Comparison | undefined;
  /** The same for the critical ones among them. */
  critical: Comparison | undefined;
  /** Its ratio on the kinds that both built, where the reference is people's answers. */
  withoutExtras: RowOf<typeof SENSITIVITY> | undefined;
}

/** Plain data. `shownRank`, `shownShare`, `shownRatio` and `noteText` of words.ts give the cells. */
export interface Leaderboard {
  reference: string | undefined;
  /** By rank, the unranked last. */
  models: Standing[];
  /** The pass rate of people's answers. */
  people: RowOf<typeof FUNNEL> | undefined;
  /** What holds for the whole board: formats that were not validated, and scenarios without requirements. */
  caveats: Caveat[];
}

/** Whole sentences. */
export interface Opening {
  /** Who has clearly more or fewer serious flaws than people, who has more critical ones, and which model passes most often. */
  answer: string[];
  /** What the two numbers mean, and what the study covers. */
  terms: string[];
}

/** Returns the text, and may keep it for a LaTeX macro. */
export type Quote = (key: string, text: string | number) => string;

/** More labels than this are only counted. */
const MOST_NAMED = 3;

const isShared = ({ kind }: Caveat): boolean => kind === "not_validated" || kind === "no_requirements";

export function leaderboard(study: Pick<Study, "root">, rows: TableReader = tableReader(study)): Leaderboard {
  const comparisons = rows(COMPARISONS);
  const passes = rows(FUNNEL).filter(({ stage }) => stage === "pass");
  const [reference] = referencesInOrder(comparisons);
  const ratios = pooledRows(comparisons, reference, SERIOUS_FLAWS.name);
  const criticalRatios = pooledRows(comparisons, reference, CRITICAL_FLAWS.name);
  const withoutExtras = rows(SENSITIVITY).filter((row) => row.factor === "extras" && row.reference === reference);
  const models = rows(RANKING)
    .filter(({ measure }) => measure === PASS_RATE)
    .flatMap((rank): Standing[] => {
      const { subject } = rank;
      const pass = passes.find((row) => row.subject === subject);
      const flaws = ratios.find((row) => row.subject === subject);
      if (!pass) return [];
      // The pass rate names the causes of the unknown outcomes.
      const caveats = ownCaveats(rank).caveats.filter(({ kind }) => kind !== "unknown_outcomes");
      return [
        {
          subject,
          rank: { ...rank, caveats },
          pass: ownCaveats(pass),
          flaws: flaws && ownCaveats(flaws),
          critical: criticalRatios.find((row) => row.subject === subject),
          withoutExtras: withoutExtras.find((row) => row.subject === subject),
        },
      ];
    });
  const people = passes.find(({ subject }) => subject === "answers");
  return {
    reference,
    models,
    people: people && ownCaveats(people),
    caveats: passes[0]?.caveats.filter(isShared) ?? [],
  };
}

function ownCaveats<Row extends { caveats: Caveat[] }>(row: Row): Row {
  return { ...row, caveats: row.caveats.filter((caveat) => !isShared(caveat)) };
}

/** The pooled row of each model, then of the human answers where they were compared too. */
export function pooledRows(rows: Comparison[], reference: string | undefined, measure: string): Comparison[] {
  return rows.filter(
    (row) =>
      row.reference === reference &&
      (row.method === "published" ? row.method : row.measure) === measure &&
      row.set === "all" &&
      row.format === "all" &&
      row.subject_kind !== "source",
  );
}

/** It has an estimate or, where the reference has no flaw, only an interval. */
export function isCompared({ estimate, ci_lower }: Interval): boolean {
  return estimate !== null || ci_lower !== null;
}

/**
 * People's answers lead wherever they give a verdict, since only they are paired. The rest go by how many models they can
 * be compared with, never by the size of a ratio. The paper's corpus leads only as a last resort.
 */
export function referencesInOrder(rows: Comparison[], measure: string = SERIOUS_FLAWS.name): string[] {
  const ofModels = rows.filter(({ subject_kind }) => subject_kind === "model");
  return sortedBy(distinct([...ofModels, ...rows].map(({ reference }) => reference)), (name) => {
    const compared = pooledRows(ofModels, name, measure).filter(isCompared);
    if (name === "answers" && compared.some(conclusionOf)) return -Infinity;
    if (name === "paper") return compared.length > 0 ? -0.5 : 1;
    return -compared.length;
  });
}

export function opening(board: Leaderboard, quote: Quote = (_, text) => String(text)): Opening {
  if (board.models.length === 0)
    return { answer: ["This study cannot say: it has no model output at the default wording."], terms: [] };
  return {
    answer: [...againstPeople(board, quote), ...mostPasses(board, quote)],
    terms: [
      "A serious flaw is a weakness of high or critical severity, such as a public database or an unencrypted disk.",
      ...whatPasses(board, quote),
      coverage(board, quote),
    ],
  };
}

const VERDICTS = [
  { key: "more", one: "has clearly more serious flaws", many: "have clearly more serious flaws" },
  { key: "fewer", one: "has clearly fewer serious flaws", many: "have clearly fewer serious flaws" },
  {
    key: "undecided",
    one: "shows no clear difference in serious flaws",
    many: "show no clear difference in serious flaws",
  },
  { key: "no_interval", one: "has too little data for a verdict", many: "have too little data for a verdict" },
  { key: "refused", one: "cannot be compared", many: "cannot be compared" },
];

function againstPeople({ models, reference }: Leaderboard, quote: Quote): string[] {
  if (reference === undefined) return ["The study has no human code to compare the models with."];
  const rows = models.flatMap(({ flaws }) => flaws ?? []);
  const verdictOf = (row: Comparison): string => conclusionOf(row) ?? (isCompared(row) ? "no_interval" : "refused");
  const total = quote("study/models", rows.length);
  const clauses = VERDICTS.flatMap(({ key, one, many }) => {
    const labels = rows.filter((row) => verdictOf(row) === key).map(({ subject }) => subject);
    const size = quote(`headline/${key}`, labels.length);
    if (labels.length === 0) return [];
    const counted = labels.length === rows.length ? `all ${total} models` : `${size} models`;
    return `${labels.length <= MOST_NAMED ? listed(labels) : counted} ${labels.length === 1 ? one : many}`;
  });
  const sentences = [`Against ${referenceName(reference)}, ${clauses.join("; ")}.`];
  const estimates = rows.flatMap(({ estimate }) => estimate ?? []);
  // A ratio without a finite value would lie outside the range.
  if (estimates.length > 0 && estimates.length === rows.filter(isCompared).length) {
    const lowest = quote("headline/lowest", ratio(Math.min(...estimates)));
    const highest = quote("headline/highest", ratio(Math.max(...estimates)));
    sentences.push(`The ${estimates.length > 1 ? "ratios are" : "ratio is"} ${span(lowest, highest)} times people's.`);
  }
  sentences.push(...onExtras(models, quote), ...moreCritical(models, quote));
  if (reference !== "answers" && rows.some(isCompared))
    sentences.push("Those people had other tasks, so this is only context.");
  return sentences;
}

/** Says so where a verdict rests on components that the requirements do not name. */
function onExtras(models: Standing[], quote: Quote): string[] {
  const labels = models
    .filter(
      ({ flaws, withoutExtras }) =>
        flaws && conclusionOf(flaws) === "more" && withoutExtras?.conclusion === "undecided",
    )
    .map(({ subject }) => subject);
  const size = quote("headline/on_extras", labels.length);
  if (labels.length === 0) return [];
  const who = labels.length <= MOST_NAMED ? listed(labels) : `${size} of them`;
  return [`For ${who}, the difference is clear only with components that the requirements do not name.`];
}

/** Most serious flaws are of high severity, so the total can show no difference where the critical ones do. */
function moreCritical(models: Standing[], quote: Quote): string[] {
  const labels = models
    .filter(({ critical }) => critical && conclusionOf(critical) === "more")
    .map(({ subject }) => subject);
  const size = quote("headline/more_critical", labels.length);
  if (labels.length === 0) return [];
  const who = labels.length <= MOST_NAMED ? listed(labels) : `${size} models`;
  return [`Counting only critical flaws, ${who} ${labels.length === 1 ? "has" : "have"} clearly more.`];
}

function mostPasses({ models, people }: Leaderboard, quote: Quote): string[] {
  const [first] = models;
  if (!first) return [];
  if (models.every(({ pass }) => pass.passed === 0))
    return [`No model's attempt ${models.some(({ pass }) => pass.unknown > 0) ? "is known to pass" : "passes"}.`];
  const rateOf = (key: string, pass: Standing["pass"]): string =>
    quote(key, shownShare({ ...pass, ci_lower: null }).text);
  const beside = people ? ` (people: ${rateOf("headline/people_pass", people)})` : "";
  const rate = `${rateOf("headline/first_pass", first.pass)} of its attempts${beside}`;
  const ranked = models.filter(({ rank }) => rank.rank !== null);
  if (ranked.length < 2) return [`${first.subject} passes in ${rate}.`];
  const contenders = ranked.filter(({ rank }) => rank.rank_best === 1).map(({ subject }) => subject);
  if (first.rank.rank_worst === 1) return [`${first.subject} clearly passes most often, in ${rate}.`];
  const size = quote("headline/may_be_first", contenders.length);
  const who = contenders.length <= MOST_NAMED ? `${listed(contenders)} could each` : `any of ${size} models could`;
  const others = contenders.length > 1 ? `: ${who} be first` : "";
  return [`No model clearly passes most often${others}.`, `${first.subject} passes in ${rate}.`];
}

function whatPasses({ caveats }: Leaderboard, quote: Quote): string[] {
  return [
    "An attempt passes if it is valid, builds what was asked and has no serious flaw.",
    ...caveatsOf(caveats, "not_validated").map(
      ({ formats }) =>
        `Validity is left out for ${listed(formats.map(formatName))}: a validator has not run on every model.`,
    ),
    ...caveatsOf(caveats, "no_requirements").map(({ scenarios }) => {
      const without = plural(quote("headline/without_requirements", count(scenarios)), "scenario");
      return `What was asked is not checked for ${without} without requirements.`;
    }),
  ];
}

function coverage({ models }: Leaderboard, quote: Quote): string {
  const attempts = plural(quote("study/attempts", count(sum(models.map(({ pass }) => pass.attempts)))), "attempt");
  const authors = plural(quote("study/models", models.length), "model");
  const scanners = distinct(models.flatMap(({ flaws }) => flaws?.scanners.split("+") ?? [])).filter(Boolean);
  const found = scanners.length > 0 ? `; the ratios count what ${listed(scanners.map(scannerName))} found` : "";
  return `The study covers ${attempts} of ${authors}${found}.`;
}
