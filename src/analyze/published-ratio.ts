import { groupBy } from "../base/collections.ts";
import type { PublishedMetrics } from "../formats/published-counters.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { sum } from "../stats/descriptive.ts";
import { undefinedFor } from "./caveats.ts";
import type { Measured } from "./dataset.ts";
import { type Estimate, refused } from "./estimate.ts";
import { stratumOf } from "./standardise.ts";

/** A file as the published method sees it. */
export interface Density {
  artifact: Measured;
  resources: number;
  findings: number;
  density: number;
  stratum: number;
}

const MIN_REFERENCE_FILES = 5;
const MIN_STRATUM_FILES = 3;
const MIN_SUBJECT_FILES = 20;

/** Summed findings per resource by one of the paper's counters. A failed scan counts as clean, as published. */
export function densities(artifacts: Measured[], counter: keyof PublishedMetrics, scanners: ScannerName[]): Density[] {
  return artifacts.flatMap((artifact) => {
    const resources = artifact.published?.[counter]?.resource_count;
    if (!resources || scanners.some((name) => !artifact.scans[name])) return [];
    const findings = sum(scanners.map((name) => artifact.scans[name]!.findings?.length ?? 0));
    return [{ artifact, resources, findings, density: findings / resources, stratum: stratumOf(resources) }];
  });
}

/** The ratio of GenIaC-SecBench: mean per-file densities within size strata, weighted by the subject's files. */
export function publishedRatio(subject: Density[], reference: Density[]): Estimate {
  const theirs = groupBy(reference, ({ stratum }) => stratum);
  const strata = [...groupBy(subject, ({ stratum }) => stratum)]
    .map(([stratum, files]) => ({ files, human: theirs.get(stratum) ?? [] }))
    .filter(({ files, human }) => files.length >= MIN_STRATUM_FILES && human.length >= MIN_REFERENCE_FILES);
  const total = (files: Density[]): number => sum(files.map(({ density }) => density));
  const n_subject = sum(strata.map(({ files }) => files.length));
  const known = {
    n_subject,
    n_reference: sum(strata.map(({ human }) => human.length)),
    matched_share: subject.length > 0 ? n_subject / subject.length : null,
  };
  if (n_subject < MIN_SUBJECT_FILES)
    return refused(undefinedFor(`fewer than ${MIN_SUBJECT_FILES} files in strata that both sides have`), known);
  const observed = sum(strata.map(({ files }) => total(files)));
  const expected = sum(strata.map(({ files, human }) => (files.length * total(human)) / human.length));
  if (expected === 0) return refused(undefinedFor("the reference has no findings"), known);
  return refused(undefinedFor("the published estimator has no interval"), {
    ...known,
    estimate: observed / expected,
    observed,
    expected,
  });
}
