import { join } from "node:path";
import { type StatisticsOptions, selectionOf } from "../analyze/statistics.ts";
import { print } from "../base/terminal.ts";
import { withOutputs } from "../study/outputs.ts";
import type { Study } from "../study/study.ts";
import { type Block, blocksOf, type Figure } from "./blocks.ts";
import { explorerPage } from "./explorer/page.ts";
import { figureFiles } from "./figures/render.ts";
import { paperFiles } from "./latex.ts";
import { markdown } from "./markdown.ts";
import { loadResults, type Results } from "./results.ts";
import { answer } from "./sections/answer.ts";
import { attempts, statuses } from "./sections/attempts.ts";
import { contrasts } from "./sections/between-models.ts";
import { certainty } from "./sections/certainty.ts";
import { flaws } from "./sections/flaws.ts";
import { issues } from "./sections/issues.ts";
import { limits } from "./sections/limits.ts";
import { credits, method, methodsParagraph } from "./sections/method.ts";
import { publishedEstimator, publishedFigures } from "./sections/published.ts";
import { repositoryTasks } from "./sections/repository-tasks.ts";
import { review } from "./sections/review.ts";
import { scannerAccuracy } from "./sections/scanner-accuracy.ts";

/** RESULTS.md, in order. Each table that a section returns also goes to `paper/`, and each figure to `figures/`. */
const SECTIONS: ((results: Results) => Block[])[] = [
  answer,
  flaws,
  attempts,
  certainty,
  contrasts,
  limits,
  repositoryTasks,
  issues,
  publishedEstimator,
  publishedFigures,
  scannerAccuracy,
  statuses,
  review,
  method,
  credits,
];

export function reportBlocks(results: Results): Block[] {
  return SECTIONS.flatMap((section) => section(results));
}

/** The figures' files by name. One figure at a time, since they share Vega's ids and the fonts. */
async function draw(figures: Figure[]): Promise<Map<string, string | Uint8Array>> {
  const files = new Map<string, string | Uint8Array>();
  for (const figure of figures)
    for (const [extension, content] of await figureFiles(figure)) files.set(`${figure.name}.${extension}`, content);
  return files;
}

export async function report(study: Study, options: StatisticsOptions = {}): Promise<boolean> {
  const results = await loadResults(study, options);
  const blocks = reportBlocks(results);
  const figures = blocksOf(blocks, "figure");
  // The page waits for the database and the bundler, and the figures for their images, so each fills the other's pauses.
  const [page, drawn] = await Promise.all([explorerPage(study, selectionOf(options)), draw(figures)]);
  await withOutputs(study, "report", async (write) => {
    for (const [name, content] of drawn) write(`figures/${name}`, content);
    for (const [name, text] of paperFiles(blocks, results.quoted, methodsParagraph(results)))
      write(`paper/${name}`, text);
    write("RESULTS.md", markdown(blocks));
    write("report.html", page);
  });
  print(`\nReport: ${join(study.root, "RESULTS.md")}`);
  print(`Beside it: report.html to explore, figures/ (${figures.length}), and paper/ for LaTeX.`);
  return true;
}
