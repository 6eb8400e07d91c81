import type { Comparison } from "../../analyze/comparisons.ts";
import { OBSERVED_EXPECTED } from "../../analyze/measures.ts";
import { type Block, type Column, type Entry, heading, pointEntry, ratioEntry, subheading, table } from "../blocks.ts";
import { categories, severity } from "../figures/published-classes.ts";
import { densityBySize, densityDistributions, structureEcdfs } from "../figures/published-distributions.ts";
import {
  ratioPerModel,
  reasoningContrasts,
  scannerAgreement,
  strataFigure,
  tokenShare,
  validity,
} from "../figures/published-summaries.ts";
import { estimatesOf, hasEstimate, ofModels, type Results, range } from "../results.ts";
import { ratio, referenceName, subjectName } from "../words.ts";

function publishedOnPeople(results: Results): string[] {
  const rows = results.pooled(results.publishedReference, "published").filter(hasEstimate);
  const models = ofModels(rows);
  const [first] = models;
  if (!first) return [];
  const [people] = estimatesOf(rows.filter(({ subject_kind }) => subject_kind === "answers"));
  const same =
    people === undefined
      ? ""
      : ` It gives people's own answers ${results.quote("answer/published/people", ratio(people))}.`;
  return [
    `GenIaC-SecBench's published estimator gives ${models.length === 1 ? first.subject : "the models"} ${range(results, "answer/published", estimatesOf(models))} times the findings per resource of ${referenceName(first.reference)}.${same}`,
  ];
}

export function publishedEstimator(results: Results): Block[] {
  const { publishedReference, references, pooled } = results;
  const ours = (reference: string | undefined, subject: string): Entry =>
    ratioEntry(pooled(reference, OBSERVED_EXPECTED.name).find((row) => row.subject === subject));
  const caption = `The published estimator (it has no interval) and our ratio on the same resource types, both against ${referenceName(publishedReference ?? "")}${references[0] === publishedReference ? "" : `; and ours again, against ${referenceName(references[0] ?? "")}`}.`;
  const leading: Column<Comparison> = ["headline", "Ours again", ({ subject }) => ours(references[0], subject)];
  return [
    heading("Appendix: the published estimator"),
    ...publishedOnPeople(results),
    ...table("published", caption, pooled(publishedReference, "published"), ({ subject }) => subject, [
      ["subject", "Code of", ({ subject }) => subjectName(subject)],
      ["published", "Published", pointEntry],
      ["ours", "Ours", ({ subject }) => ours(publishedReference, subject)],
      ...(references[0] === publishedReference ? [] : [leading]),
    ]),
  ];
}

export function publishedFigures(results: Results): Block[] {
  return [
    subheading("The figures of GenIaC-SecBench, on this study"),
    "Findings here are counted as published: summed over the scanners, with the paper's resource counters, and with a failed scan as clean. Use these figures to compare with the paper, and not as evidence about a model. Scanner agreement and validity use our counts.",
    ...[densityBySize, strataFigure, ratioPerModel, densityDistributions, reasoningContrasts, tokenShare].map((draw) =>
      draw(results),
    ),
    ...[scannerAgreement, validity, severity, categories, structureEcdfs].map((draw) => draw(results)),
  ];
}
