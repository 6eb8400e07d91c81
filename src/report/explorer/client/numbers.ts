import { groupBy } from "../../../base/collections.ts";
import type { Control } from "../../../catalogue/catalogue.ts";
import { type PageArtifact, type Payload, unpack } from "../payload.ts";
import {
  compareFlaws,
  type Estimate,
  excessByControl,
  type Measure,
  type Observation,
  observe,
  refused,
  type Scope,
  SERIOUS_FLAWS,
  seriousCategories,
  seriousControls,
  undefinedFor,
  type View,
} from "./analysis.ts";

/** The human answers as a subject. No model can have this label. */
export const ANSWERS = "(answers)";

/** The scope of each value that a link can give for `severity`. */
export const SEVERITY_SCOPES = new Map<string, Scope>([
  ["", "all"],
  ["security_", "security"],
  ["low", "low_and_above"],
  ["medium", "medium_and_above"],
  ["high", "serious"],
  ["critical", "critical"],
]);

/** An empty value lets everything through. */
export interface Filters {
  reference: string;
  format: string;
  cloud: string;
  scanner: string;
  severity: string;
}

export interface Ratio extends Omit<Estimate, "log_se" | "p_value"> {
  /** `stored` is a row of comparisons.csv; `stale` should have been one, but that file says something else. */
  source: "stored" | "recomputed" | "stale";
}

/** A subject's serious flaws, taken apart. */
export interface FlawParts {
  categories: Payload["seriousCategories"];
  controls: Payload["seriousControls"];
}

export interface ControlCount {
  control: Control;
  observed: number;
  expected: number;
  /** On resource types that the reference has too few of. */
  unmatched: number;
}

export interface Data extends Omit<Payload, "artifacts"> {
  artifacts: PageArtifact[];
  byScenario: Map<string | null, PageArtifact[]>;
}

export function dataOf(payload: Payload): Data {
  const artifacts = unpack(payload);
  return { ...payload, artifacts, byScenario: groupBy(artifacts, ({ scenario_id }) => scenario_id) };
}

/** The study under one choice of filters. Every count comes from the functions of `src/analyze`. */
export interface Numbers {
  /** What the lists and the code show. A measure has a scope of its own. */
  view: Required<Pick<View, "scanners" | "scope">>;
  seen(artifact: PageArtifact): Observation | null;
  /** Null unless all of it was scanned. */
  flawsIn(artifact: PageArtifact): number | null;
  /** In every wording. */
  attempts(subject: string): PageArtifact[];
  reference: PageArtifact[];
  ratio(measure: Measure, subject: string): Ratio;
  flawParts(subject: string): FlawParts;
  /** Every issue in view, by control. */
  controls(subject: string): ControlCount[];
}

export function remembered<K, V>(compute: (key: K) => V): (key: K) => V {
  const values = new Map<K, V>();
  return (key) => (values.has(key) ? values : values.set(key, compute(key))).get(key)!;
}

