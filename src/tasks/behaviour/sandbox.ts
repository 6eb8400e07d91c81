import { join } from "node:path";
import { isFault, messageOf } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import type { SourceFile } from "../../formats/template.ts";
import { type Program, runConfined, sandboxProgram } from "../../tools/confine.ts";

const MEMORY_KILOBYTES = 2 ** 21;
const TIMEOUT_SECONDS = 300;
const OUR_FAULTS = /^bwrap:|no\s+space\s+left\s+on\s+device|disk\s+quota\s+exceeded/i;
/** One job should take one core. */
export const THRIFT = { GOMAXPROCS: "1", GOGC: "300" };

export function notInstalled(name: string): string {
  return `${name} is not installed. Run \`iac-secbench setup --all\`.`;
}

/** Why an installed tool cannot evaluate fills here, if it cannot. They never run unconfined. */
export async function obstacle(name: string): Promise<string | undefined> {
  return (await sandboxProgram()) ? undefined : `${name} reads fills only inside bubblewrap. Install it (Linux).`;
}

/** An error costs one verdict. A full disk ends the run, or the worker. */
export function asFailure(error: unknown): { failure: string } {
  if (isFault(error, "full")) throw error;
  return { failure: messageOf(error) };
}

/** Runs a program in the sandbox, in a folder of a read-only copy of the files. */
export async function runOn(
  { command, mounts }: Program,
  workspace: string,
  { files, folder, args, env }: { files: SourceFile[]; folder: string; args: string[]; env?: Record<string, string> },
): Promise<{ stdout: string } | { error: string } | { failure: string }> {
  if (!files.some(({ path }) => folder === "." || path.startsWith(`${folder}/`)))
    return { error: `there is no folder ${folder}` };
  for (const { path, text } of files) writeAtomic(join(workspace, "in", path), text);
  const script = `ulimit -d ${MEMORY_KILOBYTES}; cd "in/$0" && exec "$@"`;
  const { exitCode, timedOut, stdout, stderr } = await runConfined(
    { runner: "native", command: "/bin/sh", mounts },
    workspace,
    ["-c", script, folder, command, ...args],
    { env: { ...THRIFT, ...env }, timeoutSeconds: TIMEOUT_SECONDS },
  );
  if (exitCode === 0) return { stdout };
  // If the machine is to blame, the reference fails too, and then the fill is not judged.
  if (timedOut) return { error: `it is not evaluated within ${TIMEOUT_SECONDS} seconds` };
  const message = stderr
    .replace(/^[\s\S]*?Error: /, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 300);
  const isOurs = exitCode === null || exitCode > 125 || OUR_FAULTS.test(stderr);
  return isOurs ? { failure: `${command} was stopped ${message}` } : { error: message };
}
