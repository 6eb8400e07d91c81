// The first page: the answer, the leaderboard and its figure.
import { distinct } from "../../base/collections.ts";
import { type Block, type Column, lead, ratioEntry, shareEntry, table } from "../blocks.ts";
import { headlineFigure, publishedHeadlineFigure } from "../figures/headline.ts";
import { opening, type Standing } from "../leaderboard.ts";
import { estimatesOf, hasEstimate, ofModels, type Results, range, whyNoRatio } from "../results.ts";
import { capitalised, listed, noteText, referenceName, shownRank, subjectName } from "../words.ts";

type Line = Pick<Standing, "subject" | "pass"> & Partial<Standing>;

export function answer(results: Results): Block[] {
  const { board, quote } = results;
  const { answer, terms } = opening(board, quote);
  const reason = whyNoRatio(results);
  const ours = [
    lead(answer.join(" ")),
    ...(reason && board.models.length > 0 && board.reference ? [`There is no ratio: ${reason}.`] : []),
    ...(terms.length > 0 ? [terms.join(" ")] : []),
    ...leaderboardTable(results),
  ];
  if (results.method !== "published") return [...ours, headlineFigure(results, "headline")];
  return [
    ...(reason ? [] : publishedVerdict(results)),
    publishedHeadlineFigure(results),
    ...ours,
    headlineFigure(results, "headline_corrected"),
  ];
}

function leaderboardTable({ board }: Results): Block[] {
  const { models, people, reference } = board;
  const lines: Line[] = [...models, ...(people && models.length > 0 ? [{ subject: "answers", pass: people }] : [])];
  const flaws: Column<Line> = ["serious_flaws", "Serious flaws (people = 1)", (line) => ratioEntry(line.flaws)];
  const rank: Column<Line> = [
    "rank",
    "Rank (possible)",
    (line) => (line.rank ? { text: shownRank(line.rank), note: noteText(line.rank) } : "n/a"),
  ];
  const isRanked = models.length > 1;
  const caption = [
    "Square brackets hold 95% intervals.",
    isRanked && "Models are ranked by pass rate; a rank is possible unless a clear difference rules it out.",
    lines.some(({ pass }) => pass.unknown > 0) &&
      "A range of pass rates runs from every unknown outcome failing to every one passing.",
  ];
  return table("leaderboard", caption.filter(Boolean).join(" "), lines, ({ subject }) => subject, [
    ["subject", "Code of", ({ subject }) => subjectName(subject)],
    ...(reference ? [flaws] : []),
    ["pass_rate", "Pass rate", ({ pass }) => shareEntry(pass)],
    ...(isRanked ? [rank] : []),
  ]);
}

function publishedVerdict(results: Results): Block[] {
  const rows = ofModels(results.pooled(results.publishedReference, "published"));
  const estimated = rows.filter(hasEstimate);
  const corpus = referenceName(results.publishedReference ?? "");
  const [first] = estimated;
  if (!first) {
    const reasons = distinct(rows.map(noteText)).join("; ");
    return [lead(`The published estimator gives no ratio against ${corpus}.`), `${capitalised(reasons)}.`];
  }
  const who =
    estimated.length === 1
      ? `${first.subject} has`
      : `${results.quote("answer/published/models", estimated.length)} models have`;
  const ratios = range(results, "answer/published", estimatesOf(estimated));
  const refused = rows.filter((row) => !hasEstimate(row)).map(({ subject }) => subject);
  return [
    lead(`By the published estimator, ${who} ${ratios} times the findings per resource of ${corpus}.`),
    `${refused.length > 0 ? `It gives no ratio for ${listed(refused)}. ` : ""}That estimator has no interval and keeps the paper's faults, so it reproduces the paper and is no verdict on a model. The corrected method follows.`,
  ];
}
