import { distinct } from "../base/collections.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { seeded } from "../stats/random.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { type Estimate, refused, withCaveats } from "./estimate.ts";
import { answerAll, type Comparer, type Estimator, type Request } from "./estimators.ts";
import { isMain, MEASURES, type Measure, measuresFor, SIZE_MATCHED } from "./measures.ts";
import { publishedRatio } from "./published-ratio.ts";
import {
  answersSide,
  isScannedBy,
  type Matchup,
  matchupOf,
  matchups,
  modelSides,
  type Side,
  sourceSides,
} from "./sides.ts";
import { DRAWS } from "./standardise.ts";
import type { COMPARISONS, RowOf } from "./tables.ts";
import { densitiesOf } from "./tallies.ts";

export type Comparison = RowOf<typeof COMPARISONS>;

type Slice = Pick<Comparison, "set" | "format">;
const ALL: Slice = { set: "all", format: "all" };

/** One row that is wanted. Without a measure, it is the published estimator's. */
interface Wanted extends Matchup {
  slice: Slice;
  measure?: Measure;
}

/** Every subject against every reference, pooled and by set and format; then each human source against the answers. */
export async function comparisons(dataset: Dataset): Promise<Comparison[]> {
  const wanted: Wanted[] = [];
  /** A subject with only one set or format has its pooled rows again under that name. */
  const repeated = new Map<Wanted, Slice[]>();
  for (const matchup of matchups(dataset)) {
    const pooled = mainRows(matchup, ALL);
    const narrower = measuresOf(matchup).filter((measure) => !isMain(measure));
    wanted.push(...pooled, ...narrower.map((measure) => ({ ...matchup, slice: ALL, measure })));
    const only: Slice[] = [];
    for (const key of ["set", "format"] as const) {
      const values = distinct(matchup.subject.artifacts.flatMap((one) => one[key] ?? [])).sort();
      const slices = values.map((value) => ({ ...ALL, [key]: value }));
      if (slices.length === 1) only.push(...slices);
      else wanted.push(...slices.flatMap((slice) => mainRows(matchup, slice)));
    }
    for (const row of pooled) repeated.set(row, only);
  }
  const answers = answersSide(dataset);
  for (const source of sourceSides(dataset))
    if (answers && source.name !== "answers" && !dataset.models.includes(source.name))
      wanted.push(...mainRows(matchupOf(dataset, source, answers), ALL));

  const answered = await estimated(dataset, wanted);
  const again = answered.flatMap(({ request, row }) =>
    (repeated.get(request) ?? []).map((slice) => ({ ...row, ...slice })),
  );
  return [...answered.map(({ row }) => row), ...again];
}

/** The main measures of each matchup, pooled, with the published estimator beside them. */
export async function compareSides(dataset: Dataset, all: Matchup[]): Promise<Comparison[]> {
  const answered = await estimated(
    dataset,
    all.flatMap((matchup) => mainRows(matchup, ALL)),
  );
  return answered.map(({ row }) => row);
}

function measuresOf({ subject, reference }: Matchup): Measure[] {
  return measuresFor(subject.artifacts, reference.artifacts);
}

function mainRows(matchup: Matchup, slice: Slice): Wanted[] {
  const corrected = measuresOf(matchup).filter(isMain);
  return [...corrected.map((measure) => ({ ...matchup, slice, measure })), { ...matchup, slice }];
}

/** The published ratio counts the subject as it counts models, and the reference as it counts people. */
export const publishedEstimator: Estimator<Pick<Comparer, "estimate">> = async (database, { scanners }) => {
  const asModel = await densitiesOf(database, scanners, "generated");
  const asPeople = await densitiesOf(database, scanners, "human");
  return { estimate: (subject, reference) => publishedRatio(asModel(subject), asPeople(reference)) };
};

function estimated(dataset: Dataset, wanted: Wanted[]): Promise<{ request: Wanted; row: Comparison }[]> {
  const requests = wanted.map((request): Request<Pick<Comparer, "estimate">> & { request: Wanted } => ({
    request,
    estimator: request.measure?.estimator ?? publishedEstimator,
    view: { scanners: request.scanners, scope: request.measure?.scope },
  }));
  return answerAll(dataset, requests, ({ request }, comparer) => {
    const { subject, reference, slice, measure, scanners } = request;
    const row: Comparison = {
      method: measure ? "corrected" : "published",
      measure: (measure ?? SIZE_MATCHED).name,
      subject: subject.name,
      reference: reference.name,
      ...slice,
      ...estimateFor(dataset, request, comparer),
      scanners: scanners.join("+"),
      subject_kind: subjectKind(dataset, subject),
    };
    return { request, row };
  });
}

function estimateFor(dataset: Dataset, wanted: Wanted, comparer: Pick<Comparer, "estimate">): Estimate {
  const { subject, reference, slice, measure, scanners } = wanted;
  if (scanners.length === 0) return refused(undefinedFor(whyNoScanner(dataset, subject, reference)));
  const inFormat = ({ format }: Measured): boolean => slice.format === "all" || format === slice.format;
  const ours = subject.artifacts.filter((one) => inFormat(one) && (slice.set === "all" || one.set === slice.set));
  // Measures of one estimator share their draws, so they agree where their scopes hold the same issues.
  const stream = MEASURES.find(({ estimator }) => estimator === measure?.estimator)?.name;
  const estimate = comparer.estimate(ours, reference.artifacts.filter(inFormat), {
    random: seeded(dataset.seed, `${stream} ${subject.name} ${reference.name}`),
    draws: slice === ALL ? DRAWS : DRAWS / 2,
  });
  const caveats = measure ? gapsIn(dataset, ours, measure, scanners) : [];
  const unused = dataset.scanners.filter((name) => !scanners.includes(name));
  if (unused.length > 0) caveats.push({ kind: "without_scanners", scanners: unused });
  return withCaveats(estimate, caveats);
}

function gapsIn({ housekeeping }: Dataset, subject: Measured[], { scope }: Measure, scanners: ScannerName[]): Caveat[] {
  const caveats: Caveat[] = [];
  const parsed = subject.filter(({ status }) => status === "ok");
  const unscanned = parsed.length - parsed.filter(isScannedBy(scanners)).length;
  if (unscanned > 0) caveats.push({ kind: "unscanned", count: unscanned });
  if (!housekeeping && scope === "all") caveats.push({ kind: "housekeeping_off" });
  return caveats;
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
