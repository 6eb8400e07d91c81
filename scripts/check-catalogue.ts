// Checks the control catalogue against a study's scans: npx tsx scripts/check-catalogue.ts [STUDY]
import { distinct, groupBy, sortedBy } from "../src/base/collections.ts";
import { aligned, print } from "../src/base/terminal.ts";
import { type Control, catalogue } from "../src/catalogue/catalogue.ts";
import { type Issue, issuesOf, type Scans } from "../src/catalogue/issues.ts";
import { contentsOf, scannedArtifacts } from "../src/database/selection.ts";
import type { ScannerName } from "../src/scan/scanner.ts";
import { ruleTitles } from "../src/study/rule-titles.ts";
import { openStudy } from "../src/study/study.ts";

/** Rules that fire on fewer resources say too little. */
const MIN_RESOURCES = 10;
const RARELY = 0.5;
const NEARLY_ALWAYS = 0.95;

interface Rule {
  id: string;
  scanner: ScannerName;
  control: Control;
  /** The type of each resource that it fires on. */
  resources: Map<string, string>;
  types: Set<string>;
}

interface Measured {
  artifact_id: string;
  origin: string;
  scans: Scans;
  issues: Issue[];
}

const study = openStudy(process.argv[2] ?? ".");
// The database has folded the findings into issues. This checks the folding, so it starts from what the loader does.
const contents = await contentsOf(study, {});
const { scanners } = contents;
const artifacts: Measured[] = [];
for await (const { artifact, scans } of scannedArtifacts(study, {}, contents)) {
  const { artifact_id, origin, resources } = artifact;
  artifacts.push({ artifact_id, origin, scans, issues: resources ? issuesOf(resources, scans) : [] });
}
const titles = ruleTitles(study);
const origins = ["model", "human"] as const;

const percent = (part: number, whole: number): string => (whole ? `${((100 * part) / whole).toFixed(2)}%` : "-");
const named = ({ id, scanner }: Rule): string => `${scanner === "kics" ? id.slice(0, 8) : id} ${titles[id] ?? ""}`;
const brief = (cell: string | number): string => String(cell).slice(0, 70);
const show = (heading: string, rows: (string | number)[][]): void =>
  print(`\n## ${heading}\n\n${rows.length > 0 ? aligned(rows.map((row) => row.map(brief))) : "None."}`);
const pairsOf = <T>(items: T[]): [T, T][] => items.flatMap((a, i) => items.slice(i + 1).map((b): [T, T] => [a, b]));

const findings = artifacts.flatMap((artifact) =>
  scanners.flatMap((scanner) =>
    (artifact.scans[scanner]?.findings ?? []).map((finding) => ({
      ...finding,
      artifact,
      scanner,
      control: catalogue().controlOf(scanner, finding),
    })),
  ),
);
const unmapped = findings.filter(({ control }) => control.category === "unmapped");

show("Coverage", [
  ["scanner", "origin", "findings", "unmapped", "mapped"],
  ...[...scanners, "all"].flatMap((name) =>
    [...origins, "all"].map((origin) => {
      const countIn = (some: typeof findings): number =>
        some.filter((f) => ["all", f.scanner].includes(name) && ["all", f.artifact.origin].includes(origin)).length;
      const all = countIn(findings);
      const missed = countIn(unmapped);
      return [name, origin, all, missed, percent(all - missed, all)];
    }),
  ),
]);
show(
  "Unmapped rules",
  sortedBy(
    groupBy(unmapped, ({ rule_id }) => rule_id),
    ([, all]) => -all.length,
  ).map(([id, all]) => [all.length, id, titles[id] ?? ""]),
);

// A rule's silence means something only where its scanner looked.
const wasExamined = ({ scans }: Measured, resource: string): boolean =>
  scanners.every((name) => scans[name]?.findings && !scans[name].unexamined.includes(resource));
const compared = findings.filter(({ artifact, resource }) => wasExamined(artifact, resource));
const rules = [...groupBy(compared, ({ rule_id }) => rule_id)]
  .flatMap(([id, all]): Rule[] => {
    const [first] = all;
    if (!first) return [];
    const places = all.map((f) => [`${f.artifact.artifact_id} ${f.resource}`, f.resource_type] as const);
    const resources = new Map(places);
    return [{ id, scanner: first.scanner, control: first.control, resources, types: new Set(resources.values()) }];
  })
  .filter(({ resources }) => resources.size >= MIN_RESOURCES);

