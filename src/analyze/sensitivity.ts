import { distinct, groupBy } from "../base/collections.ts";
import { undefinedFor } from "./caveats.ts";
import { type Comparison, pooledRow } from "./comparisons.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { conclusionOf, refused } from "./estimate.ts";
import { answerAll, type Estimator, flawEstimator, issuesBySize } from "./estimators.ts";
import { isMain, type Measure, measuresFor, SERIOUS_FLAWS, SIZE_MATCHED } from "./measures.ts";
import type { View } from "./scopes.ts";
import { attemptsOf, type Matchup, mainMatchups, type Side } from "./sides.ts";
import type { CONCLUSIONS, RowOf, SENSITIVITY } from "./tables.ts";

type Row = RowOf<typeof SENSITIVITY>;

/** One departure from the main analysis. */
interface Variant {
  factor: string;
  level: string;
  view?: Partial<View>;
  subject?: Measured[];
  reference?: Measured[];
  estimator?: Estimator;
  refusal?: string;
}

const MAIN: Variant = { factor: "main", level: "main" };

const STRATA: Variant[] = [
  [2, 8],
  [1, 2, 3, 4, 6, 8, 12, 16, 24],
].map((edges) => ({ factor: "strata", level: edges.join(" "), estimator: issuesBySize(edges) }));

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
    estimator: flawEstimator(({ category }) => category !== "encryption"),
  },
];

/**
 * Only the kinds that both sides built. Requirements that were read off people's answers leave those answers no extras,
 * so a model's flawed extras count while people's flaws in what the model left out do not.
 */
const WITHOUT_EXTRAS: Variant = {
  factor: "extras",
  level: "left out",
  estimator: flawEstimator(undefined, (flaws) => ({
    ...flaws,
    builtIn: (artifact) => flaws.builtIn(artifact).map((built) => ({ ...built, isRequired: true })),
  })),
};

/** The pooled ratios again, under one other choice at a time. */
export function sensitivity(dataset: Dataset, estimates: Comparison[]): Promise<Row[]> {
  const requests = mainMatchups(dataset).flatMap((matchup) => {
    const { subject, reference, scanners } = matchup;
    const common = commonVariants(dataset, matchup);
    return measuresFor(subject.artifacts, reference.artifacts)
      .filter(isMain)
      .flatMap((measure) =>
        [MAIN, ...(scanners.length > 0 ? variantsOf(measure, reference, common) : [])].map((variant) => ({
          subject,
          reference,
          measure,
          variant,
          estimator: variant.estimator ?? measure.estimator,
          view: { scanners, scope: measure.scope, ...variant.view },
        })),
      );
  });
  return answerAll(dataset, requests, ({ subject, reference, measure, variant }, comparer): Row => {
    const { factor, level, refusal } = variant;
    let result: Omit<Row, "subject" | "reference" | "measure" | "factor" | "level" | "conclusion">;
    if (variant === MAIN) result = pooledRow(estimates, measure, subject, reference);
    else if (refusal) result = refused(undefinedFor(refusal));
    else result = comparer.estimate(variant.subject ?? subject.artifacts, variant.reference ?? reference.artifacts);
    return {
      ...result,
      subject: subject.name,
      reference: reference.name,
      measure: measure.name,
      factor,
      level,
      conclusion: conclusionOf(result),
    };
  });
}

/** The variants that every measure has, by what they change. */
interface CommonVariants {
  scanners: Variant[];
  attempts: Variant[];
  sources: Variant[];
}

function variantsOf(measure: Measure, reference: Side, { scanners, attempts, sources }: CommonVariants): Variant[] {
  const severities = measure === SERIOUS_FLAWS ? FLAW_SEVERITIES : ISSUE_SEVERITIES;
  const extras = measure === SERIOUS_FLAWS && reference.name === "answers" ? [WITHOUT_EXTRAS] : [];
  const strata = measure === SIZE_MATCHED ? STRATA : [];
  return [...scanners, ...severities, ...attempts, ...extras, ...strata, ...sources];
}

function commonVariants(dataset: Dataset, { subject, reference, scanners }: Matchup): CommonVariants {
  const several = <T>(items: T[]): T[] => (items.length > 1 ? items : []);
  const valid = ({ artifacts }: Side): Measured[] => artifacts.filter((artifact) => artifact.valid);
  const parsed = subject.artifacts.filter(({ status }) => status === "ok");
  const formats = several([...groupBy(parsed, ({ format }) => String(format))]);
  const reworded = attemptsOf(dataset, subject.name).filter(({ wording }) => wording !== "default");
  const platformOf = ({ format, cloud }: Measured): string => `${format} ${cloud}`;
  const platforms = new Set(parsed.map(platformOf));
  const relevant = new Set(
    reference.artifacts.filter((one) => platforms.has(platformOf(one))).map(({ author }) => author),
  );
  const sources = several(distinct(reference.artifacts.map(({ author }) => author)));
  return {
    scanners: [
      ...several(scanners).map((name) => ({ factor: "scanner", level: name, view: { scanners: [name] } })),
      ...(scanners.length > 1 ? [{ factor: "votes", level: `2 of ${scanners.length}`, view: { votes: 2 } }] : []),
    ],
    attempts: [
      {
        factor: "valid",
        level: "both sides",
        subject: valid(subject),
        reference: valid(reference),
        refusal: whyNotValidated(subject) ?? whyNotValidated(reference),
      },
      { factor: "valid", level: "subject only", subject: valid(subject), refusal: whyNotValidated(subject) },
      ...formats.map(([level, own]) => ({ factor: "format", level, subject: own })),
      ...[...groupBy(reworded, ({ wording }) => String(wording))].map(([level, own]) => ({
        factor: "wording",
        level,
        subject: own,
      })),
    ],
    sources: sources
      .filter((source) => relevant.has(source))
      .map((level) => ({
        factor: "without_source",
        level,
        reference: reference.artifacts.filter(({ author }) => author !== level),
      })),
  };
}

function whyNotValidated({ name, artifacts }: Side): string | undefined {
  const isUnknown = artifacts.every(({ status, valid }) => status !== "ok" || valid === null);
  return isUnknown ? `validity is unknown for ${name}: run --phase validate` : undefined;
}

/** Whether each pooled ratio's conclusion is the same under every variant that has an interval. */
export function conclusions(grid: Row[]): RowOf<typeof CONCLUSIONS>[] {
  const named = (rows: Row[]): string => rows.map(({ factor, level }) => `${factor}: ${level}`).join("; ");
  const byRatio = groupBy(grid, ({ subject, reference, measure }) => JSON.stringify([subject, reference, measure]));
  return [...byRatio.values()].flatMap(([main, ...variants]) => {
    if (!main) return [];
    const decided = main.conclusion ? variants.filter(({ conclusion }) => conclusion) : [];
    const differing = decided.filter(({ conclusion }) => conclusion !== main.conclusion);
    const ratios = decided.length > 0 ? [main, ...decided].flatMap(({ estimate }) => estimate ?? []) : [];
    return {
      ...main,
      survives: decided.length > 0 ? differing.length === 0 : null,
      variants: decided.length,
      agreeing: decided.length - differing.length,
      lowest: ratios.length > 0 ? Math.min(...ratios) : null,
      highest: ratios.length > 0 ? Math.max(...ratios) : null,
      changed_by: named(differing),
      not_estimated: named(variants.filter(({ conclusion }) => !conclusion)),
    };
  });
}
