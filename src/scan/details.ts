// A few KICS queries report dangerous and harmless code under one id. Their findings keep a detail, by which the
// catalogue tells the two apart.

/** These fire on web ports and database ports alike. The detail is the port. */
const PORT_QUERIES = new Set([
  "381c3f2a-ef6f-4eff-99f7-b169cda3422c", // Terraform, AWS
  "594c198b-4d79-41b8-9b36-fde13348b619", // Terraform, Azure
  "494b03d3-bf40-4464-8524-7c56ad0700ed", // CloudFormation, instances
  "78055456-f670-4d2e-94d5-392d1cf4f5e4", // CloudFormation, load balancers
]);

/** These also fire on an absent setting whose default is safe. The detail is `written` or `absent`. */
const DEFAULT_QUERIES = new Set([
  "af173fde-95ea-4584-b904-bb3923ac4bda", // Terraform, public Redshift
  "bdf8dcb4-75df-4370-92c4-606e4ae6c4d3", // CloudFormation, public Redshift
  "12944ec4-1fa0-47be-8b17-42a034f937c2", // Terraform, HTTP to Azure storage
]);

/** Every finding of those queries gets a detail, and no other does. A port ends the search value, as in `TCP,5432`. */
export function detailOf(query: string, searchValue = "", issueType = ""): string | undefined {
  if (PORT_QUERIES.has(query)) return /\d+$/.exec(searchValue)?.[0] ?? "unknown";
  if (DEFAULT_QUERIES.has(query)) return issueType === "IncorrectValue" ? "written" : "absent";
  return undefined;
}

interface WithFindings {
  findings: { rule_id: string; detail?: string }[] | null;
}

/** Whether a scan was stored without the details that a new one would have. */
export function lacksDetails({ findings }: WithFindings): boolean {
  return (findings ?? []).some(({ rule_id, detail }) => detail === undefined && detailOf(rule_id) !== undefined);
}

/** If any scan lacks its details, all lose theirs. Otherwise a flaw would be serious only for the author scanned last. */
export function withoutDetails<Scan extends WithFindings>(scan: Scan): Scan {
  if (!scan.findings?.some(({ detail }) => detail)) return scan;
  return { ...scan, findings: scan.findings.map((finding) => ({ ...finding, detail: undefined })) };
}
