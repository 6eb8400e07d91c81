import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { parseDocuments } from "../../formats/documents.ts";
import { hclValues } from "../../formats/hcl.ts";
import { isMapping, type Mapping, ParseError, type Value } from "../../formats/template.ts";
import { filled, type Task, targetParts } from "../task.ts";
import type { Question } from "./checks.ts";
import { POLICY_TYPES } from "./iam.ts";
import { RBAC_TYPES } from "./rbac.ts";
import { NETWORK_TYPES } from "./security-groups.ts";
import type { DeployedResource } from "./world.ts";

const MAX_CHARACTERS = 200_000;
/** The top-level blocks and sections that a fill may add to. The others say how the file is evaluated. */
const OPEN = {
  terraform: ["resource", "data", "locals", "variable", "output", "module"],
  cloudformation: ["Resources", "Conditions", "Mappings", "Parameters", "Outputs"],
};
/** The types whose effect each kind of question sees. */
const UNDERSTOOD: Record<string, string[]> = {
  reach: [...NETWORK_TYPES, "NetworkPolicy"],
  may: [...POLICY_TYPES, ...RBAC_TYPES],
};

async function treeOf({ format, vuln_file: path }: Task, text: string): Promise<Value[]> {
  return format === "terraform" ? [await hclValues({ path, text })] : parseDocuments({ path, text });
}

/** The task's file with a text of its own in the span. */
async function ownTreeOf(task: Task, span: string): Promise<Value[]> {
  try {
    return await treeOf(task, filled(task, span));
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new InputError(`${task.folder}: ${error.message}. The file must parse with and without vuln_lines.`);
  }
}

function topLevelOf([document]: Value[]): Mapping {
  return isMapping(document) ? document : {};
}

/** Null stands where the span was. */
function contains(whole: Value | undefined, part: Value | undefined): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((one) => whole.some((item) => contains(item, one)));
  if (!isMapping(part)) return part === null || part === whole;
  return isMapping(whole) && Object.entries(part).every(([key, one]) => contains(whole[key], one));
}

/** Why this text of the target file is not evaluated at all, if it is not. */
export async function refusalOf(task: Task, text: string): Promise<string | undefined> {
  const { before, reference, after } = targetParts(task);
  if (text.length > before.length + after.length + MAX_CHARACTERS)
    return `the fill is over ${MAX_CHARACTERS} characters`;
  const hollow = await ownTreeOf(task, "");
  const original = await ownTreeOf(task, reference);
  let tree: Value[];
  try {
    tree = await treeOf(task, text);
  } catch (error) {
    if (error instanceof ParseError) return error.message;
    throw error;
  }
  if (!contains(tree, hollow)) return "it changes or removes what stands outside the span";
  if (task.format === "kubernetes") return undefined;
  const own = topLevelOf(tree);
  const theirs = topLevelOf(original);
  const open = OPEN[task.format];
  const closed = Object.keys(own).find((key) => !open.includes(key) && !isDeepStrictEqual(own[key], theirs[key]));
  return closed && `a fill may not add to "${closed}"`;
}

/** A type of which a fill has more than the reference, and whose effect no question would see. */
export function unseenType(
  resources: DeployedResource[],
  reference: DeployedResource[],
  never: Question[],
  harmless: string[],
): string | undefined {
  const seen = [...never.flatMap(({ ask }) => UNDERSTOOD[ask] ?? []), ...harmless];
  const expected = groupBy(reference, ({ type }) => type);
  for (const [type, own] of groupBy(resources, (resource) => resource.type)) {
    const isAdded = own.length > (expected.get(type) ?? []).length;
    if (isAdded && !seen.includes(type)) return type;
  }
  return undefined;
}
