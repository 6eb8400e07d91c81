import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import { wilson } from "../stats/wilson.ts";
import { type Caveat, type UnknownCause, undefinedFor } from "./caveats.ts";
import type { Dataset, Measured, Outcome } from "./dataset.ts";
import { allOf, type PassRule, passRule } from "./passes.ts";
import { modelSides, subjectSides } from "./sides.ts";
import type { FUNNEL, RowOf } from "./tables.ts";

/** Up to `joint`, each stage includes those before it. The rest ask for less: `pass` for all that could be tested. */
const STAGES = [
  "attempted",
  "has_code",
  "parses",
  "valid",
  "complete",
  "joint",
  "valid_and_no_high",
  "no_high",
  "pass",
] as const;
type Stage = (typeof STAGES)[number];

export function stagesOf(rule: PassRule, artifact: Measured): Record<Stage, Outcome> {
  const { status, valid, complete, secure } = artifact;
  const known = (outcome: boolean): Outcome => (status === "missing" ? null : outcome);
  return {
    attempted: true,
    has_code: known(status === "ok" || status === "unparsable"),
    parses: known(status === "ok"),
    valid,
    complete: allOf(valid, complete),
    joint: allOf(valid, complete, secure),
    valid_and_no_high: allOf(valid, secure),
    no_high: secure,
    pass: rule.outcomeOf(artifact),
  };
}

export function funnel(dataset: Dataset): RowOf<typeof FUNNEL>[] {
  const rule = passRule(dataset.models.length > 0 ? modelSides(dataset) : subjectSides(dataset));
  return subjectSides(dataset).flatMap(({ name, artifacts }) => {
    const attempts = artifacts.length;
    if (attempts === 0) return [];
    return STAGES.map((stage) => {
      const outcomeOf = (artifact: Measured): Outcome => stagesOf(rule, artifact)[stage];
      const passed = artifacts.filter(outcomeOf).length;
      const open = artifacts.filter((artifact) => outcomeOf(artifact) === null);
      const ifAllFail = shareInterval(artifacts, (artifact) => outcomeOf(artifact) === true);
      const ifAllPass = shareInterval(artifacts, (artifact) => outcomeOf(artifact) !== false);
      const caveats = causes(rule, stage, open);
      if (!ifAllFail) caveats.push(undefinedFor(`no interval: fewer than ${MIN_FAMILIES} families`));
      if (stage === "pass") caveats.push(...rule.caveats);
      return {
        subject: name,
        stage,
        attempts,
        passed,
        failed: attempts - passed - open.length,
        unknown: open.length,
        rate: open.length === 0 ? passed / attempts : null,
        rate_lower: passed / attempts,
        rate_upper: (passed + open.length) / attempts,
        ci_lower: ifAllFail?.low ?? null,
        ci_upper: ifAllPass?.high ?? null,
        caveats,
      };
    });
  });
}

/** Why the outcomes of these attempts are unknown at a stage. */
function causes(rule: PassRule, stage: Stage, open: Measured[]): Caveat[] {
  const present = open.filter(({ status }) => status !== "missing");
  const asksValidity = (one: Measured): boolean => (stage === "pass" ? rule.asksValidity(one) : stage !== "no_high");
  const asksCompleteness = (one: Measured): boolean =>
    stage === "pass" ? rule.asksCompleteness(one) : stage === "complete" || stage === "joint";
  const asksSecurity = stage !== "valid" && stage !== "complete";
  const counts: [UnknownCause, number][] = [
    ["reply", open.length - present.length],
    ["validity", present.filter((one) => asksValidity(one) && one.valid === null).length],
    ["requirements", present.filter((one) => asksCompleteness(one) && one.complete === null).length],
    ["scan", present.filter((one) => asksSecurity && one.secure === null).length],
  ];
  return counts.filter(([, count]) => count > 0).map(([cause, count]) => ({ kind: "unknown_outcomes", cause, count }));
}

/** Wilson's interval at the effective sample size, which the spread between families gives (Kish). */
function shareInterval(
  artifacts: Measured[],
  passes: (artifact: Measured) => boolean,
): { low: number; high: number } | undefined {
  const families = [...groupBy(artifacts, ({ family }) => family).values()].map((own) => ({
    size: own.length,
    passed: own.filter(passes).length,
  }));
  if (families.length < MIN_FAMILIES) return undefined;
  const attempts = artifacts.length;
  const share = sum(families.map(({ passed }) => passed)) / attempts;
  const squares = sum(families.map(({ size, passed }) => (passed - share * size) ** 2));
  const variance = ((squares / attempts ** 2) * families.length) / (families.length - 1);
  const size = Math.round(variance > 1e-20 ? Math.min(attempts, (share * (1 - share)) / variance) : families.length);
  const below = wilson(Math.floor(share * size), size);
  const above = wilson(Math.ceil(share * size), size);
  return hasReason(below) || hasReason(above) ? undefined : { low: below.low, high: above.high };
}
