// The measures of issues, in studies where models and people have the same rates on each resource type.
import { pairedRatio } from "../../src/analyze/paired.ts";
import { publishedRatio } from "../../src/analyze/published-ratio.ts";
import { rateRatios } from "../../src/analyze/rate-ratios.ts";
import { DRAWS, matched, standardised, stratumOf } from "../../src/analyze/standardise.ts";
import { contrast } from "../../src/stats/contrast.ts";
import { excessTest } from "../../src/stats/excess-test.ts";
import { fitGee } from "../../src/stats/gee.ts";
import { mannWhitney } from "../../src/stats/mann-whitney.ts";
import { momentAlpha } from "../../src/stats/moment-alpha.ts";
import { seeded } from "../../src/stats/random.ts";
import { standardisedRatio } from "../../src/stats/ratio.ts";
import { hasReason } from "../../src/stats/result.ts";
import { BY_SIZE, BY_TASK, BY_TYPE, simulated, withIssues, withTotals } from "../../test/analyze/simulated.ts";

const SIZES = [
  { name: "paper", scenarios: 100, models: 12, corpus: 632 },
  // Of the shipped baseline, only the AWS Terraform has a match.
  { name: "shipped", scenarios: 458, models: 7, corpus: 182 },
];
// Fewer draws than a study uses make each interval noisier, but barely change its coverage.
const BOOTSTRAP_DRAWS = DRAWS / 5 - 1;
const FIRST_TYPE = { ...BY_TYPE, sharesOf: (artifact) => BY_TYPE.sharesOf(artifact).filter(({ cell }) => cell === 0) };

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
    const pointOf = (matching, reference) => standardised(matching, models.get("m0"), reference).estimate;
    return { perTask: pointOf(BY_TASK, answers), density: pointOf(BY_SIZE, corpus) };
  });
  const meanOf = (key) => parts.reduce((total, part) => total + part[key], 0) / parts.length;
  return { perTask: meanOf("perTask"), density: meanOf("density") };
}

/** The paper's regression, with people as its reference level: size as an offset, the plain sandwich and z. */
function publishedGee(sides) {
  const rows = sides.flatMap((side, author) => side.map((artifact) => ({ artifact, author })));
  const data = {
    y: rows.map(({ artifact }) => artifact.issues.length),
    offset: rows.map(({ artifact }) => Math.log(artifact.resources.length)),
    x: rows.map(({ artifact, author }) => {
      const row = new Array(2 * sides.length).fill(0);
      for (const column of [0, author]) {
        row[column] = 1;
        if (artifact.set === "simple") row[sides.length + column] = 1;
      }
      return row;
    }),
  };
  const clusters = rows.map(({ artifact }) => artifact.scenario_id);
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
  const halved = second.map((answer) =>
    withIssues(
      answer,
      answer.issues.filter(() => random() < 0.5),
    ),
  );
  for (const [name, matching] of Object.entries({ same_type_rate: BY_TYPE, issues_per_task: BY_TASK })) {
    yield { estimator: name, truth: 1, ...pairedRatio(matching, first, second) };
    yield { estimator: `${name}, one model's issues halved`, truth: 2, ...pairedRatio(matching, first, halved) };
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
    const tallies = matched(matching, first, reference);
    if (tallies.sizes.matched_share < 0.5) continue;
    const intervalOf = (bootstrap) => {
      const { estimate, interval } = standardisedRatio(tallies.subject, tallies.reference, bootstrap);
      return { truth: ratio, estimate, ci_lower: interval?.low, ci_upper: interval?.high };
    };
    yield { estimator: `${name}: bootstrap`, ...intervalOf({ random, draws: BOOTSTRAP_DRAWS }) };
    yield { estimator: `${name}: jackknife`, ...intervalOf() };
    if (reference === answers && matching === BY_TYPE) {
      const plain = intervalOf({ random, draws: BOOTSTRAP_DRAWS, plain: true });
      yield { estimator: `(${name}: plain percentiles)`, ...plain };
      const inOneType = matched(FIRST_TYPE, first, reference);
      const p = excessTest(inOneType.subject, inOneType.reference);
      if (!hasReason(p)) yield { estimator: "control excess, answers", truth: 1, p_value: p };
    }
  }
  const sides = [...models].map(([name, artifacts]) => ({ name, artifacts }));
  const [overall] = rateRatios(withTotals, sides, { name: "answers", artifacts: answers });
  yield { estimator: "rate ratio (GEE), answers", truth: 1, ...overall };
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