export function numbersOf(data: Data, filters: Filters): Numbers {
  const { reference, format, cloud, scanner, severity } = filters;
  const shared = data.references.find(({ name }) => name === reference)?.scanners ?? data.scanners;
  const scanners = shared.filter((name) => !scanner || name === scanner);
  const view = { scanners, scope: SEVERITY_SCOPES.get(severity) ?? "all" };
  // The page's artifacts have every field that the measures read.
  const observer = remembered((scope: Scope) =>
    remembered((artifact: PageArtifact) => observe(artifact, { scanners, scope }) as Observation | null),
  );
  /** Code that does not parse names no cloud. It stays among the attempts wherever its scenario could belong. */
  const isInCloud = (artifact: PageArtifact): boolean => {
    if (artifact.cloud || !artifact.scenario_id) return artifact.cloud === cloud;
    const clouds = data.byScenario.get(artifact.scenario_id)!.flatMap((other) => other.cloud ?? []);
    return clouds.length === 0 || clouds.includes(cloud);
  };
  const chosen = data.artifacts.filter((one) => (!format || one.format === format) && (!cloud || isInCloud(one)));
  const attempts = remembered((subject: string) => chosen.filter((one) => subjectOf(one) === subject));
  const theirs = chosen.filter(({ references }) => references.includes(reference));
  const sides = (subject: string, scope: Scope): [subject: Observation[], reference: Observation[]] => [
    attempts(subject).flatMap((one) => (one.wording === "default" && observer(scope)(one)) || []),
    theirs.flatMap((one) => observer(scope)(one) ?? []),
  ];
  const isOf = (subject: string) => (row: { subject: string; reference: string }) =>
    row.subject === storedName(subject) && row.reference === reference;

  const ratio = (measure: Measure, subject: string): Ratio => {
    const unscanned = `the two sides were not both scanned${scanner && ` with ${scanner}`}, under the same rules`;
    const fresh =
      scanners.length === 0
        ? refused(undefinedFor(unscanned))
        : measure.estimator.estimate(...sides(subject, measure.scope));
    const row = data.comparisons
      .filter(isOf(subject))
      .find((one) => one.measure === measure.name && one.format === (format || "all"));
    if (!row || cloud || scanners.length < shared.length) return { ...fresh, source: "recomputed" };
    const agrees = (["observed", "expected"] as const).every(
      (field) => Math.abs((row[field] ?? -1) - (fresh[field] ?? -1)) <= 1e-5 * (fresh[field] ?? 1),
    );
    return agrees ? { ...row, source: "stored" } : { ...fresh, source: "stale" };
  };
  const ratios = remembered((measure: Measure) => remembered((subject: string) => ratio(measure, subject)));

  const flawParts = (subject: string): FlawParts => {
    const stored = {
      categories: data.seriousCategories.filter(isOf(subject)),
      controls: data.seriousControls.filter(isOf(subject)),
    };
    if (!format && stored.controls.length > 0 && ratios(SERIOUS_FLAWS)(subject).source === "stored") return stored;
    const comparison = compareFlaws(...sides(subject, SERIOUS_FLAWS.scope));
    const named = { subject: storedName(subject), reference, comparison };
    return { categories: seriousCategories(named), controls: seriousControls(named) };
  };

  const controls = (subject: string): ControlCount[] => {
    const [ours, others] = sides(subject, view.scope);
    const excess = new Map(excessByControl({ subject, reference }, ours, others).map((row) => [row.control, row]));
    const found = groupBy(
      ours.flatMap(({ issues }) => issues),
      ({ control }) => control.id,
    );
    const described = new Map(data.controls.toReversed().map((control) => [control.id, control]));
    return [...described.values()]
      .filter(({ id }) => found.has(id) || excess.has(id))
      .map((control) => {
        const { observed, expected } = excess.get(control.id) ?? { observed: 0, expected: 0 };
        const issues = found.get(control.id) ?? [];
        return { control, observed, expected, unmatched: issues.length - observed };
      });
  };

  const flawsIn = (artifact: PageArtifact): number | null => {
    const observation = observer(SERIOUS_FLAWS.scope)(artifact);
    const [flaws = null] = observation?.isWhole ? SERIOUS_FLAWS.estimator.counts([observation], []) : [];
    return flaws;
  };

  return {
    view,
    seen: observer(view.scope),
    flawsIn: remembered(flawsIn),
    attempts,
    reference: theirs,
    ratio: (measure, subject) => ratios(measure)(subject),
    flawParts: remembered(flawParts),
    controls: remembered(controls),
  };
}

export function subjectOf({ origin, author, scenario_id }: PageArtifact): string | undefined {
  return origin === "model" ? author : scenario_id ? ANSWERS : undefined;
}

/** What the study's tables call a subject. */
export function storedName(subject: string): string {
  return subject === ANSWERS ? "answers" : subject;
}
