import { noteOf } from "../../analyze/caveats.ts";
import { OBSERVED_EXPECTED } from "../../analyze/measures.ts";
import { FUNNEL, SENSITIVITY } from "../../analyze/tables.ts";
import { distinct, groupBy } from "../../base/collections.ts";
import { type Block, figure, leftOut } from "../blocks.ts";
import { inRankOrder, type Results, whyNoRatio } from "../results.ts";
import { capitalised, conclusionName, percent, referenceName, subjectName, variantName } from "../words.ts";
import { LINE, wrapped } from "./font.ts";
import { DARK, type Frame, frame, GREY, PALE, pixels, textLayer, WARM, WHITE } from "./frame.ts";

export const BOX = { x: pixels("_left"), x2: { field: "_right" }, y: pixels("_top"), y2: { field: "_bottom" } };

/** Level headings over equal columns. */
export function columnHeadings({ width }: Frame, titles: string[]): object {
  const step = width / titles.length;
  const values = titles.flatMap((title, column) =>
    title
      .split("\n")
      .map((text, line, lines) => ({ text, x: (column + 0.5) * step, y: 3 - (lines.length - line) * LINE })),
  );
  return textLayer(values, { align: "center", fontSize: 9 });
}

const NO_VERDICT = "refused, or no interval";
const MARKS = [
  { name: conclusionName("more"), shape: "triangle-up", fill: DARK },
  { name: conclusionName("fewer"), shape: "triangle-down", fill: WARM },
  { name: conclusionName("undecided"), shape: "circle", fill: WHITE },
  { name: NO_VERDICT, shape: "M-1,-1L1,1M-1,1L1,-1", fill: WHITE },
];

export function sensitivityGrid(results: Results): Block {
  const [reference] = results.references;
  const grid = results
    .rows(SENSITIVITY)
    .filter((row) => row.reference === reference && row.measure === OBSERVED_EXPECTED.name);
  if (reference === undefined || !grid.some(({ factor, conclusion }) => factor !== "main" && conclusion))
    return leftOut("sensitivity", whyNoRatio(results) ?? "no variant of the analysis has an interval");
  const variants = [...groupBy(grid, ({ factor, level }) => capitalised(variantName(factor, level)))];
  const subjects = distinct(grid.map(({ subject }) => subject));
  const layout = frame(
    variants.map(([label]) => ({ label })),
    subjects.length > 9 ? 125 : 160,
    3,
  );
  const step = Math.min(40, Math.max(LINE, layout.width / subjects.length));
  const data = variants.flatMap(([variant, rows], row) =>
    rows.map(({ subject, estimate, ci_lower, ci_upper, conclusion, caveats }) => ({
      variant,
      subject,
      estimate,
      ci_lower,
      ci_upper,
      note: noteOf(caveats),
      conclusion: conclusion ? conclusionName(conclusion) : NO_VERDICT,
      _x: (subjects.indexOf(subject) + 0.5) * step,
      _y: layout.yOf(row),
    })),
  );
  const domain = MARKS.map(({ name }) => name);
  const { legend } = layout.beneath("", domain);
  const by = (part: "shape" | "fill"): object => ({
    field: "conclusion",
    scale: { domain, range: MARKS.map((mark) => mark[part]) },
    legend,
  });
  const width = step * subjects.length;
  const headings = subjects.flatMap((subject, column) =>
    wrapped(subjectName(subject), step >= 2 * LINE ? 120 : Infinity).map((text, line, lines) => ({
      text,
      x: (column + 0.5) * step + (line - (lines.length - 1) / 2) * Math.min(LINE, step / lines.length),
      y: -4,
    })),
  );
  const layer = [
    { data: { values: [{}] }, mark: { type: "rect", color: PALE, x: 0, x2: width, y: 0, y2: 2 * layout.yOf(0) } },
    {
      mark: { type: "point", size: 50, opacity: 1, stroke: "#333333", strokeWidth: 0.8 },
      encoding: { x: pixels("_x"), y: pixels("_y"), shape: by("shape"), fill: by("fill") },
    },
    textLayer(headings, { align: "left", angle: 270 }),
    ...layout.layers,
  ];
  const caption = `The verdict${results.contents.housekeeping ? " on all issues," : ""} on the same resource types against ${referenceName(reference)}, with one choice of the analysis changed in each row. A verdict is clear where the 95% interval excludes 1.`;
  return figure("sensitivity", caption, { data, spec: { width, height: layout.height, layer } });
}

export function funnelFigure(results: Results): Block {
  const { rows, facts } = results;
  const stages = [
    { stage: "has_code", title: "Has\ncode" },
    { stage: "parses", title: "Parses" },
    { stage: "valid", title: "Valid" },
    ...(facts.hasRequirements ? [{ stage: "complete", title: "Does the\ntask" }] : []),
    { stage: facts.hasRequirements ? "joint" : "valid_and_no_high", title: "No\nserious\nflaw" },
  ];
  const subjects = [...groupBy(inRankOrder(results, rows(FUNNEL)), ({ subject }) => subject)];
  if (subjects.length === 0) return leftOut("funnel", "the study has no model output");
  const layout = frame(
    subjects.map(([subject]) => ({ label: subjectName(subject) })),
    112,
    13,
  );
  const step = layout.width / stages.length;
  const outcomes = ["passed", "unknown", "failed"] as const;
  const data = subjects.flatMap(([subject, counts], row) =>
    stages.flatMap(({ stage }, column) => {
      const own = counts.find((one) => one.stage === stage);
      if (!own) throw new Error(`funnel.csv has no stage ${stage} for ${subject}. Run --phase statistics.`);
      const { attempts } = own;
      const least = own.passed / attempts;
      const most = (own.passed + own.unknown) / attempts;
      const spans = {
        passed: { from: 0, to: least },
        unknown: { from: least, to: most },
        failed: { from: most, to: 1 },
      };
      const xOf = (share: number): number => column * step + 2 + share * (step - 4);
      const label = {
        _text: distinct([least, most].map((share) => percent(share).slice(0, -1))).join("–"),
        _x: xOf(0.5),
        _y: layout.yOf(row) - 4,
      };
      return outcomes.map((outcome) => ({
        subject,
        stage,
        outcome,
        count: own[outcome],
        attempts,
        _left: xOf(spans[outcome].from),
        _right: xOf(spans[outcome].to),
        _top: layout.yOf(row) + 2,
        _bottom: layout.yOf(row) + 8,
        ...(outcome === "passed" && label),
      }));
    }),
  );
  const layer = [
    {
      transform: [{ filter: "datum.count > 0" }],
      mark: { type: "rect", stroke: GREY, strokeWidth: 0.5 },
      encoding: {
        ...BOX,
        fill: {
          field: "outcome",
          scale: { domain: outcomes, range: [DARK, WARM, WHITE] },
          legend: layout.beneath("", [...outcomes]).legend,
        },
      },
    },
    {
      transform: [{ filter: "datum._text" }],
      mark: { type: "text", fontSize: 9, baseline: "middle" },
      encoding: { x: pixels("_x"), y: pixels("_y"), text: { field: "_text" } },
    },
    columnHeadings(
      layout,
      stages.map(({ title }) => title),
    ),
    ...layout.layers,
  ];
  const caption =
    "From attempts to secure code: the percentage of all attempts that pass each stage and every stage to its left. A range means that some outcomes are unknown.";
  return figure("funnel", caption, { data, spec: { width: layout.width, height: layout.height, layer } });
}
