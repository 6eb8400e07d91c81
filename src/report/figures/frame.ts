import { sum } from "../../stats/descriptive.ts";
import { COLUMN, LINE, widthOf, wrapped } from "./font.ts";

/** Far apart in lightness, so that they survive greyscale and colour blindness. */
export const DARK = "#12436d";
export const WARM = "#e69f00";
export const GREY = "#8c8c8c";
export const PALE = "#dcdcdc";
export const WHITE = "#ffffff";

interface Row {
  label: string;
  /** A heading over this row and the next ones that share it. */
  group?: string;
  /** What stands right of the plot: a line for each mark of the row. */
  asides?: string[];
}

export interface Frame {
  width: number;
  height: number;
  edgesOf(row: number): { top: number; bottom: number };
  /** The middle of a row, or of one of its asides. */
  yOf(row: number, line?: number): number;
  /** The layers of labels, headings and asides. They go on top. */
  layers: object[];
  /** Hairlines between rows of several marks, so that each mark is read with its own label. */
  dividers: object[];
  /** The x axis, and the legend that goes beneath it. */
  beneath(title: string, entries: string[]): { axis: object; legend: object | null };
}

const GAP = 6;
const INNER = COLUMN - 8;

export const pixels = (field: string): object => ({ field, type: "quantitative", scale: null });
export const quantity = (field: string, more: object = {}): object => ({ field, type: "quantitative", ...more });

export function textLayer(values: { text: string; x: number; y: number }[], style: object): object {
  const encoding = { x: pixels("x"), y: pixels("y"), text: { field: "text" } };
  return { data: { values }, mark: { type: "text", baseline: "middle", ...style }, encoding };
}

/**
 * Lays out labelled rows across one column of a paper: labels, then the plot, then asides. `otherLabels` are those of
 * a panel above or below, whose plot must start at the same place.
 */
export function frame(rows: Row[], maxLabel = 120, padding = 4, otherLabels: string[] = []): Frame {
  const labelled = rows.map(({ label, group, asides = [] }) => ({
    labelLines: wrapped(label, maxLabel),
    group,
    asides,
  }));
  const room = (texts: string[]): number => Math.ceil(Math.max(-GAP, ...texts.map((text) => widthOf(text)))) + GAP;
  const left = room([
    ...labelled.flatMap(({ labelLines }) => labelLines),
    ...otherLabels.flatMap((label) => wrapped(label, maxLabel)),
  ]);
  const right = room(labelled.flatMap(({ asides }) => asides));
  const width = INNER - left - Math.max(right, 12);
  const stacked = (lines: string[], x: number, middle: number) =>
    lines.map((text, index) => ({ text, x, y: middle + (index - (lines.length - 1) / 2) * LINE }));
  const headings: { lines: string[]; top: number; bottom: number }[] = [];
  const dividers: { y: number }[] = [];
  let height = 0;
  const placed = labelled.map(({ labelLines, group, asides }, index) => {
    if (group && group !== rows[index - 1]?.group) {
      const lines = wrapped(group, INNER, true);
      const top = height;
      height += lines.length * LINE + (index > 0 ? 9 : 3);
      headings.push({ lines, top, bottom: height });
    } else if (index > 0 && asides.length > 1) dividers.push({ y: height });
    const own = Math.max(labelLines.length, asides.length) * LINE + padding;
    height += own;
    const top = height - own;
    return { labelLines, asides, top, bottom: height, middle: (top + height) / 2 };
  });
  const placeOf = (row: number): (typeof placed)[number] => {
    const place = placed[row];
    if (!place) throw new RangeError(`The figure has no row ${row}`);
    return place;
  };
  const behindHeadings = {
    data: { values: headings.map(({ top, bottom }) => ({ top: top || -1, bottom })) },
    mark: { type: "rect", color: WHITE, x: -1, x2: width + 1 },
    encoding: { y: pixels("top"), y2: { field: "bottom" } },
  };
  const titles = headings.flatMap(({ lines, bottom }) => stacked(lines, -left, bottom - 2 - (lines.length * LINE) / 2));
  return {
    width,
    height,
    edgesOf: placeOf,
    yOf(row, line) {
      const { middle, asides } = placeOf(row);
      return line === undefined ? middle : middle + (line - (asides.length - 1) / 2) * LINE;
    },
    dividers: [
      {
        data: { values: dividers },
        mark: { type: "rule", color: "#bbbbbb", strokeWidth: 0.4, x: -left, x2: width + right },
        encoding: { y: pixels("y") },
      },
    ],
    layers: [
      ...(headings.length > 0 ? [behindHeadings, textLayer(titles, { align: "left", fontWeight: "bold" })] : []),
      textLayer(
        [
          ...placed.flatMap(({ labelLines, middle }) => stacked(labelLines, -GAP, middle)),
          ...placed.flatMap(({ asides, middle }) => stacked(asides, width + right, middle)),
        ],
        { align: "right" },
      ),
    ],
    beneath(title, entries) {
      const lines = title ? wrapped(title, width + 2 * Math.min(left, Math.max(right, 12))) : [];
      const widths = entries.map((entry) => widthOf(entry) + 24);
      const fitsOneLine = sum(widths) <= INNER;
      const columns = fitsOneLine ? entries.length : Math.max(1, Math.floor(INNER / Math.max(...widths)));
      const legendY = height + (title ? 26 + lines.length * LINE : 6);
      const legend = { orient: "none", direction: "horizontal", title: null, legendX: -left, legendY, columns };
      return { axis: { title: lines }, legend: entries.length > 1 ? legend : null };
    },
  };
}
