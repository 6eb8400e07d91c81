// Which attempts pass: those that are valid, meet the requirements and have no serious flaw.
import { distinct, groupBy } from "../base/collections.ts";
import { pairedCountRatio } from "../stats/count-ratio.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";
import type { Measured, Outcome } from "./dataset.ts";
import { type Estimate, estimateOf, refused } from "./estimate.ts";
import type { PairedEstimate } from "./paired.ts";
import type { Side } from "./sides.ts";

export const PASS_RATE = "pass_rate";

/** One failure decides; otherwise one unknown leaves it open. */
export function allOf(...outcomes: Outcome[]): Outcome {
  if (outcomes.includes(false)) return false;
  return outcomes.includes(null) ? null : true;
}

/** What a pass takes among some authors. A test that could not be put to all of them is put to none. */
export interface PassRule {
  asksValidity(artifact: Measured): boolean;
  asksCompleteness(artifact: Measured): boolean;
  outcomeOf(artifact: Measured): Outcome;
  caveats: Caveat[];
}

export function passRule(sides: Side[]): PassRule {
  const formatOf = ({ format }: Measured): string => format ?? "unknown";
  const unvalidated = distinct(
    sides.flatMap(({ artifacts }) => {
      const parsed = artifacts.filter(({ status }) => status === "ok");
      // A validator cannot decide on code that calls a remote module, so such code does not show whether one ran.
      return [...groupBy(parsed, formatOf)]
        .filter(([, own]) => own.every(({ valid }) => valid === null) && own.some(({ is_whole }) => is_whole))
        .map(([format]) => format);
    }),
  ).sort();
  const attempts = sides.flatMap(({ artifacts }) => artifacts);
  const withRequirements = new Set(
    attempts.filter(({ has_requirements }) => has_requirements).map(({ scenario_id }) => scenario_id),
  );
  const withoutRequirements = distinct(attempts.map(({ scenario_id }) => scenario_id)).length - withRequirements.size;
  const caveats: Caveat[] = [];
  if (unvalidated.length > 0) caveats.push({ kind: "not_validated", formats: unvalidated });
  if (withoutRequirements > 0) caveats.push({ kind: "no_requirements", scenarios: withoutRequirements });

  const asksValidity = (artifact: Measured): boolean => !unvalidated.includes(formatOf(artifact));
  const asksCompleteness = ({ scenario_id }: Measured): boolean => withRequirements.has(scenario_id);
  const outcomeOf = (artifact: Measured): Outcome =>
    allOf(
      asksValidity(artifact) ? artifact.valid : true,
      // Code that declares nothing meets no request, whether or not its requirements are written down.
      asksCompleteness(artifact) ? artifact.complete : !(artifact.declared === 0 && artifact.is_whole),
      artifact.secure,
    );
  return { asksValidity, asksCompleteness, outcomeOf, caveats };
}

/** The share of one scenario's attempts that pass. */
export interface PassShare {
  family: string;
  /** If every unknown outcome is a failure. */
  least: number;
  /** If every unknown outcome is a pass. */
  most: number;
  unknown: number;
}

export type Passes = Map<string | null, PassShare>;

export function passesOf(rule: PassRule, attempts: Measured[]): Passes {
  const passes: Passes = new Map();
  for (const [scenario, own] of groupBy(attempts, ({ scenario_id }) => scenario_id)) {
    const outcomes = own.map(rule.outcomeOf);
    const passed = outcomes.filter((outcome) => outcome === true).length;
    const unknown = outcomes.filter((outcome) => outcome === null).length;
    for (const { family } of own)
      passes.set(scenario, { family, least: passed / own.length, most: (passed + unknown) / own.length, unknown });
  }
  return passes;
}

/**
 * One pass rate over another, on the scenarios that both attempted. Above 1, the subject passes more often. The estimate
 * counts known passes. The interval and the test hold however the unknown outcomes fall.
 */
export function passRatio(rule: PassRule, subject: Passes, reference: Passes): PairedEstimate {
  const isOpen = ({ least, most }: PassShare): boolean => least === 0 && most === 1;
  const pairs = [...subject].flatMap(([scenario, ours]) => {
    const theirs = reference.get(scenario);
    return theirs && !(isOpen(ours) && isOpen(theirs)) ? [{ ours, theirs }] : [];
  });
  if (pairs.length === 0)
    return { ...refused(undefinedFor("no scenario has a known outcome to match on both sides")), scenarios: 0 };
  const ratioOf = (ourBound: "least" | "most", theirBound: "least" | "most"): Estimate =>
    estimateOf(
      pairedCountRatio(
        pairs.map(({ ours, theirs }) => ({
          family: ours.family,
          subject: ours[ourBound],
          reference: theirs[theirBound],
        })),
      ),
    );
  const known = ratioOf("least", "least");
  const unknown = pairs.reduce((total, { ours, theirs }) => total + ours.unknown + theirs.unknown, 0);
  const caveats = [...known.caveats, ...rule.caveats];
  if (unknown === 0) return { ...known, caveats, scenarios: pairs.length };
  const worst = ratioOf("least", "most");
  const best = ratioOf("most", "least");
  return {
    ...known,
    ci_lower: worst.ci_lower,
    ci_upper: best.ci_upper,
    p_value: known.p_value === null ? null : weakestEvidence(worst, best),
    caveats: [...caveats, { kind: "unknown_outcomes", cause: "any", count: unknown }],
    scenarios: pairs.length,
  };
}

/** The p-value of the case that is nearer to no difference, or 1 if the cases lie on both sides of it. */
function weakestEvidence(worst: Estimate, best: Estimate): number | null {
  const gap = ({ observed, expected }: Estimate): number => Number(observed) - Number(expected);
  if (gap(worst) > 0) return worst.p_value;
  return gap(best) < 0 ? best.p_value : 1;
}
