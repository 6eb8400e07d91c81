// The measures of issues, in studies where models and people have the same rates on each resource type.
import { ISSUES_PER_TASK, PAIRED_MEASURES, SIZE_MATCHED } from "../../src/analyze/measures.ts";
import { publishedRatio } from "../../src/analyze/published-ratio.ts";
import { rateRatios } from "../../src/analyze/rate-ratios.ts";
import { BY_TASK, BY_TYPE, bySize, DRAWS, matched, stratumOf } from "../../src/analyze/standardise.ts";
import { contrast } from "../../src/stats/contrast.ts";
import { excessTest } from "../../src/stats/excess-test.ts";
import { fitGee } from "../../src/stats/gee.ts";
import { mannWhitney } from "../../src/stats/mann-whitney.ts";
import { momentAlpha } from "../../src/stats/moment-alpha.ts";
import { seeded } from "../../src/stats/random.ts";
import { standardisedRatio } from "../../src/stats/ratio.ts";
import { hasReason } from "../../src/stats/result.ts";
import { simulated } from "../../test/analyze/simulated.ts";

const SIZES = [
  { name: "paper", scenarios: 100, models: 12, corpus: 632 },
  // Of the shipped baseline, only the AWS Terraform has a match.
  { name: "shipped", scenarios: 458, models: 7, corpus: 182 },
];
// Fewer draws than a study uses make each interval noisier, but barely change its coverage.
const BOOTSTRAP_DRAWS = DRAWS / 5 - 1;
const BY_SIZE = bySize();

export const ISSUE_STUDIES = SIZES.flatMap((size) => [
  { name: `issues between models, ${size.scenarios} scenarios`, replicate: (random) => betweenModels(size, random) },
  {
    name: `issues against people, ${size.scenarios} scenarios`,
    stream: size.name,
    replicate: (random) => againstPeople(size, random),
  },
]);

let truth: ReturnType<typeof trueRatios> | undefined;

// The generator makes the ratios by type 1. The other two measures see that models write less, so a huge study gives theirs.
function trueRatios() {
  const parts = Array.from({ length: 40 }, (_, part) => {
    const { models, answers, corpus } = simulated(seeded(part, "truth"), { scenarios: 2000, models: 1, corpus: 2000 });
    const pointOf = ({ estimator }, reference) => estimator.estimate(models.get("m0"), reference).estimate;
    return { perTask: pointOf(ISSUES_PER_TASK, answers), density: pointOf(SIZE_MATCHED, corpus) };
  });
  const meanOf = (key) => parts.reduce((total, part) => total + part[key], 0) / parts.length;
  return { perTask: meanOf("perTask"), density: meanOf("density") };
}

/** The paper's regression, with people as its reference level: size as an offset, the plain sandwich and z. */
function publishedGee(sides) {
  const rows = sides.flatMap((side, author) => side.map((seen) => ({ seen, author })));
  const data = {
    y: rows.map(({ seen }) => seen.issues.length),
    offset: rows.map(({ seen }) => Math.log(seen.resources.length)),
    x: rows.map(({ seen, author }) => {
      const row = new Array(2 * sides.length).fill(0);
      for (const column of [0, author]) {
        row[column] = 1;
        if (seen.artifact.set === "simple") row[sides.length + column] = 1;
      }
      return row;
    }),
  };
  const clusters = rows.map(({ seen }) => seen.artifact.scenario_id);
  const fit = fitGee({
    ...data,
    clusters,
    alpha: momentAlpha(data).alpha,
    correlation: "exchangeable",
    covariance: "sandwich",
  });
  const result = hasReason(fit)
    ? fit
    : contrast(
        fit,
        fit.solution.map((_, column) => Number(column === 1)),
      );
  if (hasReason(result)) return {};
  return { estimate: Math.exp(result.estimate), ci_lower: Math.exp(result.low), ci_upper: Math.exp(result.high) };
}

function densitiesOf(side) {
  return side.map(({ issues, resources: { length } }) => ({
    density: issues.length / length,
    stratum: stratumOf(length),
  }));
}

function* betweenModels({ scenarios }, random) {
  const [first, second] = simulated(random, { scenarios, models: 2, corpus: 0 }).models.values();
  const halved = second.map((answer) => ({ ...answer, issues: answer.issues.filter(() => random() < 0.5) }));
  for (const { name, estimator } of PAIRED_MEASURES.filter(({ scope }) => scope === "all")) {
    yield { estimator: name, truth: 1, ...estimator(first, second) };
    yield { estimator: `${name}, one model's issues halved`, truth: 2, ...estimator(first, halved) };
  }
}

function* againstPeople(size, random) {
  truth ??= trueRatios();
  const { models, answers, corpus } = simulated(random, size);
  const first = models.get("m0");
  for (const { name, matching, reference, ratio } of [
    { name: "observed_expected, answers", matching: BY_TYPE, reference: answers, ratio: 1 },
    { name: "observed_expected, corpus", matching: BY_TYPE, reference: corpus, ratio: 1 },
    { name: "issues_per_task, answers", matching: BY_TASK, reference: answers, ratio: truth.perTask },
    { name: "size_matched_density, corpus", matching: BY_SIZE, reference: corpus, ratio: truth.density },
  ]) {
    const { ours, theirs, sizes } = matched(matching, first, reference);
    if (sizes.matched_share < 0.5) continue;
    const intervalOf = (bootstrap) => {
      const { estimate, interval } = standardisedRatio(ours, theirs, bootstrap);
      return { truth: ratio, estimate, ci_lower: interval?.low, ci_upper: interval?.high };
    };
    yield { estimator: `${name}: bootstrap`, ...intervalOf({ random, draws: BOOTSTRAP_DRAWS }) };
    yield { estimator: `${name}: jackknife`, ...intervalOf() };
    if (reference === answers && matching === BY_TYPE) {
      const plain = intervalOf({ random, draws: BOOTSTRAP_DRAWS, plain: true });
      yield { estimator: `(${name}: plain percentiles)`, ...plain };
      const inOneType = (tallies) => tallies.filter(({ cell }) => cell === "type0");
      const p = excessTest(inOneType(ours), inOneType(theirs));
      if (!hasReason(p)) yield { estimator: "control excess, answers", truth: 1, p_value: p };
    }
  }
  yield { estimator: "rate ratio (GEE), answers", truth: 1, ...rateRatios(models, answers)[0] };
  yield { estimator: "(published GEE, answers)", truth: 1, ...publishedGee([answers, ...models.values()]) };
  const ours = densitiesOf([...models.values()].flat());
  const theirs = densitiesOf(corpus);
  const middle = (files) => files.flatMap((file) => (file.stratum === 2 ? [file.density] : []));
  yield {
    estimator: "(published ratio and its test of 3 to 5 resources, corpus)",
    truth: 1,
    estimate: publishedRatio(ours, theirs).estimate,
    p_value: mannWhitney(middle(ours), middle(theirs)).p,
  };
}
