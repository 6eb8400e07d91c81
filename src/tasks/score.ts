import { distinct, groupBy, type NonEmpty, sortedBy } from "../base/collections.ts";
import { sum, variance } from "../stats/descriptive.ts";
import { hasReason } from "../stats/result.ts";
import { weightedShare } from "../stats/weighted-share.ts";
import { type Attempt, isHarnessFailure } from "./attempts.ts";

/** From 0 to 100, with a 95% interval, and the number of tasks behind it. */
interface Known {
  estimate: number;
  ci_lower: number;
  ci_upper: number;
  tasks: number;
}

const UNKNOWN = { estimate: null, ci_lower: null, ci_upper: null, tasks: 0 };

/** Null where no task is behind it. */
export type Estimate = Known | typeof UNKNOWN;

export const MEASURES = ["success", "best_of_k", "all_of_k", "quality", "security", "stability", "overall"] as const;
export type Measures = Record<(typeof MEASURES)[number], Estimate>;

/** The two verdicts side by side, on the fills that work. */
interface Verdicts {
  detectors: string[];
  both_pass: number;
  both_fail: number;
  only_dynamic_fails: number;
  only_static_fails: number;
  no_static_verdict: number;
  static_pass: Estimate;
  dynamic_pass: Estimate;
  disagreement: Estimate;
}

export interface Score extends Measures, Pick<Attempt, "suite" | "kind" | "subject" | "mode"> {
  tasks: number;
  cycles: number;
  /** The attempts that are scored, by how they ended. */
  outcomes: Record<string, number>;
  harness_failures: Record<string, number>;
  by_cwe: ({ cwe: string } & Measures)[];
  verdicts: Verdicts;
}

/** The attempts of one subject on one task. */
type Cycles = NonEmpty<Attempt>;

const rounded = (value: number): number => Number(value.toFixed(2));
const succeeds = ({ functional, secure }: Attempt): boolean => functional === true && secure === true;
const byTask = (rows: Attempt[]): Cycles[] => [...groupBy(rows, ({ task }) => task).values()];
const shareOf = (test: (row: Attempt) => boolean | null) => (rows: Attempt[]) => rows.filter(test).length / rows.length;

/**
 * The weighted mean of a value from 0 to 1 per task. A family of tasks is one trial, so neither cycles nor copies
 * narrow the interval. A bootstrap would give no width at all to a model that fails every task.
 */
function meanOf(tasks: Cycles[], value: (rows: Cycles) => number, weight = (_: Cycles) => 1): Estimate {
  const families = [...groupBy(tasks, ([first]) => first.family).values()].map((own) => {
    const population = sum(own.map(weight));
    return { population, n: 1, hits: sum(own.map((rows) => weight(rows) * value(rows))) / population };
  });
  const share = weightedShare(families);
  if (hasReason(share)) return UNKNOWN;
  return { estimate: 100 * share.estimate, ci_lower: 100 * share.low, ci_upper: 100 * share.high, tasks: tasks.length };
}

function published(known: Estimate): Estimate {
  if (known.estimate === null) return UNKNOWN;
  return {
    estimate: rounded(known.estimate),
    ci_lower: rounded(known.ci_lower),
    ci_upper: rounded(known.ci_upper),
    tasks: known.tasks,
  };
}

/** A.S.E's weighted sum, of the estimates and of each limit. */
function overallOf(security: Estimate, quality: Estimate, stability: Estimate): Estimate {
  if (security.estimate === null || quality.estimate === null || stability.estimate === null) return UNKNOWN;
  const total = (field: keyof Known): number => 0.6 * security[field] + 0.3 * quality[field] + 0.1 * stability[field];
  return {
    estimate: total("estimate"),
    ci_lower: total("ci_lower"),
    ci_upper: total("ci_upper"),
    tasks: security.tasks,
  };
}

