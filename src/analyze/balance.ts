import { groupBy, sortedBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { type Dataset, type Measured, sharedScanners } from "./dataset.ts";
import { modelSides, observedIn, referenceSides } from "./sides.ts";
import { STRATUM_EDGES, stratumOf } from "./standardise.ts";
import type { BALANCE, RowOf } from "./tables.ts";

function sizeOf({ resources }: Measured): string {
  const stratum = stratumOf(resources!.length);
  const [from, to] = [(STRATUM_EDGES[stratum - 1] ?? 0) + 1, STRATUM_EDGES[stratum]];
  return resources!.length === 0 ? "0" : to === undefined ? `${from}+` : from === to ? `${to}` : `${from} to ${to}`;
}

const VARIABLES: Record<string, (artifact: Measured) => string> = {
  all: () => "all",
  format: ({ format }) => format!,
  cloud: ({ cloud }) => cloud!,
  size: sizeOf,
};

/** What each side's scored artifacts are made of, which shows how far the matching has to stretch. */
export function balance(dataset: Dataset): RowOf<typeof BALANCE>[] {
  return [...modelSides(dataset), ...referenceSides(dataset)].flatMap(({ name, artifacts }) => {
    const origin = artifacts[0]?.origin ?? "model";
    const scanners = origin === "model" ? dataset.scanners : sharedScanners(dataset, artifacts);
    const seen = observedIn(dataset, artifacts, { scanners });
    return Object.entries(VARIABLES).flatMap(([variable, levelOf]) =>
      sortedBy(
        groupBy(seen, ({ artifact }) => levelOf(artifact)),
        ([level]) => (variable === "size" ? Number.parseInt(level, 10) : level),
      ).map(([level, own]) => {
        const [resources, issues] = [
          sum(own.map((one) => one.resources.length)),
          sum(own.map((one) => one.issues.length)),
        ];
        const counts = { artifacts: own.length, share: own.length / seen.length, resources, issues };
        return {
          subject: name,
          origin,
          variable,
          level,
          ...counts,
          density: resources > 0 ? issues / resources : null,
          scanners: scanners.join("+"),
        };
      }),
    );
  });
}
