// Sets two authors' flaws side by side, scenario by scenario.
import { groupBy } from "../base/collections.ts";
import type { Measured } from "./dataset.ts";
import { type Built, type Flaws, flawCount } from "./flaws.ts";
import type { BrokenControl, IsCounted } from "./standardise.ts";

/** The controls that one answer breaks in one kind. The weight averages over repeats, on both sides. */
interface WeightedControls {
  controls: BrokenControl[];
  weight: number;
}

export interface PairedSide {
  answers: number;
  counted: WeightedControls[];
  /** The mean number of flaws in kinds that were left out. */
  leftOut: number;
}

/** One scenario that both sides answered in one format. */
export interface FlawPair {
  /** One of its answers, for the scenario's family, set, format and cloud. */
  example: Measured;
  hasRequirements: boolean;
  subject: PairedSide;
  reference: PairedSide;
}

/** What one answer built, kind by kind. */
type Answer = Built[];

export function flawsIn({ counted }: PairedSide, isCounted?: IsCounted): number {
  let flaws = 0;
  for (const { controls, weight } of counted)
    flaws += weight * flawCount(isCounted ? controls.filter(isCounted) : controls);
  return flaws;
}

export function flawPairs(flaws: Flaws, subject: Measured[], reference: Measured[]): FlawPair[] {
  const byScenario = (side: Measured[]): Map<string | null, Measured[]> =>
    groupBy(side.filter(flaws.isRead), ({ scenario_id }) => scenario_id);
  const references = byScenario(reference);
  return [...byScenario(subject)].flatMap(([scenario, attempts]) =>
    [...groupBy(attempts, ({ format }) => format)].flatMap(([format, ours]) => {
      const theirs = references.get(scenario)?.filter((one) => one.format === format);
      return (theirs && pairOf(flaws, ours, theirs)) ?? [];
    }),
  );
}

function pairOf({ builtIn }: Flaws, subject: Measured[], reference: Measured[]): FlawPair | undefined {
  const [example] = reference;
  if (!example) return undefined;
  const ours = subject.map(builtIn);
  const theirs = reference.map(builtIn);
  const answers = [...ours, ...theirs];
  const requested = [...subject, ...reference].flatMap(({ breaks }) => breaks);
  const ofKind = (answer: Answer, kind: number): Built | undefined => answer.find((built) => built.kind === kind);

  /** Can this kind be compared in this answer? It can unless it went unexamined, or is required and was not built. */
  const isComparable = (answer: Answer, { kind, isComponent, isRequired }: Built): boolean => {
    const own = ofKind(answer, kind);
    if (own && !own.isExamined) return false;
    if (!isComponent || !isRequired) return true;
    // Parts that are left behind do not stand for an owner that somebody else built.
    return own !== undefined && (own.hasOwner || !answers.some((other) => ofKind(other, kind)?.hasOwner));
  };
  const sideOf = (own: Answer[], others: Answer[]): PairedSide => {
    const counted: WeightedControls[] = [];
    let leftOut = 0;
    for (const answer of own) {
      for (const built of answer) {
        const controls = built.controls.filter(({ id }) => !requested.includes(id));
        if (controls.length === 0) continue;
        const partners = isComparable(answer, built) ? others.filter((other) => isComparable(other, built)).length : 0;
        const share = partners / others.length;
        if (share > 0) counted.push({ controls, weight: share / own.length });
        leftOut += ((1 - share) * flawCount(controls)) / own.length;
      }
    }
    return { answers: own.length, counted, leftOut };
  };
  const pair = {
    example,
    hasRequirements: answers.some((answer) => answer.some(({ hasRequirements }) => hasRequirements)),
    subject: sideOf(ours, theirs),
    reference: sideOf(theirs, ours),
  };

  // Two answers that have nothing in common say nothing, and must not pass for two clean ones.
  const has = (side: Answer[], built: Built): boolean =>
    side.some((answer) => ofKind(answer, built.kind) && isComparable(answer, built));
  const hasFlaws = pair.subject.counted.length > 0 || pair.reference.counted.length > 0;
  const sharesKind = (): boolean =>
    ours.some((answer) => answer.some((built) => has(ours, built) && has(theirs, built)));
  return hasFlaws || sharesKind() ? pair : undefined;
}
