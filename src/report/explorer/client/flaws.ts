// A model's serious flaws, taken apart.
import { sortedBy } from "../../../base/collections.ts";
import { capitalised } from "../../words.ts";
import { type Child, h, table } from "./dom.ts";
import { CRITICAL_FLAWS, type FlawParts, type Ratio, SERIOUS_FLAWS } from "./numbers.ts";
import { type Context, link } from "./place.ts";
import { notStoredNotice, ratioOf, ratioText } from "./ratios.ts";
import { severityTag } from "./states.ts";
import { amount } from "./words.ts";

type Part = Pick<Ratio, "observed" | "expected" | "estimate" | "ci_lower" | "ci_upper">;
type ControlRow = FlawParts["controls"][number];

const HEADINGS = ["", "Its flaws", "People's", "Ratio"];

/** So many controls are tested that an interval alone would mark some by chance. */
export function clearMark({ p_holm, excess }: ControlRow): Child {
  if (p_holm === null || p_holm >= 0.05) return undefined;
  return excess > 0 ? h("b.clear.more", null, "▲ Clearly more") : h("b.clear.fewer", null, "▼ Clearly fewer");
}

/** Returns a function that gives a part's cells, with all the bars on one scale. */
function cellsAmong(parts: Part[]): (part: Part) => Child[] {
  const largest = Math.max(...parts.flatMap(({ observed, expected }) => [Number(observed), Number(expected)]));
  const bar = (name: string, value: number): HTMLElement => h(`i.${name}`, { "--to": `${(100 * value) / largest}%` });
  return ({ observed, expected, estimate, ci_lower, ci_upper }) => {
    if (observed === null || expected === null) return [undefined, "–", "–", "No ratio"];
    return [
      h("div.bars", { "aria-hidden": "true" }, bar("observed", observed), bar("expected", expected)),
      amount(observed),
      amount(expected),
      observed + expected > 0 ? ratioText({ estimate, ci_lower, ci_upper, caveats: [] }) : "Neither has any",
    ];
  };
}

export function flawList(context: Context): Child {
  const { numbers, place } = context;
  const total = ratioOf(context, SERIOUS_FLAWS, place.model);
  const critical = ratioOf(context, CRITICAL_FLAWS, place.model);
  if (!total || !critical || total.observed === null)
    return h("p.notice", null, "This view has no ratio to take apart. The scenarios show each attempt's flaws.");
  const parts = numbers.flawParts(place.model);
  if ((total.observed === 0 && total.expected === 0) || parts?.controls.length === 0)
    return h("p.notice", null, "Neither side has a serious flaw in what was compared.");
  if (!parts) return notStoredNotice();
  const { categories, controls } = parts;
  const categoryCells = cellsAmong([...categories, critical]);
  const controlCells = cellsAmong(controls);
  const categoryRows = sortedBy(categories, ({ observed }) => -Number(observed)).map((row) => [
    capitalised(row.category),
    ...categoryCells(row),
  ]);
  const controlRows = controls.map((row) => [
    [
      link(place, { control: row.control }, row.title),
      " ",
      clearMark(row),
      h("small", null, severityTag(row), " ", row.control),
    ],
    ...controlCells(row),
  ]);
  return [
    h("h2", null, "By category"),
    h(
      "p.key",
      null,
      h("span.swatch.observed", null),
      "Its flaws. ",
      h("span.swatch.expected", null),
      "People's, on comparable components. The categories add up to the two sides of the ratio.",
    ),
    table("parts.categories", ["Category", ...HEADINGS], categoryRows),
    h("h2", null, "The critical ones among them"),
    table("parts.critical", ["Severity", ...HEADINGS], [["Critical", ...categoryCells(critical)]]),
    h("h2", null, "The controls behind the ratio"),
    h(
      "p.key",
      null,
      "The largest excess over people is first. Controls overlap, so these rows do not add up. A mark means that the difference holds after allowing for the number of controls tested (Holm, 5%).",
    ),
    table("parts.serious", ["Control that is broken", ...HEADINGS], controlRows),
  ];
}
