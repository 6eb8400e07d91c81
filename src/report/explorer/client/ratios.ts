import {
  ratio as fixed,
  type Interval,
  jackknifeText,
  noteMark,
  noteText,
  type Shown,
  shownRatio,
} from "../../words.ts";
import type { PageMeasure } from "../payload.ts";
import type { Caveat } from "./analysis.ts";
import { type Child, h } from "./dom.ts";
import { ANSWERS, NOT_STORED, type Ratio } from "./numbers.ts";
import type { Context } from "./place.ts";
import { sentence } from "./words.ts";

/** False without human code, and for the human answers against themselves. */
export function hasRatios({ place }: Context, subject: string): boolean {
  return place.reference !== "" && !(subject === ANSWERS && place.reference === "answers");
}

/** A measure per task needs answers to the same scenarios, whatever the chosen reference. */
export function ratioOf(context: Context, measure: PageMeasure, subject: string): Ratio | undefined {
  if (measure.matchedOn === "task")
    return subject === ANSWERS ? undefined : context.againstAnswers?.ratio(measure, subject);
  return hasRatios(context, subject) ? context.numbers.ratio(measure, subject) : undefined;
}

/** A number with its interval, in the characters that the terminal and RESULTS.md give it. */
export function numberText({ parts }: Shown, ...remarks: Child[]): HTMLElement {
  return h(
    "div.ratio",
    null,
    parts.estimate ? h("strong", null, parts.estimate) : h("em", null, "no ratio"),
    parts.lower && [" ", h("span.interval", null, `[${parts.lower}, ${parts.upper}]`)],
    remarks,
  );
}

/** In a table, the note joins `notes`, which stand beneath it. */
export function noteOn(row: { caveats: Caveat[]; estimate?: number | null }, notes?: string[]): Child {
  const note = noteText(row);
  const aside = jackknifeText(row.caveats);
  if (!note) return undefined;
  return [" ", h("small", null, notes ? noteMark(notes, note, aside) : sentence(aside ? `${note}; ${aside}` : note))];
}

export function ratioText(ratio: Interval & Pick<Ratio, "caveats"> & Partial<Ratio>, notes?: string[]): HTMLElement {
  const { source = "stored", estimate, ci_lower } = ratio;
  const isRecomputed = source !== "stored" && (estimate !== null || ci_lower !== null);
  return numberText(
    shownRatio(ratio),
    isRecomputed && [" ", h("span.recomputed", null, "recomputed")],
    noteOn(ratio, notes),
  );
}

export function noteList(notes: string[]): Child {
  return notes.map((note, index) => h("p.key", null, `Note ${index + 1}: ${sentence(note)}`));
}

export function notStoredNotice(): Child {
  return h("p.notice", null, sentence(NOT_STORED));
}

export function staleNotice(ratios: (Ratio | undefined)[]): Child {
  const remedy = "Run --phase analyze to rebuild both.";
  return (
    ratios.some((ratio) => ratio?.source === "stale") &&
    h(
      "p.notice.warning",
      null,
      `comparisons.csv does not match these measurements, so the ratios here are recomputed. ${remedy}`,
    )
  );
}

/** The tables of the study were made without filters. The choice of issues to list changes none of them. */
export function isUnfiltered({ place }: Context): boolean {
  return !(place.format || place.cloud || place.scanner);
}

/** The ratios of people against people, the lowest first. */
export function bandOf(context: Context): number[] | undefined {
  const { people } = context.data;
  return isUnfiltered(context) && people.length > 0 ? people.map(({ estimate }) => estimate) : undefined;
}

export function bandNote({ data }: Context, band: number[] | undefined): Child {
  const sources = data.people;
  if (!band) return undefined;
  return [
    h(
      "p.key",
      null,
      h("span.swatch.band", null),
      `People against people: each of ${sources.length} human sources, set against the others, gives `,
      h("b", null, `${fixed(Math.min(...band))} to ${fixed(Math.max(...band))}`),
      ". A thin mark stands for each source, since one small source can set an end of the band.",
    ),
    h(
      "details",
      null,
      h("summary", null, "The sources"),
      h(
        "dl.legend",
        null,
        sources.map(({ source, estimate }) => [h("dt", null, fixed(estimate)), h("dd", null, source)]),
      ),
    ),
  ];
}

export interface Plot {
  axis(): HTMLElement;
  row(ratio: Interval | undefined, band: number[] | undefined): HTMLElement;
}

/** An interval may reach 0 or infinity, so whatever lies beyond this runs off the scale. */
const MAX_REACH = 16;

/** One logarithmic scale, centred on 1, so that half and twice are equally far from it. */
export function plotOf(ratios: (Interval | undefined)[], band: number[] | undefined): Plot {
  const values = [...ratios.flatMap((one) => [one?.estimate, one?.ci_lower, one?.ci_upper]), ...(band ?? [])];
  const farthest = Math.max(1, ...values.map((value) => (value ? Math.max(value, 1 / value) : 1)));
  const reach = [1.25, 1.5].find((end) => end >= farthest) ?? Math.min(2 ** Math.ceil(Math.log2(farthest)), MAX_REACH);
  const at = (value: number): string => `${50 + 50 * Math.min(Math.max(Math.log(value) / Math.log(reach), -1), 1)}%`;
  const span = (name: string, from: number, to: number): HTMLElement =>
    h(`i.${name}`, { "--from": at(from), "--to": at(to) });
  const ticks = [1 / reach, 1, reach];
  const label = (tick: number): HTMLElement =>
    h("span", { "--from": at(tick) }, tick < 1 && reach >= 2 ? `1/${reach}` : String(Number(fixed(tick))));
  return {
    axis: () => h("div.axis", { "aria-hidden": "true" }, ticks.map(label)),
    row: (ratio, band) =>
      h(
        "div.plot",
        { "aria-hidden": "true" },
        band && [span("band", Math.min(...band), Math.max(...band)), band.map((value) => span("source", value, value))],
        ticks.map((tick) => span(tick === 1 ? "equal" : "tick", tick, tick)),
        ratio && ratio.ci_lower !== null && ratio.ci_upper !== null && span("whisker", ratio.ci_lower, ratio.ci_upper),
        // A dot at the end of the scale would misstate a ratio that lies beyond it.
        !!ratio?.estimate &&
          Math.abs(Math.log(ratio.estimate)) <= Math.log(reach) &&
          span(ratio.ci_lower === null ? "dot.hollow" : "dot", ratio.estimate, ratio.estimate),
      ),
  };
}
