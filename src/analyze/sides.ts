import { groupBy } from "../base/collections.ts";
import { hasAll, scannerSet } from "../database/scanner-sets.ts";
import type { ScannerName } from "../scan/scanner.ts";
import type { Dataset, Measured } from "./dataset.ts";

/** One side of a ratio: a model, a reference or a human source. */
export interface Side {
  name: string;
  artifacts: Measured[];
}

export interface Matchup {
  subject: Side;
  reference: Side;
  /** The study's scanners that have scanned the reference too. Only they can enter a ratio against it. */
  scanners: ScannerName[];
}

/** In every wording. */
export function attemptsOf({ artifacts }: Dataset, label: string): Measured[] {
  return artifacts.filter(({ origin, author }) => origin === "model" && author === label);
}

/** Each model's attempts at the default wording. */
export function modelSides(dataset: Dataset): Side[] {
  return dataset.models.map((name) => ({
    name,
    artifacts: attemptsOf(dataset, name).filter(({ wording }) => wording === "default"),
  }));
}

export function referenceSides({ artifacts, references }: Dataset): Side[] {
  return references.map((name) => ({ name, artifacts: artifacts.filter((one) => one.references.includes(name)) }));
}

export function answersSide(dataset: Dataset): Side | undefined {
  return referenceSides(dataset).find(({ name }) => name === "answers");
}

/** The models, and the human answers, which are treated just as a model is. */
export function subjectSides(dataset: Dataset): Side[] {
  const answers = answersSide(dataset);
  return [...modelSides(dataset), ...(answers ? [answers] : [])];
}

/** Each human source. One that is partly in `baseline` is that part, which leaves out its copies. */
export function sourceSides({ artifacts }: Dataset): Side[] {
  const people = artifacts.filter(({ origin }) => origin === "human");
  return [...groupBy(people, ({ author }) => author)].map(([name, all]) => {
    const kept = all.filter(({ references }) => references.includes("baseline"));
    return { name, artifacts: kept.length > 0 ? kept : all };
  });
}

export function matchupOf(dataset: Dataset, subject: Side, reference: Side): Matchup {
  return { subject, reference, scanners: scannersOf(dataset, reference) };
}

/** The study's scanners that have scanned any of this side. */
export function scannersOf({ scanners }: Dataset, { artifacts }: Side): ScannerName[] {
  return scanners.filter((name) => artifacts.some(isScannedBy([name])));
}

/** Returns the test that an artifact parses, and that each of these scanners has a result for it. */
export function isScannedBy(scanners: ScannerName[]): (artifact: Measured) => boolean {
  const wanted = scannerSet(scanners);
  return ({ scanned_by }) => hasAll(scanned_by, wanted);
}

/** Returns the test that these scanners have also read every module and template that it calls. */
export function isReadBy(scanners: ScannerName[]): (artifact: Measured) => boolean {
  const wanted = scannerSet(scanners);
  return ({ read_by }) => hasAll(read_by, wanted);
}

/** Every subject with every reference but itself. */
export function matchups(dataset: Dataset): Matchup[] {
  const references = referenceSides(dataset);
  return subjectSides(dataset).flatMap((subject) =>
    references
      .filter(({ name }) => name !== "answers" || subject.name !== "answers")
      .map((reference) => matchupOf(dataset, subject, reference)),
  );
}

/** The same without the paper's corpus, which is no basis for a conclusion unless the study has no other. */
export function mainMatchups(dataset: Dataset): Matchup[] {
  return matchups(dataset).filter(({ reference }) => reference.name !== "paper" || dataset.references.length === 1);
}
