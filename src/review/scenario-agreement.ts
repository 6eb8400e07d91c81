import { join } from "node:path";
import { distinct, groupBy, itemAt, lookUp, paired } from "../base/collections.ts";
import { notify } from "../base/terminal.ts";
import { median } from "../stats/descriptive.ts";
import { cohenKappa, fleissKappa, type Kappa, quadraticKappa } from "../stats/kappa.ts";
import { completePairs, isPresent } from "../stats/pairs.ts";
import { hasReason, type Result } from "../stats/result.ts";
import { wilson } from "../stats/wilson.ts";
import type { Study } from "../study/study.ts";
import { CRITERIA, FLAG, readJudgeScores } from "./criteria.ts";
import { REVIEWS_FOLDER, readSheets } from "./sheets.ts";

type Rating = number | string;

/** The content of `human_agreement_metrics.json`, or undefined if nobody has rated a scenario. */
export function scenarioAgreement(study: Study): Record<string, unknown> | undefined {
  const scales = Object.fromEntries(Object.entries(CRITERIA).map(([name, scale]) => [`human_${name}`, scale]));
  const sheets = readSheets(join(study.root, REVIEWS_FOLDER), "scenario_id", scales);
  if (sheets.size === 0) return undefined;
  const raters = [...sheets.values()];
  const rated = distinct(raters.flatMap((answers) => [...answers.keys()])).sort();
  const common = rated.filter((id) => raters.every((answers) => answers.has(id)));
  const judge = readJudgeScores(study);
  const compared = common.filter((id) => judge?.scores.has(id));
  const leftOut = rated.filter((id) => !common.includes(id));
  const against = judge ? `${compared.length} of them by the judge` : "there are no judge's scores";
  notify(`human_review: ${common.length} of ${rated.length} scenarios were rated on every sheet; ${against}.`);

  const tableOf = (name: string): (Rating | undefined)[][] =>
    common.map((id) => raters.map((answers) => lookUp(answers, id).values[`human_${name}`]));
  const agreedOn = (name: string): ({ value: Rating; isTie: boolean } | undefined)[] =>
    tableOf(name).map((row) => (row.every(isPresent) ? consensus(row) : undefined));
  const each = (value: (name: string) => unknown): Record<string, unknown> =>
    Object.fromEntries(Object.keys(CRITERIA).map((name) => [name, value(name)]));
  const versus = (name: string): object =>
    againstJudge(
      agreedOn(name).map((agreed) => agreed?.value),
      common.map((id) => judge?.scores.get(id)?.values[name]),
      name !== FLAG,
    );
  return {
    _schema: "geniac-secbench/agreement/v2",
    n_raters: sheets.size,
    rater_files: [...sheets.keys()],
    n_scenarios_common: common.length,
    scenarios_left_out: leftOut,
    note: "These rate the scenarios' text, not code. Only scenarios that everyone rated count. Intervals are 95%.",
    fleiss_kappa: each((name) => kappaFields(fleissKappa(tableOf(name))).kappa),
    fleiss_kappa_ci: each((name) => kappaFields(fleissKappa(tableOf(name))).kappa_ci),
    judge_file: judge?.file ?? null,
    human_vs_judge: compared.length > 0 ? each(versus) : {},
    consensus_ties_broken: each((name) => agreedOn(name).filter((agreed) => agreed?.isTie).length),
    n_scenarios_compared: compared.length,
  };
}

/** The commonest rating; on a tie, Y or the median. A median between two scores goes to the even one, favouring no side. */
function consensus(ratings: Rating[]): { value: Rating; isTie: boolean } {
  const commonestFirst = [...groupBy(ratings, (rating) => rating).values()].sort((a, b) => b.length - a.length);
  const commonest = itemAt(commonestFirst, 0);
  const runnerUp = commonestFirst.at(1);
  if (commonest.length !== runnerUp?.length) return { value: commonest[0], isTie: false };
  if (typeof ratings[0] === "string") return { value: "Y", isTie: true };
  const middle = median(ratings as number[]) as number;
  return { value: Number.isInteger(middle) ? middle : 2 * Math.round(middle / 2), isTie: true };
}

function againstJudge(people: (Rating | undefined)[], judge: (Rating | undefined)[], isScore: boolean): object {
  const [a, b] = completePairs(people, judge);
  const share = (name: string, holds: (x: Rating, y: Rating) => boolean): object => {
    const result = wilson(paired(a, b).filter(([x, y]) => holds(x, y)).length, a.length);
    return { [name]: hasReason(result) ? null : result.estimate, [`${name}_ci`]: intervalFields(result, a.length) };
  };
  return {
    ...share("exact_agreement", (x, y) => x === y),
    ...(isScore ? share("within_one", (x, y) => Math.abs(Number(x) - Number(y)) <= 1) : {}),
    ...kappaFields(isScore ? quadraticKappa(a as number[], b as number[]) : cohenKappa(a, b)),
    kappa_type: isScore ? "quadratic_weighted" : "cohen",
  };
}

interface IntervalFields {
  ci_lower: number | null;
  ci_upper: number | null;
  n: number | null;
  note?: string;
}

export function kappaFields(result: Result<Kappa>): { kappa: number | null; kappa_ci: IntervalFields } {
  return hasReason(result)
    ? { kappa: null, kappa_ci: intervalFields(result, null) }
    : { kappa: result.kappa, kappa_ci: intervalFields(result, result.n) };
}

function intervalFields(interval: Result<{ low: number; high: number }>, n: number | null): IntervalFields {
  return hasReason(interval)
    ? { ci_lower: null, ci_upper: null, n, note: interval.reason }
    : { ci_lower: interval.low, ci_upper: interval.high, n };
}
