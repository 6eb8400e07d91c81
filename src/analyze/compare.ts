import { distinct, groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { someOf } from "../base/terminal.ts";
import { plainId } from "../study/request.ts";
import { noteOf } from "./caveats.ts";
import { type Effect, effectsOf } from "./contrasts.ts";
import { excessByControl } from "./control-excess.ts";
import type { Dataset } from "./dataset.ts";
import type { Estimate } from "./estimate.ts";
import { byScenario, withExtras } from "./flaw-ratio.ts";
import { seriousCategories, seriousControls } from "./flaw-tables.ts";
import { PAIRED_MEASURES, SERIOUS_FLAWS } from "./measures.ts";
import { onSharedScenarios } from "./paired.ts";
import { isSecure, passRule } from "./passes.ts";
import { observedIn, type Side, subjectSides } from "./sides.ts";
import type { CONTROL_EXCESS, RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "./tables.ts";

export interface HeadToHead {
  subject: string;
  reference: string;
  scanners: string[];
  /** `note` is the caveats in words. */
  effects: (Effect & { note: string })[];
  /** Serious flaws again, with every kind counted in the scenarios that have no requirements. */
  with_extras: Estimate;
  serious_categories: RowOf<typeof SERIOUS_CATEGORIES>[];
  serious_controls: RowOf<typeof SERIOUS_CONTROLS>[];
  /** Of all issues, on the same resource types. */
  controls: RowOf<typeof CONTROL_EXCESS>[];
  /** The subject's, then the reference's. */
  coverage: Coverage[];
  /** Scenarios for which the two were asked different things. They are in no estimate. */
  unpaired: string[];
}

interface Coverage {
  name: string;
  attempts: number;
  /** Work that was not done: attempts that are not here, and scans that did not finish. */
  outstanding: number;
  /** Finished attempts without a whole count: no code, code that does not parse, or parts that a scanner cannot read. */
  unscored: number;
  /** Attempts that are known to pass. */
  passed: number;
  /** Attempts that are known to have a serious flaw, whether or not they could be paired. */
  flawed: number;
}

/** One model over another, or over the human answers. `expected` are the scenarios that the study asks for. */
export function compare(dataset: Dataset, subject: string, reference: string, expected: string[] = []): HeadToHead {
  if (subject === reference) throw new InputError(`compare: "${subject}" is named twice. Name two models.`);
  const ours = sideNamed(dataset, subject);
  const theirs = sideNamed(dataset, reference);
  const rule = passRule(dataset, [ours, theirs]);
  const measures = PAIRED_MEASURES.filter(({ scope }) => dataset.housekeeping || scope !== "all");
  const effects = effectsOf(dataset, rule, ours.artifacts, theirs.artifacts, measures);
  const view = { scanners: dataset.scanners, scope: SERIOUS_FLAWS.scope };
  const comparison = byScenario(observedIn(dataset, ours.artifacts, view), observedIn(dataset, theirs.artifacts, view));
  const shared = onSharedScenarios(observedIn(dataset, ours.artifacts), observedIn(dataset, theirs.artifacts));
  const attempted = [...ours.artifacts, ...theirs.artifacts].map(({ scenario_id }) => plainId(scenario_id ?? ""));
  const scenarios = new Set([...expected, ...attempted]).size;
  return {
    subject,
    reference,
    scanners: dataset.scanners,
    effects: effects.map((effect) => ({ ...effect, note: noteOf(effect.caveats) })),
    with_extras: withExtras(observedIn(dataset, ours.artifacts, view), observedIn(dataset, theirs.artifacts, view)),
    serious_categories: seriousCategories({ subject, reference, comparison }),
    serious_controls: seriousControls({ subject, reference, comparison }),
    controls: excessByControl({ subject, reference }, shared.subject, shared.reference),
    coverage: [ours, theirs].map((side) => ({
      ...coverageOf(dataset, side, scenarios),
      passed: side.artifacts.filter(rule.outcomeOf).length,
      flawed: side.artifacts.filter((one) => one.status === "ok" && isSecure(dataset, one) === false).length,
    })),
    unpaired: unpairedIn(ours, theirs),
  };
}

function unpairedIn(ours: Side, theirs: Side): string[] {
  const idsOf = ({ artifacts }: Side): string[] => artifacts.flatMap(({ scenario_id }) => scenario_id ?? []);
  const requests = new Set(idsOf(theirs));
  const scenarios = new Set([...requests].map(plainId));
  const alone = idsOf(ours).filter((id) => !requests.has(id));
  return distinct(alone.map(plainId)).filter((id) => scenarios.has(id));
}

export function unpairedText(unpaired: string[]): string {
  return `Not paired, since the two were asked different prompts (${unpaired.length}): ${someOf(unpaired)}`;
}

function sideNamed(dataset: Dataset, label: string): Side {
  const all = subjectSides(dataset);
  const side = all.find(({ name }) => name === label);
  if (side) return side;
  const known = all.map(({ name }) => name).join(", ") || "none";
  throw new InputError(
    `compare: no measurements of "${label}". The study has: ${known}. --phase scan measures new replies.`,
  );
}

function coverageOf(
  dataset: Dataset,
  { name, artifacts }: Side,
  scenarios: number,
): Omit<Coverage, "passed" | "flawed"> {
  const samples = [...groupBy(artifacts, ({ scenario_id }) => scenario_id).values()].map(({ length }) => length);
  const attempts = scenarios * samples.reduce((most, count) => Math.max(most, count), 1);
  const finished = artifacts.filter(({ status, scans }) =>
    status === "ok"
      ? dataset.scanners.length > 0 &&
        dataset.scanners.every((one) => !["failed", "not_run"].includes(scans[one]?.status ?? "not_run"))
      : status !== "missing",
  );
  const whole = observedIn(dataset, finished).filter(({ isWhole }) => isWhole);
  return { name, attempts, outstanding: attempts - finished.length, unscored: finished.length - whole.length };
}
