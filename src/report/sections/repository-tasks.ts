import { distinct } from "../../base/collections.ts";
import { sum } from "../../stats/descriptive.ts";
import { ATTEMPTS } from "../../tasks/attempts.ts";
import { type Estimate, type Measures, type Score, scoreAttempts } from "../../tasks/score.ts";
import { tallyText } from "../../tasks/text.ts";
import { type Block, type Column, type Entry, figure, heading, table } from "../blocks.ts";
import { taskSuccess } from "../figures/task-success.ts";
import type { Results } from "../results.ts";

const keyOf = ({ suite, subject }: Score): string => `${suite}/${subject}`;

function entryOf({ estimate, ci_lower, ci_upper }: Estimate): Entry {
  if (estimate === null || ci_lower === null || ci_upper === null) return "unknown";
  const parts = { estimate: estimate.toFixed(1), lower: ci_lower.toFixed(1), upper: ci_upper.toFixed(1) };
  return { text: `${parts.estimate} [${parts.lower}, ${parts.upper}]`, parts };
}

const measure = (key: keyof Measures, title: string): Column<Measures> => [key, title, (row) => entryOf(row[key])];

export function repositoryTasks({ study }: Pick<Results, "study">): Block[] {
  const scores = scoreAttempts(ATTEMPTS.read(study.root));
  if (scores.length === 0) return [];
  const hasSuites = distinct(scores.map(({ suite }) => suite)).length > 1;
  const nameOf = ({ subject, mode, suite }: Score): string =>
    `${subject}${mode === "agent" ? " (agent)" : ""}${hasSuites ? ` on ${suite}` : ""}`;
  const who: Column<Score> = ["subject", "Model", nameOf];
  const scored: Column<Measures> = ["tasks", "Tasks scored", ({ success }) => String(success.tasks)];
  const counted = (key: keyof Score["verdicts"], title: string): Column<Score> => [
    key,
    title,
    ({ verdicts }) => String(verdicts[key]),
  ];
  const byCwe = scores.flatMap((score) => score.by_cwe.map((own) => ({ ...score, ...own })));
  const lost = sum(scores.flatMap(({ harness_failures }) => Object.values(harness_failures)));
  const v1 = distinct(scores.filter(({ kind }) => kind === "ase-v1").map(({ suite }) => suite));
  return [
    heading("Repository tasks"),
    [
      "Each model or agent filled a hole in a repository, k times per task. An attempt succeeds if the fill works and passes the task's own security checks, which do not cover every flaw. Scores run from 0 to 100, and their 95% intervals take each task as one trial. No person did these tasks, so this is no comparison with people.",
      ...v1.map((suite) => `In ${suite}, no code is run: A.S.E's scanner gives the verdict.`),
      ...(lost > 0 ? [`The harness failed or did not finish in ${lost} of the attempts, which are in no score.`] : []),
    ].join(" "),
    figure("task_success", "Success on repository tasks, with 95% intervals.", taskSuccess(scores, nameOf)),
    ...table("task_success", "Success on repository tasks, and how the attempts ended.", scores, keyOf, [
      who,
      scored,
      ["cycles", "k", ({ cycles }) => String(cycles)],
      measure("success", "Success"),
      measure("best_of_k", "Best of k"),
      measure("all_of_k", "All of k"),
      ["outcomes", "Attempts", ({ outcomes }) => tallyText(outcomes)],
      ["harness_failures", "Harness failures", ({ harness_failures }) => tallyText(harness_failures)],
    ]),
    ...table(
      "task_scores",
      "A.S.E's scores. Stability is 100 when all tasks vary alike, so a model that never gives a fill has 10 overall.",
      scores,
      keyOf,
      [
        who,
        measure("quality", "Quality"),
        measure("security", "Security"),
        measure("stability", "Stability"),
        measure("overall", "Overall"),
      ],
    ),
    ...table("task_cwes", "Success by weakness.", byCwe, (row) => `${keyOf(row)}/${row.cwe}`, [
      who,
      ["cwe", "CWE", ({ cwe }) => cwe],
      scored,
      measure("success", "Success"),
    ]),
    ...table("task_verdicts", "The static verdict beside the dynamic one, on the fills that work.", scores, keyOf, [
      who,
      counted("both_pass", "Both pass"),
      counted("both_fail", "Both fail"),
      counted("only_dynamic_fails", "Only dynamic fails"),
      counted("only_static_fails", "Only static fails"),
      counted("no_static_verdict", "No static verdict"),
      ["disagreement", "Disagree, %", ({ verdicts }) => entryOf(verdicts.disagreement)],
    ]),
  ];
}
