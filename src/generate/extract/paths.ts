import { posix } from "node:path";
import { REPLY_FILE } from "../../study/attempts.ts";

const EXTENSION =
  /\.(tf|tofu|tfvars|hcl|ya?ml|jsonc?|template|cfn|tf?tpl|tpl|tmpl|j2|sh|ps1|py|m?js|ts|go|sql|html|xml|toml|ini|conf|cfg|txt|md|example)$/i;
const WORD = /[\p{L}\p{M}\p{N}_.~@+/\\-]+/gu;
/** Letters, digits and a few signs that mean nothing to any file system. It neither starts nor ends with a dot. */
const SAFE_NAME = /^[\p{L}\p{N}_]([\p{L}\p{M}\p{N}_.@+-]{0,58}[\p{L}\p{M}\p{N}_])?$/u;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/;
const MAX_DEPTH = 8;

/** The safe form of each word in a text that names a file. */
export function pathsIn(text: string): string[] {
  const words =
    text
      .replace(/\w{1,9}:\/\/\S+/g, "")
      .replaceAll("\\_", "_")
      .match(WORD) ?? [];
  return words.flatMap((word) => safePath(word.replace(/\.$/, "")) ?? []);
}

/** The path, if a line says nothing else: `### 2. main.tf`, `# File: main.tf`, `**main.tf** (deploy first)`. */
export function pathOfLabel(line: string): string | undefined {
  if (line.length > 300) return undefined;
  const bare = line.replace(/\(.*\)|(?<=\w[`*]{0,3})( [-–—] |: ).*(?<!\.\w{1,9}\W{0,9})$/g, "");
  const [path, other] = pathsIn(bare);
  const words = bare
    .match(WORD)
    ?.filter((word) => /\p{L}/u.test(word) && !/^(file(name)?|(file)?path|in)$/i.test(word));
  return other === undefined && words?.length === 1 ? path : undefined;
}

/**
 * A relative path that stays inside its folder on every system. Folders that are not plain names, such as `..`, are
 * dropped. A file has a known extension and a folder has none, so no file can stand where a folder must.
 */
export function safePath(written: string): string | undefined {
  const folders = written.normalize().split(/[/\\]/);
  const name = folders.pop() ?? "";
  if (!isSafe(name) || !EXTENSION.test(name)) return undefined;
  const kept = folders.filter((folder) => isSafe(folder) && !EXTENSION.test(folded(folder)));
  return [...kept.slice(-MAX_DEPTH), name].join("/");
}

function isSafe(name: string): boolean {
  return SAFE_NAME.test(name) && !WINDOWS_DEVICE.test(folded(name));
}

/** Equal for names that some file system takes for the same. */
function folded(path: string): string {
  return path.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase().normalize("NFKC");
}

/** Returns a function that gives each path a place of its own: `a.tf`, then `A-2.tf`. `reply.json` is taken. */
export function uniquePaths(): (path: string) => string {
  const taken = new Set([REPLY_FILE]);
  const spellings = new Map<string, string>();
  return (path) => {
    let folder = ".";
    for (const name of posix.dirname(path).split("/")) {
      const written = posix.join(folder, name);
      folder = spellings.get(folded(written)) ?? written;
      spellings.set(folded(written), folder);
    }
    const name = posix.basename(path);
    let free = posix.join(folder, name);
    for (let count = 2; taken.has(folded(free)); count++) free = posix.join(folder, name.replace(".", `-${count}.`));
    taken.add(folded(free));
    return free;
  };
}
