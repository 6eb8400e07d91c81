// The two numbers of a model, and its rank.
import { shownRank, shownShare } from "../../words.ts";
import { type Child, h } from "./dom.ts";
import { ANSWERS, type Ratio, SERIOUS_FLAWS } from "./numbers.ts";
import type { Context } from "./place.ts";
import { isUnfiltered, noteOn, numberText, ratioOf } from "./ratios.ts";

/** Without the caveats that the opening states for all models. */
export function headlineOf(context: Context, subject: string): Ratio | undefined {
  const ratio = ratioOf(context, SERIOUS_FLAWS, subject);
  const stated = context.data.board.caveats.map(({ kind }) => kind);
  return ratio && { ...ratio, caveats: ratio.caveats.filter(({ kind }) => !stated.includes(kind)) };
}

/** A pass is judged on the whole of an attempt, so the filters leave pass rates and ranks as they are. */
export function passHeading(context: Context): string {
  return isUnfiltered(context) ? "Pass rate" : "Pass rate, without filters";
}

export function passText({ data }: Context, subject: string, notes?: string[]): Child {
  const { people, models } = data.board;
  const pass = subject === ANSWERS ? people : models.find((one) => one.subject === subject)?.pass;
  return pass && numberText(shownShare(pass), noteOn(pass, notes));
}

export function rankText({ data }: Context, subject: string, notes?: string[]): Child {
  const rank = data.board.models.find((one) => one.subject === subject)?.rank;
  return rank && h("span.rank", null, shownRank(rank), noteOn(rank, notes));
}
