import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { inheritedEnvironment } from "../base/environment.ts";
import { deferred, type Finished, findProgram, type RunOptions, run, withScratch } from "../base/process.ts";

export const RUNNERS = ["native", "docker", "podman"] as const;
export type Runner = (typeof RUNNERS)[number];

/** A program that reads untrusted code. */
export interface Program {
  runner: Runner;
  /** A native program's path, or its name in the image. */
  command: string;
  image?: string;
  /** Folders that a native program needs besides the system's. */
  mounts: string[];
}

const SYSTEM_PATHS = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"];

/** A scratch folder with `in/` for what a program reads and `out/` for what it writes. */
export function withWorkspace<T>(use: (workspace: string) => Promise<T>): Promise<T> {
  return withScratch((workspace) => {
    for (const name of ["in", "out", "tmp"]) mkdirSync(join(workspace, name));
    return use(workspace);
  });
}

let bubblewrap: Promise<string | undefined> | undefined;

/** The path of bubblewrap, where it is installed and the kernel lets it make namespaces. */
export function sandboxProgram(): Promise<string | undefined> {
  bubblewrap ??= (async () => {
    const path = findProgram("bwrap");
    return path && (await run(path, [...isolation([]), "true"])).exitCode === 0 ? path : undefined;
  })();
  return bubblewrap;
}

function isolation(mounts: string[]): string[] {
  const binds = [...SYSTEM_PATHS, ...mounts].flatMap((path) => ["--ro-bind-try", path, path]);
  return ["--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", ...binds];
}

/**
 * Runs a program with the workspace as its working folder, so arguments say `in/…` and `out/…`. It gets none of our
 * environment. In a container or under bubblewrap it also has no network and sees no other file of the user's.
 */
export async function runConfined(
  program: Program,
  workspace: string,
  args: string[],
  options: Omit<RunOptions, "cwd"> = {},
): Promise<Finished> {
  const settings = { LANG: "C.UTF-8", HOME: "/tmp", TMPDIR: "/tmp", ...options.env };
  if (program.runner !== "native") return runInContainer(program, workspace, args, { ...options, env: settings });
  const env = { PATH: "/usr/bin:/bin", ...settings };
  const sandbox = await sandboxProgram();
  if (!sandbox) {
    const own = join(workspace, "tmp");
    return run(program.command, args, {
      ...options,
      cwd: workspace,
      env: { ...env, HOME: own, TMPDIR: own, TEMP: own },
    });
  }
  const binds = ["--ro-bind", join(workspace, "in"), "/job/in", "--bind", join(workspace, "out"), "/job/out"];
  const confined = [...isolation(program.mounts), ...binds, "--chdir", "/job", program.command, ...args];
  return run(sandbox, confined, { ...options, env });
}

async function runInContainer(
  program: Program,
  workspace: string,
  args: string[],
  options: RunOptions,
): Promise<Finished> {
  const name = `iac-secbench-${randomUUID()}`;
  const { runner: engine, image } = program;
  if (image === undefined) throw new Error(`${program.command} has no image for ${engine} to run.`);
  // Rootless Podman maps the container's root to the user; Docker must be told who owns the workspace.
  const user =
    engine === "docker" && process.getuid && process.getgid ? `${process.getuid()}:${process.getgid()}` : "0:0";
  const flags = [
    "run",
    "--rm",
    "--interactive",
    ...["--name", name],
    "--pull=never",
    ...["--network", "none"],
    ...["--user", user],
    "--read-only",
    ...["--tmpfs", "/tmp"],
    ...["--cap-drop", "ALL"],
    ...["--security-opt", "no-new-privileges"],
    ...["--workdir", "/job"],
    ...["--volume", `${join(workspace, "in")}:/job/in:ro,z`],
    ...["--volume", `${join(workspace, "out")}:/job/out:z`],
    ...Object.entries(options.env ?? {}).flatMap(([key, value]) => ["--env", `${key}=${value}`]),
  ];
  // Killing the engine's client leaves its container running.
  let ended = false;
  const remove = deferred(() => {
    const now = engine === "podman" ? ["--time", "0"] : [];
    try {
      const env = inheritedEnvironment();
      if (!ended) execFileSync(engine, ["rm", "--force", ...now, name], { env, stdio: "ignore", timeout: 20_000 });
    } catch {
      // It never started.
    }
  });
  try {
    const finished = await run(engine, [...flags, "--entrypoint", program.command, image, ...args], {
      ...options,
      env: undefined,
    });
    ended = finished.exitCode !== null;
    return finished;
  } finally {
    remove();
  }
}
