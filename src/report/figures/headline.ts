import { type Block, type Chart, figure, leftOut } from "../blocks.ts";
import { isCompared, type Leaderboard, type Standing } from "../leaderboard.ts";
import { humanSpread, type Results, whyNoRatio } from "../results.ts";
import { measureName, referenceName, shownShare, subjectName } from "../words.ts";
import { type ForestRow, forest } from "./forest.ts";
import { DARK, frame, pixels, quantity, WHITE } from "./frame.ts";
import { bandOf, INTERVALS, NO_BAND, peopleStrip, SOURCE } from "./ratios.ts";

const FLAWS = measureName("serious_flaws");
const PASSES = measureName("pass_rate");

/** The leaderboard's two numbers, one panel above the other. */
export function headlineFigure(results: Results, name: string): Block {
  const { board } = results;
  if (board.models.length === 0) return leftOut(name, whyNoRatio(results) ?? "the study has no model output");
  const passCaption =
    "the share of attempts that pass; a pale bar reaches to the share if every unknown outcome passes.";
  if (!board.reference || !board.models.some(({ flaws }) => flaws && isCompared(flaws)))
    return figure(name, `Models by rank, and ${passCaption} ${INTERVALS}`, passPanel(board));

  const group = `${FLAWS}, against ${referenceName(board.reference)}`;
  const rows = board.models.flatMap(({ subject, flaws }): ForestRow[] =>
    flaws ? [{ group, label: subject, points: [{ ...flaws, series: FLAWS }] }] : [],
  );
  const spread = humanSpread(results.study);
  const ratioRows = [...rows, ...peopleStrip(spread)];
  const passes = passPanel(
    board,
    ratioRows.map(({ label }) => label),
  );
  const ratios = forest(ratioRows, {
    title: "Ratio to people (log scale); lower is safer",
    series: [FLAWS, "", SOURCE],
    band: bandOf(spread),
    hasLegend: false,
    otherLabels: passesOf(board).map(({ subject }) => subjectName(subject)),
  });
  const caption = [
    `Models by rank. Above: serious flaws over people's. Below: ${passCaption}`,
    INTERVALS,
    spread.length > 0
      ? "The band is the range of each human source against all the others, on the same kinds of component."
      : NO_BAND,
  ];
  return figure(name, caption.join(" "), stacked([ratios, passes]));
}

function passesOf({ models, people }: Leaderboard): Standing["pass"][] {
  return [...models.map(({ pass }) => pass), ...(people ? [people] : [])];
}

function passPanel(board: Leaderboard, otherLabels?: string[]): Chart {
  const passes = passesOf(board);
  const layout = frame(
    passes.map((pass) => ({
      group: PASSES,
      label: subjectName(pass.subject),
      asides: [shownShare({ ...pass, ci_lower: null }).text.replace("% to ", "–")],
    })),
    120,
    5,
    otherLabels,
  );
  const data = passes.map((pass, row) => ({
    group: PASSES,
    label: subjectName(pass.subject),
    series: PASSES,
    estimate: pass.rate_lower,
    if_unknown_pass: pass.rate_upper,
    ci_lower: pass.ci_lower,
    ci_upper: pass.ci_upper,
    _y: layout.yOf(row),
    _fill: pass === board.people ? WHITE : DARK,
  }));
  const most = Math.max(...passes.flatMap(({ rate_upper, ci_upper }) => ci_upper ?? rate_upper ?? []));
  const { axis } = layout.beneath("Share of attempts; higher is better", []);
  const from = (field: string): object => ({
    x: quantity(field, {
      scale: { domain: [0, Math.max(0.1, Math.ceil(10 * most) / 10)], nice: false },
      axis: { ...axis, tickCount: 4, format: ".0%" },
    }),
    y: pixels("_y"),
  });
  const layer = [
    {
      mark: { type: "rule", color: "#a9bfd3", strokeWidth: 6 },
      encoding: { ...from("estimate"), x2: { field: "if_unknown_pass" } },
    },
    {
      transform: [{ filter: "datum.ci_lower !== null" }],
      mark: { type: "rule", color: DARK, strokeWidth: 1.2 },
      encoding: { ...from("ci_lower"), x2: { field: "ci_upper" } },
    },
    {
      mark: { type: "point", size: 28, opacity: 1, stroke: DARK, strokeWidth: 0.8 },
      encoding: { ...from("estimate"), fill: { field: "_fill", scale: null } },
    },
    ...layout.layers,
  ];
  return { data, spec: { width: layout.width, height: layout.height, layer } };
}

/** Charts in one column, each with its own scales. */
function stacked(panels: Chart[]): Chart {
  return {
    data: panels.flatMap(({ data }, panel) => data.map((datum) => ({ ...datum, _panel: panel }))),
    spec: {
      concat: panels.map(({ spec }, panel) => ({ ...spec, transform: [{ filter: `datum._panel === ${panel}` }] })),
      columns: 1,
      align: "none",
      spacing: 12,
      resolve: { scale: { fill: "independent", shape: "independent" } },
    },
  };
}

export function publishedHeadlineFigure(results: Results): Block {
  const reason = whyNoRatio(results);
  if (reason) return leftOut("headline", reason);
  const series = "Published estimator";
  const rows = results.pooled(results.publishedReference, "published").map((row) => ({
    group: `Against ${referenceName(row.reference)}`,
    label: subjectName(row.subject),
    points: [{ ...row, series }],
  }));
  const spread = humanSpread(results.study, "published");
  const caption = [
    "Findings per resource over people's, by GenIaC-SecBench's estimator, which has no interval.",
    spread.length > 0 ? "The band is the range of each human source against all the others." : NO_BAND,
  ];
  const chart = forest([...rows, ...peopleStrip(spread)], {
    title: "Findings per resource over people's (log scale)",
    series: [series, "", SOURCE],
    band: bandOf(spread),
  });
  return figure("headline", caption.join(" "), chart);
}
