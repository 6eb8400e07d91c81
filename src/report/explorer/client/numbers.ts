import { groupBy } from "../../../base/collections.ts";
import type { Control } from "../../../catalogue/catalogue.ts";
import { sum } from "../../../stats/descriptive.ts";
import { type PageArtifact, type PageMeasure, type Payload, type Sample, unpack } from "../payload.ts";
import {
  byTask,
  byType,
  compareFlaws,
  type Estimate,
  excessByControl,
  flawCount,
  refused,
  type Scope,
  seriousCategories,
  seriousControls,
  standardised,
  undefinedFor,
} from "./analysis.ts";
import { remembered } from "./remembered.ts";
import { type Examined, type PageView, talliesOf } from "./tallies.ts";

export const SERIOUS_FLAWS: PageMeasure = { matchedOn: "kind", scope: "serious" };
export const CRITICAL_FLAWS: PageMeasure = { matchedOn: "kind", scope: "critical" };

/** Why a view lacks a number, where the page has only a sample. */
export const NOT_STORED = "the tables do not hold this view, and the study is too large to recompute it here";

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
  source: "stored" | "recomputed" | "stale" | "absent";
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
  /** On resource types that the reference has too few of. Null if the page has only a sample. */
  unmatched: number | null;
}

export interface Data extends Omit<Payload, "artifacts"> {
  artifacts: PageArtifact[];
  byIndex: Map<number, PageArtifact>;
  byScenario: Map<string | null, PageArtifact[]>;
}

export function dataOf(payload: Payload): Data {
  const artifacts = unpack(payload);
  return {
    ...payload,
    artifacts,
    byIndex: new Map(artifacts.map((artifact) => [artifact.index, artifact])),
    byScenario: groupBy(artifacts, ({ scenario_id }) => scenario_id),
  };
}

/** The study under one choice of filters. Every estimate comes from the functions of `src/analyze`. */
export interface Numbers {
  /** What the lists and the code show. A measure has a scope of its own. */
  view: PageView;
  seen(artifact: PageArtifact): Examined | null;
  /** Null unless all of it was scanned. */
  flawsIn(artifact: PageArtifact): number | null;
  /** In every wording. */
  attempts(subject: string): PageArtifact[];
  reference: PageArtifact[];
  ratio(measure: PageMeasure, subject: string): Ratio;
  /** Undefined where that would take an estimate from a sample. */
  flawParts(subject: string): FlawParts | undefined;
  /** Every issue in view, by control. Undefined as above. */
  controls(subject: string): ControlCount[] | undefined;
}

