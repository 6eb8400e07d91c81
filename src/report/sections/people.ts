import type { Measure } from "../../analyze/measures.ts";
import { PLACEBO, type RowOf } from "../../analyze/tables.ts";
import { distinct } from "../../base/collections.ts";
import { type Block, type Entry, pointEntry, ratioEntry, table } from "../blocks.ts";
import type { Results } from "../results.ts";
import { measureName, percent, ratio, span, subjectName } from "../words.ts";

type Placebo = RowOf<typeof PLACEBO>;

function halvesEntry(row: Placebo | undefined): Entry {
  if (!row || row.estimate === null || row.split_lower === null || row.split_upper === null) return ratioEntry(row);
  return `${ratio(row.estimate)} (${span(ratio(row.split_lower), ratio(row.split_upper))})`;
}

/** The placebo of one of our measures, beside that of the published estimator. */
export function peopleAgainstPeople({ rows, sources }: Results, name: string, measure: Measure): Block[] {
  const placebos = rows(PLACEBO).filter((row) => row.method === "published" || row.measure === measure.name);
  if (placebos.every(({ estimate }) => estimate === null))
    return ["The study has too little scanned human code to compare people with people."];
  const find = (source: string, design: string, method: string): Placebo | undefined =>
    placebos.find((row) => row.source === source && row.design === design && row.method === method);
  const sourceEntry = (source: string): Entry => {
    const screened = sources.find((one) => one.name === source)?.screened;
    return { text: subjectName(source), note: screened && `screened, since ${screened}` };
  };
  const falseAlarms = (source: string): string => {
    const share = find(source, "halves", "corrected")?.false_alarms ?? null;
    return share === null ? "n/a" : percent(share);
  };
  const caption = `Each human source against all other people, by our ratio (${measureName(measure.name).toLowerCase()}; 95% interval) and by the published estimator (it has none). Then random halves of the source against each other: the median split, the middle 95% of splits, and the share of splits where our interval excludes 1, which should be about 5%. A figure's band leaves out screened sources, and ratios without an interval.`;
  return [
    "No model is involved here. A sound estimator gives about 1 between halves of one source. Between sources, it shows how much the choice of people matters.",
    ...table(name, caption, distinct(placebos.map(({ source }) => source)), (source) => source, [
      ["source", "Source", sourceEntry],
      ["ours", "Against others: ours", (source) => ratioEntry(find(source, "others", "corrected"))],
      ["published", "Published", (source) => pointEntry(find(source, "others", "published"))],
      ["halves_ours", "Halves: ours", (source) => halvesEntry(find(source, "halves", "corrected"))],
      ["halves_published", "Published", (source) => halvesEntry(find(source, "halves", "published"))],
      ["false_alarms", "False alarms", falseAlarms],
    ]),
  ];
}
