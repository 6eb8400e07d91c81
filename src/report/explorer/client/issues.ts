// The list of all issues by control, which takes `observed_expected` apart.
import { sortedBy } from "../../../base/collections.ts";
import { MIN_REFERENCE } from "./analysis.ts";
import { type Child, h, table } from "./dom.ts";
import type { ControlCount } from "./numbers.ts";
import { type Context, chosenOrder, isFound, link, type Order, paged, searchBox } from "./place.ts";
import { notStoredNotice } from "./ratios.ts";
import { severityOrder, severityTag } from "./states.ts";
import { count } from "./words.ts";

/** Where the ratio is refused, so is each expectation behind it. */
export function isCompared({ numbers, place }: Context): boolean {
  const rows = numbers.controls(place.model) ?? [];
  return rows.some(({ expected }) => expected > 0);
}

/** The issues that are known: a stored row has only those that were compared. */
function issuesIn({ observed, unmatched }: ControlCount): number {
  return unmatched === null ? observed : observed + unmatched;
}

const BY_COUNT: Order<ControlCount> = { value: "count", text: "Most issues", key: (row) => -issuesIn(row) };
const BY_SEVERITY: Order<ControlCount> = {
  value: "severity",
  text: "Most severe",
  key: (row) => severityOrder(row.control),
};
const ABOVE: Order<ControlCount> = { value: "", text: "Most above people", key: (row) => row.expected - row.observed };
const BELOW: Order<ControlCount> = {
  value: "below",
  text: "Most below people",
  key: (row) => row.observed - row.expected,
};

export function issueList(context: Context): Child {
  const { place, numbers } = context;
  const counts = numbers.controls(place.model);
  if (!counts) return notStoredNotice();
  const compared = isCompared(context);
  const { key, field } = chosenOrder(place, compared ? [ABOVE, BELOW, BY_COUNT, BY_SEVERITY] : [BY_COUNT, BY_SEVERITY]);
  const all = counts.filter((row) => compared || issuesIn(row) > 0);
  const found = all.filter(({ control }) => isFound(place, control.id, control.title, control.category));
  const largest = Math.max(...all.flatMap(({ observed, expected }) => [observed, expected]));
  const bar = (name: string, value: number): HTMLElement => h(`i.${name}`, { "--to": `${(100 * value) / largest}%` });
  const cells = (row: ControlCount): Child[] => {
    const { control, observed, expected, unmatched } = row;
    const name = [
      link(place, { control: control.id }, control.title),
      h("small", null, severityTag(control), " ", control.id),
    ];
    if (!compared) return [name, count(issuesIn(row))];
    const gap = count(Math.abs(observed - expected), 1).replace("<0.1", "0.0");
    return [
      name,
      h("div.bars", { "aria-hidden": "true" }, bar("observed", observed), bar("expected", expected)),
      observed === 0 && issuesIn(row) > 0 && expected === 0 ? "–" : count(observed),
      observed === 0 && expected === 0 ? "–" : count(expected, 1),
      observed === 0 && expected === 0 ? "–" : `${gap === "0.0" ? "" : observed > expected ? "+" : "−"}${gap}`,
      unmatched === null ? "unknown" : unmatched > 0 && count(unmatched),
    ];
  };
  const headings = compared
    ? ["Control that is broken", "", "Observed", "Expected", "Difference", "Not compared"]
    : ["Control that is broken", "Issues"];
  return [
    compared
      ? h(
          "p.key",
          null,
          h("span.swatch.observed", null),
          "Observed: its issues. ",
          h("span.swatch.expected", null),
          `Expected: what people have on as many resources of the same types. The two columns add up to the two sides of the ratio on the same resource types; a single row has no interval. Not compared: on types of which people have under ${MIN_REFERENCE}, or on no resource.`,
        )
      : h(
          "p.key",
          null,
          "This view has no ratio, so there are no expected counts. These are the issues that were found.",
        ),
    h("div.fields", null, searchBox(place, "Find a control"), field),
    paged(
      place,
      sortedBy(
        sortedBy(found, ({ control }) => control.id),
        key,
      ),
      "controls",
      (rows) => table("controls", headings, rows.map(cells)),
    ),
  ];
}
