// Studies in which models and people have the same issues on each resource type, so that every true ratio is known.
import { bySize, byTask, byType, stratumOf } from "../../src/analyze/standardise.ts";
import type { Random } from "../../src/stats/random.ts";

const TYPES = 80;
const normal = (random: Random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
/** A lognormal factor with mean 1. */
const effect = (random: Random, sd: number) => Math.exp(sd * normal(random) - (sd * sd) / 2);

export function poisson(random: Random, mean: number) {
  let count = 0;
  for (let product = random(), floor = Math.exp(-mean); product > floor; product *= random()) count++;
  return count;
}

/** The first half are types that rules flag, at 0.5 to 4 issues each. The rest is wiring that no rule flags. */
const RATES = Array.from({ length: 2 * TYPES }, (_, index) => (index < TYPES ? 0.5 + ((index * 5) % 8) / 2 : 0));

/** Types are Zipf-distributed. Large templates are mostly wiring, so issues grow as size to the power 0.7. */
function artifact(random: Random, family, scale: number, identity) {
  const size = 1 + poisson(random, Math.min(200, family.size * scale));
  const level = family.level * effect(random, 0.4);
  const resources = [];
  const issues = [];
  for (let i = 0, flagged = size ** -0.3; i < size; i++) {
    const topic = random() < 0.5 ? family.topic : typeOf(random);
    const type = random() < flagged ? topic : TYPES + topic;
    resources.push(type);
    if (RATES[type] > 0) for (let n = poisson(random, RATES[type] * level); n > 0; n--) issues.push(type);
  }
  const { scenario, scenario_id, set } = identity;
  return {
    family: family.name,
    scenario,
    scenario_id,
    set,
    format: "terraform",
    cloud: "aws",
    breaks: NONE,
    // The type of each resource, and of each issue's resource.
    resources,
    issues,
    sharesByType: sharesByType(resources, issues),
  };
}

function sharesByType(resources: number[], issues: number[]) {
  const shares = new Map();
  for (const type of resources) {
    if (!shares.has(type)) shares.set(type, { cell: type, count: 0, exposure: 0, controls: NONE });
    shares.get(type).exposure++;
  }
  for (const type of issues) shares.get(type).count++;
  return [...shares.values()];
}

export function withIssues(answer, issues: number[]) {
  return { ...answer, issues, sharesByType: sharesByType(answer.resources, issues) };
}

// What the database would tally. Every artifact is scanned, and examined whole.
const isScanned = () => true;
export const BY_TYPE = byType({ isScanned, sharesOf: ({ sharesByType }) => sharesByType });
export const BY_TASK = byTask({
  isScanned,
  sharesOf: ({ scenario, issues }) => [{ cell: scenario, count: issues.length, exposure: 1, controls: NONE }],
});
export const BY_SIZE = bySize({
  isScanned,
  sharesOf: ({ resources, issues }) => [
    { cell: stratumOf(resources.length), count: issues.length, exposure: resources.length, controls: NONE },
  ],
});
export const withTotals = (artifacts) =>
  artifacts.map((artifact) => ({ artifact, resources: artifact.resources.length, issues: artifact.issues.length }));

const NONE = [];
const typeOf = (random: Random) => Math.floor((TYPES + 1) ** random()) - 1;

/** Families share a size, a favourite type and a level of care. One in five has a second member, and so on. */
function* members(random: Random, count: number, prefix: string) {
  let family;
  for (let index = 0; index < count; index++) {
    if (!family || random() > 0.2) {
      const size = 3 * effect(random, 0.9);
      family = { name: `${prefix}${index}`, size, topic: typeOf(random), level: effect(random, 0.5) };
    }
    yield { family, index };
  }
}

/** Models write 0.6 of what people do, and lose one answer in twenty. The corpus's templates are twice people's size. */
export function simulated(random: Random, { scenarios, models, corpus }) {
  const sides = new Map(Array.from({ length: models }, (_, index) => [`m${index}`, []]));
  const answers = [];
  for (const { family, index } of members(random, scenarios, "s")) {
    const identity = { scenario: index, scenario_id: `s${index}`, set: index < 0.6 * scenarios ? "simple" : "complex" };
    answers.push(artifact(random, family, 1, identity));
    for (const side of sides.values()) if (random() > 0.05) side.push(artifact(random, family, 0.6, identity));
  }
  const units = [...members(random, corpus, "c")].map(({ family }) => artifact(random, family, 2, {}));
  return { models: sides, answers, corpus: units };
}
