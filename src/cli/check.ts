import { type Command, InvalidArgumentError } from "@commander-js/extra-typings";
import { writeJson } from "../base/json.ts";
import { notify, print } from "../base/terminal.ts";
import { SCANNER_NAMES } from "../scan/scanner.ts";
import { EXIT, jobsOption, listOf, repeated } from "./options.ts";

function ratio(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give a number such as 1.2.");
  return Number(text);
}

export function addCheckCommand(program: Command): void {
  program
    .command("check")
    .description("measure any templates against the human baseline")
    .argument("<paths...>", "each a file or a Terraform module's folder")
    .option("--scanner <names>", "scanners, separated by commas, or none", listOf([...SCANNER_NAMES, "none"] as const))
    .option("--recursive", "search each path for artifacts")
    .option("--exclude <path>", "leave out this file or folder; may be repeated", repeated)
    .option("--json", "print JSON")
    .option("--sarif <file>", "also write SARIF 2.1.0")
    .option(
      "--fail-above <ratio>",
      "exit with 1 if the ratio of serious flaws, critical flaws or all issues to people's is higher, or the scan is incomplete",
      ratio,
    )
    .option("--study <dir>", "compare with this study's human code (default: the shipped study's)")
    .option("--reference <name>", "the reference to compare with", "baseline")
    .addOption(jobsOption)
    .action(async (paths, { scanner, json, sarif, failAbove, ...options }) => {
      const { check } = await import("../check/check.ts");
      const report = await check(paths, { ...options, scanners: scanner?.filter((name) => name !== "none") });
      if (sarif) writeJson(sarif, (await import("../check/sarif.ts")).sarifOf(report));
      const failure = failAbove !== undefined && (await import("../check/total.ts")).gateFailure(report, failAbove);
      print(json ? JSON.stringify(report.artifacts, null, 2) : (await import("../check/text.ts")).checkText(report));
      if (report.interrupted > 0) process.exitCode = EXIT.workRemains;
      if (failure) process.exitCode = EXIT.gateFailed;
      if (failAbove !== undefined) notify(failure ? `The gate fails: ${failure}.` : "The gate passes.");
    });
}
