// The chance that any, or all, of k samples of a scenario pass. Unknown outcomes give bounds and no rate.
import { distinct, groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { passAtK } from "../stats/pass-at-k.ts";
import { hasReason } from "../stats/result.ts";
import type { Dataset, Outcome } from "./dataset.ts";
import { stagesOf } from "./funnel.ts";
import { passRule } from "./passes.ts";
import { modelSides } from "./sides.ts";
import type { RowOf, SECURE_AT_K } from "./tables.ts";

type Row = RowOf<typeof SECURE_AT_K>;

const STAGES = ["pass", "joint", "no_high"] as const;
const RULES = ["any", "all"] as const;
type Rule = (typeof RULES)[number];

export function secureAtK(dataset: Dataset): Row[] {
  const models = modelSides(dataset);
  const passes = passRule(models);
  return models.flatMap(({ name, artifacts }) => {
    const scenarios = [...groupBy(artifacts, ({ scenario_id }) => scenario_id).values()];
    const most = scenarios.reduce((largest, { length }) => Math.max(largest, length), 0);
    const sizes = distinct([1, 2, 3, 4, 5, 10, 20, 50, most]).filter((k) => k >= 1 && k <= most);
    return STAGES.flatMap((outcome) => {
      const outcomes = scenarios.map((own) => own.map((artifact) => stagesOf(passes, artifact)[outcome]));
      return RULES.flatMap((rule) =>
        sizes.map((k) => ({ subject: name, outcome, rule, k, ...ratesAt(outcomes, rule, k) })),
      );
    });
  });
}

function ratesAt(scenarios: Outcome[][], rule: Rule, k: number): Omit<Row, "subject" | "outcome" | "rule" | "k"> {
  const enough = scenarios.filter(({ length }) => length >= k);
  const rateIf = (unknown: boolean): number =>
    sum(enough.map((own) => chance(own.filter((one) => one ?? unknown).length, own.length, rule, k))) / enough.length;
  const rate_lower = rateIf(false);
  const rate_upper = rateIf(true);
  const isKnown = rate_lower === rate_upper;
  const note = isKnown ? "" : `${enough.flat().filter((one) => one === null).length} outcomes are unknown`;
  return { scenarios: enough.length, rate: isKnown ? rate_lower : null, rate_lower, rate_upper, note };
}

/** All of k pass unless any of them fails. */
function chance(passed: number, samples: number, rule: Rule, k: number): number {
  const result = passAtK(rule === "any" ? passed : samples - passed, samples, k);
  if (hasReason(result)) throw new RangeError(result.reason);
  return rule === "any" ? result.estimate : 1 - result.estimate;
}
