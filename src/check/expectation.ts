// Sets checked artifacts beside a reference's code, by the tallies and the estimator of a study.
import { datasetOf, type Measured } from "../analyze/dataset.ts";
import { byKind } from "../analyze/flaws.ts";
import { referenceSides, scannersOf } from "../analyze/sides.ts";
import { byType, type Matching, matched, total } from "../analyze/standardise.ts";
import { flawsOf, sharesByType } from "../analyze/tallies.ts";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { PACKAGE_ROOT } from "../base/files.ts";
import { type Database, withDatabase, withDatabaseOf } from "../database/database.ts";
import type { Contents, ScannedArtifact } from "../database/selection.ts";
import { rulesOf } from "../scan/scan-all.ts";
import type { ScannerName, Tool } from "../scan/scanner.ts";
import { expectedCount } from "../stats/expected-count.ts";
import { openStudy } from "../study/study.ts";
import { cacheFolder } from "../tools/installers.ts";

/** One artifact beside people's code. A field is null where it is not known, or nothing can be compared. */
export interface Expected {
  /** At most one for each component and category. */
  serious_flaws: number | null;
  /** The serious flaws that people have on components of the same kinds. */
  expected_serious_flaws: number | null;
  /** The same for critical flaws alone. */
  critical_flaws: number | null;
  expected_critical_flaws: number | null;
  /** The issues that people have on resources of the same types. */
  expected: number | null;
  /** The artifact's own issues on those resources. */
  observed: number | null;
  /** Resources that were examined, and of whose type the reference has enough. */
  matched_resources: number | null;
}

export interface Expectation {
  /** Gives a result for each artifact, in order. */
  of(artifacts: ScannedArtifact[]): Promise<Expected[]>;
  /** Why nothing can be compared. */
  refusal?: string;
}

export const UNKNOWN: Expected = {
  serious_flaws: null,
  expected_serious_flaws: null,
  critical_flaws: null,
  expected_critical_flaws: null,
  expected: null,
  observed: null,
  matched_resources: null,
};

/** Some artifacts, with their tallies for each ratio. */
interface Tallied {
  artifacts: Measured[];
  types: Matching;
  serious: Matching;
  critical: Matching;
}

async function tallied(database: Database, artifacts: Measured[], scanners: ScannerName[]): Promise<Tallied> {
  return {
    artifacts,
    types: byType(await sharesByType(database, { scanners })),
    serious: byKind(await flawsOf(database, { scanners, scope: "serious" })),
    critical: byKind(await flawsOf(database, { scanners, scope: "critical" })),
  };
}

/** What a reference has per kind and per resource type, by exactly these tools. */
export async function expectationFrom(folder: string | undefined, name: string, tools: Tool[]): Promise<Expectation> {
  if (tools.length === 0) return { of: async (artifacts) => artifacts.map(() => UNKNOWN), refusal: "no scanner ran" };
  const scanners = tools.map((tool) => tool.name);
  // A check writes nothing into the study, so its database goes to the user's cache.
  const study = { ...openStudy(folder ?? PACKAGE_ROOT), store: cacheFolder() };
  return withDatabase(study, { scanners, housekeeping: true }, async (database) => {
    const dataset = await datasetOf(database, study.config.seed);
    const side = referenceSides(dataset).find((one) => one.name === name);
    if (!side) {
      const known = dataset.references.join(", ") || "none";
      throw new InputError(`--reference: there is no "${name}". The study has: ${known}.`);
    }
    const shared = scannersOf(dataset, side);
    const other = tools.find((tool) => !shared.includes(tool.name) || dataset.rules[tool.name] !== rulesOf(tool));
    const remedy = "install the pinned version with `setup`, or leave it out with --scanner";
    const reference = await tallied(database, other ? [] : side.artifacts, scanners);
    return {
      of: (artifacts) => expected(artifacts, scanners, reference),
      refusal: other && `${name} was not scanned with this ${other.name} (${other.version}); ${remedy}`,
    };
  });
}

function expected(artifacts: ScannedArtifact[], scanners: ScannerName[], reference: Tallied): Promise<Expected[]> {
  const contents: Contents = {
    scanners,
    rules: {},
    models: [],
    references: [],
    requestable: [],
    housekeeping: true,
    hasStored: false,
    hasDetails: true,
  };
  return withDatabaseOf(contents, artifacts, async (database) => {
    const own = await tallied(database, (await datasetOf(database, 0)).artifacts, scanners);
    const onTypes = compared(own, reference, "types");
    const serious = compared(own, reference, "serious");
    const critical = compared(own, reference, "critical");
    return own.artifacts.map((artifact) => ({
      serious_flaws: countOf(own.serious, artifact),
      expected_serious_flaws: serious.get(artifact)?.expected ?? null,
      critical_flaws: countOf(own.critical, artifact),
      expected_critical_flaws: critical.get(artifact)?.expected ?? null,
      expected: onTypes.get(artifact)?.expected ?? null,
      observed: onTypes.get(artifact)?.observed ?? null,
      matched_resources: onTypes.get(artifact)?.exposure ?? null,
    }));
  });
}

function countOf({ isScanned, sharesOf }: Matching, artifact: Measured): number | null {
  return isScanned(artifact) ? total(sharesOf(artifact), "count") : null;
}

/** The sums of a ratio, for each artifact that has a match. */
function compared(
  own: Tallied,
  reference: Tallied,
  by: "types" | "serious" | "critical",
): Map<Measured, { observed: number; expected: number; exposure: number }> {
  const checked = new Set(own.artifacts);
  const matching: Matching = {
    ...own[by],
    sharesOf: (artifact) => (checked.has(artifact) ? own : reference)[by].sharesOf(artifact),
  };
  const tallies = matched(matching, own.artifacts, reference.artifacts);
  const expectedIn = expectedCount(tallies.reference);
  return new Map(
    [...groupBy(tallies.subject, ({ artifact }) => artifact)].map(([artifact, some]) => [
      artifact,
      { observed: total(some, "count"), expected: expectedIn(some), exposure: total(some, "exposure") },
    ]),
  );
}
