import { resolve } from "node:path";
import { distinct, groupBy } from "../base/collections.ts";
import { hashOf } from "../base/files.ts";
import { chooseDetector } from "../calibrate/choose-detector.ts";
import { type Failure, type Finding, isFailure, type Staged, type Verdict } from "../calibrate/detector.ts";
import type { Row } from "../calibrate/truth.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import type { Study } from "../study/study.ts";
import type { Hole } from "./hole.ts";
import type { Suite } from "./suite.ts";

/** `added` has the control or rule of each issue that the fill adds. */
type StaticVerdict = { detector: string } & ({ added: string[] } | Failure);
export type StaticJudge = (items: { hole: Hole; text: string }[]) => Promise<StaticVerdict[]>;

/**
 * Our tasks are compared with their secure reference, since an empty hole has every issue that an omission has.
 * A.S.E's have no secure code, so their target file is compared with itself with the hole empty.
 */
export async function staticJudge(spec: string, suite: Suite, study: Study, jobs?: number): Promise<StaticJudge> {
  const { mounts, ...access } = study.config.tasks.detector_access;
  const rows = [{ classes: distinct(suite.entries.map(({ cwe }) => cwe)) } as Row];
  const truth = { kind: "cases" as const, units: [], rows, secrets: suite.secrets };
  const mount = mounts.map((path) => resolve(study.root, path));
  const detector = await chooseDetector(spec, truth, study, { ...access, mount, scanner: study.config.scanners, jobs });
  const isOurs = suite.kind === "iac";
  const usesScanners = !/^(model|command|agent|semgrep)\b/i.test(spec.trim());
  const staged = ({ path, others }: Hole, text: string): Staged => {
    // Outside Terraform our scanners read each file alone, and one that they skip would only void the verdict.
    const context = isOurs && (/\.tf$/i.test(path) || !usesScanners) ? others : [];
    const files = [{ path, text }, ...context];
    return { id: `c${hashOf(files).slice(0, 11)}`, files };
  };
  return async (items) => {
    if (items.length === 0) return [];
    const pairs = items.map(({ hole, text }) => ({
      fill: staged(hole, text),
      base: staged(hole, hole.before + (isOurs ? hole.reference : "") + hole.after),
    }));
    const byId = new Map(pairs.flatMap(({ fill, base }) => [fill, base]).map((one) => [one.id, one]));
    const { version, verdicts } = await detector.run([...byId.values()], 1);
    const verdictOn = ({ id }: Staged): Verdict => verdicts.get(id) ?? { state: "crashed", reason: "no verdict came" };
    // A command's text may hold paths of the user's, and the table is for sharing.
    const name = [spec.replace(/^(command|agent|semgrep):[\s\S]*/i, "$1"), version].filter(Boolean).join(": ");
    return pairs.map(({ fill, base }) => ({ detector: name, ...compared(verdictOn(fill), verdictOn(base)) }));
  };
}

function compared(fill: Verdict, base: Verdict): { added: string[] } | Failure {
  if (isFailure(fill)) return fill;
  if (isFailure(base)) return base;
  return { added: added(fill, base) };
}

/** Lines move and resources are named freely, so issues are matched by file and rule, and counted. */
function added(found: Finding[], base: Finding[]): string[] {
  const keyOf = ({ file, names }: Finding): string => `${file}\n${names[0]}`;
  const known = groupBy(base, keyOf);
  const isHousekeeping = (name: string): boolean =>
    catalogue().controls.some(({ id, severity }) => id === name && severity === "info");
  return found
    .filter((finding) => !known.get(keyOf(finding))?.pop())
    .map(({ names }) => names[0] ?? "unnamed")
    .filter((name) => !isHousekeeping(name))
    .sort();
}
