// What the reader of a study's numbers must know of its files.
import { distinct, groupBy } from "../base/collections.ts";
import { someOf } from "../base/terminal.ts";
import type { SourceFile } from "../formats/template.ts";
import { lacksDetails } from "../scan/details.ts";
import { lacksValues } from "../scan/scan-all.ts";
import { plainId } from "../study/request.ts";
import { type Artifact, type Scan, STORED_RULES } from "../study/tables.ts";
import type { Listed } from "./inventory.ts";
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

export function otherVersionNotices(strays: Listed[]): string[] {
  return [...groupBy(strays, ({ identity }) => identity.author)].map(([author, entries]) => {
    const paths = someOf(entries.map(({ identity, version }) => `generated/${identity.artifact_id} ("${version}")`));
    return `Not counted, since most replies of ${author} come from another model, and one label stands for one: ${paths}.`;
  });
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

export function valuesNotices(located: { artifact: Artifact; files?: () => SourceFile[] }[], scans: Scan[]): string[] {
  const byArtifact = groupBy(scans, ({ artifact_id }) => artifact_id);
  const paths = located.flatMap(({ artifact: { artifact_id, content, format, file_name, path }, files }) => {
    if (!files || !content || !format) return [];
    const own = (byArtifact.get(artifact_id) ?? []).filter(
      (scan) => scan.content === content && scan.rules !== STORED_RULES,
    );
    return own.some((scan) => lacksValues(scan, { content, format, file_name, files }, scan.scanner)) ? path : [];
  });
  if (paths.length === 0) return [];
  return [
    `Scanned without the values in their .tfvars files, so their issues may be wrong: ${someOf(paths)}. Run --phase scan.`,
  ];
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
