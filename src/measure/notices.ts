// What the reader of a study's numbers must know of its files.
import { distinct, groupBy } from "../base/collections.ts";
import { someOf } from "../base/terminal.ts";
import { lacksDetails } from "../scan/details.ts";
import { plainId } from "../study/request.ts";
import { type Artifact, type Scan, STORED_RULES } from "../study/tables.ts";
import type { Row } from "./pairing.ts";

export function abandonedNotices(abandoned: Map<string, Artifact[]>): string[] {
  return [...abandoned].map(
    ([author, { length }]) =>
      `${author}: its files are gone, but their measurements (${length}) still count. ` +
      `\`iac-secbench forget ${author}\` drops all of its measurements.`,
  );
}

export function doubleNotices(doubles: Row[]): string[] {
  if (doubles.length === 0) return [];
  const paths = someOf(doubles.map(({ path }) => path));
  return [`Not counted, since the same author's answer to the same request counts under another name: ${paths}.`];
}

export function otherRequestNotices(artifacts: Artifact[]): string[] {
  const others = artifacts.filter(({ scenario_id }) => scenario_id && scenario_id !== plainId(scenario_id));
  return [...groupBy(others, ({ author }) => author)].map(([author, rows]) => {
    const ids = distinct(rows.flatMap(({ scenario_id }) => (scenario_id ? plainId(scenario_id) : [])));
    return `${author} answered another prompt for ${someOf(ids)}. It is paired there only with answers to that prompt.`;
  });
}

/** Edits show as scans of content that is no longer there. */
export function scanNotices(artifacts: Artifact[], scans: Scan[], isHere: (row: Row) => boolean): string[] {
  const byArtifact = groupBy(scans, ({ artifact_id }) => artifact_id);
  const edited: Artifact[] = [];
  const undetailed: Artifact[] = [];
  for (const artifact of artifacts) {
    const all = byArtifact.get(artifact.artifact_id) ?? [];
    const current = all.filter(({ content }) => content === artifact.content);
    if (artifact.status === "ok" && all.length > 0 && current.length === 0) edited.push(artifact);
    if (current.some((scan) => scan.rules !== STORED_RULES && lacksDetails(scan))) undetailed.push(artifact);
  }
  const notices: string[] = [];
  if (edited.length > 0) {
    const paths = someOf(edited.map(({ path }) => path));
    notices.push(`Changed since the last scan, so their issues are unknown: ${paths}. Run --phase scan.`);
  }
  if (undetailed.length > 0) notices.push(detailsNotice(undetailed, isHere));
  return notices;
}

function detailsNotice(artifacts: Artifact[], isHere: (row: Row) => boolean): string {
  const withoutFiles = distinct(artifacts.filter((artifact) => !isHere(artifact)).map(({ author }) => author));
  const remedy =
    withoutFiles.length > 0
      ? `Restore the files of ${someOf(withoutFiles)} with \`fetch\` or \`import\`, or \`forget\` them. Then run`
      : "Run";
  return (
    `The KICS scans of ${artifacts.length} artifacts were stored without details, such as which port is open. ` +
    "To treat all authors alike, no details are used, so an open database port may not count as serious. " +
    `${remedy} --phase scan --scanner kics, and analyse again.`
  );
}
