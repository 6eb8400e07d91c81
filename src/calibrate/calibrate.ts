import { existsSync, readdirSync } from "node:fs";
import { itemAt } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { notify } from "../base/terminal.ts";
import { writeFindingSheet } from "../review/finding-sheet.ts";
import { withClaim } from "../study/claim.ts";
import { studyAt } from "../study/study.ts";
import { type Assessment, assess } from "./assess.ts";
import { chooseDetector, type DetectorOptions } from "./choose-detector.ts";
import { classifier, readRuleMap } from "./classes.ts";
import { type Detector, type Run, writeStaged } from "./detector.ts";
import { type HistoryEntry, readHistory, record } from "./history.ts";
import { type PairedTest, pairedTests } from "./paired.ts";
import { readTruth, versionOf } from "./read-truth.ts";
import { runStaged, type Staging, stage } from "./stage.ts";
import { storedRuns } from "./stored-runs.ts";
import type { Label, Truth } from "./truth.ts";
import { candidatesOf } from "./uncovered.ts";

interface CalibrateOptions extends DetectorOptions {
  truth: string;
  /** The folder of the targets of span truth. */
  sources?: string;
  detector?: string[];
  /** Stored reports, or folders of them. */
  findings?: string[];
  ruleMap?: string;
  /** Runs of each detector. Default: 1. */
  repeat?: number;
  /** Hide telling comments and names. Default: true. */
  hide?: boolean;
  /** Holds the models, their stored replies and the review sheets. Default: the working folder. */
  study?: string;
  /** A file that collects scores. */
  history?: string;
  /** The name of a review sheet to write, of findings that no truth covers. */
  sheet?: string;
  size?: number;
}

/** The first detector's scores stand at the top, and the rest under `others`. */
export interface Calibration extends Assessment {
  truth: { kind: Truth["kind"]; version: string } & Record<Label, number>;
  others: Assessment[];
  paired: PairedTest[];
  history?: HistoryEntry[];
}

export async function calibrate(options: CalibrateOptions): Promise<Calibration> {
  const { detector: specs = [], findings = [], repeat = 1, hide = true } = options;
  if (specs.length + findings.length === 0) throw new InputError("Give --detector or --findings.");
  if (specs.length === 0 && repeat > 1)
    throw new InputError("Stored findings cannot be repeated. Give a file per run.");
  if (options.keep && specs.length > 1)
    throw new InputError("--keep holds the reports of one detector. Give only one.");
  if (options.keep) assertEmpty(options.keep);
  const truth = readTruth(options.truth, options.sources);
  const ruleMap = options.ruleMap ?? truth.ruleMap;
  const classes = classifier(truth.rows, ruleMap ? readRuleMap(ruleMap) : []);
  const study = studyAt(options.study ?? ".");
  // Every fault of the input shows before the first costly run.
  if (options.history) readHistory(options.history);
  const stored = findings.length > 0 ? await storedRuns(truth, findings) : [];
  const stagings = specs.length > 0 || options.sheet ? await stage(truth.units, hide) : [];
  const detectors: Detector[] = [];
  for (const spec of specs) detectors.push(await chooseDetector(spec, truth, study, options));

  const detect = (): ReturnType<typeof runAll> => runAll(detectors, stagings, repeat);
  const live = await (detectors.some(({ asksModel }) => asksModel) ? withClaim(study, "writer", detect) : detect());
  const all = [...live, ...stored];
  const results = all.map(({ name, runs }, at) => {
    const result = assess(truth, name, runs, classes);
    if (result.assessment.tp === 0 && result.assessment.any_class?.tp)
      notify(`${name}: no finding has its case's class. If its rules go by other names, give --rule-map.`);
    const isShared = at >= live.length && all.filter((other) => other.name === name).length > 1;
    return { ...result, name: isShared ? `${name} ${result.assessment.version}` : name };
  });

  const version = versionOf(truth);
  const scores = results.map(({ assessment }, at) => ({ ...assessment, hidden: at < live.length ? hide : null }));
  const history = options.history ? record(options.history, version, scores) : undefined;
  if (options.sheet) {
    const candidates = results.flatMap(({ name, uncovered }) => candidatesOf(name, uncovered, stagings, classes));
    const written = candidates.length > 0 && (await writeFindingSheet(study, options.sheet, candidates, options.size));
    notify(written ? `${written.rows} findings to review are in ${written.sheet}.` : "No finding is left to review.");
  }
  const count = (label: Label): number => truth.rows.filter((row) => row.label === label).length;
  const counts = { vulnerable: count("vulnerable"), safe: count("safe"), warning: count("warning") };
  const assessments = results.map(({ assessment }) => assessment);
  return {
    truth: { kind: truth.kind, version, ...counts },
    ...itemAt(assessments, 0),
    others: assessments.slice(1),
    paired: pairedTests(results),
    history,
  };
}

async function runAll(detectors: Detector[], stagings: Staging[], repeat: number) {
  const live: { name: string; runs: Run[] }[] = [];
  for (const detector of detectors) {
    const runs: Run[] = [];
    for (let count = 1; count <= repeat; count++) runs.push(await runStaged(detector, stagings, count));
    live.push({ name: detector.name, runs });
  }
  return live;
}

/** Writes what a detector would see, for a tool that must run elsewhere. Returns the number of folders. */
export async function stageTruth({ truth, sources, hide = true }: CalibrateOptions, folder: string): Promise<number> {
  assertEmpty(folder);
  const stagings = await stage(readTruth(truth, sources).units, hide);
  writeStaged(
    folder,
    stagings.map(({ staged }) => staged),
  );
  return stagings.length;
}

function assertEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new InputError(`${folder}: not empty. Name a new folder.`);
}
