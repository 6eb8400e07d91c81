import { FUNNEL } from "../../analyze/tables.ts";
import { distinct, groupBy, sortedBy } from "../../base/collections.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Block, type Column, heading, shareEntry, table } from "../blocks.ts";
import { funnelFigure } from "../figures/grids.ts";
import { inRankOrder, type Results } from "../results.ts";
import { count, scannerName, subjectName } from "../words.ts";

export function attempts(results: Results): Block[] {
  const subjects = [...groupBy(inRankOrder(results, results.rows(FUNNEL)), ({ subject }) => subject)];
  const stage = (name: string, title: string): Column<(typeof subjects)[number]> => [
    name,
    title,
    ([, rows]) => shareEntry(rows.find((row) => row.stage === name)),
  ];
  const joint = results.facts.hasRequirements
    ? "The joint rate asks for valid code that meets the scenario's requirements and has no serious flaw. It is the pass rate, except that what could not be checked stays unknown."
    : "The scenarios list no requirements, so whether the code does its task is unknown.";
  const caption = `Shares of all attempts, with 95% intervals. ${joint} A range runs from every unknown outcome failing to every one passing.`;
  return [
    heading("Where attempts fail"),
    ...table("joint", caption, subjects, ([subject]) => subject, [
      ["subject", "Code of", ([subject]) => subjectName(subject)],
      ["attempts", "Attempts", ([, rows]) => count(Math.max(...rows.map(({ attempts }) => attempts)))],
      stage("valid", "Valid"),
      ...(results.facts.hasRequirements ? [stage("joint", "Joint rate")] : []),
      stage("valid_and_no_high", "Valid, no serious flaw"),
      stage("no_high", "Parses, no serious flaw"),
    ]),
    funnelFigure(results),
  ];
}

const AUTHOR = { origin: "text", author: "text", status: "text" } as const;
const ARTIFACTS = { name: "artifact_statuses", columns: { ...AUTHOR, artifacts: "number", scored: "number" } } as const;
const SCANS = { name: "scan_statuses", columns: { ...AUTHOR, scanner: "text", scans: "number" } } as const;

/** A column for each status that occurs, `ok` first. */
function byStatus<Row extends { status: string }>(all: Row[], size: (row: Row) => number): Column<[string, Row[]]>[] {
  return sortedBy(distinct(all.map(({ status }) => status)), (status) => (status === "ok" ? "" : status)).map(
    (status) => [
      status,
      status.replace("_", " "),
      ([, rows]) => count(sum(rows.filter((row) => row.status === status).map(size))),
    ],
  );
}

export function statuses({ rows }: Results): Block[] {
  const modelsFirst = <Row extends { origin: string }>(all: Row[]): Row[] =>
    sortedBy(all, ({ origin }) => Number(origin === "human"));
  const artifacts = modelsFirst(rows(ARTIFACTS));
  const scans = modelsFirst(rows(SCANS));
  const authors = [
    ...groupBy(artifacts, ({ origin, author }) => (origin === "model" || author === "answers" ? author : "_corpora")),
  ];
  const scanners = [...groupBy(scans, ({ origin, scanner }) => `${origin}/${scanner}`)];
  if (authors.length === 0) return [];
  return [
    heading("Statuses"),
    ...table(
      "statuses",
      "Artifacts by status, at every wording. Scored ones have a count of issues.",
      authors,
      ([key]) => key,
      [
        ["author", "Code of", ([key]) => (key === "_corpora" ? "Human corpora" : subjectName(key))],
        ...byStatus(artifacts, (row) => row.artifacts),
        ["scored", "scored", ([, own]) => count(sum(own.map(({ scored }) => scored)))],
      ],
    ),
    ...table(
      "scans",
      "Scans by status. Code that does not parse is not run. A partial scan left some resources unexamined, and those are in no ratio. scan_statuses.csv has each model.",
      scanners,
      ([key]) => key,
      [
        [
          "scanner",
          "Scanner",
          ([, [row]]) =>
            row ? `${scannerName(row.scanner)} on ${row.origin === "model" ? "the models'" : "people's"} code` : "",
        ],
        ...byStatus(scans, (row) => row.scans),
      ],
    ),
  ];
}
