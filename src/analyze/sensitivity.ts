import { distinct, groupBy } from "../base/collections.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { undefinedFor } from "./caveats.ts";
import { type Comparison, pooledRow } from "./comparisons.ts";
import { type Dataset, type Measured, ofModel, sharedScanners } from "./dataset.ts";
import { conclusionOf, refused } from "./estimate.ts";
import { compareFlaws } from "./flaw-ratio.ts";
import {
  type Estimator,
  isMain,
  issueEstimator,
  type Measure,
  measuresFor,
  SERIOUS_FLAWS,
  SIZE_MATCHED,
} from "./measures.ts";
import type { Observation, View } from "./observe.ts";
import { mainMatchups, observedIn, type Side } from "./sides.ts";
import { bySize } from "./standardise.ts";
import type { CONCLUSIONS, RowOf, SENSITIVITY } from "./tables.ts";

type Row = RowOf<typeof SENSITIVITY>;

/** One departure from the main analysis. */
interface Variant {
  factor: string;
  level: string;
  view?: Partial<View>;
  ours?: Measured[];
  theirs?: Measured[];
  estimator?: Estimator;
  refusal?: string | false;
}

const MAIN: Variant = { factor: "main", level: "main" };

const STRATA: Variant[] = [
  [2, 8],
  [1, 2, 3, 4, 6, 8, 12, 16, 24],
].map((edges) => ({ factor: "strata", level: edges.join(" "), estimator: issueEstimator(bySize(edges)) }));

const ISSUE_SEVERITIES: Variant[] = [
  { factor: "severity", level: "low", view: { scope: "low_and_above" } },
  { factor: "severity", level: "medium", view: { scope: "medium_and_above" } },
  { factor: "severity", level: "high", view: { scope: "serious" } },
];

/** Where the line between serious and not is drawn. Missing encryption is the commonest serious flaw by far. */
const FLAW_SEVERITIES: Variant[] = [
  { factor: "severity", level: "medium", view: { scope: "medium_and_above" } },
  { factor: "severity", level: "critical", view: { scope: "critical" } },
  {
    factor: "without_category",
    level: "encryption",
    estimator: {
      ...SERIOUS_FLAWS.estimator,
      estimate: (subject, reference) =>
        compareFlaws(subject, reference).estimate(({ control }) => control.category !== "encryption"),
    },
  },
];

/**
 * Only the kinds that both sides built. Requirements that were read off people's answers leave those answers no extras,
 * so a model's flawed extras count while people's flaws in what the model left out do not.
 */
const WITHOUT_EXTRAS: Variant = {
  factor: "extras",
  level: "left out",
  estimator: {
    ...SERIOUS_FLAWS.estimator,
    estimate: (subject, reference) =>
      SERIOUS_FLAWS.estimator.estimate(subject.map(withoutRequirements), reference.map(withoutRequirements)),
  },
};

function withoutRequirements(observation: Observation): Observation {
  return { ...observation, artifact: { ...observation.artifact, required_kinds: undefined } };
}

/** The pooled ratios again, under one other choice at a time. */
export function sensitivity(dataset: Dataset, estimates: Comparison[]): Row[] {
  const grid = mainMatchups(dataset).flatMap(([subject, reference]) => {
    const scanners = sharedScanners(dataset, reference.artifacts);
    return measuresFor(subject.artifacts, reference.artifacts)
      .filter(isMain)
      .flatMap((measure) => {
        const variants = scanners.length > 0 ? variantsOf(dataset, measure, subject, reference, scanners) : [];
        return [MAIN, ...variants].map((variant) => ({
          subject,
          reference,
          measure,
          variant,
          view: { scanners, scope: measure.scope, ...variant.view },
        }));
      });
  });
  const rows: Row[] = [];
  for (const alike of groupBy(grid.entries(), ([, { view }]) => JSON.stringify(view)).values()) {
    // `observedIn` remembers by dataset. No other table needs these views, so each gets a copy, and is forgotten with it.
    const copy = alike.some(([, { variant }]) => variant === MAIN) ? dataset : { ...dataset };
    for (const [at, { subject, reference, measure, variant, view }] of alike) {
      const { factor, level, refusal } = variant;
      let result: Omit<Row, "subject" | "reference" | "measure" | "factor" | "level" | "conclusion">;
      if (variant === MAIN) result = pooledRow(estimates, measure, subject, reference);
      else if (refusal) result = refused(undefinedFor(refusal));
      else {
        const ours = observedIn(copy, variant.ours ?? subject.artifacts, view);
        const theirs = observedIn(copy, variant.theirs ?? reference.artifacts, view);
        result = (variant.estimator ?? measure.estimator).estimate(ours, theirs);
      }
      const key = { subject: subject.name, reference: reference.name, measure: measure.name, factor, level };
      rows[at] = { ...result, ...key, conclusion: conclusionOf(result) };
    }
  }
  return rows;
}

