import { type Command, InvalidArgumentError } from "@commander-js/extra-typings";
import { InputError } from "../base/errors.ts";
import { print } from "../base/terminal.ts";
import { withClaim } from "../study/claim.ts";
import { comparisonText } from "./comparison-text.ts";
import { EXIT, scannerOption, studyOption } from "./options.ts";

function decimal(isAllowed: (value: number) => boolean, remedy: string): (text: string) => number {
  return (text) => {
    if (!/^\d*\.?\d+$/.test(text) || !isAllowed(Number(text))) throw new InvalidArgumentError(remedy);
    return Number(text);
  };
}

export function addCompareCommands(program: Command): void {
  program
    .command("compare")
    .description("two models head to head, on the scenarios that both answered")
    .argument("<a>", "the model in question, such as the new one")
    .argument("<b>", "the model to compare it with, or answers")
    .addOption(studyOption)
    .addOption(scannerOption)
    .option(
      "--fail-above <ratio>",
      "exit 1 unless the data are complete, the 95% interval of A's serious flaws over B's ends at or below this, and A's pass rate is not clearly lower",
      decimal((value) => value > 0, "Give a ratio above 0, such as 1.2."),
    )
    .option(
      "--allow-unscored <share>",
      "let the gate pass with this share of replies that have no whole count (default: none)",
      decimal((value) => value < 1, "Give a share below 1, such as 0.05."),
    )
    .option("--json", "print JSON")
    .action(async (a, b, { study: folder, scanner, failAbove: limit, allowUnscored, json }) => {
      if (allowUnscored !== undefined && limit === undefined)
        throw new InputError("--allow-unscored needs --fail-above.");
      const { openStudy } = await import("../study/study.ts");
      const { compareInStudy } = await import("../analyze/compare.ts");
      const { gateFailures } = await import("../analyze/gate.ts");
      const { ensureCurrent } = await import("../measure/current.ts");
      const study = openStudy(folder);
      // Replies may have changed since they were measured, and their old scans must not pass a gate.
      await withClaim(study, "reader", () => ensureCurrent(study));
      const result = await compareInStudy(study, a, b, scanner);
      const required = scanner ?? study.config.scanners ?? [];
      const failures =
        limit === undefined ? undefined : gateFailures(result, { limit, allowUnscored: allowUnscored ?? 0, required });
      const gate = failures && { limit, passed: failures.length === 0, failures };
      if (json) print(JSON.stringify({ ...result, gate }, null, 2));
      else
        print(
          [
            comparisonText(result),
            ...(gate ? [`Gate ${gate.passed ? "passed." : "failed:"}`, ...gate.failures.map((one) => `- ${one}`)] : []),
          ].join("\n"),
        );
      if (gate && !gate.passed) process.exitCode = EXIT.gateFailed;
    });
}
