import type { z } from "zod";
import { itemAt } from "./collections.ts";

/** Bad usage or input. The message names the file, the cause and the remedy; the program exits with 2. */
export class InputError extends Error {}

/** Something outside is in the way for now, such as another run or a server that is down; the program exits with 3. */
export class TryLater extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An absolute path, in Unix's or Windows's spelling or as a URL. Its folders may have spaces in their names. */
const LOCAL_PATH =
  /(?:file:\/\/\/?|(?<![\w./\\-])(?:~?\/|[a-z]:[\\/]|\\\\))(?![\s/])(?:[^/\\"\n:]*[/\\])*[^\s'":,)]*/gi;

/** For a message that is stored or shared. A path names a user, a project or a machine. */
export function withoutPaths(message: string): string {
  return message.replace(LOCAL_PATH, "(path)");
}

const SYSTEM_FAULTS = {
  full: ["ENOSPC", "EDQUOT"],
  // Node reports a folder that it cannot make on a read-only disk as ENOENT.
  readOnly: ["EROFS", "EACCES", "EPERM", "ENOENT"],
  badPath: ["ENOTDIR", "EISDIR", "EEXIST", "ENAMETOOLONG"],
};

/** Why the system refused to write. */
export function isFault(error: unknown, kind: keyof typeof SYSTEM_FAULTS): boolean {
  return SYSTEM_FAULTS[kind].includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}

/** To follow a syntax error. Text from a web page has spaces that look like any other, and that no parser takes. */
export function pasteHint(text: string): string {
  const at = text.indexOf("\u00a0");
  return at < 0 ? "" : `; line ${text.slice(0, at).split("\n").length} has a no-break space`;
}

/** Validates outside data. `where` turns the path of the first fault into "file:line". */
export function checked<T>(schema: z.ZodType<T>, value: unknown, where: (path: PropertyKey[]) => string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = itemAt(result.error.issues, 0);
  if (issue.code === "unrecognized_keys") {
    const key = itemAt(issue.keys, 0);
    throw new InputError(`${where([...issue.path, key])}: unknown key "${key}". Correct its spelling or remove it.`);
  }
  const field = issue.path.length > 0 ? `${issue.path.join(".")}: ` : "";
  throw new InputError(`${where(issue.path)}: ${field}${issue.message}`);
}
