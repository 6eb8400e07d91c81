// From the published ratio to the headline. Each step keeps the corrections before it and adds one.
import { type Comparison, pooledRow, publishedEstimator } from "./comparisons.ts";
import type { Dataset } from "./dataset.ts";
import type { Estimate } from "./estimate.ts";
import { answerAll, type Comparer, type Estimator, issuesBySize } from "./estimators.ts";
import { type Measure, OBSERVED_EXPECTED, SERIOUS_FLAWS, SIZE_MATCHED } from "./measures.ts";
import { publishedRatio } from "./published-ratio.ts";
import { referenceSides, type Side, scannersOf, subjectSides } from "./sides.ts";
import { STRATUM_EDGES } from "./standardise.ts";
import type { BRIDGE, RowOf } from "./tables.ts";
import { type Counting, densitiesOf } from "./tallies.ts";

type StepEstimator = Estimator<Pick<Comparer, "estimate">>;

interface Step {
  correction: string;
  label: string;
  reference: Side;
  result: Omit<Estimate, "log_se" | "p_value">;
}

/** The published estimator, with one way of counting for both sides. */
function publishedWith(counting: Counting): StepEstimator {
  return async (database, { scanners }) => {
    const densities = await densitiesOf(database, scanners, counting);
    return { estimate: (subject, reference) => publishedRatio(densities(subject), densities(reference)) };
  };
}

/** The first steps, which change how things are counted. No other table has their ratios. */
function countingSteps({ housekeeping }: Dataset): { correction: string; label: string; estimator: StepEstimator }[] {
  return [
    { correction: "published", label: "The published estimator", estimator: publishedEstimator },
    { correction: "counter", label: "One resource counter for both sides", estimator: publishedWith("declared") },
    { correction: "scan_status", label: "Unscanned code is not clean", estimator: publishedWith("examined") },
    {
      correction: "issues",
      label: `Each issue once, without requested flaws${housekeeping ? "" : " or housekeeping"}`,
      estimator: publishedWith("issues"),
    },
    {
      correction: "pooled",
      label: "Pooled counts in place of a mean of ratios",
      estimator: issuesBySize(STRATUM_EDGES, []),
    },
  ];
}

/** The references that one subject's steps go through. They may be the same. */
interface Route {
  subject: Side;
  first: Side;
  corpus: Side;
  last: Side;
}

function routesOf(dataset: Dataset): Route[] {
  const references = referenceSides(dataset);
  return subjectSides(dataset).flatMap((subject) => {
    const others = references.filter(({ name }) => name !== subject.name);
    const named = (wanted: string): Side | undefined => others.find(({ name }) => name === wanted);
    const first = named("paper") ?? named("baseline") ?? others[0];
    if (!first) return [];
    const corpus = named("baseline") ?? first;
    return { subject, first, corpus, last: named("answers") ?? corpus };
  });
}

/** The later steps, whose ratios are rows of `comparisons`. */
function matchingSteps(estimates: Comparison[], { subject, first, corpus, last }: Route): Step[] {
  const steps: Step[] = [];
  const add = (correction: string, label: string, measure: Measure, reference: Side): void => {
    steps.push({ correction, label, reference, result: pooledRow(estimates, measure, subject, reference) });
  };
  add("format", "Match on format and cloud", SIZE_MATCHED, first);
  if (corpus !== first) add("baseline", "A wider corpus, without copies or screened code", SIZE_MATCHED, corpus);
  add("types", "Standardise by resource type", OBSERVED_EXPECTED, corpus);
  if (last !== corpus) add("answers", "People's answers to the same scenarios", OBSERVED_EXPECTED, last);
  add("serious", "Serious flaws only, each once", SERIOUS_FLAWS, last);
  return steps;
}

export async function bridge(dataset: Dataset, estimates: Comparison[]): Promise<RowOf<typeof BRIDGE>[]> {
  const routes = routesOf(dataset);
  const counting = countingSteps(dataset);
  const requests = routes.flatMap((route) =>
    counting.map((step) => ({ ...step, route, view: { scanners: scannersOf(dataset, route.first) } })),
  );
  const counted = await answerAll(dataset, requests, ({ correction, label, route }, comparer) => ({
    route,
    correction,
    label,
    reference: route.first,
    result: comparer.estimate(route.subject.artifacts, route.first.artifacts),
  }));
  return routes.flatMap((route) => {
    const steps: Step[] = [...counted.filter((step) => step.route === route), ...matchingSteps(estimates, route)];
    return steps.map(({ correction, label, reference, result }, step) => {
      const before = steps[step - 1]?.result.estimate;
      const change = before && result.estimate !== null ? result.estimate / before : null;
      return { ...result, subject: route.subject.name, step, correction, label, reference: reference.name, change };
    });
  });
}
