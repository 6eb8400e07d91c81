import { distinct, groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { someOf } from "../base/terminal.ts";
import { withDatabase } from "../database/database.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { plainId } from "../study/request.ts";
import { readScenarios } from "../study/scenarios.ts";
import type { Study } from "../study/study.ts";
import { noteOf } from "./caveats.ts";
import { type Effect, effectsOf } from "./contrasts.ts";
import { excessByControl } from "./control-excess.ts";
import { type Dataset, datasetOf } from "./dataset.ts";
import type { Estimate } from "./estimate.ts";
import { scenarioByScenario, withExtras } from "./flaw-ratio.ts";
import { seriousCategories, seriousControls } from "./flaw-tables.ts";
import { PAIRED_MEASURES, SERIOUS_FLAWS } from "./measures.ts";
import { onSharedScenarios } from "./paired.ts";
import { passRule } from "./passes.ts";
import { isScannedBy, type Side, subjectSides } from "./sides.ts";
import { byType } from "./standardise.ts";
import type { CONTROL_EXCESS, RowOf, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "./tables.ts";
import { flawsOf, sharesByType } from "./tallies.ts";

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
  /** Attempts with an issue of unknown severity, which may be a serious flaw. */
  unrated: number;
}

export function compareInStudy(
  study: Study,
  subject: string,
  reference: string,
  scanners?: ScannerName[],
): Promise<HeadToHead> {
  return withDatabase(study, { scanners }, async (database) => {
    const dataset = await datasetOf(database, study.config.seed);
    // Two runs that stopped at the same scenario look complete beside each other, but not beside their sets.
    const theirs = dataset.artifacts.filter(({ author }) => author === subject || author === reference);
    const sets = new Set(theirs.map(({ set }) => set));
    const asked = [...readScenarios(study).values()].flatMap(({ id, set }) => (sets.has(set) ? id : []));
    return compare(dataset, subject, reference, asked);
  });
}

/** One model over another, or over the human answers. `expected` are the scenarios that the study asks for. */
export async function compare(
  dataset: Dataset,
  subject: string,
  reference: string,
  expected: string[] = [],
): Promise<HeadToHead> {
  if (subject === reference) throw new InputError(`compare: "${subject}" is named twice. Name two models.`);
  const ours = sideNamed(dataset, subject);
  const theirs = sideNamed(dataset, reference);
  const { scanners } = dataset;
  const rule = passRule([ours, theirs]);
  const measures = PAIRED_MEASURES.filter(({ scope }) => dataset.housekeeping || scope !== "all");
  const effects = await effectsOf(dataset, [{ subject: ours, reference: theirs, rule, labels: {} }], measures);
  const flaws = await flawsOf(dataset, { scanners, scope: SERIOUS_FLAWS.scope });
  const comparison = scenarioByScenario(flaws, ours.artifacts, theirs.artifacts);
  const types = byType(await sharesByType(dataset, { scanners }, "all"));
  const shared = onSharedScenarios(types, ours.artifacts, theirs.artifacts);
  const attempted = [...ours.artifacts, ...theirs.artifacts].map(({ scenario_id }) => plainId(scenario_id ?? ""));
  const scenarios = new Set([...expected, ...attempted]).size;
  return {
    subject,
    reference,
    scanners: dataset.scanners,
    effects: effects.map((effect) => ({ ...effect, note: noteOf(effect.caveats) })),
    with_extras: withExtras(flaws, ours.artifacts, theirs.artifacts),
    serious_categories: seriousCategories({ subject, reference, comparison }),
    serious_controls: seriousControls({ subject, reference, comparison }),
    controls: excessByControl({ subject, reference }, shared.matching, shared.subject, shared.reference),
    coverage: [ours, theirs].map((side) => ({
      ...coverageOf(dataset, side, scenarios),
      passed: side.artifacts.filter(rule.outcomeOf).length,
      flawed: side.artifacts.filter((one) => one.status === "ok" && one.secure === false).length,
      unrated: side.artifacts.filter(({ unrated }) => unrated > 0).length,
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
): Omit<Coverage, "passed" | "flawed" | "unrated"> {
  const samples = [...groupBy(artifacts, ({ scenario_id }) => scenario_id).values()].map(({ length }) => length);
  const attempts = scenarios * samples.reduce((most, count) => Math.max(most, count), 1);
  const isScanned = isScannedBy(dataset.scanners);
  const finished = artifacts.filter((one) => (one.status === "ok" ? isScanned(one) : one.status !== "missing"));
  const whole = finished.filter(({ is_whole }) => is_whole);
  return { name, attempts, outstanding: attempts - finished.length, unscored: finished.length - whole.length };
}
