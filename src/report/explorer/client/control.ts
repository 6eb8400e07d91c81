import { referenceName } from "../../words.ts";
import { MIN_REFERENCE } from "./analysis.ts";
import { type Child, card, h } from "./dom.ts";
import { clearMark } from "./flaws.ts";
import { isCompared } from "./issues.ts";
import type { Context } from "./place.ts";
import { hasRatios, ratioText } from "./ratios.ts";
import { scenarioList } from "./scenarios.ts";
import { severityTag } from "./states.ts";
import { amount, count, properName, subjectName } from "./words.ts";

function figure(title: string, value: string, text: string): HTMLElement {
  return card(title, h("div.ratio", null, h("strong", null, value)), h("p", null, text));
}

/** A serious control has the figures of its row among the model's serious flaws. */
function flawCards({ numbers, place }: Context): Child {
  const row = numbers.flawParts(place.model)?.controls.find(({ control }) => control === place.control);
  if (!row) return undefined;
  return [
    figure("Its flaws", amount(row.observed), "An answer counts once for each kind of component that has the flaw."),
    figure("People's", amount(row.expected), `On comparable components, from ${referenceName(place.reference)}.`),
    card("Ratio", ratioText({ ...row, caveats: [] }), clearMark(row)),
  ];
}

function issueCards(context: Context): Child {
  const { numbers, place } = context;
  const row = numbers.controls(place.model)?.find(({ control }) => control.id === place.control);
  if (!row || !isCompared(context)) return undefined;
  const whose = `Issues of ${subjectName(place.model)}, on resource types that can be compared.`;
  const basis = `On the same resources, from ${referenceName(place.reference)}. It has no interval.`;
  const rare = `On types of which people have under ${MIN_REFERENCE}, or on no resource.`;
  return [
    row.observed + row.expected > 0 && [
      figure("Observed", count(row.observed), whose),
      figure("Expected", count(row.expected, 1), basis),
    ],
    row.unmatched !== null && row.unmatched > 0 && figure("Not compared", count(row.unmatched), rare),
  ];
}

export function controlView(context: Context): Child {
  const { data, place } = context;
  const control = data.controls.find(({ id }) => id === place.control);
  if (!control) throw new Error(`there is no control ${place.control}`);
  const rules = Object.entries(control.rules).map(([name, ids]) => `${properName(name)} ${ids.join(", ")}`);
  return [
    h("h1", null, `Control: ${control.title}`),
    h(
      "p.lead",
      null,
      severityTag(control),
      " ",
      [control.id, control.category, control.cwe].filter(Boolean).join(" · "),
    ),
    hasRatios(context, place.model) && h("div.cards.summary", null, flawCards(context) ?? issueCards(context)),
    h(
      "details",
      null,
      h("summary", null, "The scanners' rules for this control"),
      rules.map((text) => h("p.key", null, text)),
    ),
    h("h2", null, "Scenarios in which it is broken"),
    scenarioList(context),
  ];
}
