// The headline taken apart, by category and by control.
import { distinct, sortedBy } from "../base/collections.ts";
import type { FlawComparison } from "./flaw-ratio.ts";
import { withHolm } from "./paired.ts";
import type { RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "./tables.ts";

/** A control that is broken less often than this on both sides together cannot differ clearly, so it is not tested. */
const MIN_TESTED = 5;

export interface NamedComparison {
  subject: string;
  reference: string;
  comparison: FlawComparison;
}

/** The categories' counts add up to the headline's. */
export function seriousCategories({ comparison, ...sides }: NamedComparison): RowOf<typeof SERIOUS_CATEGORIES>[] {
  return distinct(comparison.controls().map(({ category }) => category))
    .sort()
    .map((category) => ({
      ...sides,
      category,
      ...comparison.estimate((control) => control.category === category),
    }));
}

/** Each control as if it were the only serious one, the largest excess first. Controls overlap, so these do not add up. */
export function seriousControls({ comparison, ...sides }: NamedComparison): RowOf<typeof SERIOUS_CONTROLS>[] {
  const controls = new Map(comparison.controls().map((control) => [control.id, control]));
  const rows = sortedBy(controls.values(), ({ id }) => id).map(({ id, title, category, severity }) => {
    const estimate = comparison.estimate((control) => control.id === id);
    const observed = Number(estimate.observed);
    const expected = Number(estimate.expected);
    return {
      ...sides,
      control: id,
      title,
      category,
      severity,
      ...estimate,
      observed,
      expected,
      excess: observed - expected,
      p_value: observed + expected < MIN_TESTED ? null : estimate.p_value,
    };
  });
  const family = `serious controls of ${sides.subject} against ${sides.reference}`;
  return sortedBy(
    withHolm(rows, ({ p_value }) => (p_value === null ? "" : family)),
    ({ excess }) => -excess,
  );
}