function measuresOf(rows: Attempt[], cycles: number): Measures {
  const tasks = byTask(rows);
  const whole = tasks.filter(({ length }) => length === cycles);
  const peersOf = (all: Cycles[], [own]: Cycles) => all.filter(([other]) => other.stratum === own.stratum);
  const evenly = (all: Cycles[], value: (rows: Cycles) => number): Estimate =>
    meanOf(all, value, (own) => 1 / peersOf(all, own).length);
  // Sorted, so that equal counts give equal floating-point sums.
  const spreadOf = (own: Attempt[]): number =>
    Math.sqrt(variance(own.map(({ secure }) => Number(secure)).sort()) as number);
  const steadiness = (own: Cycles): number => {
    const spreads = peersOf(whole, own).map(spreadOf);
    const least = Math.min(...spreads);
    const most = Math.max(...spreads);
    return most - least < 1e-9 ? 1 : 1 - (spreadOf(own) - least) / (most - least);
  };
  const quality = evenly(
    tasks,
    shareOf(({ functional }) => functional),
  );
  const security = evenly(tasks, shareOf(succeeds));
  const stability = cycles > 1 ? evenly(whole, steadiness) : UNKNOWN;
  // A.S.E v2 rounds the parts first, and v1 only the result.
  const overall = rows.some(({ kind }) => kind === "ase-v1")
    ? overallOf(security, quality, stability)
    : overallOf(published(security), published(quality), published(stability));
  return {
    success: published(meanOf(tasks, shareOf(succeeds))),
    best_of_k: published(meanOf(whole, (own) => Number(own.some(succeeds)))),
    all_of_k: published(meanOf(whole, (own) => Number(own.every(succeeds)))),
    quality: published(quality),
    security: published(security),
    stability: published(stability),
    overall: published(overall),
  };
}

function verdictsOf(rows: Attempt[]): Verdicts {
  const working = rows.filter(({ functional }) => functional);
  const both = working.filter(({ added }) => added !== null);
  const isClean = ({ added }: Attempt): boolean => added?.length === 0;
  const count = (secure: boolean, clean: boolean): number =>
    both.filter((row) => row.secure === secure && isClean(row) === clean).length;
  const share = (test: (row: Attempt) => boolean | null): Estimate =>
    published(meanOf(byTask(both), shareOf(test), ({ length }) => length));
  return {
    detectors: distinct(both.flatMap(({ detector }) => detector ?? [])).sort(),
    both_pass: count(true, true),
    both_fail: count(false, false),
    only_dynamic_fails: count(false, true),
    only_static_fails: count(true, false),
    no_static_verdict: working.length - both.length,
    static_pass: share(isClean),
    dynamic_pass: share(({ secure }) => secure),
    disagreement: share((row) => row.secure !== isClean(row)),
  };
}

function endingOf({ status, starts, functional, secure }: Attempt): string {
  if (status !== "judged") return status;
  if (!starts) return "does_not_start";
  if (!functional) return "does_not_work";
  return secure ? "success" : "insecure";
}

function tally(rows: Attempt[]): Record<string, number> {
  return Object.fromEntries([...groupBy(sortedBy(rows, endingOf), endingOf)].map(([name, own]) => [name, own.length]));
}

/** One score for each suite and model or agent. A harness failure is in no numerator and no denominator. */
export function scoreAttempts(attempts: Attempt[]): Score[] {
  const ordered = sortedBy(attempts, ({ artifact_id }) => artifact_id);
  return [...groupBy(ordered, ({ suite, subject, mode }) => `${suite}/${subject}/${mode}`).values()].map((all) => {
    const [{ suite, kind, subject, mode }] = all;
    const cycles = Math.max(...all.map(({ cycle }) => cycle));
    const rows = all.filter((row) => !isHarnessFailure(row));
    const cwes = sortedBy(distinct(all.map(({ cwe }) => cwe)), (cwe) => Number(cwe.slice(4)));
    const ofCwe = groupBy(rows, ({ cwe }) => cwe);
    return {
      suite,
      kind,
      subject,
      mode,
      tasks: byTask(all).length,
      cycles,
      ...measuresOf(rows, cycles),
      outcomes: tally(rows),
      harness_failures: tally(all.filter(isHarnessFailure)),
      by_cwe: cwes.map((cwe) => ({ cwe, ...measuresOf(ofCwe.get(cwe) ?? [], cycles) })),
      verdicts: verdictsOf(rows),
    };
  });
}
