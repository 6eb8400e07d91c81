import { distinct } from "../base/collections.ts";
import { quantile } from "../stats/descriptive.ts";
import { seeded, shuffled } from "../stats/random.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { noteOf, undefinedFor } from "./caveats.ts";
import { compareSides } from "./comparisons.ts";
import { type Dataset, type Measured, sharedScanners } from "./dataset.ts";
import { conclusionOf, type Estimate, refused } from "./estimate.ts";
import { byKind } from "./flaw-ratio.ts";
import { type Measure, OBSERVED_EXPECTED, SERIOUS_FLAWS, SIZE_MATCHED } from "./measures.ts";
import { densities, publishedRatio } from "./published-ratio.ts";
import { observedIn, type Side, sourceSides } from "./sides.ts";
import type { PLACEBO, RowOf } from "./tables.ts";

type Row = RowOf<typeof PLACEBO>;

const SPLITS = 100;
const UNSPLIT = { splits: null, split_lower: null, split_upper: null, false_alarms: null };

/** People against people, through the code that compares a model with them. */
export function placebo(dataset: Dataset): Row[] {
  const sources = sourceSides(dataset);
  const againstOthers = sources.flatMap((source) => {
    // Copies of its own templates are not other people's, and the paper's corpus is partly screened.
    const families = new Set(source.artifacts.map(({ family }) => family));
    const artifacts = sources
      .flatMap((other) => other.artifacts)
      .filter(({ family, references }) => !families.has(family) && references.some((name) => name !== "paper"));
    const rows = artifacts.length > 0 ? compareSides(dataset, source, { name: "others", artifacts }) : [];
    return rows.map((row) => ({ ...row, ...UNSPLIT, design: "others", source: source.name }));
  });
  return [...sources.flatMap((source) => halves(dataset, source)), ...againstOthers];
}

/** Splits by family: copies on both sides would make the halves agree too well. */
function halves(dataset: Dataset, { name, artifacts }: Side): Row[] {
  const scanners = sharedScanners(dataset, artifacts);
  const all = observedIn(dataset, artifacts, { scanners });
  const serious = observedIn(dataset, artifacts, { scanners, scope: SERIOUS_FLAWS.scope });
  const asModel = densities(artifacts, "generated", scanners);
  const asPeople = densities(artifacts, "human", scanners);
  const families = distinct(all.map(({ artifact }) => artifact.family)).sort();
  const random = seeded(dataset.seed, `halves ${name}`);
  const splits = Array.from({ length: families.length < 2 * MIN_FAMILIES ? 0 : SPLITS }, () => {
    const chosen = new Set(shuffled(families, random).slice(0, families.length / 2));
    const isFirst = ({ artifact }: { artifact: Measured }): boolean => chosen.has(artifact.family);
    const isSecond = (item: { artifact: Measured }): boolean => !isFirst(item);
    return {
      // The halves share no scenario, so they are compared as a model is with a corpus.
      flaws: byKind(serious.filter(isFirst), serious.filter(isSecond)).estimate(),
      issues: OBSERVED_EXPECTED.estimator.estimate(all.filter(isFirst), all.filter(isSecond)),
      published: publishedRatio(asModel.filter(isFirst), asPeople.filter(isSecond)),
    };
  });
  const rowOf = (method: string, measure: Measure, estimates: Estimate[]): Row => ({
    design: "halves",
    source: name,
    method,
    measure: measure.name,
    ...summary(estimates),
  });
  return [
    rowOf(
      "corrected",
      SERIOUS_FLAWS,
      splits.map(({ flaws }) => flaws),
    ),
    rowOf(
      "corrected",
      OBSERVED_EXPECTED,
      splits.map(({ issues }) => issues),
    ),
    rowOf(
      "published",
      SIZE_MATCHED,
      splits.map(({ published }) => published),
    ),
  ];
}

function summary(splits: Estimate[]): Omit<Row, "design" | "source" | "method" | "measure"> {
  const estimated = splits.filter(({ estimate }) => estimate !== null).sort((a, b) => a.estimate! - b.estimate!);
  if (estimated.length < SPLITS / 2) {
    const failed = splits.find(({ estimate }) => estimate === null);
    const reason = failed
      ? `most splits have no ratio: ${noteOf(failed.caveats)}`
      : `fewer than ${2 * MIN_FAMILIES} scanned families`;
    return { ...refused(undefinedFor(reason)), ...UNSPLIT };
  }
  const ratios = estimated.map(({ estimate }) => estimate!);
  const conclusions = estimated.flatMap((split) => conclusionOf(split) ?? []);
  return {
    ...estimated[Math.floor(estimated.length / 2)]!,
    splits: ratios.length,
    split_lower: quantile(ratios, 0.025) as number,
    split_upper: quantile(ratios, 0.975) as number,
    false_alarms:
      conclusions.length > 0 ? conclusions.filter((one) => one !== "undecided").length / conclusions.length : null,
  };
}
