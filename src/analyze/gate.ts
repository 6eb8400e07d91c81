// The gate of `compare`. docs/method.md gives its reasons.
import { noteOf } from "./caveats.ts";
import { type HeadToHead, unpairedText } from "./compare.ts";
import type { Estimate } from "./estimate.ts";
import { CRITICAL_FLAWS, SERIOUS_FLAWS } from "./measures.ts";
import { PASS_RATE } from "./passes.ts";

export interface Gate {
  limit: number;
  /** The share of a side's attempts that may be unscored. */
  allowUnscored: number;
  /** Scanners that the study asks for. */
  required: string[];
}

/** Why the gate fails. It passes only on complete data, with few enough serious flaws and no clearly lower pass rate. */
export function gateFailures(result: HeadToHead, gate: Gate): string[] {
  return [...gapsIn(result, gate), ...dangersIn(result, gate.limit)];
}

function gapsIn({ coverage, scanners, unpaired }: HeadToHead, gate: Gate): string[] {
  const failures = gate.required
    .filter((name) => !scanners.includes(name))
    .map((name) => `${name} has not scanned these models: run --phase scan`);
  if (unpaired.length > 0) failures.push(`${unpairedText(unpaired)}. Have both answer the present prompts`);
  for (const { name, attempts, outstanding, unscored } of coverage) {
    const ofAll = `of ${attempts} attempts of ${name}`;
    if (outstanding > 0) failures.push(`${outstanding} ${ofAll} are missing or not scanned: run --phase generate,scan`);
    if (unscored > gate.allowUnscored * attempts)
      failures.push(`${unscored} ${ofAll} have no whole count: see --allow-unscored`);
  }
  return failures;
}

function dangersIn({ subject, effects, with_extras, coverage }: HeadToHead, limit: number): string[] {
  const isFlawless = coverage.some(({ name, flawed, unrated }) => name === subject && flawed === 0 && unrated === 0);
  const failures: string[] = [];
  for (const effect of effects) {
    const { measure, ci_upper } = effect;
    if (measure === SERIOUS_FLAWS.name) failures.push(...unlessWithin(effect, limit, isFlawless));
    // A critical flaw beside a high one of the same kind and category adds nothing to the serious flaws.
    if (measure === CRITICAL_FLAWS.name) failures.push(...ifClearlyAbove(measure, effect, limit));
    if (measure === PASS_RATE && ci_upper !== null && ci_upper < 1)
      failures.push(`${PASS_RATE} is clearly lower: at most ${ci_upper.toFixed(3)} times the other's`);
  }
  if (failures.length > 0) return failures;
  return ifClearlyAbove(`${SERIOUS_FLAWS.name}, with the kinds that only one side built,`, with_extras, limit);
}

function unlessWithin({ ci_upper, caveats }: Estimate, limit: number, isFlawless: boolean): string[] {
  const { name } = SERIOUS_FLAWS;
  if (ci_upper === null) return [`${name}: ${noteOf(caveats)}`];
  // Nobody can do better than none, however few the other side has.
  if (isFlawless || ci_upper <= limit) return [];
  if (ci_upper === Infinity) return [`${name} has no upper limit: the other side has too few`];
  return [`${name} may be as high as ${ci_upper.toFixed(3)}, above ${limit}`];
}

function ifClearlyAbove(name: string, { ci_lower }: Estimate, limit: number): string[] {
  if (ci_lower === null || ci_lower <= Math.max(limit, 1)) return [];
  return [`${name} is at least ${ci_lower.toFixed(3)}, above ${limit}`];
}
