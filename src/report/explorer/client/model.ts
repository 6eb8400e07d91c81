import { referenceName } from "../../words.ts";
import { appendix } from "./appendix.ts";
import { type Child, card, h } from "./dom.ts";
import { flawList } from "./flaws.ts";
import type { Ratio } from "./numbers.ts";
import { type Context, link } from "./place.ts";
import { bandNote, bandOf, plotOf, ratioText, staleNotice } from "./ratios.ts";
import { scenarioList } from "./scenarios.ts";
import { headlineOf, passHeading, passText, rankText } from "./standing.ts";
import { countBadge, stateCounts } from "./states.ts";
import { amount, plural, subjectName } from "./words.ts";

export function modelView(context: Context): Child {
  const { data, place } = context;
  const tab = (name: string, text: string): HTMLElement => {
    const element = link(place, { tab: name }, text);
    element.id = `tab-${name || "flaws"}`;
    if ((place.tab === "scenarios") === (name === "scenarios")) element.setAttribute("aria-current", "page");
    return element;
  };
  const headline = headlineOf(context, place.model);
  return [
    h("h1", null, subjectName(place.model)),
    staleNotice([headline]),
    h(
      "div.cards.summary",
      null,
      headline && flawCard(context, headline),
      passCard(context),
      !data.sample && attemptCard(context),
    ),
    !!headline?.estimate && bandNote(context, bandOf(context)),
    h("nav.tabs", { "aria-label": "Details" }, tab("", "Serious flaws"), tab("scenarios", "Scenarios")),
    place.tab === "scenarios" ? scenarioList(context) : [flawList(context), appendix(context, [place.model])],
  ];
}

function flawCard(context: Context, headline: Ratio): HTMLElement {
  const { observed, expected, n_subject, unmatched_issues } = headline;
  const title = "Serious flaws, times people's";
  if (observed === null || expected === null) return card(title, ratioText(headline));
  const band = bandOf(context);
  const plot = plotOf([headline], band);
  return card(
    title,
    ratioText(headline),
    plot.row(headline, band),
    plot.axis(),
    h(
      "p",
      null,
      `It has ${amount(observed)}, where ${amount(expected)} would be expected from ${referenceName(context.place.reference)}. `,
      `This covers ${plural(n_subject, "attempt")}`,
      unmatched_issues ? `. Flaws in kinds that cannot be compared are left out (${amount(unmatched_issues)}).` : ".",
    ),
  );
}

function passCard(context: Context): Child {
  const { model } = context.place;
  const pass = passText(context, model);
  const rank = rankText(context, model);
  return pass && card(passHeading(context), pass, rank && h("p", null, "Rank (possible ranks): ", rank));
}

function attemptCard({ place, numbers }: Context): HTMLElement {
  const all = numbers.attempts(place.model);
  const attempts = all.filter(({ wording }) => wording === "default");
  const requested = attempts.flatMap((one) => numbers.seen(one)?.requested ?? []).length;
  const badges = stateCounts(attempts, numbers).map(([state, size]) =>
    link(place, { tab: "scenarios", show: state }, countBadge([state, size])),
  );
  return card(
    plural(attempts.length, "attempt"),
    h("div.badges", null, badges),
    requested > 0 && h("p", null, `Counted apart: ${plural(requested, "issue")} that a prompt asked for.`),
    all.length > attempts.length &&
      h("p", null, `In no ratio here: ${plural(all.length - attempts.length, "attempt")} in other wordings.`),
  );
}
