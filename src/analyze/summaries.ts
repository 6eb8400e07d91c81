import { SCANNER_NAMES } from "../scan/scanner.ts";

const AUTHOR = "origin, coalesce(model, source) AS author";
const REPORTING = SCANNER_NAMES.map((name) => `if(${name}, '${name}', NULL)`).join(", ");

/** The tables in `summary_reports/` that are plain SQL over the core tables, by name. */
export const SUMMARIES: Record<string, string> = {
  artifact_statuses: `SELECT ${AUTHOR}, status, count(*) AS artifacts, count(issues) AS scored FROM artifacts GROUP BY ALL ORDER BY ALL`,
  scan_statuses: `
    SELECT ${AUTHOR}, scanner, scans.status, count(*) AS scans, sum(unexamined) AS unexamined, sum(suppressions) AS suppressions
    FROM scans JOIN artifacts USING (artifact_id) GROUP BY ALL ORDER BY ALL`,
  scanner_agreement: `
    SELECT origin, concat_ws('+', ${REPORTING}) AS scanners,
      count(*) AS issues
    FROM issues JOIN artifacts USING (artifact_id) GROUP BY ALL ORDER BY ALL`,
  catalogue_coverage: `
    SELECT scanner, count(*) AS findings, count(title) AS mapped, count(DISTINCT rule_id) AS rules,
      count(DISTINCT rule_id) FILTER (title IS NOT NULL) AS mapped_rules
    FROM findings LEFT JOIN controls USING (control) GROUP BY ALL ORDER BY ALL`,
};
