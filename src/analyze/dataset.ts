import { distinct, groupBy, sortedBy } from "../base/collections.ts";
import { type Component, componentsOf } from "../catalogue/components.ts";
import { type Issue, issuesOf, type Scans } from "../catalogue/issues.ts";
import { kindOf } from "../catalogue/kinds.ts";
import { lacksDetails, withEvenDetails } from "../scan/details.ts";
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { readLock } from "../study/lock.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, type Artifact, SCANS, type Scan, STORED_RULES, VERDICTS, type Verdict } from "../study/tables.ts";
import { isInScope } from "./scopes.ts";

/** An artifact with the scans that count, and the issues that they add up to. */
export interface Measured extends Artifact {
  scans: Partial<Record<ScannerName, Scan>>;
  issues: Issue[];
  components: Component[];
  /** The kinds that its scenario requires. Absent where there are no requirements. */
  required_kinds?: string[];
  verdict?: Verdict;
  /** False also for an attempt with no code that parses. Null when no validator has decided. */
  valid: boolean | null;
  /** Does it meet the scenario's requirements? Null where they are unknown. */
  complete: boolean | null;
  /** Every scan of its content, whatever the rules. */
  allScans: Scan[];
}

/** All that the statistics and the report know of a study. It comes from the measurement tables alone. */
export interface Dataset {
  artifacts: Measured[];
  /** The scanners that have scanned the models' code, or people's where there are no models. */
  scanners: ScannerName[];
  /** The rules that count, per scanner. */
  rules: Partial<Record<ScannerName, string>>;
  /** Labels, sorted. */
  models: string[];
  /** `answers`, `baseline`, `paper` and the user's own, where they have artifacts. */
  references: string[];
  seed: number;
  /** False if housekeeping issues were dropped. */
  housekeeping: boolean;
  /** Some scans lack the details of their findings, so no details are used. */
  dropsDetails: boolean;
}

export interface Selection {
  scanners?: ScannerName[];
  models?: string[];
  /** Use the reports that came with a download, even where the study has scanned again. */
  preferStored?: boolean;
  /** Replaces the study's setting. */
  housekeeping?: boolean;
}

export function loadDataset({ root, config }: Study, selection: Selection = {}): Dataset {
  const housekeeping = selection.housekeeping ?? config.housekeeping;
  const chosen = ARTIFACTS.read(root).filter(
    ({ origin, author }) => origin === "human" || (selection.models?.includes(author) ?? true),
  );
  const byArtifact = groupBy(SCANS.read(root), ({ artifact_id }) => artifact_id);
  const current = (artifact: Artifact): Scan[] =>
    (byArtifact.get(artifact.artifact_id) ?? []).filter(({ content }) => content === artifact.content);
  const models = distinct(chosen.filter(({ origin }) => origin === "model").map(({ author }) => author)).sort();
  const subjectScans = chosen.filter(({ origin }) => origin === "model" || models.length === 0).flatMap(current);
  const lock = readLock(root);
  const verdicts = new Map(
    VERDICTS.read(root).map((verdict) => [`${verdict.artifact_id} ${verdict.content}`, verdict]),
  );
  const rules: Dataset["rules"] = {};
  for (const name of selection.scanners ?? config.scanners ?? SCANNER_NAMES) {
    const present = distinct(subjectScans.filter(({ scanner }) => scanner === name).map((scan) => scan.rules));
    const locked = lock.scanners[name]?.rules ?? present.find((one) => one !== STORED_RULES);
    const preferred = selection.preferStored ? [STORED_RULES, locked] : [locked, STORED_RULES];
    rules[name] = preferred.find((one) => one && present.includes(one));
  }
  const comparable = chosen.flatMap(current).filter((scan) => scan.rules === rules[scan.scanner]);
  const counted = groupBy(withEvenDetails(comparable), ({ artifact_id }) => artifact_id);
  // A study has up to millions of issues, and only a few lists of the scanners that report one.
  const lists = new Map<string, ScannerName[]>();
  const listOf = (names: ScannerName[]): ScannerName[] =>
    lists.get(names.join()) ?? lists.set(names.join(), names).get(names.join())!;
  const artifacts = sortedBy(chosen, ({ artifact_id }) => artifact_id).map((artifact): Measured => {
    const allScans = current(artifact);
    const scans = Object.fromEntries((counted.get(artifact.artifact_id) ?? []).map((scan) => [scan.scanner, scan]));
    const verdict = verdicts.get(`${artifact.artifact_id} ${artifact.content}`);
    const required_kinds = artifact.required_types && distinct(artifact.required_types.map(kindOf));
    const known = { ...artifact, allScans, scans, verdict, required_kinds };
    if (artifact.status !== "ok") {
      const outcome = artifact.status === "missing" ? null : false;
      return { ...known, issues: [], components: [], valid: outcome, complete: outcome };
    }
    const valid = verdict && verdict.status !== "unchecked" ? verdict.status === "valid" : null;
    const complete = artifact.unmet ? artifact.unmet.length === 0 : null;
    const found = issuesOf(artifact.resources!, scans as Scans);
    for (const issue of found) issue.scanners = listOf(issue.scanners);
    const issues = housekeeping ? found : found.filter(({ control }) => isInScope("security", control));
    return { ...known, issues, components: componentsOf(artifact.resources ?? []), valid, complete };
  });
  const references = sortedBy(
    distinct(artifacts.flatMap((artifact) => artifact.references)),
    (name) => `${["answers", "baseline", "paper"].includes(name) ? 0 : 1}${name}`,
  );
  return {
    artifacts,
    scanners: SCANNER_NAMES.filter((name) => rules[name]),
    rules,
    models,
    references,
    seed: config.seed,
    housekeeping,
    dropsDetails: comparable.some(lacksDetails),
  };
}

export function ofModel({ artifacts }: Dataset, label: string): Measured[] {
  return artifacts.filter(({ origin, author }) => origin === "model" && author === label);
}

export function ofReference({ artifacts }: Dataset, name: string): Measured[] {
  return artifacts.filter(({ references }) => references.includes(name));
}

/** The scanners that have scanned this reference with the study's rules. Only they can enter a ratio against it. */
export function sharedScanners({ scanners }: Dataset, reference: Measured[]): ScannerName[] {
  return scanners.filter((name) => reference.some(({ scans }) => scans[name]?.findings));
}
