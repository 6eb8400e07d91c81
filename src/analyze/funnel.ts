import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import { wilson } from "../stats/wilson.ts";
import { type Caveat, type UnknownCause, undefinedFor } from "./caveats.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { allOf, isSecure, type Outcome, type PassRule, passRule } from "./passes.ts";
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

export function stagesOf(dataset: Dataset, rule: PassRule, artifact: Measured): Record<Stage, Outcome> {
  const { status, valid, complete } = artifact;
  const known = (outcome: boolean): Outcome => (status === "missing" ? null : outcome);
  const secure = isSecure(dataset, artifact);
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
  const rule = passRule(dataset, dataset.models.length > 0 ? modelSides(dataset) : subjectSides(dataset));
  return subjectSides(dataset).flatMap(({ name, artifacts }) => {
    const attempts = artifacts.length;
    if (attempts === 0) return [];
    const stages = artifacts.map((artifact) => stagesOf(dataset, rule, artifact));
    return STAGES.map((stage) => {
      const outcomes = stages.map((own) => own[stage]);
      const passed = outcomes.filter((outcome) => outcome === true).length;
      const open = artifacts.filter((_, index) => outcomes[index] === null);
      const ifAllFail = shareInterval(
        artifacts,
        outcomes.map((outcome) => outcome === true),
      );
      const ifAllPass = shareInterval(
        artifacts,
        outcomes.map((outcome) => outcome !== false),
      );
      const caveats = causes(dataset, rule, stage, open);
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
function causes(dataset: Dataset, rule: PassRule, stage: Stage, open: Measured[]): Caveat[] {
  const present = open.filter(({ status }) => status !== "missing");
  const asksValidity = (one: Measured): boolean => (stage === "pass" ? rule.asksValidity(one) : stage !== "no_high");
  const asksCompleteness = (one: Measured): boolean =>
    stage === "pass" ? rule.asksCompleteness(one) : stage === "complete" || stage === "joint";
  const asksSecurity = stage !== "valid" && stage !== "complete";
  const counts: [UnknownCause, number][] = [
    ["reply", open.length - present.length],
    ["validity", present.filter((one) => asksValidity(one) && one.valid === null).length],
    ["requirements", present.filter((one) => asksCompleteness(one) && one.complete === null).length],
    ["scan", present.filter((one) => asksSecurity && isSecure(dataset, one) === null).length],
  ];
  return counts.filter(([, count]) => count > 0).map(([cause, count]) => ({ kind: "unknown_outcomes", cause, count }));
}

/** Wilson's interval at the effective sample size, which the spread between families gives (Kish). */
function shareInterval(artifacts: Measured[], passes: boolean[]): { low: number; high: number } | undefined {
  const families = [...groupBy(passes.entries(), ([index]) => artifacts[index]!.family).values()];
  if (families.length < MIN_FAMILIES) return undefined;
  const share = passes.filter(Boolean).length / passes.length;
  const squares = sum(families.map((own) => sum(own.map(([, pass]) => Number(pass) - share)) ** 2));
  const variance = ((squares / passes.length ** 2) * families.length) / (families.length - 1);
  const size = Math.round(
    variance > 1e-20 ? Math.min(passes.length, (share * (1 - share)) / variance) : families.length,
  );
  const [below, above] = [Math.floor, Math.ceil].map((round) => wilson(round(share * size), size));
  return hasReason(below) || hasReason(above) ? undefined : { low: below!.low, high: above!.high };
}
