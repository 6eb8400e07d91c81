import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pairedCountRatio, standardisedCountRatio } from "../../src/stats/count-ratio.ts";
import { defined, expectAgreement, readReference } from "./agreement.ts";

const reference = readReference("count-ratios.json");

function rowsOf(columns) {
  return columns.family.map((_, row) =>
    Object.fromEntries(Object.keys(columns).map((key) => [key, columns[key][row]])),
  );
}

function expectReference({ observed, expected, interval }, { high, ...values }) {
  expectAgreement({ observed, expected, ...interval }, values, 1e-5);
  if (high === null) expect(interval.high).toBe(Infinity);
  else expectAgreement(interval.high, high, 1e-5);
}

test.each(reference.paired)("the paired ratio agrees with SciPy: $name", ({ pairs, ratio }) => {
  expectReference(pairedCountRatio(rowsOf(pairs)), ratio);
});

test.each(reference.standardised)("the standardised ratio agrees with SciPy: $name", (data) => {
  expectReference(standardisedCountRatio(rowsOf(data.subject), rowsOf(data.reference)), data.ratio);
});

/** One count for each of 40 families: `count` in the first `families`, and none in the rest. */
const flawed = (families: number, count = 1) =>
  Array.from({ length: 40 }, (_, index) => (index < families ? count : 0));

function paired(ours: number[], theirs: number[]) {
  return pairedCountRatio(ours.map((subject, index) => ({ family: `f${index}`, subject, reference: theirs[index] })));
}

function talliesOf(counts: number[], prefix: string) {
  return counts.map((count, index) => ({ family: `${prefix}${index}`, cell: "bucket", count, exposure: 1 }));
}

function standardised(ours: number[], theirs: number[]) {
  return standardisedCountRatio(talliesOf(ours, "s"), talliesOf(theirs, "r"));
}

const counts = fc.oneof(fc.constant(0), fc.nat(3), fc.nat(40), fc.constantFrom(0.2, 1 / 3, 0.5));
const sides = fc
  .array(fc.record({ ours: counts, theirs: counts }), { maxLength: 30 })
  .map((rows) => [...rows, ...Array(10).fill({ ours: 0, theirs: 0 })])
  .map((rows) => ({ ours: rows.map(({ ours }) => ours), theirs: rows.map(({ theirs }) => theirs) }));

describe.each([
  { name: "paired", ratioOf: paired },
  { name: "standardised", ratioOf: standardised },
])("$name", ({ ratioOf }) => {
  test("no flaws against twelve is clearly fewer, and twelve against none clearly more", () => {
    const fewer = ratioOf(flawed(0), flawed(12));
    expect(fewer).toMatchObject({ estimate: 0, interval: { low: 0, high: expect.closeTo(0.33, 1), se: null } });
    const more = ratioOf(flawed(12), flawed(0));
    expect(more).toMatchObject({ estimate: null, interval: { low: expect.closeTo(3, 0), high: Infinity, se: null } });
  });

  test("no flaws on either side rule nothing out", () => {
    expect(ratioOf(flawed(0), flawed(0)).interval).toEqual({ low: 0, high: Infinity, p: 1, se: null });
  });

  test("twelve flaws in two families are no clear difference", () => {
    expect(ratioOf(flawed(0), flawed(2, 6)).interval.p).toBeGreaterThan(0.05);
    expect(ratioOf(flawed(2, 6), flawed(0)).interval.p).toBeGreaterThan(0.05);
  });

  test("nine families give an estimate and no interval", () => {
    const ratio = ratioOf(Array(9).fill(2), Array(9).fill(1));
    expect(ratio).toMatchObject({ estimate: 2, interval: { reason: expect.stringContaining("fewer than 10") } });
  });

  test.each([Number.NaN, -1, Infinity])("a count of %d is refused", (count) => {
    expect(() => ratioOf(flawed(1, count), flawed(1))).toThrow(RangeError);
  });

  test("the interval holds the estimate, is no point, and excludes 1 just when the test rejects", () => {
    const property = fc.property(sides, ({ ours, theirs }) => {
      const { estimate, interval } = ratioOf(ours, theirs);
      const { low, high, p } = defined(interval);
      expect(low).toBeLessThanOrEqual(estimate ?? Infinity);
      expect(high).toBeGreaterThanOrEqual(estimate ?? Infinity);
      expect(high).toBeGreaterThan(1.001 * low);
      expect(low > 1 || high < 1).toBe(p < 0.05);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test("identical sides give exactly 1, within a narrow interval", () => {
  const { estimate, interval } = paired(flawed(40, 2), flawed(40, 2));
  expect(estimate).toBe(1);
  expect(interval).toMatchObject({ low: expect.closeTo(0.954, 3), high: expect.closeTo(1.048, 3), p: 1 });
});

test("sides in exact proportion give no point", () => {
  const { low, high } = paired(flawed(12, 2), flawed(12)).interval;
  expect(low).toBeLessThan(1.9);
  expect(high).toBeGreaterThan(2.1);
});

test("swapping the sides inverts the paired ratio", () => {
  const property = fc.property(sides, ({ ours, theirs }) => {
    const forward = paired(ours, theirs).interval;
    const backward = paired(theirs, ours).interval;
    expect(backward.low).toBe(1 / forward.high);
    expect(backward.p).toBeCloseTo(forward.p, 12);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a clean corpus that is mostly one family says less than one of as many families", () => {
  const ours = talliesOf(flawed(8), "s");
  const apart = talliesOf(flawed(0), "r");
  const copies = apart.map((tally, index) => (index < 30 ? { ...tally, family: "copies" } : tally));
  expect(standardisedCountRatio(ours, apart).interval.low).toBeGreaterThan(1);
  expect(standardisedCountRatio(ours, copies).interval.low).toBeLessThan(1);
});

test("a flaw without exposure counts and earns no expectation, but exposure needs the reference's", () => {
  const ours = talliesOf(flawed(10), "s");
  const theirs = talliesOf(flawed(10), "r");
  const extra = { family: "s0", cell: "queue", count: 2, exposure: 0 };
  expect(standardisedCountRatio([...ours, extra], theirs)).toMatchObject({ observed: 12, expected: 10 });
  expect(() => standardisedCountRatio([...ours, { ...extra, exposure: 1 }], theirs)).toThrow("not in the reference");
});
