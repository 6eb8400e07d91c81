import { quantile } from "../stats/descriptive.ts";
import { hasReason } from "../stats/result.ts";
import { noteOf } from "./caveats.ts";
import { type Comparison, pooledRow } from "./comparisons.ts";
import type { Dataset } from "./dataset.ts";
import { answerAll } from "./estimators.ts";
import { isMain, measuresFor } from "./measures.ts";
import { matchups } from "./sides.ts";
import type { BOUNDS, RowOf } from "./tables.ts";

/**
 * What the subject's unscored attempts could do to each pooled ratio. A count has no ceiling, so the bounds assume
 * that they are of average size, and are either clean or as bad as the subject's 95th percentile.
 */
export function bounds(dataset: Dataset, estimates: Comparison[]): Promise<RowOf<typeof BOUNDS>[]> {
  const requests = matchups(dataset).flatMap(({ subject, reference, scanners }) =>
    measuresFor(subject.artifacts, reference.artifacts)
      .filter(isMain)
      .map((measure) => ({
        subject,
        reference,
        measure,
        estimator: measure.estimator,
        view: { scanners, scope: measure.scope },
      })),
  );
  return answerAll(dataset, requests, ({ subject, reference, measure }, comparer) => {
    const { estimate, observed, expected, n_subject, caveats } = pooledRow(estimates, measure, subject, reference);
    const attempts = subject.artifacts.length;
    const unscored = attempts - subject.artifacts.filter(comparer.isScored).length;
    const row = {
      subject: subject.name,
      reference: reference.name,
      measure: measure.name,
      attempts,
      unscored,
      estimate,
    };
    const bad = quantile(comparer.counts(subject.artifacts, reference.artifacts), 0.95);
    if (estimate === null || observed === null || expected === null || hasReason(bad))
      return { ...row, if_clean: null, if_bad: null, tipping_ratio: null, note: noteOf(caveats) };
    const added = (unscored * expected) / n_subject;
    const tipping = (expected + added - observed) / added;
    const canTip = unscored > 0 && tipping >= 0;
    const whyNot = unscored === 0 ? "every attempt is scored" : "the ratio stays above 1 even if they are clean";
    return {
      ...row,
      if_clean: observed / (expected + added),
      if_bad: (observed + unscored * Math.max(bad, observed / n_subject)) / (expected + added),
      tipping_ratio: canTip ? tipping : null,
      note: canTip ? "" : whyNot,
    };
  });
}
