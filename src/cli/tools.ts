import { type Command, Option } from "@commander-js/extra-typings";
import { aligned, notify, print } from "../base/terminal.ts";
import type { Availability } from "../scan/find-tools.ts";
import { SCANNER_NAMES } from "../scan/scanner.ts";
import { RUNNERS, sandboxProgram } from "../tools/confine.ts";
import { installOptional, type OptionalTool, stateOf, type ToolState } from "../tools/optional-tool.ts";
import { EXIT, scannerOption } from "./options.ts";

export function addToolCommands(program: Command): void {
  program
    .command("setup")
    .description("install the pinned scanners into the user cache, and self-test them")
    .addOption(scannerOption)
    .addOption(new Option("--runner <kind>", "how to run them (default: natively if possible)").choices(RUNNERS))
    .option("--all", "also install the validators, Terraform providers and Semgrep (several gigabytes)")
    .option("--json", "print JSON")
    .action(async ({ scanner, runner, all, json }) => {
      const { installTool } = await import("../scan/install-tools.ts");
      const optional = all ? await optionalTools() : [];
      const [found, others] = await Promise.all([
        Promise.all((scanner ?? SCANNER_NAMES).map((name) => installTool(name, runner))),
        Promise.all(optional.map(installOptional)),
      ]);
      await show(found, others, json);
      const missing = found.filter((one) => "problem" in one).length;
      if (missing === found.length || (scanner && missing > 0) || others.some(({ ok }) => !ok))
        process.exitCode = EXIT.badInput;
    });

  program
    .command("doctor")
    .description("show which scanners and validators are ready")
    .option("--json", "print JSON")
    .action(async ({ json }) => {
      const { findTool } = await import("../scan/find-tools.ts");
      const others = (await optionalTools()).map(stateOf);
      await show(await Promise.all(SCANNER_NAMES.map(findTool)), others, json);
    });
}

async function optionalTools(): Promise<OptionalTool[]> {
  const { INSTALLABLE, validatorTool } = await import("../validate/install-validators.ts");
  const { semgrep } = await import("../calibrate/semgrep.ts");
  const { kustomize } = await import("../tasks/behaviour/kustomize.ts");
  return [...INSTALLABLE.map(validatorTool), semgrep, kustomize];
}

async function show(found: Availability[], others: ToolState[], json: boolean | undefined): Promise<void> {
  const scanners = found.map((one) => {
    const tool = "tool" in one ? one.tool : one.refused;
    const where = { command: tool?.runner === "native" ? tool.command : null, image: tool?.image };
    return {
      name: one.name,
      version: tool?.version ?? null,
      runner: tool?.runner ?? null,
      ...where,
      ok: "tool" in one,
      problem: "problem" in one ? one.problem : undefined,
    };
  });
  const rows = [...scanners, ...others.map((row) => ({ ...row, image: undefined }))];
  if (json) print(JSON.stringify(rows, null, 2));
  else
    print(
      aligned(
        rows.map((row) => [
          row.name,
          row.ok ? "ok" : "not ready",
          row.version ?? "",
          row.runner ?? "",
          row.image ?? row.command ?? "",
        ]),
      ),
    );
  for (const { name, problem } of rows)
    if (problem) notify(`${name}: ${problem}${problem === "not installed" ? ". Run `iac-secbench setup`." : ""}`);
  if (rows.some(({ runner }) => runner === "native") && !(await sandboxProgram())) {
    notify(
      "Native tools run without a sandbox here. On Linux, install bubblewrap; elsewhere, use `setup --runner docker`.",
    );
  }
}
