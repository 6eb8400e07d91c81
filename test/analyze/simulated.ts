// Studies in which models and people have the same issues on each resource type, so that every true ratio is known.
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
const KINDS = Array.from({ length: 2 * TYPES }, (_, index) => ({
  rate: index < TYPES ? 0.5 + ((index * 5) % 8) / 2 : 0,
  block: { type: `type${index}` },
  issue: { resource_type: `type${index}`, control: { id: `control${index}` } },
}));

/** Types are Zipf-distributed. Large templates are mostly wiring, so issues grow as size to the power 0.7. */
function artifact(random: Random, family, scale: number, identity) {
  const size = 1 + poisson(random, Math.min(200, family.size * scale));
  const level = family.level * effect(random, 0.4);
  const [resources, issues] = [[], []];
  for (let i = 0, flagged = size ** -0.3; i < size; i++) {
    const type = random() < 0.5 ? family.topic : typeOf(random);
    const kind = KINDS[random() < flagged ? type : TYPES + type];
    resources.push(kind.block);
    if (kind.rate > 0) for (let n = poisson(random, kind.rate * level); n > 0; n--) issues.push(kind.issue);
  }
  const { scenario_id, set } = identity;
  const own = { family: family.name, scenario_id, set, format: "terraform", cloud: "aws", breaks: NONE, resources };
  return { artifact: own, resources, issues, requested: NONE, unexamined: NONE, isWhole: true };
}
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
    const identity = { scenario_id: `s${index}`, set: index < 0.6 * scenarios ? "simple" : "complex" };
    answers.push(artifact(random, family, 1, identity));
    for (const side of sides.values()) if (random() > 0.05) side.push(artifact(random, family, 0.6, identity));
  }
  const units = [...members(random, corpus, "c")].map(({ family }) => artifact(random, family, 2, {}));
  return { models: sides, answers, corpus: units };
}
