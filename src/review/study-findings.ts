import { datasetOf, type Measured } from "../analyze/dataset.ts";
import { isScannedBy } from "../analyze/sides.ts";
import { InputError } from "../base/errors.ts";
import { notify } from "../base/terminal.ts";
import { type Database, withDatabase } from "../database/database.ts";
import { scannerSet } from "../database/scanner-sets.ts";
import { parseArtifact } from "../formats/parse.ts";
import { structural } from "../measure/structural.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { ruleTitles } from "../study/rule-titles.ts";
import type { Study } from "../study/study.ts";
import { blindCode } from "./blind-code.ts";
import type { Candidate } from "./finding-sheet.ts";

interface IssueRow {
  artifact: number;
  artifact_id: string;
  origin: Measured["origin"];
  path: string;
  resource: string;
  control: string;
  title: string;
  category: string;
}

/** The issues that a ratio counts, of all models and of one reference. */
export async function studyFindings(study: Study, reference?: string): Promise<Candidate[]> {
  const readers = new Map((await structural(study)).map(({ artifact, files }) => [artifact.artifact_id, files]));
  const issues = await withDatabase(study, {}, async (database) => {
    const ids = await database.sql.all<{ artifact_id: string }>(
      "SELECT artifact_id FROM measured.artifacts ORDER BY artifact",
    );
    const isHere = ids.map(({ artifact_id }) => readers.get(artifact_id) !== undefined);
    const { scanners, shown } = await blindSides(study, database, isHere, reference);
    const all = scannerSet(scanners);
    const rows = await database.sql.all<IssueRow>(`
      SELECT artifact, issues.artifact_id, origin, path, resource, control, title, issues.category
      FROM measured.issues JOIN measured.artifacts USING (artifact) JOIN measured.broken_controls USING (control_index)
      WHERE all_of(issues.examined_by, ${all}) AND reported_by & ${all} > 0 AND NOT requested
      ORDER BY origin = 'human', issues.rowid`);
    return rows.filter(({ artifact }) => shown.has(artifact));
  });
  const titles = ruleTitles(study);
  return issues.map(({ artifact_id, origin, path, resource, control, title, category }) => ({
    id: `${artifact_id} ${resource} ${control}`,
    group: origin,
    class: category,
    async show() {
      const parsed = await parseArtifact(readers.get(artifact_id)?.() ?? []);
      if (parsed.status !== "ok") throw new InputError(`${path}: changed just now. Run the command again.`);
      const claim = category === "unmapped" ? (titles[control] ?? title) : title;
      return { claim: `Fails the check "${claim}"`, ...(await blindCode(parsed.template, resource)) };
    },
  }));
}

/** Cuts both sides down to the scanners, formats and clouds that they share. What only one has would give it away. */
async function blindSides(
  study: Study,
  database: Database,
  isHere: boolean[],
  reference: string | undefined,
): Promise<{ scanners: ScannerName[]; shown: Set<number> }> {
  const dataset = await datasetOf(database, study.config.seed);
  const scanned = dataset.artifacts.filter(({ scanned_by }) => scanned_by > 0);
  const present = scanned.filter(({ index }) => isHere[index]);
  const models = present.filter(({ origin }) => origin === "model");
  const references = dataset.references.filter((name) => present.some((one) => one.references.includes(name)));
  const name = reference ?? references[0];
  if (models.length === 0 || name === undefined) {
    const lacking = models.length === 0 ? "no model's" : "no human";
    const remedy = "Bring them in with `import`, `fetch` or --phase generate, and run --phase scan.";
    throw new InputError(`${study.root}: ${lacking} templates are both here and scanned. ${remedy}`);
  }
  if (!references.includes(name))
    throw new InputError(`--reference: "${name}" has no scanned templates here. Choose from ${references.join(", ")}.`);
  const people = present.filter((one) => one.references.includes(name));
  const scanners = dataset.scanners.filter((scanner) =>
    [models, people].every((side) => side.some(isScannedBy([scanner]))),
  );
  const sides = [models, people].map((side) => side.filter(isScannedBy(scanners)));
  const platformOf = ({ format, cloud }: Measured): string => `${format} ${cloud}`;
  const platforms = sides.map((side) => new Set(side.map(platformOf)));
  const shared = sides.flat().filter((artifact) => platforms.every((side) => side.has(platformOf(artifact))));
  if (shared.length === 0)
    throw new InputError(`The models and "${name}" share no scanned format and cloud. Name another --reference.`);
  const all = scanned.filter((one) => one.origin === "model" || one.references.includes(name));
  notify(`review: ${shared.length} of ${all.length} scanned artifacts of the models and "${name}" can be shown blind.`);
  return { scanners, shown: new Set(shared.map(({ index }) => index)) };
}
