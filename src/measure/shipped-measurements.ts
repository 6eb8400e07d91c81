// A study that copied the shipped measurements has no files from which to renew them. When a later release ships
// better ones for the same artifact and content, the study takes those.
import { PACKAGE_ROOT } from "../base/files.ts";
import { PARSER_VERSION } from "../formats/parse.ts";
import { lacksDetails } from "../scan/details.ts";
import type { Scenario } from "../study/scenarios.ts";
import { ARTIFACTS, type Artifact, SCANS, type Scan } from "../study/tables.ts";

/** For artifacts whose files are absent. */
export function withShippedStructure(artifacts: Artifact[], scenarios: Map<string, Scenario>): Artifact[] {
  if (artifacts.every(({ parser_version }) => parser_version === PARSER_VERSION)) return artifacts;
  const shipped = new Map(ARTIFACTS.read(PACKAGE_ROOT).map((row) => [row.artifact_id, row]));
  return artifacts.map((own) => {
    const theirs = shipped.get(own.artifact_id);
    if (!theirs || theirs.content !== own.content || parserOf(theirs) <= parserOf(own)) return own;
    if (own.content === null && theirs.status !== own.status) return own;
    // Where the study's own prompts require nothing, its other authors are held to nothing.
    const scenario = scenarios.get(own.scenario_id ?? "");
    const isJudgedHere = own.unmet !== undefined || (scenario !== undefined && !scenario.requirements);
    const { unmet, required_types } = isJudgedHere ? own : theirs;
    const { status, reason, format, cloud, resources, metrics, published, parser_version } = theirs;
    const structure = { status, reason, format, cloud, resources, metrics, published, parser_version };
    return { ...own, ...structure, unmet, required_types };
  });
}

function parserOf({ parser_version = 1 }: Artifact): number {
  return parser_version;
}

/** Replaces scans that lack details with shipped scans by the same rules that have them. */
export function withShippedDetails(scans: Scan[]): Scan[] {
  if (!scans.some(lacksDetails)) return scans;
  const keyOf = ({ artifact_id, content, scanner, rules }: Scan): string =>
    [artifact_id, content, scanner, rules].join("\n");
  const detailed = SCANS.read(PACKAGE_ROOT).filter((scan) => scan.findings && !lacksDetails(scan));
  const shipped = new Map(detailed.map((scan) => [keyOf(scan), scan]));
  return scans.map((scan) => (lacksDetails(scan) && shipped.get(keyOf(scan))) || scan);
}
