import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build, type Plugin } from "esbuild";
import { PACKAGE_ROOT, readText } from "../../base/files.ts";
import type { Selection } from "../../database/selection.ts";
import type { Study } from "../../study/study.ts";
import { type PageLimits, pageContents } from "./contents.ts";
import { toJson } from "./payload.ts";

/** `report.html`. All of the study's words are compressed into base64, so none of them can be read as markup. */
export async function explorerPage(study: Study, selection?: Selection, limits?: PageLimits): Promise<string> {
  const [{ payload, shards }, script] = await Promise.all([pageContents(study, selection, limits), clientScript()]);
  const style = readText(join(PACKAGE_ROOT, "assets/explorer/style.css"));
  const allowed = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  const data = (id: string, json: string): string =>
    `<script type="application/gzip" id="${id}">${gzipSync(json).toString("base64")}</script>\n`;
  const texts = Array.from(shards, ({ shard, texts }) => data(`text-${shard}`, JSON.stringify(texts)));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>iac-secbench</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<div id="app"><p class="notice">Opening the report. It needs JavaScript; RESULTS.md gives the results without.</p></div>
${data("payload", toJson(payload))}${texts.join("")}<script>${script}</script>
</html>
`;
}

/**
 * Some modules of `src/analyze` hold a pure function beside one that reads the study. This lets the bundler drop a module
 * that no bundled function calls, with all that it imports. jStat is the only package that the page runs.
 */
const onlyWhatIsCalled: Plugin = {
  name: "only-what-is-called",
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (kind === "entry-point" || path === "jstat") return undefined;
      if (path.startsWith(".")) return { path: join(resolveDir, path), sideEffects: false };
      return { external: true, sideEffects: false };
    }),
};

/** The client with the estimator of `src/analyze`: from TypeScript in a checkout, and from JavaScript in the package. */
async function clientScript(): Promise<string> {
  const here = fileURLToPath(import.meta.url);
  const { outputFiles } = await build({
    entryPoints: [join(here, "../client", `main${extname(here)}`)],
    bundle: true,
    minify: true,
    write: false,
    target: "es2023",
    // Only modules that are dropped use it.
    logOverride: { "empty-import-meta": "silent" },
    plugins: [onlyWhatIsCalled],
    // The estimator brings jStat with it.
    banner: { js: `/* Includes jStat. ${readText(createRequire(here).resolve("jstat/LICENSE"))} */` },
  });
  return outputFiles.map(({ text }) => text).join("");
}
