// Which controls make up the difference in issues on the same resource types.
import { distinct, groupBy, sortedBy } from "../base/collections.ts";
import { excessTest } from "../stats/excess-test.ts";
import { expectedCount } from "../stats/expected-count.ts";
import type { Tally } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import type { Measured } from "./dataset.ts";
import { withHolm } from "./paired.ts";
import { type BrokenControl, type Matching, matched, type OwnedTally, tooLittleMatched, total } from "./standardise.ts";
import type { CONTROL_EXCESS, RowOf } from "./tables.ts";

type Row = RowOf<typeof CONTROL_EXCESS>;

/** One side's matched tallies, ready to be asked about any control. */
interface Breaches {
  /** One tally for each issue of the control. */
  of(control: BrokenControl): Tally[];
  /** The side's exposure in these cells. */
  exposureIn(cells: number[]): Tally[];
}

function breachesIn(tallies: OwnedTally[]): Breaches {
  const exposed = groupBy(
    tallies.map(({ family, cell, exposure }) => ({ family, cell, count: 0, exposure })),
    ({ cell }) => cell,
  );
  const byControl = groupBy(
    tallies.flatMap(({ family, cell, controls }) =>
      controls.map(({ id }) => ({ id, family, cell, count: 1, exposure: 0 })),
    ),
    ({ id }) => id,
  );
  return {
    of: ({ id }) => byControl.get(id) ?? [],
    exposureIn: (cells) => cells.flatMap((cell) => exposed.get(cell) ?? []),
  };
}

/** Splits `observed_expected` by control, the largest excess first. The matching's shares must name every control. */
export function excessByControl(
  names: Pick<Row, "subject" | "reference">,
  matching: Matching,
  subject: Measured[],
  reference: Measured[],
): Row[] {
  const tallies = matched(matching, subject, reference);
  if (tooLittleMatched(matching, tallies.sizes)) return [];
  const ours = breachesIn(tallies.subject);
  const theirs = breachesIn(tallies.reference);
  const broken = distinct([...tallies.reference, ...tallies.subject].flatMap((tally) => tally.controls));
  const controls = new Map(broken.map((control) => [control.id, control]));
  const rows = sortedBy(controls.values(), ({ id }) => id).map((control) => {
    const cells = distinct([...ours.of(control), ...theirs.of(control)].map(({ cell }) => cell));
    const own = ours.exposureIn(cells).concat(ours.of(control));
    const others = theirs.exposureIn(cells).concat(theirs.of(control));
    const observed = total(own, "count");
    const expected = expectedCount(others)(own);
    const p = excessTest(own, others);
    const notes = [hasReason(p) && p.reason, expected === 0 && "no ratio: the reference never breaks it"];
    return {
      ...names,
      control: control.id,
      title: control.title,
      category: control.category,
      severity: control.severity,
      resources: total(own, "exposure"),
      observed,
      expected,
      excess: observed - expected,
      ratio: expected > 0 ? observed / expected : null,
      p_value: hasReason(p) ? null : p,
      note: notes.filter(Boolean).join("; "),
    };
  });
  // Which controls are common enough to test does not depend on the side that breaks them, so the rest need not count.
  const family = `controls of ${names.subject} against ${names.reference}`;
  return sortedBy(
    withHolm(rows, ({ p_value }) => (p_value === null ? "" : family)),
    ({ excess }) => -excess,
  );
}
