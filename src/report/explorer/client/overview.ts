import { referenceName } from "../../words.ts";
import { appendix } from "./appendix.ts";
import { type Child, h, table } from "./dom.ts";
import { ANSWERS } from "./numbers.ts";
import { type Context, link } from "./place.ts";
import { bandNote, bandOf, hasRatios, isUnfiltered, noteList, plotOf, ratioText, staleNotice } from "./ratios.ts";
import { headlineOf, passHeading, passText, rankText } from "./standing.ts";
import { countBadge, STATES, type State, stateCounts, stateLegend } from "./states.ts";
import { count, listed, subjectName } from "./words.ts";

const WHOLLY_KNOWN: State[] = ["issues", "clean", "uncounted", "bare"];

export function overview(context: Context): Child {
  const { data, place, againstAnswers } = context;
  const subjects = againstAnswers ? [...data.models, ANSWERS] : data.models;
  const compared = subjects.filter((subject) => hasRatios(context, subject));
  const stale = staleNotice(subjects.map((subject) => headlineOf(context, subject)));
  // The opening speaks of the stored ratios against the leading reference.
  const isOpeningTrue = !stale && isUnfiltered(context) && place.reference === (data.board.reference ?? "");
  return [
    h("h1", null, "Is a model's infrastructure code less secure than people's?"),
    isOpeningTrue && h("p.answer", null, data.opening.answer.join(" ")),
    stale,
    subjects.length > 0 && [
      leaderboard(context, subjects),
      h("h2", null, "How to read this"),
      h("p.key.terms", null, data.opening.terms.join(" ")),
      explanations(context).map((text) => h("p.key", null, text)),
      !data.sample && attemptTable(context, subjects),
      compared.length > 0 && appendix(context, compared),
    ],
  ];
}

function leaderboard(context: Context, subjects: string[]): Child {
  const { place } = context;
  const band = bandOf(context);
  const plot = plotOf(
    subjects.map((subject) => headlineOf(context, subject)),
    band,
  );
  const notes: string[] = [];
  const rows = subjects.map((subject) => {
    const headline = headlineOf(context, subject);
    const absent = place.reference ? "The reference" : "No human code to compare with";
    return [
      link(place, { model: subject }, subjectName(subject)),
      headline ? ratioText(headline, notes) : h("small", null, absent),
      [plot.row(headline, band), plot.axis()],
      passText(context, subject, notes),
      rankText(context, subject, notes),
    ];
  });
  const headings = [
    "Model",
    "Serious flaws, times people's",
    "← fewer than people · more →",
    passHeading(context),
    "Rank (possible ranks)",
  ];
  return [table("models", headings, rows), noteList(notes), bandNote(context, band)];
}

function explanations({ place, numbers }: Context): string[] {
  const scanners = listed(numbers.view.scanners) || "no scanner in this view";
  const ratio = [
    `Each ratio sets a model's serious flaws, as ${scanners} found them, against those in ${referenceName(place.reference)}: 1 is as many, and 2 is twice as many. An answer has at most one flaw for each kind of component and category.`,
  ];
  return [
    ...(place.reference ? ratio : []),
    "Brackets hold a 95% interval. The pass rate ranks the models; where it is a range, that runs from every unknown outcome failing to every one passing. Choose a model to see the flaws and the code behind its numbers.",
    "A scanner's finding is not an exploit, and people's code is not a standard of safety. An attempt that could not be scanned is in no ratio: it is unknown, not clean.",
  ];
}

function attemptTable({ place, numbers }: Context, subjects: string[]): Child {
  const rows = subjects.map((subject) => {
    const attempts = numbers.attempts(subject).filter(({ wording }) => wording === "default");
    const uncertain = stateCounts(attempts, numbers).filter(([state]) => !WHOLLY_KNOWN.includes(state));
    const scanned = `${count(attempts.filter(numbers.seen).length)} of ${count(attempts.length)}`;
    return [
      link(place, { model: subject, tab: "scenarios" }, subjectName(subject)),
      attempts.length === 0 ? "None in this view" : [scanned, h("div.badges", null, uncertain.map(countBadge))],
    ];
  });
  return [
    h("h2", null, "What was scanned"),
    table("attempts", ["Code of", "Attempts scanned"], rows),
    stateLegend(Object.keys(STATES) as State[]),
  ];
}
