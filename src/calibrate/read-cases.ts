import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { distinct, groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf } from "../base/files.ts";
import { readJson, readJsonLines } from "../base/json.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import { readArtifact } from "../formats/read-artifact.ts";
import { keyword } from "../study/names.ts";
import { assertDistinct, innerPath, nameList, type Row, type Truth, type Unit } from "./truth.ts";

const goldenCase = z
  .object({
    id: z.union([z.string().trim().min(1), z.number()]).nullish(),
    path: innerPath,
    code: z.string().transform((code) => code.replace(/\r\n?/g, "\n")),
    label: keyword(z.enum(["vulnerable", "warning", "safe"])),
    categories: nameList,
    cwe: nameList,
    group: z.union([z.string().trim(), z.number().transform(String)]).nullish(),
  })
  .refine(({ label, categories, cwe }) => label === "safe" || categories.length + cwe.length > 0, {
    path: ["categories"],
    error: "name the class that a detector should report",
  });

type Case = Unit & Pick<Row, "label" | "classes" | "cwes" | "group" | "safe_from_all"> & { twins: string };

function truthOf(cases: Case[], secrets: string[]): Truth {
  const related = groupBy(cases, ({ twins }) => twins);
  const isFamily = (members: Case[]): boolean => new Set(members.map(({ label }) => label === "safe")).size === 2;
  const families = new Set([...related].filter(([, members]) => isFamily(members)).map(([name]) => name));
  return {
    kind: "cases",
    units: cases.map(({ id, files, folder }) => ({ id, files, folder })),
    rows: cases.map(({ id, label, classes, cwes, group, twins, safe_from_all }) => {
      const family = families.has(twins) ? twins : null;
      return {
        id,
        unit: id,
        file: null,
        lines: null,
        label,
        classes,
        cwes,
        group,
        family,
        ...(safe_from_all && { safe_from_all }),
      };
    }),
    secrets,
  };
}

/** Files in the form of axyr's `golden.jsonl`. */
export function readGolden(files: string[]): Truth {
  const controls = new Set(catalogue().controls.map(({ id }) => id));
  // A template that meets one control nearly always breaks others, so axyr's rule would count true findings as false.
  const isOfControl = (classes: string[]): boolean => classes.length > 0 && classes.every((one) => controls.has(one));
  const cases = files.flatMap((file) =>
    readJsonLines(file, goldenCase).map(({ line, value: { id, path, code, label, categories, cwe, group } }) => ({
      id: String(id ?? (files.length > 1 ? `${basename(file, ".jsonl")}-${line}` : line)),
      where: `${file}:${line}`,
      files: [{ path, text: code }],
      label,
      classes: categories,
      cwes: cwe,
      group: group || "(none)",
      twins: path,
      safe_from_all: (label === "safe" && !isOfControl(categories)) || undefined,
    })),
  );
  assertDistinct(cases);
  // Our own cases are built from `.twins` files, which hold the labels too and are installed beside them.
  const beside = distinct(files.map((file) => dirname(file))).flatMap((folder) =>
    entriesOf(folder, "file").map((name) => join(folder, name)),
  );
  return truthOf(cases, [...files, ...beside.filter((file) => file.endsWith(".twins"))]);
}

const generatedCase = z.object({ has_violation: z.boolean(), canonical_controls: nameList, pair_id: z.string() });
const outsideCases = z.object({
  cases: z.array(z.object({ control: z.string(), expected: z.string(), canonical_controls: nameList })),
});

/** A checkout of IaCSecBench (mchittineni/iacsecbench). Its metadata lists more cases than it holds. */
export function readIacSecBench(root: string): Truth {
  const caseIn = (folder: string, id: string, isVulnerable: boolean, classes: string[]): Omit<Case, "group"> => {
    const label = isVulnerable ? "vulnerable" : "safe";
    return { id, folder, files: readArtifact(folder), label, classes, cwes: [], twins: id };
  };
  const internal = join(root, "benchmark", "internal", "cases");
  const generated = entriesOf(internal, "folder").map((id) => {
    const { has_violation, canonical_controls, pair_id } = readJson(join(internal, id, "metadata.json"), generatedCase);
    return { ...caseIn(join(internal, id), id, has_violation, canonical_controls), group: "internal", twins: pair_id };
  });
  const external = join(root, "benchmark", "external", "cis_examples");
  const examples = entriesOf(join(external, "aws"), "folder").map((name) => {
    const file = join(external, "metadata.json");
    const entry = readJson(file, outsideCases).cases.find(({ control }) =>
      name.startsWith(`cis_${control.replaceAll(".", "_")}_`),
    );
    if (!entry) throw new InputError(`${file}: no label for the folder ${name}. Add one, or remove the folder.`);
    const folder = join(external, "aws", name);
    const id = `cis_examples__${name}`;
    return { ...caseIn(folder, id, entry.expected === "VIOLATION", entry.canonical_controls), group: "external" };
  });
  const secrets = ["benchmark", "results"].map((name) => join(root, name));
  return { ...truthOf([...generated, ...examples], secrets), ruleMap: join(root, "evaluation", "control_map.json") };
}