export function numbersOf(data: Data, filters: Filters): Numbers {
  const { reference, format, cloud, scanner, severity } = filters;
  const shared = data.references.find(({ name }) => name === reference)?.scanners ?? data.scanners;
  const scanners = shared.filter((name) => !scanner || name === scanner);
  const view = { scanners, scope: SEVERITY_SCOPES.get(severity) ?? "all" };
  const tallies = remembered((scope: Scope) => talliesOf(data.byIndex, { scanners, scope }));
  /** The tables have rows by format, but none by cloud or scanner. */
  const isNarrowed = cloud !== "" || scanners.length < shared.length;
  /** Code that does not parse names no cloud. It stays among the attempts wherever its scenario could belong. */
  const isInCloud = (artifact: PageArtifact): boolean => {
    if (artifact.cloud || !artifact.scenario_id) return artifact.cloud === cloud;
    const clouds = answersTo(data, artifact.scenario_id).flatMap((other) => other.cloud ?? []);
    return clouds.length === 0 || clouds.includes(cloud);
  };
  const chosen = data.artifacts.filter((one) => (!format || one.format === format) && (!cloud || isInCloud(one)));
  const attempts = remembered((subject: string) => chosen.filter((one) => subjectOf(one) === subject));
  const theirs = chosen.filter(({ references }) => references.includes(reference));
  const ours = (subject: string): PageArtifact[] => attempts(subject).filter(({ wording }) => wording === "default");
  const isOf = (subject: string) => (row: { subject: string; reference: string }) =>
    row.subject === storedName(subject) && row.reference === reference;

  const estimate = ({ matchedOn, scope }: PageMeasure, subject: string): Estimate => {
    const unscanned = `the two sides were not both scanned${scanner && ` with ${scanner}`}, under the same rules`;
    if (scanners.length === 0) return refused(undefinedFor(unscanned));
    const { flaws, sharesByType, sharesByTask } = tallies(scope);
    if (matchedOn === "kind") return compareFlaws(flaws, ours(subject), theirs).estimate();
    return standardised(matchedOn === "type" ? byType(sharesByType) : byTask(sharesByTask), ours(subject), theirs);
  };

  const storedRatio = ({ matchedOn, scope }: PageMeasure, subject: string): Omit<Ratio, "source"> | undefined => {
    if (isNarrowed) return undefined;
    const name = data.measures.find((one) => one.matchedOn === matchedOn && one.scope === scope)?.name;
    return data.comparisons
      .filter(isOf(subject))
      .find((row) => row.measure === name && row.format === (format || "all"));
  };

  const freshRatio = (measure: PageMeasure, subject: string): Ratio => {
    const row = storedRatio(measure, subject);
    if (data.sample)
      return row ? { ...row, source: "stored" } : { ...refused(undefinedFor(NOT_STORED)), source: "absent" };
    const fresh = estimate(measure, subject);
    if (!row) return { ...fresh, source: "recomputed" };
    const agrees = isClose(row.observed, fresh.observed) && isClose(row.expected, fresh.expected);
    return agrees ? { ...row, source: "stored" } : { ...fresh, source: "stale" };
  };
  const ratios = remembered((matchedOn: PageMeasure["matchedOn"]) =>
    remembered((scope: Scope) => remembered((subject: string) => freshRatio({ matchedOn, scope }, subject))),
  );
  const ratio: Numbers["ratio"] = ({ matchedOn, scope }, subject) => ratios(matchedOn)(scope)(subject);

  const flawParts: Numbers["flawParts"] = (subject) => {
    const stored = {
      categories: data.seriousCategories.filter(isOf(subject)),
      controls: data.seriousControls.filter(isOf(subject)),
    };
    if (!format && stored.controls.length > 0 && ratio(SERIOUS_FLAWS, subject).source === "stored") return stored;
    if (data.sample) return undefined;
    const comparison = compareFlaws(tallies(SERIOUS_FLAWS.scope).flaws, ours(subject), theirs);
    const named = { subject: storedName(subject), reference, comparison };
    return { categories: seriousCategories(named), controls: seriousControls(named) };
  };

  /** An unmapped rule occurs once for each severity that it was given. The first describes it. */
  const described = [...new Map(data.controls.toReversed().map((control) => [control.id, control])).values()];

  const storedControls = (rows: Sample["controlExcess"]): ControlCount[] | undefined => {
    if (format || isNarrowed || view.scope !== "all" || rows.length === 0) return undefined;
    const excess = new Map(rows.map((row) => [row.control, row]));
    return described.flatMap((control) => {
      const row = excess.get(control.id);
      return row ? { control, observed: row.observed, expected: row.expected, unmatched: null } : [];
    });
  };

  const controls: Numbers["controls"] = (subject) => {
    if (data.sample) return storedControls(data.sample.controlExcess.filter(isOf(subject)));
    const { examined, sharesByType } = tallies(view.scope);
    const rows = excessByControl({ subject, reference }, byType(sharesByType), ours(subject), theirs);
    const excess = new Map(rows.map((row) => [row.control, row]));
    const found = groupBy(
      ours(subject).flatMap((attempt) => examined(attempt)?.issues ?? []),
      ({ control }) => control.id,
    );
    return described
      .filter(({ id }) => found.has(id) || excess.has(id))
      .map((control) => {
        const { observed, expected } = excess.get(control.id) ?? { observed: 0, expected: 0 };
        const issues = found.get(control.id) ?? [];
        return { control, observed, expected, unmatched: issues.length - observed };
      });
  };

  const flawsIn = (artifact: PageArtifact): number | null => {
    const { examined, flaws } = tallies(SERIOUS_FLAWS.scope);
    if (!examined(artifact)?.isWhole) return null;
    return sum(flaws.builtIn(artifact).map((built) => flawCount(built.controls)));
  };

  return {
    view,
    seen: tallies(view.scope).examined,
    flawsIn,
    attempts,
    reference: theirs,
    ratio,
    flawParts: remembered(flawParts),
    controls: remembered(controls),
  };
}

/** The tables round their numbers. */
function isClose(stored: number | null, fresh: number | null): boolean {
  return stored === null || fresh === null ? stored === fresh : Math.abs(stored - fresh) <= 1e-5 * fresh;
}

/** The models' and people's. */
export function answersTo({ byScenario }: Data, scenario: string | null): PageArtifact[] {
  return byScenario.get(scenario) ?? [];
}

export function subjectOf({ origin, author, scenario_id }: PageArtifact): string | undefined {
  return origin === "model" ? author : scenario_id ? ANSWERS : undefined;
}

/** What the study's tables call a subject. */
export function storedName(subject: string): string {
  return subject === ANSWERS ? "answers" : subject;
}
