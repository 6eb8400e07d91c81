import { accessSync, constants, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { inheritedEnvironment } from "./environment.ts";

export interface RunOptions {
  cwd?: string;
  /** The whole environment. The default is `inheritedEnvironment`, which holds no key. */
  env?: Record<string, string | undefined>;
  timeoutSeconds?: number;
  input?: string;
  /** Takes stdout line by line, in place of `Finished.stdout`. */
  onLine?: (line: string) => void;
}

export interface Finished {
  /** Null when the program did not start, or was ended by a signal or the time limit. */
  exitCode: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

const cleanups = new Set<() => void>();
process.on("exit", () => {
  for (const cleanup of [...cleanups].reverse()) cleanup();
});

/** Runs `cleanup` when the returned function is called or the process exits, whichever is first. */
export function deferred(cleanup: () => void): () => void {
  cleanups.add(cleanup);
  return () => {
    if (cleanups.delete(cleanup)) cleanup();
  };
}

/** Runs a program, without a shell, in its own process group. No member of the group outlives the call. */
export async function run(command: string, args: string[], options: RunOptions = {}): Promise<Finished> {
  const { execa } = await import("execa");
  const grouped = process.platform !== "win32";
  const child = execa(command, args, {
    cwd: options.cwd,
    env: options.env ?? inheritedEnvironment(),
    extendEnv: false,
    input: options.input ?? "",
    detached: grouped,
    reject: false,
    stripFinalNewline: false,
    buffer: { stdout: !options.onLine, stderr: true },
    maxBuffer: 500 * 2 ** 20,
  });
  const kill = deferred(() => {
    try {
      if (child.pid) process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // The group has ended already.
    }
  });
  child.on("exit", kill);
  let timedOut = false;
  const expire = (): void => {
    timedOut = true;
    kill();
  };
  const timer = options.timeoutSeconds ? setTimeout(expire, options.timeoutSeconds * 1000) : undefined;
  try {
    if (options.onLine && child.stdout) {
      for await (const line of createInterface(child.stdout)) options.onLine(line);
    }
    const result = await child;
    const stderr = result.stderr || (result.code ? `${command}: ${result.code}` : "");
    return { exitCode: result.exitCode ?? null, timedOut, stdout: result.stdout ?? "", stderr };
  } finally {
    clearTimeout(timer);
    kill();
  }
}

/** Like `run`, for a program that must succeed. Returns its stdout. */
export async function runOrThrow(command: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { exitCode, stdout, stderr } = await run(command, args, options);
  if (exitCode === 0) return stdout;
  throw new Error(`${[command, ...args].join(" ")} failed:\n${(stderr || stdout).trim().slice(-1500)}`);
}

/** The first of these programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name + suffix))).find(isExecutable);
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A scratch folder that is removed afterwards, on Ctrl-C too. */
export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "iac-secbench-"));
  const remove = deferred(() => rmSync(folder, { recursive: true, force: true }));
  try {
    return await use(folder);
  } finally {
    remove();
  }
}
