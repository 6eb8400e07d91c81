// The list of all issues by control, which takes `observed_expected` apart.
import { sortedBy } from "../../../base/collections.ts";
import { MIN_REFERENCE } from "./analysis.ts";
import { type Child, h, select, table } from "./dom.ts";
import type { ControlCount } from "./numbers.ts";
import { type Context, change, isFound, link, paged, searchBox } from "./place.ts";
import { severityOrder, severityTag } from "./states.ts";
import { count } from "./words.ts";

/** Where the ratio is refused, so is each expectation behind it. */
export function isCompared({ numbers, place }: Context): boolean {
  return numbers.controls(place.model).some(({ expected }) => expected > 0);
}

const ORDERS: [value: string, text: string, key: (row: ControlCount) => number][] = [
  ["", "Most above people", (row) => row.expected - row.observed],
  ["below", "Most below people", (row) => row.observed - row.expected],
  ["count", "Most issues", (row) => -row.observed - row.unmatched],
  ["severity", "Most severe", (row) => severityOrder(row.control)],
];

export function issueList(context: Context): Child {
  const { place, numbers } = context;
  const compared = isCompared(context);
  const orders = compared ? ORDERS : ORDERS.slice(2);
  const [order, , key] = orders.find(([value]) => value === place.sort) ?? orders[0]!;
  const all = numbers.controls(place.model).filter((row) => compared || row.observed + row.unmatched > 0);
  const found = all.filter(({ control }) => isFound(place, control.id, control.title, control.category));
  const largest = Math.max(...all.flatMap(({ observed, expected }) => [observed, expected]));
  const bar = (name: string, value: number): HTMLElement => h(`i.${name}`, { "--to": `${(100 * value) / largest}%` });
  const cells = ({ control, observed, expected, unmatched }: ControlCount): Child[] => {
    const name = [
      link(place, { control: control.id }, control.title),
      h("small", null, severityTag(control), " ", control.id),
    ];
    if (!compared) return [name, count(observed + unmatched)];
    const gap = count(Math.abs(observed - expected), 1).replace("<0.1", "0.0");
    return [
      name,
      h("div.bars", { "aria-hidden": "true" }, bar("observed", observed), bar("expected", expected)),
      observed === 0 && unmatched > 0 && expected === 0 ? "–" : count(observed),
      observed === 0 && expected === 0 ? "–" : count(expected, 1),
      observed === 0 && expected === 0 ? "–" : `${gap === "0.0" ? "" : observed > expected ? "+" : "−"}${gap}`,
      unmatched > 0 && count(unmatched),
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
    h(
      "div.fields",
      null,
      searchBox(place, "Find a control"),
      select(
        "sort",
        "Order",
        orders.map(([value, text]) => [value, text]),
        order,
        (sort) => change(place, { sort }),
      ),
    ),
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
