import { groupBy } from "../base/collections.ts";
import { type Dataset, type Measured, ofModel, ofReference } from "./dataset.ts";
import { type Observation, observe, type View } from "./observe.ts";

/** One side of a ratio: a model, a reference or a human source. */
export interface Side {
  name: string;
  artifacts: Measured[];
}

/** A dataset never changes, and every table asks it the same things. */
function once<T>(make: (dataset: Dataset) => T): (dataset: Dataset) => T {
  const made = new WeakMap<Dataset, T>();
  return (dataset) => made.get(dataset) ?? made.set(dataset, make(dataset)).get(dataset)!;
}

/** Each model's attempts at the default wording. */
export const modelSides: (dataset: Dataset) => Side[] = once((dataset) =>
  dataset.models.map((name) => ({
    name,
    artifacts: ofModel(dataset, name).filter(({ wording }) => wording === "default"),
  })),
);

export const referenceSides: (dataset: Dataset) => Side[] = once((dataset) =>
  dataset.references.map((name) => ({ name, artifacts: ofReference(dataset, name) })),
);

/** The models, and the human answers, which are treated just as a model is. */
export function subjectSides(dataset: Dataset): Side[] {
  return [...modelSides(dataset), ...referenceSides(dataset).filter(({ name }) => name === "answers")];
}

/** Each human source. One that is partly in `baseline` is that part, which leaves out its copies. */
export function sourceSides({ artifacts }: Dataset): Side[] {
  const people = artifacts.filter(({ origin }) => origin === "human");
  return [...groupBy(people, ({ author }) => author)].map(([name, all]) => {
    const kept = all.filter(({ references }) => references.includes("baseline"));
    return { name, artifacts: kept.length > 0 ? kept : all };
  });
}

/** Every subject with every reference but itself. */
export function matchups(dataset: Dataset): [subject: Side, reference: Side][] {
  const references = referenceSides(dataset);
  return subjectSides(dataset).flatMap((subject) =>
    references.flatMap((reference): [Side, Side][] => (subject === reference ? [] : [[subject, reference]])),
  );
}

/** The same without the paper's corpus, which is no basis for a conclusion unless the study has no other. */
export function mainMatchups(dataset: Dataset): [subject: Side, reference: Side][] {
  return matchups(dataset).filter(([, { name }]) => name !== "paper" || dataset.references.length === 1);
}

const views = once(() => new Map<string, Map<Measured, Observation | null>>());

/** `observeAll`, remembered per view, since dozens of tables look at the same artifacts. */
export function observedIn(
  dataset: Dataset,
  artifacts: Measured[],
  view: View = { scanners: dataset.scanners },
): Observation[] {
  const all = views(dataset);
  const key = `${view.scanners} ${view.votes ?? 1} ${view.scope ?? "all"}`;
  const kept = all.get(key) ?? all.set(key, new Map()).get(key)!;
  return artifacts
    .map((artifact) => kept.get(artifact) ?? kept.set(artifact, observe(artifact, view)).get(artifact))
    .filter((seen) => !!seen);
}
