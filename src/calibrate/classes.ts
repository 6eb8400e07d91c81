import { z } from "zod";
import { distinct, groupBy, itemAt, lastOf } from "../base/collections.ts";
import { columnKey } from "../base/csv.ts";
import { readJson } from "../base/json.ts";
import { catalogue } from "../catalogue/catalogue.ts";
import { SCANNER_NAMES } from "../scan/scanner.ts";
import type { Finding } from "./detector.ts";
import { nameList, type Row } from "./truth.ts";

/** Pairs of a rule's id and a class. */
type RuleMap = [string, string][];

const byTool = z
  .object({ tools: z.record(z.string(), nameList) })
  .transform(({ tools }) => Object.values(tools).flat());
const byClass = z.record(z.string(), z.union([z.array(z.string()), byTool], "give a list of rule ids"));

/** `{class: [rule, …]}`, or IaCSecBench's `{controls: {class: {tools: {tool: [rule, …]}}}}`. */
export function readRuleMap(file: string): RuleMap {
  const isNested = "controls" in readJson(file, z.record(z.string(), z.unknown()));
  const map = isNested ? readJson(file, z.object({ controls: byClass })).controls : readJson(file, byClass);
  return Object.entries(map).flatMap(([name, rules]) => rules.map((rule): [string, string] => [rule, name]));
}

export interface Classifier {
  /** A finding's classes, in the truth's spelling where it has them. */
  classesOf(finding: Finding): string[];
  agrees(finding: Finding, row: Row): boolean;
}

function cweOf(name: string): string[] {
  const [, number] = /\bcwe[-_ :]?0*(\d+)/i.exec(name) ?? [];
  return number ? [`CWE-${number}`] : [];
}

function cached<K, V extends object>(compute: (key: K) => V, keyOf: (key: K) => unknown): (key: K) => V {
  const known = new Map<unknown, V>();
  return (key) => {
    const id = keyOf(key);
    const value = known.get(id) ?? compute(key);
    known.set(id, value);
    return value;
  };
}

/** A CWE decides only for a finding or row with no class, since unrelated controls share their CWE. */
export function classifier(rows: Row[], ruleMap: RuleMap): Classifier {
  const mapped = groupBy(ruleMap, ([rule]) => columnKey(rule));
  const controls = catalogue().controls.map(({ id }) => id);
  const spellings = new Map([...controls, ...rows.flatMap((row) => row.classes)].map((one) => [columnKey(one), one]));
  const byCatalogue = (name: string): string[] =>
    SCANNER_NAMES.map((scanner) =>
      catalogue().controlOf(scanner, { rule_id: name.replace(/^AVD-/, ""), severity: null }),
    )
      .filter(({ category }) => category !== "unmapped")
      .map(({ id }) => id);
  const readFinding = cached(
    ({ names }: Finding) => {
      const byMap = names.flatMap((name) => mapped.get(columnKey(name)) ?? []).map(([, name]) => name);
      // Semgrep puts the folder of a local rule before its id.
      const bareId = lastOf(itemAt(names, 0).split("."));
      const own = [...names, bareId].flatMap((name) => spellings.get(columnKey(name)) ?? []);
      const classes = distinct([...byMap, ...(own.length > 0 ? own : names.flatMap(byCatalogue))]);
      return { classes, keys: classes.map(columnKey), cwes: names.flatMap(cweOf) };
    },
    ({ names }) => names.join("\n"),
  );
  const readRow = cached(
    ({ classes, cwes }: Row) => ({
      keys: classes.map(columnKey),
      cwes: cwes.flatMap((cwe) => cweOf(/^\d+$/.test(cwe) ? `CWE-${cwe}` : cwe)),
    }),
    (row) => row,
  );
  return {
    classesOf: (finding) => readFinding(finding).classes,
    agrees(finding, row) {
      const found = readFinding(finding);
      const wanted = readRow(row);
      if (wanted.keys.length + wanted.cwes.length === 0) return true;
      const by = found.keys.length > 0 && wanted.keys.length > 0 ? "keys" : "cwes";
      return found[by].some((name) => wanted[by].includes(name));
    },
  };
}
