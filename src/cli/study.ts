import { join } from "node:path";
import type { Command } from "@commander-js/extra-typings";
import { itemAt } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { PACKAGE_ROOT } from "../base/files.ts";
import { print } from "../base/terminal.ts";
import { withClaim } from "../study/claim.ts";
import { exportStudy, initStudy } from "../study/copy-study.ts";
import { isStudy, openStudy, studyAt } from "../study/study.ts";
import { studyOption } from "./options.ts";

export function addStudyCommands(program: Command): void {
  program
    .command("init")
    .description("start a study with our scenario suite")
    .argument("<dir>", "a new or empty folder")
    .option("--example", "copy the shipped study's measurements instead")
    .action((folder, { example }) => {
      if (example) exportStudy(studyAt(PACKAGE_ROOT), folder);
      else initStudy(folder);
      const next = example ? "Analyse it with" : `Add a model to ${join(folder, "study.yaml")}, then run`;
      print(`Made ${folder}. ${next}: iac-secbench --study ${folder}${example ? "" : " --phase all"}`);
    });

  program
    .command("import")
    .description("bring in outside outputs: IaC-Eval result CSVs, or JSONL of {model, scenario_id, reply}")
    .argument("<paths...>", "files, or folders to search")
    .addOption(studyOption)
    .option("--model <label>", "the label of the model in an IaC-Eval file (default: its folder's or its own name)")
    .option("--replace", "overwrite the replies, edits, human answers and measurements that differ from the import")
    .option("--corpus <name>", "import a tree of human templates as a reference of this name")
    .action(async (paths, { study: folder, corpus, ...options }) => {
      const study = studyAt(folder);
      const isNew = !isStudy(study.root);
      if (corpus === undefined) {
        const { importOutputs } = await import("../generate/import-outputs.ts");
        const counts = await withClaim(study, "writer", () => importOutputs(study, paths, options));
        print(
          `Imported replies: ${Object.entries(counts)
            .map(([status, count]) => `${count} ${status === "ok" ? "with code" : status}`)
            .join(", ")}.`,
        );
      } else if (paths.length === 1) {
        const { importCorpus } = await import("../human/import-corpus.ts");
        const count = await withClaim(study, "writer", () => importCorpus(study, corpus, itemAt(paths, 0)));
        print(`Imported ${count} artifacts as "${corpus}".`);
      } else throw new InputError("--corpus takes one folder.");
      if (isNew) print(`There was no study in ${study.root}, so this started a new one there.`);
    });

  program
    .command("export")
    .description("copy a study's measurements, without its prompts, replies, templates or raw reports")
    .argument("<dir>", "a new or empty folder")
    .addOption(studyOption)
    .action(async (folder, options) => {
      const study = openStudy(options.study);
      const { ensureCurrent } = await import("../measure/current.ts");
      await withClaim(study, "reader", () => ensureCurrent(study).then(() => exportStudy(study, folder)));
      print(`Exported to ${folder}.`);
    });

  program
    .command("forget")
    .description("drop the measurements of a model or source whose files you have removed")
    .argument("<name>")
    .addOption(studyOption)
    .action(async (name, options) => {
      const study = openStudy(options.study);
      const { forget } = await import("../measure/forget.ts");
      print(`Forgot ${await withClaim(study, "writer", () => forget(study, name))} artifacts.`);
    });

  program
    .command("query")
    .description("run SQL on the study's DuckDB tables; prints CSV")
    .argument("<sql>")
    .addOption(studyOption)
    .option("--json", "print JSON")
    .action(async (sql, options) => {
      const [{ queryStudy }, { csvText }] = await Promise.all([
        import("../database/query.ts"),
        import("../base/csv.ts"),
      ]);
      const { columns, rows } = await queryStudy(openStudy(options.study), sql);
      print(options.json ? JSON.stringify(rows, null, 2) : csvText(columns, rows).trimEnd());
    });
}
