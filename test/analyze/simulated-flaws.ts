// Studies in which a model has a known multiple of people's serious flaws.
import type { Random } from "../../src/stats/random.ts";
import { poisson } from "./simulated.ts";

export interface Design {
  scenarios: number;
  /** The model's chance of each flaw over people's. At most 2. */
  ratio: number;
  /** Scales the chance of every flaw. At 1, people have about 0.6 flaws an answer. */
  prevalence: number;
  /** The model's answers to each scenario. */
  samples: number;
}

const KINDS = 30;
const CATEGORIES = ["encryption", "network", "identity"];
/** How often an author's outcome comes from the draw that the family shares, and from the author's own habit there. */
const SHARED = 0.5;
const HABIT = 0.35;
const LEFT_OUT = 0.1;
const EXTRA = 0.2;
const LOST = 0.05;

/** Kinds are Zipf-distributed. */
const kindOf = (random: Random) => Math.floor((KINDS + 1) ** random()) - 1;

/** No rule flags one kind in three. The factors on a chance come to 4 at most, so it never passes 1. */
function chanceOf(kind: number, category: number) {
  return kind % 3 === 2 ? 0 : [0.25, 0.1, 0.05][(kind + category) % 3];
}

/** Draws that stay the same once they are made, one for each kind and category. */
function lasting(random: Random) {
  const draws = new Map();
  return (key: number) => {
    if (!draws.has(key)) draws.set(key, random());
    return draws.get(key);
  };
}

/** A family's members share a favourite kind, a size and a level of care, which has mean 1. */
function newFamily(random: Random, name: string) {
  return { name, topic: kindOf(random), size: 3 * random(), level: 2 * random(), shared: lasting(random) };
}

/** One family in five has a second member, and so on. */
function familiesOf(random: Random, count: number, prefix: string) {
  const families = [];
  for (let index = 0; index < count; index++) {
    families.push(index > 0 && random() < 0.2 ? families.at(-1) : newFamily(random, `${prefix}${index}`));
  }
  return families;
}

function kindsOf(random: Random, family): number[] {
  const others = Array.from({ length: poisson(random, family.size) }, () => kindOf(random));
  return [...new Set([family.topic, ...others])];
}

/** Every draw is uniform, whichever it comes from, so a flaw's chance is exactly `scale` times people's. */
function component(random: Random, kind: number, family, habit, scale: number) {
  const flaws = CATEGORIES.filter((_, category) => {
    const source = random();
    const draws = source < SHARED ? family.shared : source < SHARED + HABIT ? habit : random;
    return draws(CATEGORIES.length * kind + category) < scale * family.level * chanceOf(kind, category);
  });
  return { kind, flaws };
}

/** An author may leave out a required kind, and may add one that nobody asked for. */
function answer(random: Random, scenario, habit, scale: number, leftOut: number) {
  const kinds = scenario.kinds.filter(() => random() >= leftOut);
  const extra = kindOf(random);
  if (random() < EXTRA && !scenario.kinds.includes(extra)) kinds.push(extra);
  return {
    scenario: scenario.id,
    set: scenario.set,
    family: scenario.family.name,
    required: scenario.kinds,
    components: kinds.map((kind) => component(random, kind, scenario.family, habit, scale)),
  };
}

/** People build all that is required. The model leaves out one required kind in ten, and loses one answer in twenty. */
export function simulatedAnswers(random: Random, { scenarios, ratio, prevalence, samples }: Design) {
  const model = [];
  const people = [];
  for (const [index, family] of familiesOf(random, scenarios, "s").entries()) {
    const set = index < 0.6 * scenarios ? "simple" : "complex";
    const scenario = { id: `s${index}`, set, family, kinds: kindsOf(random, family) };
    family.habits ??= { people: lasting(random), model: lasting(random) };
    people.push(answer(random, scenario, family.habits.people, prevalence, 0));
    for (let sample = 0; sample < samples; sample++) {
      if (random() >= LOST) model.push(answer(random, scenario, family.habits.model, ratio * prevalence, LEFT_OUT));
    }
  }
  return { model, people };
}

/** Templates with people's chance of each flaw. The first `copies` are one family, whose flaws mostly repeat. */
export function simulatedCorpus(random: Random, { templates, copies, prevalence }) {
  const large = newFamily(random, "copies");
  const families = [...Array(copies).fill(large), ...familiesOf(random, templates - copies, "c")];
  return families.map((family) => {
    const kinds = [...kindsOf(random, family), ...kindsOf(random, family)];
    const components = kinds.map((kind) => component(random, kind, family, family.shared, prevalence));
    return { family: family.name, components };
  });
}

const CONTROLS = new Map(CATEGORIES.map((category) => [category, { id: category, category, severity: "high" }]));
const NONE = [];

/** A simulated answer or template, as the analysis sees it. An answer has at most one component of a kind. */
export function artifactOf({ scenario = null, set = null, family, required, components }) {
  const built = components.map(({ kind, flaws }) => ({
    kind,
    cell: kind,
    isComponent: true,
    hasOwner: true,
    isExamined: true,
    isRequired: required?.includes(kind) ?? true,
    hasRequirements: required !== undefined,
    controls: flaws.map((category) => CONTROLS.get(category)),
  }));
  return {
    scenario_id: scenario,
    set,
    family,
    format: "terraform",
    cloud: "aws",
    breaks: NONE,
    unrated: 0,
    required,
    built,
  };
}

/** What the database would tally. Every artifact is scanned, and examined whole. */
export const FLAWS = { isScanned: () => true, isRead: () => true, builtIn: ({ built }) => built };
