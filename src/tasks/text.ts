import { aligned } from "../base/terminal.ts";
import { type Estimate, MEASURES, type Score } from "./score.ts";

function estimateText({ estimate, ci_lower, ci_upper }: Estimate, digits = 2): string {
  if (estimate === null) return "n/a";
  return `${estimate.toFixed(digits)} (${ci_lower.toFixed(digits)}–${ci_upper.toFixed(digits)})`;
}

export function tallyText(counts: Record<string, number>): string {
  const parts = Object.entries(counts).map(([name, count]) => `${name.replaceAll("_", " ")} ${count}`);
  return parts.join(", ") || "none";
}

export function scoreText(score: Score): string {
  const { subject, mode, suite, kind, tasks, cycles, by_cwe } = score;
  const { detectors, static_pass, dynamic_pass, disagreement, ...counts } = score.verdicts;
  const line = (name: string, value: Estimate): string[] => [name, estimateText(value), String(value.tasks)];
  const table = aligned([
    ["", "0–100 (95% interval)", "tasks"],
    ...MEASURES.map((name) => line(name.replace("_of_k", ` of ${cycles}`), score[name])),
    ...by_cwe.map(({ cwe, success }) => line(`success, ${cwe}`, success)),
    line("working fills that pass statically", static_pass),
    line("the same fills, dynamically", dynamic_pass),
    line("the two verdicts disagree", disagreement),
  ]);
  return [
    `${subject} (${mode}) on ${suite}. Tasks: ${tasks}. Cycles: ${cycles}.`,
    ...(kind === "ase-v1" ? ["In A.S.E v1 no code is run: its scanner gives the verdict."] : []),
    table,
    `Attempts scored: ${tallyText(score.outcomes)}.`,
    `Harness failures, in no score: ${tallyText(score.harness_failures)}.`,
    `Working fills: ${tallyText(counts)}.`,
    ...detectors.map((detector) => `Static verdict by ${detector}.`),
  ].join("\n");
}
