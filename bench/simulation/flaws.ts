// Serious flaws and the pass rate, in studies where the model has a known multiple of people's flaws.
import { flawRateRatios } from "../../src/analyze/flaw-rate-ratios.ts";
import { compareFlaws } from "../../src/analyze/flaw-ratio.ts";
import { passesOf, passRatio } from "../../src/analyze/passes.ts";
import { seeded } from "../../src/stats/random.ts";
import { artifactOf, FLAWS, simulatedAnswers, simulatedCorpus } from "../../test/analyze/simulated-flaws.ts";

/** A prevalence of 1 gives people about 0.6 flaws an answer. These give them about 60, 6 and 1 in 100 scenarios. */
const COMMON = 1;
const RARE = 0.1;
const HANDFUL = 0.02;
/** The shipped baseline's AWS Terraform templates. */
const TEMPLATES = 182;

export const FLAW_STUDIES = [100, 458].flatMap((scenarios) =>
  [
    { prevalence: COMMON, ratio: 1, others: [passRate, regression, againstCorpus(0)] },
    { prevalence: COMMON, ratio: 1.25 },
    { prevalence: COMMON, ratio: 1.5 },
    { prevalence: COMMON, ratio: 2, others: [passRate, regression, againstCorpus(40)] },
    { prevalence: COMMON, ratio: 0.5, samples: 3 },
    { prevalence: RARE, ratio: 1, others: [againstCorpus(0)] },
    { prevalence: RARE, ratio: 2, samples: 3 },
    { prevalence: HANDFUL, ratio: 1, others: [againstCorpus(40)] },
  ].map(({ prevalence, ratio, samples = 1, others = [] }) => {
    const design = { scenarios, prevalence, ratio, samples };
    return {
      name: `flaws, ${scenarios} scenarios, prevalence ${prevalence}, ratio ${ratio}, samples ${samples}`,
      replicate: (random) => replicate(design, others, random),
    };
  }),
);

function* replicate(design, others, random) {
  const answers = simulatedAnswers(random, design);
  const model = answers.model.map(artifactOf);
  const people = answers.people.map(artifactOf);
  yield { estimator: "serious_flaws", truth: design.ratio, ...compareFlaws(FLAWS, model, people).estimate() };
  for (const other of others) yield other({ design, answers, model, people, random });
}

function regression({ design, model, people }) {
  const [overall] = flawRateRatios(FLAWS, { name: "model", artifacts: model }, "answers", [people]);
  return { estimator: "rate ratio (GEE)", truth: design.ratio, ...overall };
}

/** Extras earn no expectation against a corpus. Without them, the true ratio is the design's. */
function againstCorpus(copies) {
  return ({ design, answers, random }) => {
    const corpus = simulatedCorpus(random, { templates: TEMPLATES, copies, prevalence: design.prevalence });
    const model = answers.model.map((answer) => ({
      ...answer,
      components: answer.components.filter(({ kind }) => answer.required.includes(kind)),
    }));
    return {
      estimator: `against a corpus${copies > 0 ? ` with a family of ${copies}` : ""}`,
      truth: design.ratio,
      ...compareFlaws(FLAWS, model.map(artifactOf), corpus.map(artifactOf)).estimate(),
    };
  };
}

const RULE = {
  caveats: [],
  outcomeOf: ({ built, required }) =>
    built.every(({ controls }) => controls.length === 0) &&
    required.every((wanted) => built.some(({ kind }) => kind === wanted)),
};

function passRatioOf(model, people) {
  return passRatio(RULE, passesOf(RULE, model), passesOf(RULE, people));
}

const truePassRatios = new Map();

/** The design does not fix the ratio of pass rates, so a huge study gives it. */
function passRate({ design, model, people }) {
  if (!truePassRatios.has(design)) {
    const huge = simulatedAnswers(seeded(1, "truth"), { ...design, scenarios: 50_000 });
    truePassRatios.set(design, passRatioOf(huge.model.map(artifactOf), huge.people.map(artifactOf)).estimate);
  }
  return { estimator: "pass_rate", truth: truePassRatios.get(design), ...passRatioOf(model, people) };
}