function variantsOf(
  dataset: Dataset,
  measure: Measure,
  subject: Side,
  reference: Side,
  scanners: ScannerName[],
): Variant[] {
  const several = <T>(items: T[]): T[] => (items.length > 1 ? items : []);
  const valid = ({ artifacts }: Side): Measured[] => artifacts.filter((artifact) => artifact.valid);
  const unvalidated = (...sides: Side[]): string | false => {
    const side = sides.find(({ artifacts }) =>
      artifacts.every(({ status, valid }) => status !== "ok" || valid === null),
    );
    return side !== undefined && `validity is unknown for ${side.name}: run --phase validate`;
  };
  const parsed = subject.artifacts.filter(({ status }) => status === "ok");
  const kindOf = ({ format, cloud }: Measured): string => `${format} ${cloud}`;
  const kinds = new Set(parsed.map(kindOf));
  const sources = distinct(reference.artifacts.map(({ author }) => author));
  const relevant = new Set(
    reference.artifacts.flatMap((artifact) => (kinds.has(kindOf(artifact)) ? artifact.author : [])),
  );
  const reworded = ofModel(dataset, subject.name).filter(({ wording }) => wording !== "default");
  return [
    ...several(scanners).map((name) => ({ factor: "scanner", level: name, view: { scanners: [name] } })),
    ...(scanners.length > 1 ? [{ factor: "votes", level: `2 of ${scanners.length}`, view: { votes: 2 } }] : []),
    ...(measure === SERIOUS_FLAWS ? FLAW_SEVERITIES : ISSUE_SEVERITIES),
    {
      factor: "valid",
      level: "both sides",
      ours: valid(subject),
      theirs: valid(reference),
      refusal: unvalidated(subject, reference),
    },
    { factor: "valid", level: "subject only", ours: valid(subject), refusal: unvalidated(subject) },
    ...several([...groupBy(parsed, ({ format }) => format!)]).map(([level, ours]) => ({
      factor: "format",
      level,
      ours,
    })),
    ...[...groupBy(reworded, ({ wording }) => wording!)].map(([level, ours]) => ({ factor: "wording", level, ours })),
    ...(measure === SERIOUS_FLAWS && reference.name === "answers" ? [WITHOUT_EXTRAS] : []),
    ...(measure === SIZE_MATCHED ? STRATA : []),
    ...several(sources)
      .filter((source) => relevant.has(source))
      .map((level) => ({
        factor: "without_source",
        level,
        theirs: reference.artifacts.filter(({ author }) => author !== level),
      })),
  ];
}

/** Whether each pooled ratio's conclusion is the same under every variant that has an interval. */
export function conclusions(grid: Row[]): RowOf<typeof CONCLUSIONS>[] {
  const named = (rows: Row[]): string => rows.map(({ factor, level }) => `${factor}: ${level}`).join("; ");
  return [...groupBy(grid, ({ subject, reference, measure }) => `${subject}\n${reference}\n${measure}`).values()].map(
    ([main, ...variants]) => {
      const decided = main!.conclusion ? variants.filter(({ conclusion }) => conclusion) : [];
      const differing = decided.filter(({ conclusion }) => conclusion !== main!.conclusion);
      const ratios = [main!, ...decided].flatMap(({ estimate }) => (decided.length > 0 ? (estimate ?? []) : []));
      return {
        ...main!,
        survives: decided.length > 0 ? differing.length === 0 : null,
        variants: decided.length,
        agreeing: decided.length - differing.length,
        lowest: ratios.length > 0 ? Math.min(...ratios) : null,
        highest: ratios.length > 0 ? Math.max(...ratios) : null,
        changed_by: named(differing),
        not_estimated: named(variants.filter(({ conclusion }) => !conclusion)),
      };
    },
  );
}