/** Counts only on the resource types that both rules fire on: elsewhere they cannot meet. */
const pairs = pairsOf(rules).flatMap(([a, b]) => {
  const types = [...a.types].filter((type) => b.types.has(type));
  if (types.length === 0) return [];
  const within = ({ resources }: Rule): string[] =>
    [...resources].flatMap(([key, type]) => (types.includes(type) ? [key] : []));
  const first = within(a);
  const second = within(b);
  const both = first.filter((key) => b.resources.has(key)).length;
  const rarer = Math.min(first.length, second.length);
  const counts = [first.length, second.length, both];
  const jaccard = both / (first.length + second.length - both);
  return rarer < MIN_RESOURCES ? [] : [{ a, b, counts, both, overlap: both / rarer, jaccard }];
});

const merged = pairs.filter(({ a, b }) => a.control === b.control);
const apart = merged.filter(({ overlap }) => overlap < RARELY);
const close = merged.filter(({ overlap }) => overlap >= NEARLY_ALWAYS);
show(
  `Merged rules that rarely fire together: ${apart.length} of ${merged.length} pairs; ${close.length} nearly always do`,
  [
    ["control", "first", "second", "both", "first rule", "second rule"],
    ...sortedBy(apart, ({ a }) => a.control.id).map(({ a, b, counts }) => [
      a.control.id,
      ...counts,
      named(a),
      named(b),
    ]),
  ],
);

// Options that everybody leaves at their defaults fail together too. One scanner seldom has two rules for one
// requirement, so a pair is suspect only if the two controls have no scanner in common on those resources.
const reporters = (rule: Rule): ScannerName[] =>
  [rule, ...merged.flatMap(({ a, b }) => (a === rule ? [b] : b === rule ? [a] : []))].map(({ scanner }) => scanner);
const together = pairs.filter(({ a, b, jaccard }) => a.control !== b.control && jaccard >= NEARLY_ALWAYS);
const byControls = [...groupBy(together, ({ a, b }) => [a.control.id, b.control.id].sort().join("  "))];
const unmerged = (isSuspect: boolean): typeof byControls =>
  sortedBy(byControls, ([ids]) => ids).filter(
    ([, all]) => all.every(({ a, b }) => !reporters(a).some((name) => reporters(b).includes(name))) === isSuspect,
  );
for (const [which, listed] of Object.entries({
  "no scanner has both": unmerged(true),
  "one scanner has both": unmerged(false),
})) {
  show(
    `Unmerged controls that nearly always fire together, and ${which}: ${listed.length} pairs`,
    listed.map(([ids, all]) => [...ids.split("  "), Math.max(...all.map(({ both }) => both))]),
  );
}

/** Issues of one control on two types of resource, which no scanner reports both of, may be one flaw. */
function splitsOf({ issues, origin }: Measured): { origin: string; kind: string; issues: Issue[] }[] {
  return [...groupBy(issues, ({ control }) => control.id)].flatMap(([id, all]) => {
    const kinds = [...groupBy(all, ({ resource_type, scanners }) => `${resource_type} ${scanners}`).values()];
    return pairsOf(kinds).flatMap(([first, second]) => {
      const [a] = first;
      const [b] = second;
      if (!a || !b) return [];
      if (a.resource_type === b.resource_type || a.scanners.some((name) => b.scanners.includes(name))) return [];
      const kind = [id, ...[a.resource_type, b.resource_type].sort()].join("  ");
      return [{ origin, kind, issues: first.length < second.length ? first : second }];
    });
  });
}

const splits = artifacts.flatMap(splitsOf);
const surplus = (some: typeof splits, origin: string): number =>
  distinct(some.filter((split) => split.origin === origin).flatMap(({ issues }) => issues)).length;
show("One control, reported by different scanners on different types of resource", [
  ["control", "type", "type", ...origins],
  ...sortedBy(
    groupBy(splits, ({ kind }) => kind),
    ([, all]) => -all.length,
  ).map(([kind, all]) => [...kind.split("  "), ...origins.map((origin) => surplus(all, origin))]),
]);

show("Issues", [
  ["origin", "issues", "folded away", "may still repeat", "housekeeping"],
  ...origins.map((origin) => {
    const issues = artifacts.filter((one) => one.origin === origin).flatMap(({ issues }) => issues);
    const unfolded = findings
      .filter(({ artifact }) => artifact.origin === origin)
      .flatMap((f) =>
        (f.users ?? [f.resource]).map((resource) => `${f.artifact.artifact_id} ${resource} ${f.control.id}`),
      );
    const housekeeping = issues.filter(({ control }) => control.category === "housekeeping");
    const counts = [distinct(unfolded).length - issues.length, surplus(splits, origin), housekeeping.length];
    return [origin, issues.length, ...counts.map((count) => `${count} (${percent(count, issues.length)})`)];
  }),
]);
