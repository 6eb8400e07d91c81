import { aligned } from "../base/terminal.ts";
import type { CheckReport } from "./check.ts";
import { type Total, totalOf } from "./total.ts";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** CI systems obey a log's lines that start with `::`, and `##[` or `##vso[` anywhere. A name must give neither. */
const oneLine = (text: string): string => text.replace(/\s+/g, " ").replace(/^ ?:(?=:)|#(?=#(vso)?\[)/gi, "$& ");

/** Each issue once, then what was not seen, then the comparison with people. */
export function checkText(report: CheckReport): string {
  const { resources, issues, serious, critical, gaps, comparison } = totalOf(report);
  const rows = report.artifacts
    .flatMap(({ issue_list }) => issue_list)
    .map(({ file, line, severity, title, control, resource, scanners }) =>
      [
        line ? `${file}:${line}` : file,
        severity ?? "unrated",
        `${resource}: ${title} [${control}; ${scanners.join(", ")}]`,
      ].map(oneLine),
    );
  const scope = `${counted(resources, "resource")} in ${counted(report.artifacts.length, "artifact")}`;
  const scanners = report.scanners.map(({ name }) => name).join(", ");
  const summary = scanners
    ? `${gaps.length > 0 ? "At least " : ""}${counted(issues, "issue")} on ${scope} (${scanners}).`
    : `${scope}, not scanned.`;
  const uncompared = "reason" in comparison ? 0 : issues - comparison.observed;
  return [
    ...(rows.length > 0 ? [aligned(rows), ""] : []),
    ...gaps.map(({ path, what }) => oneLine(`Incomplete: ${path}: ${what}.`)),
    summary,
    ...(scanners && !("reason" in comparison)
      ? [flawText("serious flaw", serious, report.reference), flawText("critical flaw", critical, report.reference)]
      : []),
    ...(uncompared > 0
      ? [`Left out of the ratio of all issues, with nothing to compare: ${counted(uncompared, "issue")}.`]
      : []),
    ...(scanners ? [comparisonText(comparison, report.reference)] : []),
  ].join("\n");
}

function flawText(noun: string, { observed, expected }: Total["serious"], reference: string): string {
  const ratio = expected > 0 ? `: a ratio of ${(observed / expected).toFixed(2)}` : "";
  return (
    `You have ${counted(observed, noun)} where people (${reference}) have ${expected.toFixed(1)} ` +
    `on components of the same kinds${ratio}.`
  );
}

function comparisonText(comparison: Total["comparison"], reference: string): string {
  if ("reason" in comparison) return `No comparison with people: ${comparison.reason}.`;
  const { observed, expected, resources } = comparison;
  const ratio = expected > 0 ? `: a ratio of ${(observed / expected).toFixed(2)}` : "";
  return (
    `On the ${counted(resources, "resource")} that can be compared, you have ${counted(observed, "issue")} ` +
    `where people (${reference}) have ${expected.toFixed(1)}${ratio}.`
  );
}
