import { groupBy, sortedBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import type { Dataset, Measured } from "./dataset.ts";
import { answerAll } from "./estimators.ts";
import { modelSides, referenceSides, scannersOf } from "./sides.ts";
import { STRATUM_EDGES, stratumOf } from "./standardise.ts";
import type { BALANCE, RowOf } from "./tables.ts";
import { totalsOf } from "./tallies.ts";

function sizeOf({ declared }: Measured): string {
  if (!declared) return "0";
  const stratum = stratumOf(declared);
  const from = 1 + Math.max(0, ...STRATUM_EDGES.slice(0, stratum));
  const to = STRATUM_EDGES[stratum];
  if (to === undefined) return `${from}+`;
  return from === to ? `${to}` : `${from} to ${to}`;
}

const VARIABLES: Record<string, (artifact: Measured) => string> = {
  all: () => "all",
  format: ({ format }) => String(format),
  cloud: ({ cloud }) => String(cloud),
  size: sizeOf,
};

/** What each side's scored artifacts are made of, which shows how far the matching has to stretch. */
export async function balance(dataset: Dataset): Promise<RowOf<typeof BALANCE>[]> {
  const requests = [
    ...modelSides(dataset).map((side) => ({ side, origin: "model", scanners: dataset.scanners })),
    ...referenceSides(dataset).map((side) => ({ side, origin: "human", scanners: scannersOf(dataset, side) })),
  ].map(({ side, origin, scanners }) => ({ side, origin, estimator: totalsOf, view: { scanners } }));
  const rows = await answerAll(dataset, requests, ({ side, origin, view }, withTotals) => {
    const scored = withTotals(side.artifacts);
    return Object.entries(VARIABLES).flatMap(([variable, levelOf]) => {
      const levels = groupBy(scored, ({ artifact }) => levelOf(artifact));
      return sortedBy(levels, ([level]) => (variable === "size" ? Number.parseInt(level, 10) : level)).map(
        ([level, own]) => {
          const resources = sum(own.map((one) => one.resources));
          const issues = sum(own.map((one) => one.issues));
          return {
            subject: side.name,
            origin,
            variable,
            level,
            artifacts: own.length,
            share: own.length / scored.length,
            resources,
            issues,
            density: resources > 0 ? issues / resources : null,
            scanners: view.scanners.join("+"),
          };
        },
      );
    });
  });
  return rows.flat();
}
