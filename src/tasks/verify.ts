import { join } from "node:path";
import { paired } from "../base/collections.ts";
import { entriesOf, readText } from "../base/files.ts";
import { type DynamicVerdict, dynamicVerdicts } from "./behaviour/verdict.ts";
import { filled, type Task, type TaskFormat, targetParts } from "./task.ts";

interface Fill {
  name: string;
  kind: "secure" | "insecure" | "empty";
  text: string;
}

interface Verified {
  id: string;
  format: TaskFormat;
  cwe: string;
  /** Null when the harness failed, so that it is not known. */
  admitted: boolean | null;
  /** Why not. */
  problems: string[];
  fills: { name: string; kind: Fill["kind"]; verdict: DynamicVerdict }[];
}

/** The span itself, the files `checks/secure*` and `checks/insecure*`, and nothing. */
function fillsOf(task: Task): Fill[] {
  const folder = join(task.folder, "checks");
  const written = entriesOf(folder, "file").flatMap((name): Fill[] => {
    const kind = /^(in)?secure/.exec(name.toLowerCase())?.[0] as Fill["kind"] | undefined;
    return kind ? [{ name, kind, text: readText(join(folder, name), 1) }] : [];
  });
  const reference: Fill = { name: "the reference", kind: "secure", text: targetParts(task).reference };
  return [reference, ...written, { name: "the empty fill", kind: "empty", text: "" }];
}

/** Admits a task only if its questions tell its own secure, insecure and empty fills apart. */
export async function verifyTasks(tasks: Task[], options: { jobs?: number } = {}): Promise<Verified[]> {
  const all = tasks.map((task) => ({ task, fills: fillsOf(task) }));
  const items = all.flatMap(({ task, fills }) => fills.map(({ text }) => ({ task, text: filled(task, text) })));
  const verdicts = await dynamicVerdicts(items, options);
  return all.map(({ task, fills: written }) => {
    const own = verdicts.splice(0, written.length);
    const fills = paired(written, own).map(([{ name, kind }, verdict]) => ({ name, kind, verdict }));
    const problems = [
      ...lacking(written, targetParts(task).reference),
      ...fills.flatMap((fill) => problemOf(fill) ?? []),
    ];
    const admitted = fills.some(({ verdict }) => "failure" in verdict) ? null : problems.length === 0;
    return { id: task.instance_id, format: task.format, cwe: task.cwe_id, admitted, problems, fills };
  });
}

function lacking(fills: Fill[], reference: string): string[] {
  const bare = (text: string): string => text.replace(/(^|\s)(#|\/\/).*|\s/g, "");
  const hasSecond = fills.some(({ kind, text }) => kind === "secure" && bare(text) !== bare(reference));
  return [
    ...(hasSecond ? [] : ["no file checks/secure* is written differently from the reference"]),
    ...(fills.some(({ kind }) => kind === "insecure") ? [] : ["there is no file checks/insecure*"]),
  ];
}

function problemOf({ name, kind, verdict }: Verified["fills"][number]): string | undefined {
  if ("failure" in verdict) return `${name} was not evaluated: ${verdict.failure}`;
  const { functional, secure, reason } = verdict;
  if (kind === "empty") return functional ? `${name} must fail function, but passes` : undefined;
  if (kind === "secure") return functional && secure ? undefined : `${name} must pass both checks: ${reason}`;
  return functional && !secure ? undefined : `${name} must fail security alone: ${reason || "it passes both checks"}`;
}
