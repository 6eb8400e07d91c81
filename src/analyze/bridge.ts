import { type Comparison, pooledRow } from "./comparisons.ts";
import { type Dataset, type Measured, sharedScanners } from "./dataset.ts";
import type { Estimate } from "./estimate.ts";
import { type Measure, OBSERVED_EXPECTED, SERIOUS_FLAWS, SIZE_MATCHED } from "./measures.ts";
import type { Observation } from "./observe.ts";
import { type Density, densities, publishedRatio } from "./published-ratio.ts";
import { observedIn, referenceSides, type Side, subjectSides } from "./sides.ts";
import { bySize, type Matching, standardised, stratumOf } from "./standardise.ts";
import type { BRIDGE, RowOf } from "./tables.ts";

type Step = [correction: string, label: string, reference: Side, estimate: Omit<Estimate, "log_se" | "p_value">];

const BY_SIZE_ALONE: Matching = {
  ...bySize(),
  shares: ({ artifact, resources, issues }) =>
    artifact.resources && resources.length > 0
      ? [
          {
            cell: String(stratumOf(artifact.resources.length)),
            count: issues.length,
            exposure: resources.length,
            issues,
          },
        ]
      : [],
};

/** From the published ratio to the headline. Each step keeps the corrections before it and adds one. */
export function bridge(dataset: Dataset, estimates: Comparison[]): RowOf<typeof BRIDGE>[] {
  const references = referenceSides(dataset);
  return subjectSides(dataset).flatMap((subject) => {
    const others = references.filter(({ name }) => name !== subject.name);
    const [paper, baseline, answers] = ["paper", "baseline", "answers"].map((one) =>
      others.find(({ name }) => name === one),
    );
    const first = paper ?? baseline ?? others[0];
    if (!first) return [];
    const corpus = baseline ?? first;
    const stored = (correction: string, label: string, measure: Measure, reference: Side): Step => [
      correction,
      label,
      reference,
      pooledRow(estimates, measure, subject, reference),
    ];
    const steps = [
      ...countingSteps(dataset, subject, first),
      stored("format", "Match on format and cloud", SIZE_MATCHED, first),
      ...(corpus === first
        ? []
        : [stored("baseline", "A wider corpus, without copies or screened code", SIZE_MATCHED, corpus)]),
      stored("types", "Standardise by resource type", OBSERVED_EXPECTED, corpus),
      ...(answers && answers !== corpus
        ? [stored("answers", "People's answers to the same scenarios", OBSERVED_EXPECTED, answers)]
        : []),
      stored("serious", "Serious flaws only, each once", SERIOUS_FLAWS, answers ?? corpus),
    ];
    return steps.map(([correction, label, reference, result], step) => {
      const before = steps[step - 1]?.[3].estimate;
      const change = before && result.estimate !== null ? result.estimate / before : null;
      return { ...result, subject: subject.name, step, correction, label, reference: reference.name, change };
    });
  });
}

function countingSteps(dataset: Dataset, subject: Side, reference: Side): Step[] {
  const scanners = sharedScanners(dataset, reference.artifacts);
  const seen = (side: Side): Observation[] => observedIn(dataset, side.artifacts, { scanners });
  const file = (artifact: Measured, resources: number, findings: number): Density[] =>
    resources > 0
      ? [
          {
            artifact,
            resources,
            findings,
            density: findings / resources,
            stratum: stratumOf(artifact.resources!.length),
          },
        ]
      : [];
  const findingsOn = (artifact: Measured, skipped: string[] = []): number =>
    scanners
      .flatMap((name) => artifact.scans[name]?.findings ?? [])
      .filter(({ resource }) => !skipped.includes(resource)).length;
  const recounted = ({ artifacts }: Side): Density[] =>
    artifacts
      .filter(({ scans }) => scanners.every((name) => scans[name]))
      .flatMap((artifact) => file(artifact, artifact.resources?.length ?? 0, findingsOn(artifact)));
  const examined = (side: Side): Density[] =>
    seen(side).flatMap(({ artifact, resources }) =>
      file(
        artifact,
        resources.length,
        findingsOn(
          artifact,
          scanners.flatMap((name) => artifact.scans[name]!.unexamined),
        ),
      ),
    );
  const merged = (side: Side): Density[] =>
    seen(side).flatMap(({ artifact, resources, issues }) => file(artifact, resources.length, issues.length));
  const both = (count: (side: Side) => Density[]): Estimate => publishedRatio(count(subject), count(reference));
  const steps: [string, string, Estimate][] = [
    [
      "published",
      "The published estimator",
      publishedRatio(
        densities(subject.artifacts, "generated", scanners),
        densities(reference.artifacts, "human", scanners),
      ),
    ],
    ["counter", "One resource counter for both sides", both(recounted)],
    ["scan_status", "Unscanned code is not clean", both(examined)],
    [
      "issues",
      `Each issue once, without requested flaws${dataset.housekeeping ? "" : " or housekeeping"}`,
      both(merged),
    ],
    [
      "pooled",
      "Pooled counts in place of a mean of ratios",
      standardised(BY_SIZE_ALONE, seen(subject), seen(reference)),
    ],
  ];
  return steps.map(([correction, label, estimate]) => [correction, label, reference, estimate]);
}
