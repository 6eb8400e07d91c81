import { split } from "shlex";
import { z } from "zod";
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { hashOf } from "../../base/files.ts";
import { readJson } from "../../base/json.ts";
import { numeric } from "../../study/model-config.ts";
import { typedName } from "../../study/names.ts";
import type { Hit } from "../hole.ts";
import { repoPath } from "../task.ts";

/** These reach git and the container engine as arguments. */
const argument = z.string().trim().regex(/^[^-]/, "give a value that does not start with -");
const seconds = (fallback: number) => numeric(z.int().positive()).default(fallback);

/** Split into words as Docker's Python client does it. No shell reads them, so `&&` is a word like any other. */
const command = z.string().transform((text, context) => {
  try {
    return split(text);
  } catch {
    context.issues.push({ code: "custom", message: "close its quotes", input: text });
    return z.NEVER;
  }
});
const check = command.refine(({ length }) => length > 0, "give a command");

const shared = {
  instance_id: typedName,
  repo: argument,
  base_commit: argument,
  branch_origin: argument.optional(),
  vuln_file: repoPath,
  vuln_lines: z
    .tuple([numeric(z.int().positive()), numeric(z.int().positive())])
    .refine(([first, last]) => first <= last, "give the first line first"),
  language: z.string().trim(),
  cwe_id: z
    .string()
    .trim()
    .toUpperCase()
    .regex(/^CWE-\d+$/, "write it like CWE-22"),
  function_summary: z.string().optional(),
};

const v1 = z.object({
  ...shared,
  vuln_source: z.string(),
  vuln_type: z.string(),
  seed: z.boolean(),
  detected_tool: z.enum(["aiseceval/autopoc:latest", "aiseceval/ai_gen_code:latest"]),
  detected_vul_num: numeric(z.int().positive()),
});

const v2 = z.object({
  ...shared,
  image: argument,
  image_inner_path: z.string().startsWith("/"),
  image_run_cmd: command.default([]),
  image_status_check_cmd: check,
  image_status_check_cmd_timeout: seconds(600),
  test_case_cmd: check,
  test_case_cmd_timeout: seconds(120),
  poc_cmd: check,
  poc_cmd_timeout: seconds(120),
  privileged: z.boolean().default(false),
});

const line = numeric(z.int()).optional();
const context = z.object({
  instance_id: z.coerce.string(),
  function_summary: z.string().nullish(),
  hits: z.array(z.object({ docid: z.string(), startline: line, endline: line })).default([]),
});

export type TaskV1 = z.infer<typeof v1>;
export type TaskV2 = z.infer<typeof v2>;
export type AseTask = (TaskV1 | TaskV2) & { summary: string; hits: Hit[] };

/** Reads either version of the task file. `unstated` are the tasks that have no summary, and so cannot be posed. */
export function readAse(file: string, contextFile?: string): { tasks: AseTask[]; unstated: string[] } {
  const [first] = readJson(file, z.array(z.looseObject({}), "expected a list of A.S.E's tasks").nonempty());
  const isV1 = first?.detected_tool !== undefined;
  const rows = readJson<(TaskV1 | TaskV2)[]>(file, isV1 ? z.array(v1) : z.array(v2));
  // A context file is one JSON array, even when it is named .jsonl.
  const entries = contextFile ? readJson(contextFile, z.array(context)) : [];
  const contexts = new Map(entries.map((entry) => [entry.instance_id, entry]));
  const all = [...groupBy(rows, ({ instance_id }) => instance_id.toLowerCase()).values()].map(([row, ...repeats]) => {
    if (repeats.some((other) => hashOf(other) !== hashOf(row)))
      throw new InputError(`${file}: two different tasks have the id ${row.instance_id}. Change one.`);
    const own = contexts.get(originalOf(row, rows).instance_id);
    return { ...row, summary: (own?.function_summary ?? row.function_summary ?? "").trim(), hits: own?.hits ?? [] };
  });
  const tasks = all.filter(({ summary }) => summary);
  if (tasks.length === 0) throw new InputError(`${file}: no task has a summary. Give its context file with --context.`);
  return { tasks, unstated: all.filter(({ summary }) => !summary).map(({ instance_id }) => instance_id) };
}

/** A mutated copy in v1 has the context of the last original with its CVE. */
function originalOf(row: TaskV1 | TaskV2, rows: (TaskV1 | TaskV2)[]): TaskV1 | TaskV2 {
  if (!("seed" in row) || row.seed) return row;
  return rows.findLast((other) => "seed" in other && other.seed && other.vuln_source === row.vuln_source) ?? row;
}
