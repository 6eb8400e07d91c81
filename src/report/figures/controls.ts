import type { Measure } from "../../analyze/measures.ts";
import { type Block, figure, leftOut } from "../blocks.ts";
import { isCompared } from "../leaderboard.ts";
import { inRankOrder, isClear, ofModels, type Results, whyNoRatio } from "../results.ts";
import { amount } from "../words.ts";
import { type BarRow, bars } from "./bars.ts";
import { DARK, WHITE } from "./frame.ts";

interface ControlRow {
  subject: string;
  reference: string;
  title: string;
  observed: number;
  expected: number;
  excess: number;
  p_holm: number | null;
}

export interface ModelExcesses<Row> {
  subject: string;
  isCompared: boolean;
  /** The largest first. */
  excesses: Row[];
}

const CLEAR = "Clear after Holm's correction";
const UNCLEAR = "Not clear, or too rare to test";
/** The models share this many bars. */
const ROOM = 24;
const MOST_PER_MODEL = 8;

/** The controls that each model breaks more often than the leading reference. */
export function excessesOf<Row extends ControlRow>(
  results: Results,
  rows: Row[],
  measure: Measure,
): ModelExcesses<Row>[] {
  const [reference] = results.references;
  return inRankOrder(results, ofModels(results.pooled(reference, measure.name))).map((pooled) => ({
    subject: pooled.subject,
    isCompared: isCompared(pooled),
    excesses: rows.filter((row) => row.subject === pooled.subject && row.reference === reference && row.excess > 1e-9),
  }));
}

export function controlsFigure(
  results: Results,
  models: ModelExcesses<ControlRow>[],
  { name, title, caption }: { name: string; title: string; caption: string },
): Block {
  if (models.every(({ excesses }) => excesses.length === 0))
    return leftOut(name, whyNoRatio(results) ?? "no model with a ratio breaks a control more often than people do");
  const shown = Math.min(MOST_PER_MODEL, Math.max(1, Math.floor(ROOM / models.length) - 1));
  const rows = models.flatMap(({ subject: group, isCompared, excesses }): BarRow[] => {
    if (excesses.length === 0)
      return [{ group, label: isCompared ? "No control" : "Not compared", parts: [], aside: "" }];
    return excesses.slice(0, shown).map((row) => ({
      group,
      label: row.title,
      parts: [[isClear(row) ? CLEAR : UNCLEAR, row.excess]],
      aside: `${amount(row.observed)} : ${amount(row.expected)}`,
    }));
  });
  const colours: [string, string][] = [
    [CLEAR, DARK],
    [UNCLEAR, WHITE],
  ];
  return figure(name, caption, bars(rows, { title, colours, maxLabel: 185 }));
}
