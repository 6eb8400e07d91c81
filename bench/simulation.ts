// How often do the intervals cover the truth, and the tests reject? npx tsx bench/simulation.ts [REPLICATES] [PATTERN]
// PATTERN picks studies by name. Exits 1 if one of ours covers outside 93 to 97%, or rejects over 6.5% of true nulls,
// by more than the simulation's own error.
import { setImmediate } from "node:timers/promises";
import { groupBy } from "../src/base/collections.ts";
import { progress } from "../src/base/terminal.ts";
import { mean, median } from "../src/stats/descriptive.ts";
import { seeded } from "../src/stats/random.ts";
import { wilson } from "../src/stats/wilson.ts";
import { FLAW_STUDIES } from "./simulation/flaws.ts";
import { ISSUE_STUDIES } from "./simulation/issues.ts";

const REPLICATES = Number(process.argv[2] ?? 2000);
const PATTERN = new RegExp(process.argv[3] ?? "");
/** With fewer flaws than this on both sides together, most outcomes cannot be rejected, so coverage must pass 97%. */
const FEWEST_FOR_CEILING = 5;

const isKnown = (value) => typeof value === "number";
const percent = (part, all) => Number(((100 * part.length) / all.length).toFixed(1));
const rounded = (value) => (isKnown(value) ? Number(value.toPrecision(3)) : undefined);

function summaryOf(estimator, all) {
  const { truth, ci_lower } = all[0];
  const hasInterval = isKnown(ci_lower);
  const excludes = (ratio) => (one) =>
    hasInterval ? one.ci_lower > ratio || one.ci_upper < ratio : one.p_value < 0.05;
  const misses = all.filter(excludes(truth));
  const count = mean(all.map(({ observed, expected }) => observed + expected));
  const { low, high } = wilson(misses.length, all.length);
  const isTooNarrow = low > (truth === 1 ? 0.065 : 0.07);
  const isTooWide = hasInterval && high < 0.03 && !(count < FEWEST_FOR_CEILING);
  return {
    estimator,
    truth: rounded(truth),
    median: rounded(median(all.map(({ estimate }) => estimate).filter(isKnown))),
    count: rounded(count),
    answered: all.length,
    "covers, %": hasInterval ? Number((100 - percent(misses, all)).toFixed(1)) : undefined,
    "rejects 1, %": percent(all.filter(excludes(1)), all),
    fails: !estimator.startsWith("(") && (isTooNarrow || isTooWide),
  };
}

// Ctrl-C prints what there is so far.
let isStopped = false;
process.on("SIGINT", () => {
  isStopped = true;
});

console.log("Estimators in brackets are not ours. `count` is the mean of both sides' totals together.");
const studies = [...FLAW_STUDIES, ...ISSUE_STUDIES].filter(({ name }) => PATTERN.test(name));
for (const { name, stream = name, replicate } of studies) {
  if (isStopped) break;
  const results = [];
  const done = progress(name, REPLICATES);
  let index = 0;
  for (; index < REPLICATES && !isStopped; index++) {
    await setImmediate();
    done();
    results.push(...replicate(seeded(index, `simulation ${stream}`)));
  }
  const answered = results.filter(({ ci_lower, p_value }) => isKnown(ci_lower ?? p_value));
  const rows = [...groupBy(answered, ({ estimator }) => estimator)].map(([estimator, all]) =>
    summaryOf(estimator, all),
  );
  if (rows.some(({ fails }) => fails)) process.exitCode = 1;
  console.log(`${name}: ${index} replicates`);
  console.table(rows);
}
console.log(`${(process.cpuUsage().user / 1e6).toFixed(0)} CPU seconds`);
