import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import { distinct, lastOf, lookUp } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { readText, writeAtomic } from "../base/files.ts";
import { withScratch } from "../base/process.ts";
import { progress } from "../base/terminal.ts";
import { masked, sandboxed, type UserCommand } from "../tools/user-command.ts";
import { type Detector, type Report, type Staged, type Verdict, writeStaged } from "./detector.ts";
import { placer } from "./place.ts";
import { agentPrompt } from "./prompts.ts";
import { readReport } from "./report.ts";

const OUTPUT = "/out/report.sarif";

/** Runs once in each case or target, so it never sees a twin. Given `classes`, it is an agent, with a task on stdin. */
export async function commandDetector(
  name: string,
  user: UserCommand,
  { classes, jobs, keep }: { classes?: string[]; jobs: number; keep?: string },
): Promise<Detector> {
  const launch = await sandboxed(user);
  const examine = (one: Staged, repeat: number, reports: Report[]): Promise<Verdict> =>
    withScratch(async (scratch) => {
      writeStaged(scratch, [one]);
      mkdirSync(join(scratch, "out"));
      const { exitCode, timedOut, stdout, stderr } = await launch({
        folders: { [`/${one.id}`]: join(scratch, one.id), "/out": join(scratch, "out") },
        input: classes && agentPrompt(classes, OUTPUT),
        env: { SARIF_FILE: OUTPUT },
      });
      const lastLine = lastOf(stderr.trim().split("\n"));
      const ending = `exit code ${exitCode}: ${lastLine.slice(0, 300)}`;
      const crash: Verdict = {
        state: "crashed",
        reason: timedOut ? `no result within ${user.timeoutSeconds} s` : ending,
      };
      if (exitCode !== 0 && exitCode !== 1) return crash;
      try {
        const file = join(scratch, OUTPUT);
        // A link would be followed outside the sandbox.
        const text = lstatSync(file, { throwIfNoEntry: false })?.isFile() ? masked(readText(file), user.env) : stdout;
        const save = (): void => void (keep && writeAtomic(join(keep, `run-${repeat}`, `${one.id}.sarif`), text));
        if (exitCode === 0) save();
        const report = readReport(text, "its report");
        // Scanners exit with 1 when they find something.
        if (exitCode === 1 && report.findings.length === 0) return crash;
        save();
        reports.push(report);
        const site = { id: one.id, folders: [one.id], paths: new Map(one.files.map(({ path }) => [path, path])) };
        return lookUp(placer([site])(report.findings, "its report"), one.id);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return exitCode === 0 ? { state: "unparsable", reason: error.message } : crash;
      }
    });
  return {
    name,
    async run(staged, repeat) {
      const reports: Report[] = [];
      const tick = progress(`command, run ${repeat}`, staged.length);
      const verdicts = await new PQueue({ concurrency: jobs }).addAll(
        staged.map((one) => async () => [one.id, await examine(one, repeat, reports).finally(tick)] as const),
      );
      const versions = distinct(reports.flatMap(({ version }) => version ?? [])).sort();
      return { version: versions.join(", ") || null, verdicts: new Map(verdicts), cost: null };
    },
  };
}
