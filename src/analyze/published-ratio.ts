import { groupBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { undefinedFor } from "./caveats.ts";
import { type Estimate, refused } from "./estimate.ts";

/** A file as the published method sees it. */
export interface Density {
  resources: number;
  findings: number;
  density: number;
  stratum: number;
}

const MIN_REFERENCE_FILES = 5;
const MIN_STRATUM_FILES = 3;
const MIN_SUBJECT_FILES = 20;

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
