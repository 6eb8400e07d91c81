import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../base/errors.ts";
import { print } from "../base/terminal.ts";
import { withClaim } from "../study/claim.ts";
import { openStudy } from "../study/study.ts";
import { EXIT, repeated, studyOption } from "./options.ts";

export function addFetchCommand(program: Command): void {
  program
    .command("fetch")
    .description("restore the human sources from their pinned commits, or download the published dataset")
    .argument("[sources...]", "only these")
    .addOption(studyOption)
    .option(
      "--from <location>",
      "NAME=URL, NAME=PATH of a clone or copy, or a folder that holds them by name",
      repeated,
    )
    .option("--dataset", "download GenIaC-SecBench from Hugging Face into a new --study folder, or finish doing so")
    .option("--revision <name>", "the dataset's branch, tag or commit (default: main)")
    .action(async (names, { study, from, dataset, revision }) => {
      if (dataset && (names.length > 0 || from))
        throw new InputError("--dataset takes no sources and no --from. Name its folder with --study.");
      if (dataset) return download(study, revision);
      if (revision) throw new InputError("--revision goes with --dataset. Human sources have pinned commits.");
      const opened = openStudy(study);
      const { fetchSources } = await import("../human/fetch-sources.ts");
      const failed = await withClaim(opened, "writer", () => fetchSources(opened, { names, from }));
      print(failed.length === 0 ? "The sources are in place." : `Not restored: ${failed.join(", ")}.`);
      if (failed.length > 0) process.exitCode = EXIT.workRemains;
    });
}

async function download(folder: string, revision: string | undefined): Promise<void> {
  const { fetchDataset } = await import("../published/fetch-dataset.ts");
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const done = await fetchDataset(folder, { revision, hubUrl: HF_ENDPOINT || undefined, accessToken: HF_TOKEN });
  if (done) print(`${folder} holds ${done.dataset} at ${done.revision}. Next: iac-secbench --study ${folder}`);
  else {
    print("The download is not complete. The same command resumes it.");
    process.exitCode = EXIT.workRemains;
  }
}
