import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { distinct, groupBy, paired } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf, isFolder, readText } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import type { Run, Verdict } from "./detector.ts";
import { hideLabels } from "./hide/hide-labels.ts";
import { placer, type Site } from "./place.ts";
import { readReport } from "./report.ts";
import { neutralId } from "./stage.ts";
import type { Truth } from "./truth.ts";

const REPORT_FILE = /(\.(sarif|json))+$/i;

async function sitesOf({ kind, units, rows }: Truth): Promise<Site[]> {
  const labelled = groupBy(rows, ({ unit }) => unit);
  const sites: Site[] = [];
  for (const unit of units) {
    const { id, files, folder } = unit;
    const own = files?.map(({ path }) => path) ?? labelled.get(id)?.flatMap(({ file }) => file ?? []) ?? [];
    // A report may be of the folders that --stage wrote.
    const stagedPaths = files ? (await hideLabels(files)).files.map(({ path }) => path) : [];
    const staged = paired(stagedPaths, own);
    const paths = new Map([...staged, ...own.map((path) => [path, path] as const)]);
    const folders = distinct([id, neutralId(unit), basename(folder ?? id)]);
    const mayHold = (file: string): boolean => !folder || existsSync(join(folder, file));
    sites.push({ id, folders, paths, mayHold: kind === "spans" ? mayHold : undefined });
  }
  return sites;
}

/**
 * A report that is named after a case or target, or whose folder is, is of that one, and any other is of all. The
 * reports of cases in one folder make a run. Runs of the same tool and version are repeats.
 */
export async function storedRuns(truth: Truth, given: string[]): Promise<{ name: string; runs: Run[] }[]> {
  const files = given.flatMap((path) => {
    const names = isFolder(path) ? entriesOf(path, "file").filter((name) => REPORT_FILE.test(name)) : undefined;
    if (!existsSync(path) || names?.length === 0) throw new InputError(`${path}: no report there. Check the path.`);
    return names?.map((name) => join(path, name)) ?? [path];
  });
  const sites = await sitesOf(truth);
  const byName = new Map(sites.flatMap((site) => site.folders.map((name) => [name, site])));
  const siteAround = (file: string): Site | undefined =>
    sites.length > 1 ? byName.get(basename(dirname(file))) : undefined;
  const siteOf = (file: string): Site | undefined =>
    byName.get(basename(file).replace(REPORT_FILE, "")) ?? siteAround(file);
  const runOf = (file: string): string => resolve(file, siteOf(file) === siteAround(file) ? "../.." : "..");
  const placeAll = placer(sites);
  const ofCases = new Set(files.filter(siteOf).map((file) => dirname(file)));
  const stray = sites.length > 1 && files.find((file) => !siteOf(file) && ofCases.has(dirname(file)));
  if (stray)
    throw new InputError(`${stray}: named after no case or target, unlike the reports beside it. Move it away.`);
  const ofAll = files.filter((file) => !siteOf(file));
  if (sites.length > 1 && ofAll.length > (truth.kind === "spans" ? 0 : 1))
    notify(`${ofAll.join(", ")}: named after no case or target, so each counts as a run over all ${sites.length}.`);

  const runs = [...groupBy(files, (file) => (siteOf(file) ? runOf(file) : Symbol())).values()].map((own) => {
    const verdicts = new Map<string, Verdict>(sites.map(({ id }) => [id, { state: "not_run", reason: "no report" }]));
    const tools = new Map<string, string | null>();
    for (const [site, [file, second]] of groupBy(own, siteOf)) {
      if (second) throw new InputError(`${second}: ${file} is a report of the same case. Give each run a folder.`);
      try {
        const { tool, version, findings } = readReport(readText(file), file);
        if (truth.kind === "spans" && findings.length > 0 && findings.every(({ lines }) => !lines))
          notify(`${file}: no finding has a startLine, so only labels of whole files can match.`);
        tools.set(tool, version ?? tools.get(tool) ?? null);
        for (const [id, found] of (site ? placer([site]) : placeAll)(findings, file)) verdicts.set(id, found);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        for (const { id } of site ? [site] : sites) verdicts.set(id, { state: "unparsable", reason: error.message });
      }
    }
    const [name, other] = tools.keys();
    if (other) throw new InputError(`${dirname(own[0])}: reports of ${name} and of ${other}. Give each tool a folder.`);
    const [version = null] = tools.values();
    return { name, file: own[0], version, verdicts, cost: null };
  });
  // An unreadable report cannot say whose it is. Beside the reports of one tool, it is a failed run of that tool.
  const keyOf = ({ name, version, file }: (typeof runs)[number]): string => (name ? `${name} ${version}` : file);
  const known = distinct(runs.filter(({ name }) => name).map(keyOf));
  return [...groupBy(runs, (run) => (known.length <= 1 ? "" : keyOf(run))).values()].map((own) => ({
    name: own.find(({ name }) => name)?.name ?? own[0].file,
    runs: own,
  }));
}
