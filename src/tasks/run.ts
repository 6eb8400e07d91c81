import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import { groupBy, type NonEmpty, paired } from "../base/collections.ts";
import { hashOf, writeAtomic } from "../base/files.ts";
import { writeJson } from "../base/json.ts";
import { notify, progress } from "../base/terminal.ts";
import type { Study } from "../study/study.ts";
import { FILLS_FOLDER } from "./agent.ts";
import { ATTEMPTS, type Attempt, isUnfinished } from "./attempts.ts";
import { copyTest, type Hole, ownText } from "./hole.ts";
import { judgeFills } from "./judge-fills.ts";
import { type StaticJudge, staticJudge } from "./static-verdict.ts";
import { type Subject, type SubjectOptions, subjectsOf } from "./subjects.ts";
import { chosen, controlFault, type Entry, type Suite } from "./suite.ts";

interface RunOptions extends SubjectOptions {
  task?: string[];
  cycles?: number;
  detector?: string;
}

/** An attempt, with its task and who makes it. */
interface Planned {
  entry: Entry;
  subject: Subject;
  row: Attempt;
}

/** An attempt that gave something to judge. `text` is the whole target file. */
interface Filled {
  entry: Entry;
  row: Attempt;
  hole: Hole;
  text: string;
}

/** Gives a row the status of a harness failure, and tells the user why. */
type Fail = (row: Attempt, status: Attempt["status"], message: string) => void;

/** Makes the attempts that the study's table lacks, and returns all that were asked for. */
export async function runTasks(study: Study, suite: Suite, options: RunOptions = {}): Promise<Attempt[]> {
  const { tasks } = study.config;
  const cycles = options.cycles ?? tasks.cycles;
  const detector = options.detector ?? tasks.detector ?? (suite.kind === "iac" ? "union" : "none");
  const entries = chosen(suite.entries, ({ id }) => id, options.task);
  mkdirSync(join(study.root, FILLS_FOLDER), { recursive: true });
  const subjects = await subjectsOf(study, suite, options);
  const scan = detector === "none" ? undefined : await staticJudge(detector, suite, study, options.jobs);
  const settingsOf = (subject: Subject): string => hashOf([subject.settings, detector]);
  const rows = currentRows(study, suite, new Map(subjects.map((subject) => [subject.label, settingsOf(subject)])));
  const asked: Planned[] = [];
  // Cycles of one task follow each other, so that a server can reuse its work on the prompt.
  for (const entry of entries) {
    for (const subject of subjects) {
      for (let cycle = 1; cycle <= cycles; cycle++) {
        const blank = blankRow(suite, entry, subject, cycle, settingsOf(subject));
        const earlier = rows.get(blank.artifact_id);
        const row = earlier && !isUnfinished(earlier) ? earlier : blank;
        rows.set(row.artifact_id, row);
        asked.push({ entry, subject, row });
      }
    }
  }
  // Planned rows are saved first, so that a killed run does not pass for a smaller, whole one.
  const save = (): void => ATTEMPTS.write(study.root, [...rows.values()]);
  save();
  const open = asked.filter(({ row }) => isUnfinished(row));
  const tick = progress("attempts", open.length);
  // Our tasks are small and their tools slow to start. A.S.E's repositories fit in memory a few at a time.
  const batches = [...groupBy(open, ({ entry }) => suite.kind === "iac" || entry).values()];
  const concurrency = study.queue && open.length > 0 ? (options.jobs ?? (await study.queue.workers()).jobs) : 1;
  const finish = async (batch: Planned[]): Promise<void> => {
    // Copies keep another batch from saving rows that are half judged.
    const copies = batch.map((planned) => ({ ...planned, row: { ...planned.row } }));
    await runBatch(study, suite, copies, scan, tick);
    for (const [planned, { row }] of paired(batch, copies)) Object.assign(planned.row, row);
    save();
  };
  await new PQueue({ concurrency }).addAll(batches.map((batch) => () => finish(batch)));
  return asked.map(({ row }) => row);
}

function currentRows(study: Study, suite: Suite, settings: Map<string, string>): Map<string, Attempt> {
  const versions = new Map(suite.entries.map(({ id, version }) => [id, version]));
  const all = ATTEMPTS.read(study.root);
  const kept = all.filter(
    (row) =>
      row.suite !== suite.name ||
      (row.task_version === versions.get(row.task) && row.settings === (settings.get(row.subject) ?? row.settings)),
  );
  if (kept.length < all.length)
    notify(
      `${all.length - kept.length} attempts with other settings or tasks leave the table. Their answers stay stored.`,
    );
  return new Map(kept.map((row) => [row.artifact_id, row]));
}

