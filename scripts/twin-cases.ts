// Turns calibration/twins/*.twins into cases. docs/twins.md describes the notation.
import { join } from "node:path";
import { entriesOf, hashOf, PACKAGE_ROOT, readText } from "../src/base/files.ts";
import type { Label } from "../src/calibrate/truth.ts";
import { catalogue } from "../src/catalogue/catalogue.ts";
import type { Format } from "../src/formats/template.ts";

export const TWINS = join(PACKAGE_ROOT, "calibration", "twins");
export const GOLDEN = join(TWINS, "golden.jsonl");

const FILE_NAMES: Record<Format, string> = {
  terraform: "main.tf",
  cloudformation: "template.yaml",
  kubernetes: "manifest.yaml",
  arm: "azuredeploy.json",
};
const CASE = /^(vulnerable|warning|safe) (plain|default|indirect|disguised|logic|housekeeping): (.+)$/;

interface TwinCase {
  /** The family's name, a slash, and the case's number in it. */
  id: string;
  path: string;
  code: string;
  stack: Format;
  label: Label;
  categories: [string];
  cwe: string | null;
  group: string;
  rationale: string;
}

/** The index after a line, all that is nested in it, and its closing bracket. */
function endOfBlock(lines: string[], start: number): number {
  const depth = (at: number): number => lines[at]?.search(/\S/) ?? -1;
  let end = start + 1;
  while (depth(end) > depth(start)) end++;
  return depth(end) === depth(start) && /^\s*[}\]]/.test(lines[end]) ? end + 1 : end;
}

export function edited(template: string[], edits: string[], where: string): string[] {
  const lines = [...template];
  let cursor: { at: number; indent: string } | undefined;
  for (const edit of edits) {
    const [sign, text] = [edit.slice(0, 2), edit.slice(2)];
    if (sign === "> ") lines.push(text);
    else if (sign === "+ " && cursor) lines.splice(cursor.at++, 0, cursor.indent + text);
    else if (sign === "- " || sign === "= ") {
      const [start, ...more] = [...lines.keys()].filter((at) => lines[at].trimStart().startsWith(text));
      if (start === undefined || more.length > 0) throw new Error(`${where}: "${text}" must start exactly one line.`);
      const end = endOfBlock(lines, start);
      cursor = { at: sign === "- " ? start : end, indent: /^ */.exec(lines[start])[0] };
      if (sign === "- ") lines.splice(start, end - start);
    } else throw new Error(`${where}: cannot apply "${edit}".`);
  }
  return lines;
}

/** A section's first line, then its other lines. */
function linesOf(section: string): [string, ...string[]] {
  return section.trimEnd().split("\n") as [string];
}

function casesOf(stack: Format, template: string[], family: string): TwinCase[] {
  const [[head, ...common], ...variants] = family.split(/^(?=[a-z])/m).map(linesOf) as [[string], ...[string][]];
  const [name, id] = head.split(" ") as [string, string];
  const control = catalogue().controls.find((one) => one.id === id);
  if (!control) throw new Error(`${name}: the catalogue has no control ${id}.`);
  return variants.map(([title, ...edits], index) => {
    const [, label, group, rationale] = CASE.exec(title) ?? [];
    if (!rationale) throw new Error(`${name}: expected "label group: rationale", found "${title}".`);
    return {
      id: `${name}/${index + 1}`,
      // Detectors see the path, and the family's name would tell them what to look for.
      path: `${hashOf(name).slice(0, 8)}/${FILE_NAMES[stack]}`,
      code: `${edited(template, [...common, ...edits], name).join("\n")}\n`,
      stack,
      label: label as Label,
      categories: [id],
      cwe: control.cwe,
      group: group,
      rationale,
    };
  });
}

export function twinCases(): TwinCase[] {
  const files = entriesOf(TWINS, "file").filter((name) => name.endsWith(".twins"));
  const templates = files.flatMap((name) =>
    readText(join(TWINS, name))
      .split(/^template /m)
      .slice(1),
  );
  return templates.flatMap((section) => {
    const [first, ...families] = section.split(/^family /m);
    const [stack, ...template] = linesOf(first);
    return families.flatMap((family) => casesOf(stack as Format, template, family));
  });
}

export function goldenText(cases: TwinCase[]): string {
  return cases.map((one) => `${JSON.stringify(one)}\n`).join("");
}
