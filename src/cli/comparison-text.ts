import { type HeadToHead, unpairedText } from "../analyze/compare.ts";
import { sortedBy } from "../base/collections.ts";
import { aligned } from "../base/terminal.ts";
import { percent, ratio } from "../report/words.ts";

type Effect = HeadToHead["effects"][number];

const SHOWN_CONTROLS = 10;
const LEADING = ["serious_flaws", "pass_rate", "critical_flaws"];

/** What `compare` prints: serious flaws and passes, what drives them, and last the counts of all issues. */
export function comparisonText(result: HeadToHead): string {
  const { subject, reference, scanners, effects, coverage, unpaired } = result;
  return [
    `${subject} over ${reference} (1 = equal; ${scanners.join("+") || "nothing scanned"}):`,
    effectTable(effects.filter(({ measure }) => LEADING.includes(measure))),
    "Fewer serious flaws are better, and so is a higher pass rate (valid, complete, no serious flaw).",
    ...(unpaired.length > 0 ? [`${unpairedText(unpaired)}.`] : []),
    ...categories(result),
    ...drivers(result),
    "\nIssues of any severity. The security_ measures leave out housekeeping, such as tags and descriptions.",
    effectTable(effects.filter(({ measure }) => !LEADING.includes(measure))),
    "",
    ...coverage.map(
      ({ name, attempts, passed, outstanding, unscored }) =>
        `${name}: ${attempts} attempts, ${passed} pass (${percent(passed / attempts)}), ` +
        `${unscored} without a whole count, ${outstanding} missing or not scanned`,
    ),
  ].join("\n");
}

function intervalText({ ci_lower, ci_upper }: Pick<Effect, "ci_lower" | "ci_upper">): string {
  return ci_lower === null || ci_upper === null ? "" : `[${ratio(ci_lower, true)}, ${ratio(ci_upper, true)}]`;
}

/** Repeats are averaged, so a count may have a fraction. */
function countText(count: number | null): string {
  return count === null ? "unknown" : String(Number(count.toFixed(1)));
}

function effectTable(effects: Effect[]): string {
  return aligned([
    ["measure", "ratio", "95% interval", "p", "scenarios", ""],
    ...effects.map((effect) => [
      effect.measure,
      effect.estimate?.toFixed(2) ?? "none",
      intervalText(effect),
      effect.p_value?.toPrecision(2) ?? "",
      `${effect.scenarios}`,
      effect.note,
    ]),
  ]);
}

function categories({ subject, reference, serious_categories }: HeadToHead): string[] {
  if (serious_categories.length === 0) return [];
  const rows = serious_categories.map((row) => [
    row.category,
    countText(row.observed),
    countText(row.expected),
    intervalText(row),
  ]);
  return ["\nSerious flaws by category:", aligned([["category", subject, reference, "95% interval"], ...rows])];
}

function drivers({ subject, reference, serious_controls }: HeadToHead): string[] {
  const differing = serious_controls.filter(({ excess }) => Math.abs(excess) >= 0.05);
  if (differing.length === 0) return [];
  const rows = sortedBy(differing, ({ excess }) => -Math.abs(excess))
    .slice(0, SHOWN_CONTROLS)
    .map((row) => [
      row.control,
      row.severity ?? "unknown",
      countText(row.observed),
      countText(row.expected),
      row.p_holm?.toPrecision(2) ?? "too rare",
    ]);
  return [
    "\nSerious controls that differ most:",
    aligned([["control", "severity", subject, reference, "p (Holm)"], ...rows]),
  ];
}
