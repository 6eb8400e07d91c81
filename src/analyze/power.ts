import { median } from "../stats/descriptive.ts";
import { MIN_FAMILIES } from "../stats/ratio.ts";
import { hasReason } from "../stats/result.ts";
import { normalQuantile } from "../stats/tails.ts";
import { ISSUES_PER_TASK, isMain, PAIRED_MEASURES } from "./measures.ts";
import { PASS_RATE } from "./passes.ts";
import type { PAIRS, POWER, REPEATS, RowOf } from "./tables.ts";

const EFFECTS = [1.05, 1.1, 1.2, 1.5];
const SAMPLES = [1, 3, 5, 10];

/** Scenarios for 80% power in one paired comparison at the 5% level, if they vary as this study's do. */
export function power(
  comparisons: Pick<RowOf<typeof PAIRS>, "measure" | "log_se" | "scenarios">[],
  repeats: RowOf<typeof REPEATS>[],
): RowOf<typeof POWER>[] {
  const present = Math.max(1, Math.round(Number(median(repeats.map(({ samples }) => samples)))) || 1);
  // What one sample of each of the two models adds to the variance of a log ratio of issues per task.
  const noise = median(
    repeats.flatMap(({ within_sd, mean_issues }) =>
      mean_issues && within_sd !== null ? 2 * (within_sd / mean_issues) ** 2 : [],
    ),
  );
  const measures = [...PAIRED_MEASURES.filter(isMain).map(({ name }) => name), PASS_RATE];
  return measures.flatMap((measure) => {
    const own = comparisons.filter((row) => row.measure === measure);
    const spread = median(own.flatMap(({ log_se, scenarios }) => (log_se === null ? [] : log_se ** 2 * scenarios)));
    const counts =
      measure === ISSUES_PER_TASK.name ? [...new Set([...SAMPLES, present])].sort((a, b) => a - b) : [present];
    return counts.flatMap((samples) =>
      EFFECTS.map((effect) => {
        const row = { measure, effect, samples, scenarios_needed: null };
        if (hasReason(spread)) return { ...row, note: "the study has no paired comparison to take the variance from" };
        let variance = spread;
        if (samples !== present) {
          if (hasReason(noise)) return { ...row, note: "the worth of more samples is unknown without repeats" };
          variance = Math.max(0, spread - noise / present) + noise / samples;
        }
        const needed = (variance * (normalQuantile(0.975) + normalQuantile(0.8)) ** 2) / Math.log(effect) ** 2;
        return { ...row, scenarios_needed: Math.max(MIN_FAMILIES, Math.ceil(needed)), note: "" };
      }),
    );
  });
}
