import { loadDataset, ofReference, sharedScanners } from "../analyze/dataset.ts";
import { BY_KIND, componentStates, kindShares } from "../analyze/flaws.ts";
import { type Observable, observe, observeAll } from "../analyze/observe.ts";
import { MIN_REFERENCE, type Share, typeShares } from "../analyze/standardise.ts";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { PACKAGE_ROOT } from "../base/files.ts";
import type { Component } from "../catalogue/components.ts";
import { rulesOf } from "../scan/scan-all.ts";
import type { Tool } from "../scan/scanner.ts";
import { sum } from "../stats/descriptive.ts";
import { openStudy } from "../study/study.ts";

/** One artifact beside people's code. A field is null when nothing of the artifact can be compared. */
export interface Expected {
  /** The serious flaws that people have on components of the same kinds. */
  expected_serious_flaws: number | null;
  expected_critical_flaws: number | null;
  /** The issues that people have on resources of the same types. */
  expected: number | null;
  /** The artifact's own issues on those resources. */
  observed: number | null;
  /** Resources that were examined, and of whose type the reference has enough. */
  matched_resources: number | null;
}

export interface Checkable extends Observable {
  format: string | null;
  cloud: string | null;
  components: Component[];
}

export interface Expectation {
  of(artifact: Checkable): Expected;
  refusal?: string;
}

const UNKNOWN: Expected = {
  expected_serious_flaws: null,
  expected_critical_flaws: null,
  expected: null,
  observed: null,
  matched_resources: null,
};

/** What a reference has per kind and per resource type, by exactly these tools. */
export function expectationFrom(study: string | undefined, name: string, tools: Tool[]): Expectation {
  if (tools.length === 0) return { of: () => UNKNOWN, refusal: "no scanner ran" };
  const scanners = tools.map((tool) => tool.name);
  const dataset = loadDataset(openStudy(study ?? PACKAGE_ROOT), { scanners, housekeeping: true });
  if (!dataset.references.includes(name))
    throw new InputError(
      `--reference: there is no "${name}". The study has: ${dataset.references.join(", ") || "none"}.`,
    );
  const reference = ofReference(dataset, name);
  const shared = sharedScanners(dataset, reference);
  const other = tools.find((tool) => !shared.includes(tool.name) || dataset.rules[tool.name] !== rulesOf(tool));
  if (other) {
    const remedy = "install the pinned version with `setup`, or leave it out with --scanner";
    return {
      of: () => UNKNOWN,
      refusal: `${name} was not scanned with this ${other.name} (${other.version}); ${remedy}`,
    };
  }
  const issueRates = ratesOf(observeAll(reference, { scanners }).flatMap(typeShares));
  const flawRates = ratesOf(observeAll(reference, { scanners, scope: "serious" }).flatMap(BY_KIND.shares));
  const criticalRates = ratesOf(observeAll(reference, { scanners, scope: "critical" }).flatMap(BY_KIND.shares));
  return {
    of(artifact: Checkable): Expected {
      const observation = observe(artifact, { scanners });
      if (!observation) return UNKNOWN;
      const byType = compared(typeShares(observation), issueRates);
      const components = kindShares(artifact, componentStates(observation), () => true);
      return {
        expected_serious_flaws: compared(components, flawRates)?.expected ?? null,
        expected_critical_flaws: compared(components, criticalRates)?.expected ?? null,
        expected: byType?.expected ?? null,
        observed: byType?.observed ?? null,
        matched_resources: byType?.exposure ?? null,
      };
    },
  };
}

/** The count per unit of exposure, in each cell of which the reference has enough. */
function ratesOf(reference: Share[]): Map<string, number> {
  const rates = new Map<string, number>();
  for (const [cell, shares] of groupBy(reference, (share) => share.cell)) {
    const exposure = sum(shares.map((share) => share.exposure));
    if (exposure >= MIN_REFERENCE) rates.set(cell, sum(shares.map(({ count }) => count)) / exposure);
  }
  return rates;
}

function compared(
  shares: Share[],
  rates: Map<string, number>,
): { observed: number; expected: number; exposure: number } | undefined {
  const matched = shares.flatMap((share) => {
    const rate = rates.get(share.cell);
    return rate === undefined ? [] : [{ ...share, rate }];
  });
  if (matched.length === 0) return undefined;
  return {
    observed: sum(matched.map(({ count }) => count)),
    expected: sum(matched.map(({ exposure, rate }) => exposure * rate)),
    exposure: sum(matched.map(({ exposure }) => exposure)),
  };
}
