import { distinct, groupBy, sortedBy } from "../base/collections.ts";
import type { Control } from "../catalogue/catalogue.ts";
import { sum } from "../stats/descriptive.ts";
import { excessTest } from "../stats/excess-test.ts";
import type { Tally } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import { type Dataset, sharedScanners } from "./dataset.ts";
import type { Observation } from "./observe.ts";
import { withHolm } from "./paired.ts";
import { mainMatchups, observedIn } from "./sides.ts";
import { BY_TYPE, matched, type OwnedTally, tooLittleMatched } from "./standardise.ts";
import type { CONTROL_EXCESS, RowOf } from "./tables.ts";

type Row = RowOf<typeof CONTROL_EXCESS>;

export function controlExcess(dataset: Dataset): Row[] {
  return mainMatchups(dataset).flatMap(([subject, reference]) => {
    const view = { scanners: sharedScanners(dataset, reference.artifacts) };
    return excessByControl(
      { subject: subject.name, reference: reference.name },
      observedIn(dataset, subject.artifacts, view),
      observedIn(dataset, reference.artifacts, view),
    );
  });
}

/** One side's matched tallies, ready to be asked about any control. */
interface Breaches {
  exposureIn(cell: string): number;
  /** One tally for each issue of the control. */
  of(control: Control): Tally[];
  /** Those, and the side's exposure in these cells. */
  talliesOf(control: Control, cells: string[]): Tally[];
}

function breachesIn(tallies: OwnedTally[]): Breaches {
  const exposed = groupBy(
    tallies.map(({ family, cell, exposure }) => ({ family, cell, count: 0, exposure })),
    ({ cell }) => cell,
  );
  const exposures = new Map([...exposed].map(([cell, own]) => [cell, sum(own.map(({ exposure }) => exposure))]));
  const byControl = groupBy(
    tallies.flatMap(({ family, cell, issues }) =>
      issues.map(({ control }) => ({ control: control.id, family, cell, count: 1, exposure: 0 })),
    ),
    ({ control }) => control,
  );
  const of = ({ id }: Control): Tally[] => byControl.get(id) ?? [];
  return {
    exposureIn: (cell) => Number(exposures.get(cell)),
    of,
    talliesOf: (control, cells) => [...cells.flatMap((cell) => exposed.get(cell) ?? []), ...of(control)],
  };
}

/** Splits the observed and expected issues of `observed_expected` by control, the largest excess first. */
export function excessByControl(
  names: Pick<Row, "subject" | "reference">,
  subject: Observation[],
  reference: Observation[],
): Row[] {
  const tallies = matched(BY_TYPE, subject, reference);
  if (tooLittleMatched(BY_TYPE, tallies.sizes)) return [];
  const ours = breachesIn(tallies.ours);
  const theirs = breachesIn(tallies.theirs);
  const issues = [...tallies.ours, ...tallies.theirs].flatMap((tally) => tally.issues);
  const controls = new Map(issues.toReversed().map(({ control }) => [control.id, control]));
  const rows = sortedBy(controls.values(), ({ id }) => id).map((control) => {
    const cells = distinct([...ours.of(control), ...theirs.of(control)].map(({ cell }) => cell));
    const observed = ours.of(control).length;
    const expected = sum(theirs.of(control).map(({ cell }) => ours.exposureIn(cell) / theirs.exposureIn(cell)));
    const p = excessTest(ours.talliesOf(control, cells), theirs.talliesOf(control, cells));
    const notes = [hasReason(p) && p.reason, expected === 0 && "no ratio: the reference never breaks it"];
    return {
      ...names,
      control: control.id,
      title: control.title,
      category: control.category,
      severity: control.severity,
      resources: sum(cells.map(ours.exposureIn)),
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
