// An estimator fetches its tallies once for a view, and can then compare any two sides.
import { groupBy } from "../base/collections.ts";
import type { Database } from "../database/database.ts";
import { sum } from "../stats/descriptive.ts";
import type { Measured } from "./dataset.ts";
import type { Estimate } from "./estimate.ts";
import { compareFlaws, scenarioByScenario } from "./flaw-ratio.ts";
import { type Flaws, flawCount } from "./flaws.ts";
import { type PairedEstimate, pairedRatio } from "./paired.ts";
import type { View } from "./scopes.ts";
import { isReadBy } from "./sides.ts";
import {
  type Bootstrap,
  bySize,
  byTask,
  byType,
  type IsCounted,
  type Matching,
  matched,
  standardised,
  total,
} from "./standardise.ts";
import { flawsOf, sharesBySize, sharesByTask, sharesByType } from "./tallies.ts";

export interface Comparer {
  /** Against people. Only the estimators of issues resample. Without `bootstrap`, they give the jackknife's interval. */
  estimate(subject: Measured[], reference: Measured[], bootstrap?: Bootstrap): Estimate;
  /** Between two authors of answers to the same scenarios. Swapping them inverts the ratio. */
  paired(subject: Measured[], reference: Measured[]): PairedEstimate;
  /** Does this attempt have a count? */
  isScored(attempt: Measured): boolean;
  /** The count of each of the subject's attempts that has one. */
  counts(subject: Measured[], reference: Measured[]): number[];
}

export type Estimator<C = Comparer> = (database: Database, view: View) => Promise<C>;

/** `changed` gives the flaws to compare, from those that the artifacts have. */
export function flawEstimator(isCounted?: IsCounted, changed = (flaws: Flaws): Flaws => flaws): Estimator {
  return async (database, view) => {
    const flaws = changed(await flawsOf(database, view));
    return {
      estimate: (subject, reference) => compareFlaws(flaws, subject, reference).estimate(isCounted),
      paired(subject: Measured[], reference: Measured[]): PairedEstimate {
        const comparison = scenarioByScenario(flaws, subject, reference);
        return { ...comparison.estimate(isCounted), scenarios: comparison.scenarios };
      },
      isScored: flaws.isRead,
      counts: (subject) =>
        subject.filter(flaws.isRead).map((one) => sum(flaws.builtIn(one).map(({ controls }) => flawCount(controls)))),
    };
  };
}

function issueEstimator(matchingOf: (database: Database, view: View) => Promise<Matching>): Estimator {
  return async (database, view) => {
    const matching = await matchingOf(database, view);
    const isRead = isReadBy(view.scanners);
    return {
      estimate: (subject, reference, bootstrap) => standardised(matching, subject, reference, bootstrap),
      paired: (subject, reference) => pairedRatio(matching, subject, reference),
      // Code that declares nothing has no cell, and yet its count is known.
      isScored: (attempt) =>
        matching.sharesOf(attempt).some(({ exposure }) => exposure > 0) || (attempt.declared === 0 && isRead(attempt)),
      counts(subject: Measured[], reference: Measured[]): number[] {
        const byArtifact = groupBy(matched(matching, subject, reference).subject, ({ artifact }) => artifact);
        return [...byArtifact.values()].map((tallies) => total(tallies, "count"));
      },
    };
  };
}

export const flawsByKind: Estimator = flawEstimator();

export const issuesByType: Estimator = issueEstimator(async (database, view) =>
  byType(await sharesByType(database, view)),
);

export const issuesByTask: Estimator = issueEstimator(async (database, view) =>
  byTask(await sharesByTask(database, view)),
);

/** `edges` are those of the strata, and `columns` what else a cell is matched on. */
export function issuesBySize(edges?: number[], columns?: string[]): Estimator {
  return issueEstimator(async (database, view) => bySize(await sharesBySize(database, view, edges, columns)));
}

/** One use of an estimator. */
export interface Request<C = Comparer> {
  estimator: Estimator<C>;
  view: View;
}

/** Answers each request, in order. Those with the same estimator and view share one fetch of the tallies. */
export async function answerAll<R, C, Answer>(
  database: Database,
  requests: (R & Request<C>)[],
  answer: (request: R, comparer: C) => Answer,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const [estimator, own] of groupBy(requests.entries(), ([, request]) => request.estimator)) {
    for (const alike of groupBy(own, ([, { view }]) => viewKey(view)).values()) {
      let comparer: C | undefined;
      for (const [index, request] of alike) {
        comparer ??= await estimator(database, request.view);
        answers[index] = answer(request, comparer);
      }
    }
  }
  return answers;
}

function viewKey({ scanners, votes = 1, scope = "all" }: View): string {
  return JSON.stringify({ scanners, votes, scope });
}
