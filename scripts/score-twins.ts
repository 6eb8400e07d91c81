// Scores the scanners on the twins, writes assets/scanner-accuracy.json, and prints the figures of docs/twins.md:
// npx tsx scripts/score-twins.ts
import { distinct, groupBy } from "../src/base/collections.ts";
import { PACKAGE_ROOT } from "../src/base/files.ts";
import { writeJson } from "../src/base/json.ts";
import { FORMAT_VERSION } from "../src/base/store.ts";
import { aligned, print } from "../src/base/terminal.ts";
import { calibrate } from "../src/calibrate/calibrate.ts";
import type { Rate } from "../src/calibrate/rates.ts";
import { type Control, catalogue } from "../src/catalogue/catalogue.ts";
import { withDatabase } from "../src/database/database.ts";
import { ACCURACY_FILE, blindSpots, readAccuracy } from "../src/report/sections/scanner-accuracy.ts";
import { toolsFor } from "../src/scan/find-tools.ts";
import { rulesOf } from "../src/scan/scan-all.ts";
import { SCANNER_NAMES } from "../src/scan/scanner.ts";
import { sum } from "../src/stats/descriptive.ts";
import { openStudy } from "../src/study/study.ts";
import { TWINS, twinCases } from "./twin-cases.ts";

const scanners = [...SCANNER_NAMES];
const tools = await toolsFor(scanners);
const result = await calibrate({ truth: TWINS, detector: [...scanners, "union", "vote"], scanner: scanners });
const scores = [result, ...result.others];
for (const { detector, runs } of scores)
  for (const { unit, state, reason } of runs.flatMap(({ failures }) => failures)) {
    if (state === "crashed") throw new Error(`${detector} crashed on ${unit}: ${reason}. Run this again.`);
    print(`No verdict of ${detector} on ${unit}: ${reason}`);
  }

function scoreOf(name: string): (typeof scores)[number] {
  const score = scores.find(({ detector }) => detector === name);
  if (!score) throw new Error(`${name} was not scored`);
  return score;
}

const stored = ({ hits, n, low, high }: Rate) => ({ hits, n, low, high });
writeJson(ACCURACY_FILE, {
  format_version: FORMAT_VERSION,
  truth: result.truth.version,
  catalogue: catalogue().version,
  rules: Object.fromEntries(tools.map((tool) => [tool.name, rulesOf(tool)])),
  detectors: scores.map(({ detector, rates, any_class, families_passed }, at) => ({
    name: detector,
    scanners: at < scanners.length ? [detector] : scanners,
    recall: stored(rates.recall),
    false_positive: stored(rates.false_positive),
    false_positive_any: any_class && stored(any_class.rates.false_positive),
    warning: stored(rates.warning),
    families_passed: stored(families_passed),
  })),
  flaws: result.rows.flatMap(({ id, label, classes }, row) => {
    const missed_by = scanners.filter((name) => scoreOf(name).rows[row]?.found === 0);
    return label === "vulnerable" ? { id, control: classes[0], missed_by } : [];
  }),
});

const percent = (share: number | null): string => (share === null ? "-" : (100 * share).toFixed(0));
const show = (rows: string[][]): void => print(`\n${aligned(rows)}`);
const { detectors, flaws } = readAccuracy();
const RATES = ["recall", "false_positive", "warning", "families_passed", "false_positive_any"] as const;
show([
  ["detector", ...RATES],
  ...detectors.map(({ name, ...rates }) => [
    name,
    ...RATES.map((key) => rates[key]).map(
      ({ hits, n, low, high }) => `${hits}/${n}, ${percent(hits / n)}% [${percent(low)}, ${percent(high)}]`,
    ),
  ]),
]);
show([
  ["union on group", "recall", "false_positive"],
  ...Object.entries(scoreOf("union").by_group).map(([group, { rates }]) => [
    group,
    ...[rates.recall, rates.false_positive].map(({ hits, n }) => `${hits}/${n}`),
  ]),
]);
show(
  Object.entries(blindSpots(flaws, scanners)).map(([which, ids]) => [`all scanners miss ${which} of`, ids.join(", ")]),
);

const byControl = groupBy(twinCases(), ({ categories }) => categories[0]);
function coverageOf({ id, category }: Pick<Control, "id" | "category">): string {
  const labels = distinct(byControl.get(id)?.map(({ label }) => label) ?? []);
  if (labels.length < 2) return labels.length > 0 ? "safe cases only" : "no case";
  if (labels.includes("vulnerable")) return "vulnerable twin";
  return category === "housekeeping" ? "housekeeping twin" : "warning twin";
}

type Counted = Pick<Control, "id" | "category"> & { of_models: number; of_all: number };
const controls = await withDatabase(openStudy(PACKAGE_ROOT), {}, ({ sql }) =>
  sql.all<Counted>(`
    SELECT control AS id, category, count(*) FILTER (origin = 'model') AS of_models, count(*) AS of_all
    FROM measured.issues JOIN measured.artifacts USING (artifact) GROUP BY ALL ORDER BY min(issues.rowid)`),
);
const COUNTS = ["of_models", "of_all"] as const;
const total = (some: Counted[], count: (typeof COUNTS)[number]): number => sum(some.map((control) => control[count]));
show([
  ["the control has", `of ${total(controls, "of_models")} models' issues`, `of all ${total(controls, "of_all")}`],
  ...[...groupBy(controls, coverageOf)].map(([coverage, some]) => [
    coverage,
    ...COUNTS.map((count) => `${((100 * total(some, count)) / total(controls, count)).toFixed(1)}%`),
  ]),
]);
