import { distinct } from "../base/collections.ts";
import { seeded } from "../stats/random.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";
import { type Dataset, type Measured, sharedScanners } from "./dataset.ts";
import { type Estimate, refused, withCaveats } from "./estimate.ts";
import { isMain, MEASURES, type Measure, measuresFor, SIZE_MATCHED } from "./measures.ts";
import { densities, publishedRatio } from "./published-ratio.ts";
import { matchups, modelSides, observedIn, referenceSides, type Side, sourceSides } from "./sides.ts";
import { DRAWS } from "./standardise.ts";
import type { COMPARISONS, RowOf } from "./tables.ts";

export type Comparison = RowOf<typeof COMPARISONS>;

type Slice = Pick<Comparison, "set" | "format">;
const ALL: Slice = { set: "all", format: "all" };

/** Every subject against every reference, pooled and by set and format; then each human source against the answers. */
export function comparisons(dataset: Dataset): Comparison[] {
  const sliced = matchups(dataset).flatMap(([subject, reference]) => {
    const pooled = compareSides(dataset, subject, reference);
    const narrower = measuresFor(subject.artifacts, reference.artifacts).filter((measure) => !isMain(measure));
    const slices = (["set", "format"] as const).flatMap((key) => {
      const values = distinct(subject.artifacts.flatMap((one) => one[key] ?? [])).sort();
      return values.flatMap((value) =>
        values.length === 1
          ? pooled.map((row) => ({ ...row, [key]: value }))
          : compareSides(dataset, subject, reference, { ...ALL, [key]: value }),
      );
    });
    return [...pooled, ...narrower.map((measure) => corrected(dataset, subject, reference, ALL, measure)), ...slices];
  });
  const answers = referenceSides(dataset).find(({ name }) => name === "answers");
  const sources = sourceSides(dataset).filter(({ name }) => name !== "answers" && !dataset.models.includes(name));
  return [...sliced, ...(answers ? sources.flatMap((source) => compareSides(dataset, source, answers)) : [])];
}

/** The main measures of one subject against one reference, with the published estimator beside them. */
export function compareSides(dataset: Dataset, subject: Side, reference: Side, slice: Slice = ALL): Comparison[] {
  const scanners = sharedScanners(dataset, reference.artifacts);
  const { ours, theirs } = inSlice(subject, reference, slice);
  const published = publishedRatio(densities(ours, "generated", scanners), densities(theirs, "human", scanners));
  return [
    ...measuresFor(subject.artifacts, reference.artifacts)
      .filter(isMain)
      .map((measure) => corrected(dataset, subject, reference, slice, measure)),
    { ...rowOf(dataset, subject, reference, published), ...slice, method: "published", measure: SIZE_MATCHED.name },
  ];
}

function inSlice(subject: Side, reference: Side, { set, format }: Slice): { ours: Measured[]; theirs: Measured[] } {
  const inFormat = (artifact: Measured): boolean => format === "all" || artifact.format === format;
  return {
    ours: subject.artifacts.filter((artifact) => inFormat(artifact) && (set === "all" || artifact.set === set)),
    theirs: reference.artifacts.filter(inFormat),
  };
}

function corrected(dataset: Dataset, subject: Side, reference: Side, slice: Slice, measure: Measure): Comparison {
  const { ours, theirs } = inSlice(subject, reference, slice);
  const view = { scanners: sharedScanners(dataset, reference.artifacts), scope: measure.scope };
  const observed = observedIn(dataset, ours, view);
  // Measures of one estimator share their draws, so they agree where their scopes hold the same issues.
  const stream = MEASURES.find(({ estimator }) => estimator === measure.estimator)?.name;
  const estimate = measure.estimator.estimate(observed, observedIn(dataset, theirs, view), {
    random: seeded(dataset.seed, `${stream} ${subject.name} ${reference.name}`),
    draws: slice === ALL ? DRAWS : DRAWS / 2,
  });
  const caveats: Caveat[] = [];
  const unscanned = ours.filter(({ status }) => status === "ok").length - observed.length;
  if (unscanned > 0) caveats.push({ kind: "unscanned", count: unscanned });
  if (!dataset.housekeeping && measure.scope === "all") caveats.push({ kind: "housekeeping_off" });
  const row = rowOf(dataset, subject, reference, withCaveats(estimate, caveats));
  return { ...row, ...slice, method: "corrected", measure: measure.name };
}

function rowOf(
  dataset: Dataset,
  subject: Side,
  reference: Side,
  estimate: Estimate,
): Omit<Comparison, "method" | "measure" | keyof Slice> {
  const scanners = sharedScanners(dataset, reference.artifacts);
  const sides = {
    subject: subject.name,
    reference: reference.name,
    subject_kind: subjectKind(dataset, subject),
    scanners: scanners.join("+"),
  };
  if (scanners.length === 0) return { ...sides, ...refused(undefinedFor(whyNoScanner(dataset, subject, reference))) };
  const unused = dataset.scanners.filter((name) => !scanners.includes(name));
  return {
    ...sides,
    ...withCaveats(estimate, unused.length > 0 ? [{ kind: "without_scanners", scanners: unused }] : []),
  };
}

function subjectKind({ models }: Dataset, { name }: Side): string {
  if (models.includes(name)) return "model";
  return name === "answers" ? "answers" : "source";
}

/** The pooled row of a corrected ratio. */
export function pooledRow(estimates: Comparison[], measure: Measure, subject: Side, reference: Side): Comparison {
  const found = estimates.find(
    (row) =>
      row.method === "corrected" &&
      row.measure === measure.name &&
      row.subject === subject.name &&
      row.reference === reference.name &&
      row.set === "all" &&
      row.format === "all",
  );
  if (!found) throw new Error(`${measure.name} of ${subject.name} against ${reference.name} was not estimated`);
  return found;
}

function whyNoScanner(dataset: Dataset, subject: Side, reference: Side): string {
  const lacksCode = ({ artifacts }: Side): boolean => artifacts.every(({ status }) => status !== "ok");
  const remedy = "code that parses, so there is nothing to scan: see artifacts.csv";
  if (dataset.models.length > 0 && modelSides(dataset).every(lacksCode)) return `no model has ${remedy}`;
  if (lacksCode(subject)) return `the subject has no ${remedy}`;
  if (lacksCode(reference)) return `${reference.name} has no ${remedy}`;
  if (dataset.scanners.length === 0) return "the subject has no scans with the study's rules: run --phase scan";
  return `the subject and ${reference.name} were not scanned with the same rules: run --phase scan on both`;
}
