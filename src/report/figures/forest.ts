import { type Caveat, noteOf } from "../../analyze/caveats.ts";
import { distinct, groupBy } from "../../base/collections.ts";
import type { Chart } from "../blocks.ts";
import { type Interval, ratio } from "../words.ts";
import { DARK, frame, GREY, PALE, pixels, quantity, WARM, WHITE } from "./frame.ts";

interface Point extends Interval {
  series: string;
  /** Whose it is, where the row's label does not say. */
  of?: string;
  caveats?: Caveat[];
  /** For a table that has no caveats. */
  note?: string;
}

export interface ForestRow {
  label: string;
  group?: string;
  points: Point[];
  /** Puts the points on one line, without intervals. */
  isStrip?: boolean;
  /** Its group counts other issues than the band does, so the band does not run behind it. */
  isOffBand?: boolean;
}

interface Options {
  title: string;
  /** In the order of the marks: dark circle, warm diamond, hollow square. */
  series: string[];
  band?: [number, number];
  maxLabel?: number;
  /** False where the headings name the series. */
  hasLegend?: boolean;
  /** Those of a panel that it is stacked with. */
  otherLabels?: string[];
}

/** The roundest first: a tick is kept if it has room. */
const TICKS = [1, 100, 0.01, 10, 0.1, 2, 0.5, 4, 0.25, 30, 0.03, 3, 1.5, 0.7, 6, 1.2, 0.8, 0.9, 1.1, 1000, 0.001];
/** An interval that reaches this far beyond every estimate ends in an arrow, or it would squeeze the rest. */
const REACH = 4;

/** The reference has no flaw and the subject has some, so the point lies beyond the scale. */
function isEndless({ estimate, ci_lower }: Point): boolean {
  return estimate === null && ci_lower !== null && ci_lower > 0;
}

function asidesOf({ points, isStrip }: ForestRow): string[] {
  const lackOf = ({ ci_lower }: Point): string => (ci_lower === null ? "refused" : "no ratio");
  if (!isStrip) return points.map((point) => (point.estimate === null ? lackOf(point) : ratio(point.estimate)));
  const known = points.flatMap((point) => (isEndless(point) ? Infinity : (point.estimate ?? [])));
  const ends = known.length > 0 ? distinct([ratio(Math.min(...known)), ratio(Math.max(...known))]) : [];
  const lacking = points.filter((point) => point.estimate === null && !isEndless(point));
  return [
    ...(ends.length > 0 ? [ends.join("–")] : []),
    ...[...groupBy(lacking, lackOf)].map(([lack, own]) => `${own.length} ${lack}`),
  ];
}

/** Ratios on a log scale with 1 marked. A missing one keeps its line and says so; 0 and infinity lie off the scale, at an arrow. */
export function forest(
  rows: ForestRow[],
  { title, series, band, maxLabel, hasLegend = true, otherLabels }: Options,
): Chart {
  const layout = frame(
    rows.map((row) => ({ ...row, asides: asidesOf(row) })),
    maxLabel,
    5,
    otherLabels,
  );
  const { width, height } = layout;
  const onScale = (values: (number | null)[]): number[] =>
    values.filter((one): one is number => !!one && one < Infinity);
  const estimates = onScale([
    0.8,
    1.25,
    ...(band ?? []),
    ...rows.flatMap(({ points }) => points.map((one) => one.estimate)),
  ]);
  const limits = rows.flatMap(({ points, isStrip }) =>
    isStrip ? [] : points.flatMap((one) => [one.ci_lower, one.ci_upper]),
  );
  const all = onScale([...estimates, ...limits]);
  const least = Math.max(Math.min(...all), Math.min(...estimates) / REACH);
  const most = Math.min(Math.max(...all), Math.max(...estimates) * REACH);
  const margin = (most / least) ** 0.04;
  const low = Number((least / margin).toPrecision(4));
  const high = Number((most * margin).toPrecision(4));
  const clamped = (value: number | null): number | null =>
    value === null ? null : Math.min(high, Math.max(low, value));
  const ticks: number[] = [];
  for (const tick of TICKS.filter((one) => one >= low && one <= high))
    if (ticks.every((other) => (width * Math.abs(Math.log(tick / other))) / Math.log(high / low) >= 22))
      ticks.push(tick);

  const data = rows.flatMap(({ group, label, points, isStrip }, row) =>
    points.map((point, line) => {
      const { series, of, estimate, ci_lower, ci_upper, caveats, note } = point;
      return {
        group,
        label,
        of,
        series,
        estimate,
        ci_lower,
        ci_upper,
        note: caveats ? noteOf(caveats) : note,
        _y: layout.yOf(row, isStrip ? undefined : line),
        _x: estimate || null,
        _from: isStrip ? null : clamped(ci_lower),
        _to: isStrip ? null : clamped(ci_upper),
        _below: estimate === 0 || (!isStrip && (ci_lower ?? low) < low),
        _above: isEndless(point) || (!isStrip && (ci_upper ?? high) > high),
      };
    }),
  );
  const used = series.filter((name) => data.some((datum) => datum.series === name));
  const { axis, legend } = layout.beneath(title, hasLegend ? used : []);
  const bySeries = (range: string[]): object => ({
    field: "series",
    scale: { domain: used, range: used.map((name) => range[series.indexOf(name)]) },
    legend,
  });
  const x = (field: string): object =>
    quantity(field, {
      scale: { type: "log", domain: [low, high], nice: false },
      axis: { ...axis, values: ticks.sort((a, b) => a - b), labelExpr: "'' + datum.value", labelOverlap: false },
    });
  const where = (field: string): object => ({ transform: [{ filter: `datum.${field}` }] });
  const arrow = (field: string, shape: string, at: number): object => ({
    ...where(field),
    mark: { type: "point", shape, x: at, filled: true, color: DARK, size: 36, opacity: 1 },
    encoding: { y: pixels("_y") },
  });
  const banded = [...rows.entries()].filter(([, { isOffBand }]) => !isOffBand);
  const shade = (from: number, to: number): object => ({
    data: {
      values: [...groupBy(banded, ([, { group }]) => group).values()].map((own) => ({
        from: clamped(from),
        to: clamped(to),
        top: Math.min(...own.map(([row]) => layout.edgesOf(row).top)),
        bottom: Math.max(...own.map(([row]) => layout.edgesOf(row).bottom)),
      })),
    },
    mark: { type: "rect", color: PALE, opacity: 0.6 },
    encoding: { x: x("from"), x2: { field: "to" }, y: pixels("top"), y2: { field: "bottom" } },
  });
  const layer = [
    ...(band ? [shade(...band)] : []),
    ...layout.dividers,
    { data: { values: [{ equal: 1 }] }, mark: { type: "rule", color: "#000000" }, encoding: { x: x("equal") } },
    {
      ...where("_from"),
      mark: { type: "rule", color: DARK, strokeWidth: 1.2 },
      encoding: { x: x("_from"), x2: { field: "_to" }, y: pixels("_y") },
    },
    arrow("_below", "triangle-left", 0),
    arrow("_above", "triangle-right", width),
    {
      ...where("_x"),
      mark: {
        type: "point",
        size: 28,
        opacity: 1,
        stroke: rows.every(({ isStrip }) => isStrip) ? GREY : DARK,
        strokeWidth: 0.8,
      },
      encoding: {
        x: x("_x"),
        y: pixels("_y"),
        fill: bySeries([DARK, WARM, WHITE]),
        shape: bySeries(["circle", "diamond", "square"]),
      },
    },
    ...layout.layers,
  ];
  return { data, spec: { width, height, layer } };
}
