import { itemAt, lookUp } from "../base/collections.ts";
import type { Candidate } from "../review/finding-sheet.ts";
import type { Classifier } from "./classes.ts";
import type { Joined } from "./join.ts";
import type { Staging } from "./stage.ts";

const LINES_AROUND = 3;

/** A detector's findings that no truth covers, once each, for raters who see the code as the detector did. */
export function candidatesOf(
  group: string,
  uncovered: Joined["uncovered"],
  stagings: Staging[],
  classes: Classifier,
): Candidate[] {
  const byUnit = new Map(stagings.map((one) => [one.unit.id, one]));
  const candidates = uncovered.map(({ unit, finding }): Candidate => {
    const { file, lines, names, message } = finding;
    const name = classes.classesOf(finding)[0] ?? itemAt(names, 0);
    const show: Candidate["show"] = async () => {
      const { staged, paths } = lookUp(byUnit, unit);
      const own = staged.files.find(({ path }) => paths.get(path) === file);
      const [first, last] = lines ? [Math.max(0, lines[0] - 1 - LINES_AROUND), lines[1] + LINES_AROUND] : [];
      const numbered = own?.text.split("\n").map((text, at) => `${at + 1}| ${text}`);
      return {
        claim: `${name}${own ? ` in ${own.path}` : ""}${lines ? `, line ${lines[0]}` : ""}: ${message}`,
        code: numbered?.slice(first, last).join("\n") ?? "(the code as a whole)",
        context: staged.files.map(({ path, text }) => `==> ${path} <==\n${text}`).join("\n"),
      };
    };
    return { id: `${unit} ${file}:${lines?.[0]} ${names[0]}`, group, class: name, show };
  });
  return [...new Map(candidates.map((one) => [one.id, one])).values()];
}
