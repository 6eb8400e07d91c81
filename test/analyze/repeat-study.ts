// Puts the counts of repeat-study.json into a database. They hold no findings, so they go straight into its tables.
import { readFileSync } from "node:fs";
import { quoted } from "../../src/database/connection.ts";
import { withDatabaseOf } from "../../src/database/database.ts";
import { scannerSet } from "../../src/database/scanner-sets.ts";

const { types, artifacts, withoutCode } = JSON.parse(
  readFileSync(new URL("repeat-study.json", import.meta.url), "utf8"),
);
const scanners = ["checkov", "trivy"];
const BOTH = scannerSet(scanners);

function tablesOfCounts() {
  const tables = { artifacts: [], resources: [], issues: [], broken_controls: [] };
  const indexOf = (category, severity) => {
    const known = tables.broken_controls.findIndex((control) => control.category === category);
    if (known >= 0) return known;
    const control_index = tables.broken_controls.length;
    tables.broken_controls.push({ control_index, id: category, category, severity });
    return control_index;
  };
  const addIssues = (place, [count, ...serious]) => {
    for (let index = 0; index < count; index++) {
      const severity = index < serious.length ? "high" : "low";
      tables.issues.push({
        ...place,
        control_index: indexOf(serious[index] ?? "lesser", severity),
        severity,
        requested: false,
        requestable: false,
        reported_by: BOTH,
        examined_by: BOTH,
      });
    }
  };
  const addArtifact = (identity, status, { isRead, isWhole }) =>
    tables.artifacts.push({
      artifact: tables.artifacts.length,
      ...identity,
      format: "terraform",
      cloud: "aws",
      breaks: [],
      status,
      scanned_by: status === "ok" ? BOTH : 0,
      read_by: isRead ? BOTH : 0,
      examined_by: isWhole ? BOTH : 0,
    });

  for (const [artifact, { scenario, family, set, components, hasUnreadPart, onNoResource }] of artifacts.entries()) {
    const isWhole = !hasUnreadPart && components.every(({ isUnexamined }) => !isUnexamined);
    addArtifact({ scenario_id: scenario, family, set }, "ok", { isRead: !hasUnreadPart, isWhole });
    addIssues({ artifact, resource_type: "(artifact)", kind: null, component: null }, onNoResource);
    for (const [component, { kind, isOrphan, isUnexamined, resources }] of components.entries()) {
      for (const [typeIndex, ...counted] of resources) {
        const type = types[typeIndex];
        const examined_by = isUnexamined ? 0 : BOTH;
        tables.resources.push({ artifact, type, kind, component, has_owner: !isOrphan, examined_by });
        if (!isUnexamined) addIssues({ artifact, resource_type: type, kind, component }, counted);
      }
    }
  }
  for (const { scenario_id, family } of withoutCode) addArtifact({ scenario_id, family, set: null }, "unparsable", {});
  return tables;
}

const literal = (value) => (typeof value === "string" ? quoted(value) : JSON.stringify(value));

export function withRepeatStudy(use) {
  return withDatabaseOf({ scanners }, [], async (database) => {
    for (const [name, rows] of Object.entries(tablesOfCounts())) {
      const columns = Object.keys(rows[0]).map((column) => `"${column}"`);
      const values = rows.map((row) => `(${Object.values(row).map(literal)})`);
      await database.sql.connection.run(`INSERT INTO measured.${name} (${columns}) VALUES ${values}`);
    }
    return use(database);
  });
}
