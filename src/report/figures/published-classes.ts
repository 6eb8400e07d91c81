import { groupBy } from "../../base/collections.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Block, figure, leftOut } from "../blocks.ts";
import { type Results, whyNoRatio } from "../results.ts";
import { capitalised, count, percent } from "../words.ts";
import { type BarRow, bars } from "./bars.ts";
import { DARK, frame, pixels, quantity, WHITE } from "./frame.ts";
import { BOX, columnHeadings } from "./grids.ts";

const SEVERITY = { name: "summary_severity", columns: { model: "text", severity: "text", count: "number" } } as const;
const CATEGORY = {
  name: "summary_cis_category",
  columns: { model: "text", cis_category: "text", count: "number" },
} as const;

/** Each model's findings by some class, as shares. */
function shares(
  { publishedCounts }: Results,
  counts: { model: string; name: string; count: number }[],
  names: string[],
): BarRow[] {
  const byModel = groupBy(counts, ({ model }) => model);
  return publishedCounts.models.map((label) => {
    const own = byModel.get(label) ?? [];
    const total = sum(own.map((row) => row.count));
    const isScanned = publishedCounts.scannedModels.includes(label);
    const share = (name: string): number => sum(own.map((row) => (row.name === name ? row.count : 0))) / total;
    return {
      label,
      parts: total > 0 ? names.map((name) => [name, share(name)]) : [],
      aside: isScanned ? count(total) : "no scan",
    };
  });
}

const NO_FINDINGS = "the scanners report no finding in the models' code";
const RAMP = {
  Critical: "#08213d",
  High: "#1d5b96",
  Medium: "#5b9bd0",
  Low: "#a9cbe6",
  Info: "#dde9f4",
  "None given": WHITE,
};

export function severity(results: Results): Block {
  const named = results.rows(SEVERITY).map((row) => {
    const name = capitalised(row.severity.toLowerCase()).replace("Trace", "Info");
    return { ...row, name: Object.hasOwn(RAMP, name) ? name : "None given" };
  });
  if (named.length === 0) return leftOut("severity", whyNoRatio(results) ?? NO_FINDINGS);
  const options = { title: "Share of findings", colours: Object.entries(RAMP), isShare: true };
  const caption =
    "Findings by the severity that their scanner gives, with each model's total. Checkov gives none offline.";
  return figure("severity", caption, bars(shares(results, named, Object.keys(RAMP)), options));
}

const CATEGORIES = {
  IAM: "IAM",
  Encryption: "Encryp-\ntion",
  Networking: "Net-\nwork",
  "Logging/Monitoring": "Logs",
  Other: "Other",
};

export function categories(results: Results): Block {
  const named = results.rows(CATEGORY).map((row) => ({ ...row, name: row.cis_category }));
  if (named.length === 0) return leftOut("categories", whyNoRatio(results) ?? NO_FINDINGS);
  const rows = shares(results, named, Object.keys(CATEGORIES));
  const layout = frame(
    rows.map(({ label, aside }) => ({ label, asides: [aside] })),
    110,
    6,
  );
  const step = layout.width / Object.keys(CATEGORIES).length;
  const data = rows.flatMap(({ label: model, parts }, row) =>
    parts.map(([category, share], column) => {
      const _x = (column + 0.5) * step;
      const _y = layout.yOf(row);
      const box = { _left: _x - step / 2, _right: _x + step / 2, _top: _y - 8.5, _bottom: _y + 8.5 };
      return { model, category, share, _text: percent(share), _x, _y, ...box };
    }),
  );
  const fill = quantity("share", { scale: { domain: [0, 1], range: [WHITE, DARK], interpolate: "rgb" }, legend: null });
  const color = { condition: { test: "datum.share > 0.62", value: WHITE }, value: "#000000" };
  const layer = [
    { mark: { type: "rect", stroke: WHITE }, encoding: { ...BOX, fill } },
    {
      mark: { type: "text", baseline: "middle" },
      encoding: { x: pixels("_x"), y: pixels("_y"), text: { field: "_text" }, color },
    },
    columnHeadings(layout, Object.values(CATEGORIES)),
    ...layout.layers,
  ];
  const caption = "Each model's findings by GenIaC-SecBench's keyword categories, with its total.";
  return figure("categories", caption, { data, spec: { width: layout.width, height: layout.height, layer } });
}
