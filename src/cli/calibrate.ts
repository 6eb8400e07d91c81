import { type Command, Option } from "@commander-js/extra-typings";
import { notify, print } from "../base/terminal.ts";
import { EXIT, jobsOption, positiveInteger, repeated, scannerOption, studyOption } from "./options.ts";

const DETECTORS = `
Detectors:
  checkov, trivy, kics       one scanner
  union, vote                what any scanner reports, or at least two
  semgrep[:RULES]            Semgrep, with a file or folder of rules
  model:LABEL                a model of study.yaml, or a preset
  hybrid:LABEL[+DETECTOR]    the model triages a detector's findings (default: union)
  command:COMMAND            prints SARIF, or writes it to $SARIF_FILE
  agent:COMMAND              the same, and gets its task on stdin`;

export function addCalibrateCommand(program: Command): void {
  const stageOption = new Option("--stage <dir>", "only write the code as a detector would see it");
  program
    .command("calibrate")
    .description("score detectors against labelled truth")
    .requiredOption("--truth <path>", "cases (.jsonl), span truth (.json), or a folder of either")
    .option("--sources <dir>", "the code of span truth (default: a folder beside it, of the same name)")
    .option("--detector <detector>", "a detector to run; may be repeated", repeated)
    .option("--findings <paths...>", "stored SARIF or scanner reports, or folders of them")
    .option("--rule-map <file>", "JSON that lists the rules of each class")
    .option("--repeat <k>", "runs of each detector", positiveInteger)
    .option("--json", "print JSON")
    .option("--history <file>", "add the scores to this file, and show the earlier ones")
    .option("--sheet <name>", "write a review sheet of findings that no label covers")
    .option("--size <n>", "rows of that sheet (default: 100)", positiveInteger)
    .option("--no-hide", "leave telling comments and names in the code")
    .addOption(stageOption.conflicts(["detector", "findings"]))
    .option("--mount <path>", "let a command read this; may be repeated", repeated)
    .option("--env <name>", "give a command this variable; may be repeated", repeated)
    .option("--network", "let a command use the network")
    .option("--timeout <seconds>", "the limit for each call of a command or Semgrep (default: 1800)", positiveInteger)
    .option("--keep <dir>", "keep a command's reports, to score again with --findings")
    .addOption(scannerOption)
    .addOption(studyOption)
    .addOption(jobsOption)
    .addHelpText("after", DETECTORS)
    .action(async ({ stage, json, ...options }) => {
      const { calibrate, stageTruth } = await import("../calibrate/calibrate.ts");
      if (stage) return print(`${await stageTruth(options, stage)} folders are in ${stage}.`);
      const result = await calibrate(options);
      print(json ? JSON.stringify(result, null, 2) : (await import("../calibrate/text.ts")).calibrationText(result));
      for (const [at, { detector, runs, failed_runs }] of [result, ...result.others].entries()) {
        const failures = runs.flatMap((run) => run.failures);
        const isStored = at >= (options.detector?.length ?? 0);
        const fault = failures.find(({ state }) => state === "unparsable" || state === "crashed");
        const example = fault ?? failures[0];
        if (example) notify(`${detector}: verdicts missing: ${failures.length}. ${example.reason}`);
        if (fault || failed_runs > 0) process.exitCode = isStored ? EXIT.badInput : EXIT.workRemains;
      }
    });
}
