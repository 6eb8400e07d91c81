import { z } from "zod";
import { detailOf } from "../details.ts";
import type { RawFinding } from "../scanner.ts";

const hit = z.object({
  file_name: z.string(),
  line: z.number().optional(),
  resource_type: z.string().optional(),
  search_key: z.string().optional(),
  search_line: z.number().optional(),
  search_value: z.string().optional(),
  issue_type: z.string().optional(),
  actual_value: z.string().optional(),
});
const query = z.object({
  query_id: z.string(),
  query_name: z.string().default(""),
  severity: z.string().optional(),
  files: z.array(hit),
});

export const kicsReport = z.object({
  files_scanned: z.number().optional(),
  files_parsed: z.number().optional(),
  queries_total: z.number().optional(),
  queries_failed_to_execute: z.number().optional(),
  queries: z.array(query).nullable(),
});

/** One failure of one query. */
export type Hit = z.infer<typeof hit> & Omit<z.infer<typeof query>, "files">;

export function hitsOf(report: z.infer<typeof kicsReport>): Hit[] {
  return (report.queries ?? []).flatMap(({ files, ...rule }) => files.map((file) => ({ ...rule, ...file })));
}

export function readKics(stored: unknown): RawFinding[] {
  return hitsOf(kicsReport.parse(stored))
    .filter(({ file_name, severity }) => severity !== "TRACE" && !/(^|[\\/])\.terraform[\\/]/.test(file_name))
    .map(({ query_id, query_name, severity, file_name, line, search_value, issue_type }) => ({
      rule_id: query_id,
      title: query_name,
      severity: severity?.toUpperCase() ?? null,
      file: file_name.replaceAll("\\", "/") || null,
      line: line && line > 0 ? line : null,
      detail: detailOf(query_id, search_value, issue_type),
    }));
}