function blankRow(suite: Suite, entry: Entry, subject: Subject, cycle: number, settings: string): Attempt {
  return {
    artifact_id: `${FILLS_FOLDER}/${suite.name}/${subject.label}/${entry.id}/cycle-${cycle}`,
    suite: suite.name,
    kind: suite.kind,
    subject: subject.label,
    mode: subject.mode,
    task: entry.id,
    cycle,
    cwe: entry.cwe,
    language: entry.language,
    family: entry.family,
    stratum: entry.stratum,
    settings,
    task_version: entry.version,
    status: "not_run",
    starts: null,
    functional: null,
    secure: null,
    static_status: "not_run",
    added: null,
    detector: null,
  };
}

/**
 * Opens tasks and judges their own code, before anybody is paid or blamed. Gives each one's hole, or the reason that
 * it cannot be used on this machine.
 */
async function controlled(study: Study, suite: Suite, entries: Entry[]): Promise<Map<Entry, Hole | string>> {
  const holes = new Map<Entry, Hole | string>();
  for (const entry of entries) {
    const hole = await entry.open().catch((error: Error) => error.message);
    holes.set(entry, typeof hole !== "string" && copyTest(hole)(hole.summary) ? "its summary holds the answer" : hole);
  }
  const own = [...holes].flatMap(([entry, hole]) => (typeof hole === "string" ? [] : { entry, text: ownText(hole) }));
  const verdicts = await judgeFills(study, suite, own, (verdict) => !controlFault(suite, verdict));
  for (const [{ entry }, verdict] of verdicts) {
    const fault = "failure" in verdict ? verdict.failure : controlFault(suite, verdict);
    if (fault) holes.set(entry, fault);
  }
  return holes;
}

async function runBatch(
  study: Study,
  suite: Suite,
  batch: Planned[],
  scan: StaticJudge | undefined,
  tick: () => void,
): Promise<void> {
  const told = new Set<string>();
  const fail: Fail = (row, status, message) => {
    row.status = status;
    // The asker has told of a model's failures.
    if (!told.has(message) && !(status === "no_answer" && row.mode === "model")) notify(message);
    told.add(message);
  };
  const byEntry = groupBy(batch, ({ entry }) => entry);
  const holes = await controlled(study, suite, [...byEntry.keys()]);
  const underWay = [...holes].flatMap(([entry, hole]) => {
    const bySubject = groupBy(byEntry.get(entry) ?? [], ({ subject }) => subject);
    return [...bySubject.values()].flatMap((cycles) => askForFills(study, cycles, hole, fail));
  });
  const ended = await Promise.all(underWay.map((fill) => fill.finally(tick)));
  const filled = ended.filter((fill) => fill !== undefined);
  await judgeBehaviour(study, suite, filled, fail);
  if (scan) await judgeStatically(study, scan, filled, fail);
}

function pathOf({ root }: Study, { artifact_id }: Attempt, name: string): string {
  return join(root, artifact_id, name);
}

/** Starts the cycles of one subject on one task. One that gives nothing to judge leaves the reason in its row. */
function askForFills(
  study: Study,
  cycles: NonEmpty<Planned>,
  hole: Hole | string,
  fail: Fail,
): Promise<Filled | undefined>[] {
  const [{ entry, subject, row: first }] = cycles;
  if (typeof hole === "string") {
    for (const { row } of cycles) fail(row, "task_failed", `${entry.id}: ${hole}`);
    return cycles.map(async () => undefined);
  }
  const { prompt, fill } = subject.pose(entry.id, hole);
  writeAtomic(pathOf(study, first, "../prompt.txt"), prompt);
  return cycles.map(async ({ row }) => {
    rmSync(pathOf(study, row, ""), { recursive: true, force: true });
    const result = await fill(row.cycle);
    if ("text" in result) return { entry, row, hole, text: result.text };
    if ("failure" in result) fail(row, "no_answer", result.failure);
    else row.status = result.status;
    return undefined;
  });
}

async function judgeBehaviour(study: Study, suite: Suite, filled: Filled[], fail: Fail): Promise<void> {
  for (const [{ row, hole, text }, verdict] of await judgeFills(study, suite, filled)) {
    writeAtomic(pathOf(study, row, `repo/${hole.path}`), text);
    writeJson(pathOf(study, row, "dynamic.json"), verdict);
    if ("failure" in verdict) {
      fail(row, "not_judged", `${row.task}: ${verdict.failure}`);
      continue;
    }
    row.status = "judged";
    row.starts = verdict.starts;
    row.functional = verdict.functional;
    row.secure = verdict.secure;
  }
}

async function judgeStatically(study: Study, scan: StaticJudge, filled: Filled[], fail: Fail): Promise<void> {
  // A scanner passes over a file that it cannot recognise, which would look clean.
  const started = filled.filter(({ row }) => row.starts);
  for (const [{ row }, verdict] of paired(started, await scan(started))) {
    writeJson(pathOf(study, row, "static.json"), verdict);
    if ("added" in verdict) {
      row.static_status = "ok";
      row.added = verdict.added;
      row.detector = verdict.detector;
    } else {
      row.static_status = verdict.state;
      if (verdict.state === "crashed") fail(row, "judged", `${row.task}: ${verdict.reason}`);
    }
  }
}
