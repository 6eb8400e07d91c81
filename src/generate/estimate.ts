import { groupBy } from "../base/collections.ts";
import { aligned } from "../base/terminal.ts";
import { sum } from "../stats/descriptive.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import type { Attempt } from "./attempt.ts";
import { BYTES_PER_TOKEN, charged, costOf, dollars, totalOf } from "./bill.ts";
import { PROVIDERS } from "./call.ts";
import { GENERATION, ledgerOf } from "./ledger.ts";

/** About the medians that GenIaC-SecBench reports for its two sets. */
const USUAL_OUTPUT = { complex: 18_500, other: 900 };

interface Estimate {
  input: number;
  output: number;
  cost: number | null;
  max_cost: number | null;
}

/** Replies are taken to be as long as the model's earlier ones in that set, or of the usual length if it has none. */
export function estimate(study: Study, attempts: Attempt[], batch: boolean): Estimate {
  const scenarios = readScenarios(study);
  const counted = ledgerOf(study)
    .rows()
    .filter((row) => row.purpose === GENERATION && row.completion_tokens !== null);
  const setOf = (scenario_id: string | null) => (scenario_id === null ? undefined : scenarios.get(scenario_id)?.set);
  const earlier = groupBy(counted, (row) => `${setOf(row.scenario_id)}/${row.model}`);
  const each = attempts.map(({ attemptName, model, job: { request, price, max_cost } }): Estimate => {
    const lengths = earlier
      .get(`${attemptName.set}/${attemptName.model}`)
      ?.flatMap((row) => row.completion_tokens ?? []);
    const usual = lengths
      ? sum(lengths) / lengths.length
      : USUAL_OUTPUT[attemptName.set === "complex" ? "complex" : "other"];
    const input = Buffer.byteLength(request.system + request.prompt) / BYTES_PER_TOKEN;
    const output = Math.min(usual, model.max_tokens ?? Infinity);
    const isBatched = batch && PROVIDERS[model.provider].batches !== undefined;
    return {
      input,
      output,
      cost: charged(costOf(price, input, output), isBatched),
      max_cost: charged(max_cost, isBatched),
    };
  });
  return {
    input: sum(each.map(({ input }) => input)),
    output: sum(each.map(({ output }) => output)),
    cost: totalOf(each.map(({ cost }) => cost)),
    max_cost: totalOf(each.map(({ max_cost }) => max_cost)),
  };
}

export function estimateTable(study: Study, wanted: Attempt[], unpaid: Attempt[], batch: boolean): string {
  const row = (name: string, all: Attempt[], calls: Attempt[]): string[] => {
    const { input, output, cost, max_cost } = estimate(study, calls, batch);
    const counts = [all.length - calls.length, calls.length, input, output];
    return [name, ...counts.map((count) => Math.round(count).toLocaleString("en")), dollars(cost), dollars(max_cost)];
  };
  const calls = groupBy(unpaid, ({ attemptName }) => attemptName.model);
  return aligned([
    ["model", "paid for", "calls", "input tokens", "output tokens", "about", "at most"],
    ...[...groupBy(wanted, ({ attemptName }) => attemptName.model)].map(([label, all]) =>
      row(label, all, calls.get(label) ?? []),
    ),
    row("total", wanted, unpaid),
  ]);
}
