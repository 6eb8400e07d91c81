import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { inheritedEnvironment } from "../../base/environment.ts";
import { InputError } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { findProgram, runOrThrow, withScratch } from "../../base/process.ts";
import { notify } from "../../base/terminal.ts";
import type { Program } from "../../tools/confine.ts";
import { condaInstall, emptied } from "../../tools/installers.ts";
import { PLATFORMS } from "./kics-queries.ts";

export const VERSION = "2.2.0";
const MODULE = "github.com/Checkmarx/kics/v2";
const GO_VERSION = "1.26";

/** Builds KICS as a Go tool dependency, and lays it out as its makers' image does. */
export function installKics(prefix: string): Promise<void> {
  return withScratch(async (scratch) => {
    const command = findProgram("go") ?? (await goFromConda(join(scratch, ".go")));
    // The compiler is faster when it collects less garbage, and writes no debug data for the linker to drop.
    const env = { ...inheritedEnvironment(), CGO_ENABLED: "0", GOWORK: "off", GOGC: "400" };
    const go = (...args: string[]): Promise<string> => runOrThrow(command, args, { cwd: scratch, env });
    notify("Compiling KICS takes some minutes.");
    await go("mod", "init", "kics");
    await go("get", "-tool", `${MODULE}/cmd/console@v${VERSION}`);
    const source = (await go("list", "-m", "-f", "{{.Dir}}", MODULE)).trim();
    const bin = join(emptied(prefix), "bin");
    const queries = Object.values(PLATFORMS).map(({ folder }) => join("queries", folder));
    for (const folder of [...queries, "similarityID_transition"]) copyAssets(source, bin, join("assets", folder));
    const flags = `-s -w -X ${MODULE}/internal/constants.Version=v${VERSION}`;
    await go("build", "-gcflags=all=-dwarf=false", "-ldflags", flags, "-o", join(bin, "kics"), `${MODULE}/cmd/console`);
  });
}

async function goFromConda(prefix: string): Promise<string> {
  if (!findProgram("micromamba", "mamba", "conda")) {
    throw new InputError(`install Go ${GO_VERSION} or later (https://go.dev/dl), or micromamba, to build KICS`);
  }
  await condaInstall(prefix, [`go-nocgo=${GO_VERSION}`]);
  return join(prefix, "bin", "go");
}

/** Go's module cache is read-only, and a copy that kept its modes could not be removed. */
function copyAssets(from: string, to: string, path: string): void {
  for (const entry of readdirSync(join(from, path), { withFileTypes: true })) {
    const child = join(path, entry.name);
    if (entry.isFile()) writeAtomic(join(to, child), readFileSync(join(from, child)));
    else if (entry.name !== "test") copyAssets(from, to, child);
  }
}

/** The first mount is the folder of queries, found where KICS looks for it. */
export async function nativeKics(path: string): Promise<Program> {
  const command = realpathSync(path);
  const assets = join(dirname(command), "assets");
  const queries = [join(assets, "queries"), process.env.KICS_QUERIES_PATH].find((one) => one && existsSync(one));
  if (!queries)
    throw new InputError(`it has no queries: put them in ${join(assets, "queries")} or set KICS_QUERIES_PATH`);
  return { runner: "native", command, mounts: [realpathSync(queries), assets, command] };
}
