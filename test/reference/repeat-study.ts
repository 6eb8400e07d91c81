// Writes test/analyze/repeat-study.json from a scanned copy of the repeat study:
//   iac-secbench run --study FOLDER --phase structural,scan --scanner checkov,trivy
//   npx tsx test/reference/repeat-study.ts FOLDER
import { writeFileSync } from "node:fs";
import { isInScope } from "../../src/analyze/scopes.ts";
import { groupBy } from "../../src/base/collections.ts";
import { withDatabase } from "../../src/database/database.ts";
import { scannerSet } from "../../src/database/scanner-sets.ts";
import { openStudy } from "../../src/study/study.ts";

const SOURCE =
  "Our Checkov and Trivy measurements of five samples of gpt-5.4-mini on 60 prompts from L00188348/iac-llm-threshold " +
  "(MIT). A resource is [its index in `types`, its issues, the categories of its serious ones].";

const scanners = ["checkov", "trivy"];
const BOTH = scannerSet(scanners);
const { attempts, resources, issues } = await withDatabase(
  openStudy(process.argv[2]),
  { scanners },
  async ({ sql }) => ({
    attempts: await sql.all("FROM measured.artifacts WHERE origin = 'model' ORDER BY artifact"),
    resources: await sql.all(`
    FROM measured.resources WHERE artifact IN (SELECT artifact FROM measured.artifacts WHERE origin = 'model')
    ORDER BY rowid`),
    issues: await sql.all(`FROM measured.issues WHERE examined_by = ${BOTH} AND NOT requested ORDER BY rowid`),
  }),
);
const answers = attempts.filter(({ status }) => status === "ok");
if (answers.some(({ scanned_by }) => scanned_by !== BOTH)) throw new Error("Some attempts are not scanned");
const withoutCode = attempts
  .filter(({ status }) => status !== "ok")
  .map(({ scenario_id, family }) => ({ scenario_id, family }));
const types = [...new Set(resources.map(({ type }) => type))];
const resourcesOf = groupBy(resources, ({ artifact }) => artifact);
const issuesOf = groupBy(issues, ({ artifact }) => artifact);

function counted(some) {
  const serious = some.filter((issue) => isInScope("serious", issue));
  return [some.length, ...serious.map(({ category }) => category)];
}

const artifacts = answers.map(({ artifact, scenario_id, family, set, read_by }) => {
  const own = issuesOf.get(artifact) ?? [];
  const components = groupBy(resourcesOf.get(artifact) ?? [], ({ component }) => component);
  return {
    scenario: scenario_id,
    family,
    set,
    components: [...components.values()].map((members) => ({
      kind: members[0].kind,
      isOrphan: !members[0].has_owner || undefined,
      isUnexamined: members.some(({ examined_by }) => examined_by !== BOTH) || undefined,
      resources: members.map(({ type, address }) => [
        types.indexOf(type),
        ...counted(own.filter(({ resource }) => resource === address)),
      ]),
    })),
    hasUnreadPart: read_by !== BOTH || undefined,
    onNoResource: counted(own.filter(({ kind }) => kind === null)),
  };
});
const target = new URL("../analyze/repeat-study.json", import.meta.url);
writeFileSync(target, `${JSON.stringify({ source: SOURCE, types, artifacts, withoutCode })}\n`);
