import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { checked, InputError } from "../base/errors.ts";
import { isFolder, writeAtomic } from "../base/files.ts";
import { findArtifacts, readArtifact } from "../formats/read-artifact.ts";
import { adoptBaseline } from "../measure/adopt-baseline.ts";
import { humanNames, modelLabels } from "../study/authors.ts";
import { safeName } from "../study/names.ts";
import { readSources, writeSources } from "../study/sources.ts";
import type { Study } from "../study/study.ts";

/** Copies the templates of a tree into the study, as a source and a reference called `name`. Returns their number. */
export function importCorpus(study: Study, name: string, folder: string): number {
  checked(safeName, name, () => "--corpus");
  if (!isFolder(folder)) throw new InputError(`${folder}: not a folder. Name the top of a repository.`);
  const found = findArtifacts(folder).map((path) => ({ path, files: readArtifact(path) }));
  if (found.length === 0)
    throw new InputError(`${folder}: no Terraform, CloudFormation, ARM or Kubernetes in this tree.`);
  adoptBaseline(study);
  const sources = readSources(study.root);
  const target = join(study.root, "human_reference", name);
  const labels = [...modelLabels(study)].map((label) => label.toLowerCase());
  if (humanNames(study).has(name.toLowerCase()) || labels.includes(name.toLowerCase()) || existsSync(target)) {
    throw new InputError(
      `--corpus: the name "${name}" is taken. Choose another, or remove it with \`iac-secbench forget ${name}\`.`,
    );
  }
  const units = found.map(({ path, files }) => {
    const unit = relative(folder, path).replaceAll(sep, "/") || ".";
    const isModule = isFolder(path);
    for (const file of files) writeAtomic(isModule ? join(target, unit, file.path) : join(target, unit), file.text);
    return unit;
  });
  writeSources(study.root, [...sources, { name, references: [name], units }]);
  return units.length;
}
