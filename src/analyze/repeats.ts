import { distinct, groupBy } from "../base/collections.ts";
import { sum, variance } from "../stats/descriptive.ts";
import { passAtK } from "../stats/pass-at-k.ts";
import type { Dataset } from "./dataset.ts";
import { stagesOf } from "./funnel.ts";
import { passRule } from "./passes.ts";
import { modelSides, observedIn } from "./sides.ts";
import type { REPEATS, RowOf, SECURE_AT_K } from "./tables.ts";

const average = (values: number[]): number => sum(values) / values.length;

/** How much a model's issues per task vary from one sample of a scenario to the next. */
export function repeats(dataset: Dataset): RowOf<typeof REPEATS>[] {
  return modelSides(dataset).map(({ name, artifacts }) => {
    const samples = distinct(artifacts.map(({ sample }) => sample));
    const whole = observedIn(dataset, artifacts).filter(({ isWhole }) => isWhole);
    const repeated = [...groupBy(whole, ({ artifact }) => artifact.scenario_id).values()].filter(
      ({ length }) => length > 1,
    );
    const blank = { mean_issues: null, within_sd: null, icc: null, run_sd: null, run_lowest: null, run_highest: null };
    const row = { subject: name, samples: samples.length, scenarios: repeated.length, ...blank };
    if (repeated.length < 2)
      return { ...row, note: "fewer than 2 scenarios have 2 scored samples: raise samples in study.yaml" };
    // One-way analysis of variance, for groups of unequal size.
    const groups = repeated.map((own) => own.map(({ issues }) => issues.length));
    const [n, mean_issues] = [groups.flat().length, average(groups.flat())];
    const within = sum(groups.map((own) => (own.length - 1) * (variance(own) as number))) / (n - groups.length);
    const between = sum(groups.map((own) => own.length * (average(own) - mean_issues) ** 2)) / (groups.length - 1);
    const size = (n - sum(groups.map(({ length }) => length ** 2)) / n) / (groups.length - 1);
    const icc = between + within > 0 ? (between - within) / (between + (size - 1) * within) : null;
    // Runs are compared on the scenarios that all of them scored, or a run that lost a hard one would look better.
    const complete = repeated.filter(({ length }) => length === samples.length).flat();
    const runs = [...groupBy(complete, ({ artifact }) => artifact.sample).values()].map((own) =>
      average(own.map(({ issues }) => issues.length)),
    );
    const spread = runs.length > 1 && {
      run_sd: Math.sqrt(variance(runs) as number),
      run_lowest: Math.min(...runs),
      run_highest: Math.max(...runs),
    };
    const notes = [icc === null && "every count is the same", !spread && "no scenario is scored in every run"];
    return {
      ...row,
      mean_issues,
      within_sd: Math.sqrt(within),
      icc,
      ...spread,
      note: notes.filter(Boolean).join("; "),
    };
  });
}

/** The chance that any, or all, of k samples of a scenario pass. Unknown outcomes give bounds and no rate. */
export function secureAtK(dataset: Dataset): RowOf<typeof SECURE_AT_K>[] {
  const passes = passRule(dataset, modelSides(dataset));
  return modelSides(dataset).flatMap(({ name, artifacts }) => {
    const scenarios = [...groupBy(artifacts, ({ scenario_id }) => scenario_id).values()].map((own) =>
      own.map((artifact) => stagesOf(dataset, passes, artifact)),
    );
    const most = scenarios.reduce((largest, { length }) => Math.max(largest, length), 0);
    const ks = distinct([1, 2, 3, 4, 5, 10, 20, 50, most]).filter((k) => k >= 1 && k <= most);
    return (["pass", "joint", "no_high"] as const).flatMap((outcome) =>
      ["any", "all"].flatMap((rule) =>
        ks.map((k) => {
          const enough = scenarios
            .filter(({ length }) => length >= k)
            .map((own) => own.map((stages) => stages[outcome]));
          const [rate_lower, rate_upper] = [false, true].map((guess) =>
            average(
              enough.map((own) => {
                const passed = own.filter((one) => one ?? guess).length;
                const { estimate } = passAtK(rule === "any" ? passed : own.length - passed, own.length, k) as {
                  estimate: number;
                };
                return rule === "any" ? estimate : 1 - estimate;
              }),
            ),
          ) as [number, number];
          const isKnown = rate_lower === rate_upper;
          const note = isKnown ? "" : `${enough.flat().filter((one) => one === null).length} outcomes are unknown`;
          return {
            subject: name,
            outcome,
            rule,
            k,
            scenarios: enough.length,
            rate: isKnown ? rate_lower : null,
            rate_lower,
            rate_upper,
            note,
          };
        }),
      ),
    );
  });
}
