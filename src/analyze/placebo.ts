// People against people, through the code that compares a model with them.
import { distinct, sortedBy } from "../base/collections.ts";
import { quantile } from "../stats/descriptive.ts";
import { seeded, shuffled } from "../stats/random.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import { noteOf, undefinedFor } from "./caveats.ts";
import { compareSides, publishedEstimator } from "./comparisons.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { conclusionOf, type Estimate, refused } from "./estimate.ts";
import { answerAll, type Comparer, type Estimator } from "./estimators.ts";
import { againstCorpus } from "./flaw-ratio.ts";
import { type Measure, OBSERVED_EXPECTED, SERIOUS_FLAWS, SIZE_MATCHED } from "./measures.ts";
import { isScannedBy, matchupOf, type Side, scannersOf, sourceSides } from "./sides.ts";
import type { PLACEBO, RowOf } from "./tables.ts";
import { flawsOf } from "./tallies.ts";

type Row = RowOf<typeof PLACEBO>;

const SPLITS = 100;
const UNSPLIT = { splits: null, split_lower: null, split_upper: null, false_alarms: null };

const ON_HALVES: { method: string; measure: Measure; estimator: Estimator<Pick<Comparer, "estimate">> }[] = [
  {
    method: "corrected",
    measure: SERIOUS_FLAWS,
    // The halves share no scenario, so they are compared as a model is with a corpus.
    async estimator(database, view) {
      const flaws = await flawsOf(database, view);
      return { estimate: (subject, reference) => againstCorpus(flaws, subject, reference).estimate() };
    },
  },
  { method: "corrected", measure: OBSERVED_EXPECTED, estimator: OBSERVED_EXPECTED.estimator },
  { method: "published", measure: SIZE_MATCHED, estimator: publishedEstimator },
];

export async function placebo(dataset: Dataset): Promise<Row[]> {
  const sources = sourceSides(dataset);
  return [...(await halves(dataset, sources)), ...(await againstOthers(dataset, sources))];
}

async function againstOthers(dataset: Dataset, sources: Side[]): Promise<Row[]> {
  // The paper's corpus is partly screened, and copies of a source's own templates are not other people's.
  const everyone = sources
    .flatMap(({ artifacts }) => artifacts)
    .filter(({ references }) => references.some((name) => name !== "paper"));
  const all = sources.flatMap((source) => {
    const families = new Set(source.artifacts.map(({ family }) => family));
    const artifacts = everyone.filter(({ family }) => !families.has(family));
    return artifacts.length > 0 ? matchupOf(dataset, source, { name: "others", artifacts }) : [];
  });
  const rows = await compareSides(dataset, all);
  return rows.map((row) => ({ ...row, ...UNSPLIT, design: "others", source: row.subject }));
}

/** Splits by family: copies on both sides would make the halves agree too well. Each measure gets the same splits. */
function halves(dataset: Dataset, sources: Side[]): Promise<Row[]> {
  const requests = sources.flatMap((source) =>
    ON_HALVES.map((one) => ({
      ...one,
      source,
      view: { scanners: scannersOf(dataset, source), scope: one.measure.scope },
    })),
  );
  return answerAll(dataset, requests, ({ method, measure, source, view }, comparer) => {
    const families = distinct(source.artifacts.filter(isScannedBy(view.scanners)).map(({ family }) => family)).sort();
    const random = seeded(dataset.seed, `halves ${source.name}`);
    const splits = Array.from({ length: families.length < 2 * MIN_FAMILIES ? 0 : SPLITS }, () => {
      const chosen = new Set(shuffled(families, random).slice(0, families.length / 2));
      const half = (isChosen: boolean): Measured[] =>
        source.artifacts.filter(({ family }) => chosen.has(family) === isChosen);
      return comparer.estimate(half(true), half(false));
    });
    return { design: "halves", source: source.name, method, measure: measure.name, ...summary(splits) };
  });
}

/** The median split, and how the others lie around it. */
function summary(splits: Estimate[]): Omit<Row, "design" | "source" | "method" | "measure"> {
  const estimated = sortedBy(
    splits.flatMap((split) => (split.estimate === null ? [] : { ...split, estimate: split.estimate })),
    ({ estimate }) => estimate,
  );
  const ratios = estimated.map(({ estimate }) => estimate);
  const middle = estimated[Math.floor(estimated.length / 2)];
  const split_lower = quantile(ratios, 0.025);
  const split_upper = quantile(ratios, 0.975);
  if (!middle || estimated.length < SPLITS / 2 || hasReason(split_lower) || hasReason(split_upper)) {
    const failed = splits.find(({ estimate }) => estimate === null);
    const reason = failed
      ? `most splits have no ratio: ${noteOf(failed.caveats)}`
      : `fewer than ${2 * MIN_FAMILIES} scanned families`;
    return { ...refused(undefinedFor(reason)), ...UNSPLIT };
  }
  const conclusions = estimated.flatMap((split) => conclusionOf(split) ?? []);
  const alarms = conclusions.filter((conclusion) => conclusion !== "undecided");
  const false_alarms = conclusions.length > 0 ? alarms.length / conclusions.length : null;
  return { ...middle, splits: ratios.length, split_lower, split_upper, false_alarms };
}
