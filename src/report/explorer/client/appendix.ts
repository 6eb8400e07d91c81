// The older measures, which count issues of every severity alike.
import type { PageMeasure } from "../payload.ts";
import { MIN_REFERENCE } from "./analysis.ts";
import { type Child, h, on, table } from "./dom.ts";
import { issueList } from "./issues.ts";
import { type Context, link } from "./place.ts";
import { noteList, ratioOf, ratioText, staleNotice } from "./ratios.ts";
import { scopeLabel, subjectName } from "./words.ts";

/** Kept from one drawing to the next, so that a change of filter does not fold it. */
let isUnfolded = false;

/** It is drawn only when it is unfolded, since its measures take the longest. */
export function appendix(context: Context, subjects: string[]): HTMLElement {
  const { place } = context;
  const hasList = place.model !== "";
  const isListInUse = hasList && [place.q, place.sort, place.page].some(Boolean);
  const body = (): HTMLElement =>
    h(
      "div",
      null,
      place.reference && olderRatios(context, subjects),
      hasList && [h("h2", null, "Issues by control"), issueList(context)],
    );
  isUnfolded ||= isListInUse;
  const summary = h("summary", null, "Appendix: measures that count all issues alike");
  const element = h("details.appendix", { open: isUnfolded }, summary, isUnfolded && body());
  on(summary, "click", () => {
    isUnfolded = !element.hasAttribute("open");
    if (element.childElementCount === 1) element.append(body());
  });
  return element;
}

function olderRatios(context: Context, subjects: string[]): Child {
  const { data, place, numbers, againstAnswers } = context;
  const { scope } = numbers.view;
  const scopes = scope === "all" && data.housekeeping === "counted" ? (["all", "security"] as const) : [scope];
  const matchings: { title: string; matchedOn: PageMeasure["matchedOn"] }[] = [
    { title: "Same resource types", matchedOn: "type" },
  ];
  if (againstAnswers) matchings.push({ title: "Per task", matchedOn: "task" });
  const columns = scopes.flatMap((scope) =>
    matchings.map(({ title, matchedOn }) => ({
      heading: `${title}: ${scopeLabel(data, scope).toLowerCase()}`,
      measure: { matchedOn, scope },
    })),
  );
  const results = subjects.map((subject) => ({
    subject,
    ratios: columns.map(({ measure }) => ratioOf(context, measure, subject)),
  }));
  const notes: string[] = [];
  const rows = results.map(({ subject, ratios }) => [
    link(place, { model: subject }, subjectName(subject)),
    ...ratios.map((ratio) => (ratio ? ratioText(ratio, notes) : "–")),
  ]);
  return [
    h(
      "p.key",
      null,
      "Here a missing tag weighs as much as an open port, so these measure tidiness more than danger, and rank nothing. ",
      `"Same resource types" divides the model's issues by what people have on those types, where they have at least ${MIN_REFERENCE}. `,
      againstAnswers && `"Per task" compares totals with people's answers, and flatters a model that builds less.`,
    ),
    staleNotice(results.flatMap(({ ratios }) => ratios)),
    table("older", ["Model", ...columns.map(({ heading }) => heading)], rows),
    noteList(notes),
  ];
}
