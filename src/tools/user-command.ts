import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { itemAt } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { type Finished, findProgram, run } from "../base/process.ts";
import { notify } from "../base/terminal.ts";
import { sandboxProgram } from "./confine.ts";

/** A user's own shell command, such as a detector or an agent, and what they allow it. */
export interface UserCommand {
  command: string;
  /** Files and folders that it may read besides the system's, its own program and the files that it names. */
  mounts?: string[];
  /** The variables of our environment that it gets. */
  env?: string[];
  network?: boolean;
  /** Files and folders that it must never see. */
  secrets: string[];
  timeoutSeconds: number;
}

interface CommandJob {
  /** Folders that it may change, by their paths in the sandbox. It starts in the first. */
  folders: Record<string, string>;
  input?: string;
  env?: Record<string, string>;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/passwd"];
const NETWORK = [
  "resolv.conf",
  "hosts",
  "nsswitch.conf",
  "ssl/certs",
  "ca-certificates",
  "pki/ca-trust",
  "pki/tls/certs",
];
/** These mark a folder as an installation of Python, conda or Node, all of which its programs need. */
const INSTALLATION = ["pyvenv.cfg", "conda-meta", "include/node"];
const SHELL_WORD = /"[^"]*"|'[^']*'|[^\s"'|&;<>()]+/g;

function holds(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== ".." && !isAbsolute(inner);
}

/** A virtual environment only links to its Python, which pyenv and uv keep outside the system's folders. */
function pythonBehind(prefix: string): string[] {
  const link = join(prefix, "bin", "python3");
  if (!existsSync(link)) return [];
  const python = realpathSync(link);
  const base = dirname(dirname(python));
  return existsSync(join(base, "lib", basename(python), "os.py")) ? [base] : [];
}

/** Makes the files that a command names absolute, since it runs elsewhere, and lists what it needs to read. */
function needsOf(command: string): { script: string; paths: string[] } {
  const files: string[] = [];
  const unquoted = (word: string): string => word.replace(/^["']|["']$/g, "");
  // What it writes and then reads must not become a stale file of that name here.
  const written = [...command.matchAll(SHELL_WORD)]
    .filter(({ index }) => />\s*$/.test(command.slice(0, index)))
    .map(([word]) => unquoted(word));
  const script = command.replace(SHELL_WORD, (word, offset: number) => {
    const text = unquoted(word);
    if (written.includes(text)) return word;
    if (!existsSync(text) || !statSync(text).isFile()) {
      const startsCommand = /(^|[|&;(])\s*$/.test(command.slice(0, offset));
      const program = startsCommand && findProgram(text);
      if (program) files.push(program);
      return word;
    }
    if (!text.includes("/")) notify(`In the command, ${text} is taken for ${resolve(text)}.`);
    files.push(resolve(text));
    return `'${resolve(text).replaceAll("'", "'\\''")}'`;
  });
  const paths = files.flatMap((file) => {
    const prefixes = [file, realpathSync(file)].map((path) => dirname(dirname(path)));
    const installed = prefixes.filter((prefix) => INSTALLATION.some((mark) => existsSync(join(prefix, mark))));
    return [file, ...installed, ...prefixes.flatMap(pythonBehind)];
  });
  return { script, paths };
}

/**
 * Checks a command once, and returns a function that runs it under bubblewrap. Without bubblewrap nothing could keep
 * the secrets from it, so it is refused. The values of the variables it was given are masked in its output.
 */
export async function sandboxed(user: UserCommand): Promise<(job: CommandJob) => Promise<Finished>> {
  const sandbox = await sandboxProgram();
  if (!sandbox) throw new InputError("A command of your own runs only in a sandbox. On Linux, install bubblewrap.");
  const { mounts = [], env: names = [] } = user;
  const unset = names.find((name) => !process.env[name]);
  if (unset !== undefined) throw new InputError(`--env takes the name of a variable that is set, and one is not.`);
  const absent = mounts.find((path) => !existsSync(path));
  if (absent) throw new InputError(`${absent}: no such file or folder to mount.`);

  const secrets = user.secrets.filter(existsSync).map((path) => realpathSync(path));
  const { script, paths } = needsOf(user.command);
  const own = [...paths, ...mounts.map((path) => resolve(path))];
  const system = [...SYSTEM, ...(user.network ? NETWORK.map((name) => `/etc/${name}`) : [])].filter(existsSync);
  for (const path of own) {
    const real = realpathSync(path);
    // A folder around a secret is refused, not masked, as its history or backups may hold the secret too.
    const isAsked = mounts.some((mount) => resolve(mount) === path);
    const secret = secrets.find((one) => holds(one, real) || (isAsked && holds(real, one)));
    if (secret) throw new InputError(`${path}: the command would see ${secret}. Keep what it needs apart from that.`);
  }
  const isCovered = (path: string): boolean =>
    [...system, ...own].some((other) => other !== path && holds(other, path));
  const bound = [...system, ...new Set(own.filter((path) => !isCovered(path) && !system.includes(path)))];
  const masks = bound.flatMap((path) =>
    secrets
      .filter((secret) => holds(realpathSync(path), secret))
      .flatMap((secret) => {
        const seenAt = join(path, relative(realpathSync(path), secret));
        return statSync(secret).isDirectory() ? ["--tmpfs", seenAt] : ["--ro-bind", "/dev/null", seenAt];
      }),
  );
  const isolation = [
    "--unshare-all",
    ...(user.network ? ["--share-net"] : []),
    "--die-with-parent",
    ...["--cap-drop", "ALL"],
    ...["--proc", "/proc"],
    ...["--dev", "/dev"],
    ...["--tmpfs", "/tmp"],
    ...bound.flatMap((path) => ["--ro-bind", path, path]),
    ...masks,
  ];
  const given = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  return async ({ folders, input, env }) => {
    const binds = Object.entries(folders).flatMap(([inside, outside]) => ["--bind", outside, inside]);
    const workingFolder = itemAt(Object.keys(folders), 0);
    const args = [...isolation, ...binds, "--chdir", workingFolder, "/bin/sh", "-c", script];
    const base = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: "/tmp", TMPDIR: "/tmp" };
    const finished = await run(sandbox, args, {
      input,
      timeoutSeconds: user.timeoutSeconds,
      env: { ...base, ...given, ...env },
    });
    return { ...finished, stdout: masked(finished.stdout, names), stderr: masked(finished.stderr, names) };
  };
}

/** Shorter values are settings, and masking them would garble the text. */
const SHORTEST_KEY = 12;

/** For whatever else a command wrote, before it is shown or kept. */
export function masked(text: string, names: string[] = []): string {
  const keys = names.map((name) => process.env[name] ?? "").filter(({ length }) => length >= SHORTEST_KEY);
  return keys.reduce((rest, key) => rest.replaceAll(key, "***"), text);
}
