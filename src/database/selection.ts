// Which of a study's stored rows count, and each artifact joined with them.
import { sortedBy } from "../base/collections.ts";
import { lacksDetails, withoutDetails } from "../scan/details.ts";
import type { ScanResult } from "../scan/scan-result.ts";
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { readLock } from "../study/lock.ts";
import type { Study } from "../study/study.ts";
import { ARTIFACTS, type Artifact, SCANS, type Scan, STORED_RULES, VERDICTS, type Verdict } from "../study/tables.ts";

export interface Selection {
  scanners?: ScannerName[];
  models?: string[];
  /** Use the reports that came with a download, even where the study has scanned again. */
  preferStored?: boolean;
  /** Replaces the study's setting. */
  housekeeping?: boolean;
}

/** What a database holds, in short. */
export interface Contents {
  /** The scanners that have scanned the models' code, or people's where there are no models. */
  scanners: ScannerName[];
  /** The rules that count, per scanner. */
  rules: Partial<Record<ScannerName, string>>;
  /** Labels, sorted. */
  models: string[];
  /** `answers`, `baseline`, `paper` and the user's own, where they have artifacts. */
  references: string[];
  /** Controls that some prompt asks to break. */
  requestable: string[];
  /** False if housekeeping issues were dropped. */
  housekeeping: boolean;
  /** Does the study have reports that came with a download, whether or not they count? */
  hasStored: boolean;
  /** False if some scan lacks the details of its findings. Then no scan keeps them. */
  hasDetails: boolean;
}

/** An artifact with the scans that count. */
export interface ScannedArtifact {
  artifact: Artifact;
  scans: Partial<Record<ScannerName, ScanResult & { rules: string; stated_resources?: number }>>;
  /** Scanners that have scanned it only with other rules than the study's. */
  otherRules: ScannerName[];
  verdict?: Verdict;
}

interface Joined {
  artifact: Artifact;
  /** Of its present content, whatever the rules. */
  scans: Scan[];
  verdict?: Verdict;
}

/** The tables are sorted by artifact, so one pass over each joins them. */
async function* joined({ root }: Study, { models }: Selection): AsyncIterable<Joined> {
  const scansOf = follower(SCANS.stream(root));
  const verdictsOf = follower(VERDICTS.stream(root));
  for await (const artifact of ARTIFACTS.stream(root)) {
    const isCurrent = ({ content }: { content: string | null }): boolean => content === artifact.content;
    const scans = (await scansOf(artifact.artifact_id)).filter(isCurrent);
    const verdict = (await verdictsOf(artifact.artifact_id)).findLast(isCurrent);
    if (artifact.origin === "human" || (models?.includes(artifact.author) ?? true)) yield { artifact, scans, verdict };
  }
}

/** Returns a function that gives the rows of one artifact after another, for ids in ascending order. */
function follower<Row extends { artifact_id: string }>(rows: AsyncIterator<Row>): (id: string) => Promise<Row[]> {
  let next: IteratorResult<Row> | undefined;
  return async (id) => {
    const found: Row[] = [];
    next ??= await rows.next();
    while (!next.done && next.value.artifact_id <= id) {
      if (next.value.artifact_id === id) found.push(next.value);
      next = await rows.next();
    }
    return found;
  };
}

/** What is known of one scanner's scans with one set of rules. */
interface RulesInUse {
  scanner: ScannerName;
  rules: string;
  origins: Set<Artifact["origin"]>;
  lacksDetails: boolean;
}

export async function contentsOf(study: Study, selection: Selection): Promise<Contents> {
  const models = new Set<string>();
  const references = new Set<string>();
  const requestable = new Set<string>();
  const inUse: RulesInUse[] = [];
  for await (const { artifact, scans } of joined(study, selection)) {
    if (artifact.origin === "model") models.add(artifact.author);
    for (const name of artifact.references) references.add(name);
    for (const control of artifact.breaks) requestable.add(control);
    for (const scan of scans) {
      const { scanner, rules } = scan;
      let use = inUse.find((one) => one.scanner === scanner && one.rules === rules);
      if (!use) {
        use = { scanner, rules, origins: new Set(), lacksDetails: false };
        inUse.push(use);
      }
      use.origins.add(artifact.origin);
      use.lacksDetails ||= lacksDetails(scan);
    }
  }
  const onSubjects = inUse.filter(({ origins }) => models.size === 0 || origins.has("model"));
  const rules = rulesThatCount(study, selection, onSubjects);
  return {
    scanners: SCANNER_NAMES.filter((name) => rules[name]),
    rules,
    models: [...models].sort(),
    references: sortedBy(references, (name) => `${["answers", "baseline", "paper"].includes(name) ? 0 : 1}${name}`),
    requestable: [...requestable],
    housekeeping: selection.housekeeping ?? study.config.housekeeping,
    hasStored: inUse.some((use) => use.rules === STORED_RULES),
    hasDetails: !inUse.some((use) => use.lacksDetails && use.rules === rules[use.scanner]),
  };
}

/** Those of the study's lock or, without any scan by them, the reports that came with a download. */
function rulesThatCount({ root, config }: Study, selection: Selection, inUse: RulesInUse[]): Contents["rules"] {
  const lock = readLock(root);
  const chosen: Contents["rules"] = {};
  for (const name of selection.scanners ?? config.scanners ?? SCANNER_NAMES) {
    const present = inUse.filter(({ scanner }) => scanner === name).map(({ rules }) => rules);
    const locked = lock.scanners[name]?.rules ?? present.find((rules) => rules !== STORED_RULES);
    const preferred = selection.preferStored ? [STORED_RULES, locked] : [locked, STORED_RULES];
    chosen[name] = preferred.find((rules) => rules && present.includes(rules));
  }
  return chosen;
}

/** In the order of their ids. */
export async function* scannedArtifacts(
  study: Study,
  selection: Selection,
  { rules, hasDetails }: Contents,
): AsyncIterable<ScannedArtifact> {
  for await (const { artifact, scans, verdict } of joined(study, selection)) {
    const counted: ScannedArtifact["scans"] = {};
    for (const scan of scans)
      if (scan.rules === rules[scan.scanner]) counted[scan.scanner] = hasDetails ? scan : withoutDetails(scan);
    const otherRules = scans.map(({ scanner }) => scanner).filter((name) => !counted[name]);
    yield { artifact, scans: counted, otherRules, verdict };
  }
}
