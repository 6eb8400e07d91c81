// What `--phase statistics` prints.
import { type Caveat, caveatsOf, noteOf, worded } from "../analyze/caveats.ts";
import type { Comparison } from "../analyze/comparisons.ts";
import { distinct } from "../base/collections.ts";
import { aligned } from "../base/terminal.ts";
import { type Leaderboard, opening, pooledRows, type Standing } from "../report/leaderboard.ts";
import { caveatText, listed, shownRank, shownRatio, shownShare, unsaid } from "../report/words.ts";

const COLUMNS = 120;
const PEOPLE = "(human answers)";
/** A model is named if more of its artifacts than this lack a scan. */
const NOTABLE_SHARE = 0.05;

/** The answer, the leaderboard, and what its words mean. */
export function headline(board: Leaderboard): string {
  const { answer, terms } = opening(board);
  if (board.models.length === 0) return folded(answer.join(" "));
  const notes: string[] = [];
  const marked = (text: string, caveats: Caveat[]): string => {
    const numbers = caveats.map((caveat) => numberOf(notes, caveatText(caveat)));
    return numbers.length > 0 ? `${text} (${numbers.join(",")})` : text;
  };
  const passCell = (pass: Standing["pass"]): string => marked(shownShare(pass).text, pass.caveats);
  const isRanked = board.models.length > 1;
  const lines = [
    {
      subject: "model",
      flaws: "serious flaws (people = 1)",
      pass: "pass rate",
      rank: "rank (possible)",
    },
    ...board.models.map(({ subject, flaws, pass, rank }) => ({
      subject,
      flaws: flaws ? marked(shownRatio(flaws).text, unsaid(flaws)) : "n/a",
      pass: passCell(pass),
      rank: isRanked ? marked(shownRank(rank), rank.caveats) : "",
    })),
    ...(board.people ? [{ subject: PEOPLE, flaws: "", pass: passCell(board.people), rank: "" }] : []),
  ];
  const table = aligned(lines.map(({ subject, flaws, pass, rank }) => [subject, flaws, pass, isRanked ? rank : ""]));
  const beneath = [...notes.map((note, index) => `(${index + 1}) ${note}`), ...gapsInScans(board)];
  return [
    folded(answer.join(" ")),
    [table, ...beneath.map(folded)].join("\n"),
    folded([...terms, "Square brackets hold 95% intervals."].join(" ")),
  ].join("\n\n");
}

/** A scanner that cannot read a format takes all of it out of a ratio, which must not pass unseen. */
function gapsInScans({ models }: Leaderboard): string[] {
  const gaps = models.flatMap(({ subject, flaws }) => {
    if (!flaws || flaws.n_subject === 0) return [];
    const notable = caveatsOf(flaws.caveats, "unscanned").filter(
      ({ count }) => count > NOTABLE_SHARE * flaws.n_subject,
    );
    return notable.map(({ count }) => `${count} of ${subject}`);
  });
  return gaps.length > 0 ? [`Artifacts that lack a scanner's result: ${listed(gaps)}; see scans.csv.`] : [];
}

/** Each subject's ratios by the published estimator, with the reason for each one that is missing. */
export function publishedHeadline(estimates: Comparison[]): string {
  const pooled = distinct(estimates.map(({ reference }) => reference)).map((reference) => ({
    reference,
    heading: reference === "paper" ? "vs the paper's corpus" : `vs ${reference}`,
    rows: pooledRows(estimates, reference, "published"),
  }));
  const columns = [
    ...pooled.filter(({ reference }) => reference === "paper"),
    ...pooled.filter(({ reference }) => !["answers", "baseline", "paper"].includes(reference)),
  ].filter(({ rows }) => rows.length > 0);
  if (columns.length === 0) return "No ratio: the study has no model output and human code to compare.";
  const notes: string[] = [];
  const cell = (row: Comparison | undefined): string => {
    if (!row) return "";
    return row.estimate === null ? `none (${numberOf(notes, noteOf(row.caveats))})` : row.estimate.toFixed(2);
  };
  const shown = columns.flatMap(({ rows }) => rows);
  const table = aligned([
    ["model", ...columns.map(({ heading }) => heading)],
    ...distinct(shown.map(({ subject }) => subject)).map((subject) => [
      subject === "answers" ? PEOPLE : subject,
      ...columns.map(({ rows }) => cell(rows.find((row) => row.subject === subject))),
    ]),
  ]);
  const withoutScanners = distinct(shown.flatMap(({ caveats }) => caveatsOf(caveats, "without_scanners").map(worded)));
  const scanners = distinct(
    estimates.filter(({ subject_kind }) => subject_kind !== "source").flatMap((row) => row.scanners.split("+")),
  ).filter(Boolean);
  return [
    "Findings per resource over people's, by the published estimator (it has no interval):",
    ...(scanners.length > 0 ? [`Scanners: ${scanners.join(", ")}`] : []),
    table,
    ...notes.map((note, index) => `(${index + 1}) ${note}`),
    ...withoutScanners.map((note) => `Some ratios are ${note}.`),
  ].join("\n");
}

/** Adds a note to the list unless it is there, and returns its number. */
function numberOf(notes: string[], note: string): number {
  if (!notes.includes(note)) notes.push(note);
  return notes.indexOf(note) + 1;
}

function folded(text: string): string {
  const lines: string[] = [];
  let line = "";
  for (const word of text.split(" ")) {
    if (line && line.length + 1 + word.length > COLUMNS) {
      lines.push(line);
      line = word;
    } else line = line ? `${line} ${word}` : word;
  }
  return [...lines, line].join("\n");
}
