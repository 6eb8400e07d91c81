import { conclusionOf } from "../../analyze/estimate.ts";
import { ISSUES_PER_TASK, OBSERVED_EXPECTED } from "../../analyze/measures.ts";
import { type ARMS, BRIDGE, RATE_RATIOS, type RowOf } from "../../analyze/tables.ts";
import { distinct, groupBy } from "../../base/collections.ts";
import { type Block, figure, leftOut } from "../blocks.ts";
import { countingsOf } from "../issue-countings.ts";
import { dominance, estimatesOf, hasEstimate, humanSpread, type Results, type Spread, whyNoRatio } from "../results.ts";
import { contrastName, type Interval, measureName, plural, referenceName, subjectName } from "../words.ts";
import { type ForestRow, forest } from "./forest.ts";

export const SOURCE = "A human source";
export const INTERVALS = "Lines are 95% intervals; a point without a line has none.";
export const NO_BAND = "There are too few human sources for a band of people against people.";
export const NO_ARMS = "no model has a second arm, labelled with -cot or -thinking";

/** The row of the sources that make the band, if there is one. */
export function peopleStrip(spread: Spread[]): ForestRow[] {
  if (spread.length === 0) return [];
  return [
    {
      group: "People against other people (the grey band)",
      label: plural(spread.length, "source"),
      points: spread.map((row) => ({ ...row, of: row.source, series: SOURCE })),
      isStrip: true,
    },
  ];
}

export function bandOf(spread: Spread[]): [number, number] | undefined {
  const estimates = estimatesOf(spread);
  return spread.length > 0 ? [Math.min(...estimates), Math.max(...estimates)] : undefined;
}

interface Strip {
  group?: string;
  label: string;
  rows: (Interval & { subject: string })[];
}

const VERDICTS = { more: "Clearly more", fewer: "Clearly fewer", undecided: "Not clear" };

/** A line for each strip and a point for each model, so that any number of models fits. */
export function verdictStrips(name: string, caption: string, strips: Strip[]): Block {
  const lines = strips.map(({ group, label, rows }) => ({
    group,
    label,
    points: rows.map((row) => ({ ...row, of: row.subject, series: VERDICTS[conclusionOf(row) ?? "undecided"] })),
    isStrip: true,
  }));
  return figure(
    name,
    `${caption} Each point is a model, marked by whether its 95% interval excludes 1. Beside each row is the range of its points.`,
    forest(lines, { title: "Ratio to people (log scale)", series: Object.values(VERDICTS), maxLabel: 112 }),
  );
}

export function issueRatiosFigure(results: Results): Block {
  const reason = whyNoRatio(results);
  if (reason) return leftOut("issue_ratios", reason);
  const sameTypes = measureName(OBSERVED_EXPECTED.name);
  const sameTasks = measureName(ISSUES_PER_TASK.name);
  // The ratio per task needs the human answers, which may not be the leading reference.
  const references = results.references.filter((reference, index) => index === 0 || reference === "answers");
  const rows = references.flatMap((reference) =>
    countingsOf(results).flatMap(({ title, byType, perTask }) => {
      const points = [
        ...results.pooled(reference, byType.name).map((row) => ({ ...row, series: sameTypes })),
        ...results.pooled(reference, perTask.name).map((row) => ({ ...row, series: sameTasks })),
      ];
      return [...groupBy(points, ({ subject }) => subject)].map(([subject, own]) => ({
        group: `${title}, against ${referenceName(reference)}`,
        label: subjectName(subject),
        points: own,
        isOffBand: byType !== OBSERVED_EXPECTED,
      }));
    }),
  );
  const spread = humanSpread(results.study, OBSERVED_EXPECTED.name);
  const caption = [
    `Issues over people's issues. Right of 1, there are more than people have. ${INTERVALS}`,
    spread.length > 0
      ? "The band is the range of each human source against all the others, on the same resource types."
      : NO_BAND,
    dominance(rows.flatMap(({ points }) => points)),
  ];
  const chart = forest([...rows, ...peopleStrip(spread)], {
    title: "Issues over people's (log scale)",
    series: [sameTypes, sameTasks, SOURCE],
    band: bandOf(spread),
  });
  return figure("issue_ratios", caption.filter(Boolean).join(" "), chart);
}

export function bridgeFigure(results: Results): Block {
  const steps = results.rows(BRIDGE);
  if (!steps.some(hasEstimate)) return leftOut("bridge", whyNoRatio(results) ?? "no step of it has a ratio");
  const seriesOf = (subject: string): string => (subject === "answers" ? subjectName(subject) : "A model");
  const series = ["A model", subjectName("answers")];
  const rows = [...groupBy(steps, ({ correction }) => correction).values()].flatMap((all) => {
    const [first] = all;
    if (!first) return [];
    return {
      group: `Against ${referenceName(first.reference)}`,
      label: first.label,
      points: all.map((row) => ({ ...row, of: row.subject, series: seriesOf(row.subject) })),
      isStrip: true,
    };
  });
  const caption =
    "From the published ratio to ours. Each row keeps the corrections above it and adds one, so the size of a step depends on the order. Beside each row is the range of its points.";
  return figure("bridge", caption, forest(rows, { title: "Ratio to people (log scale)", series, maxLabel: 112 }));
}

export function rateRatioFigure(results: Results): Block {
  const all = results.rows(RATE_RATIOS).filter(({ set }) => set === "all");
  if (!all.some(hasEstimate))
    return leftOut("rate_ratios", distinct(all.map(({ note }) => note)).join("; ") || "the study has no model output");
  const rows = all.map((row) => ({
    group: `Against ${referenceName(row.reference)}`,
    label: row.subject,
    points: [{ ...row, series: "Rate ratio" }],
  }));
  const caption =
    "Rate ratios of issues at equal size, format and cloud, over all scenario sets, from a negative binomial GEE. Lines are 95% intervals.";
  return figure("rate_ratios", caption, forest(rows, { title: "Rate ratio (log scale)", series: ["Rate ratio"] }));
}

export function armsFigure(name: string, caption: string, arms: RowOf<typeof ARMS>[]): Block {
  if (arms.length === 0) return leftOut(name, NO_ARMS);
  const series = distinct(arms.map(({ measure }) => measureName(measure)));
  const lines = [...groupBy(arms, ({ contrast }) => contrast)].flatMap(([contrast, all]) =>
    [...groupBy(all, ({ subject }) => subject)].map(([label, own]) => ({
      group: contrastName(contrast),
      label,
      points: own.map((row) => ({ ...row, series: measureName(row.measure) })),
    })),
  );
  return figure(name, `${caption} ${INTERVALS}`, forest(lines, { title: "Ratio (log scale)", series }));
}
