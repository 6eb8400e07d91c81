import { posix } from "node:path";
import { groupBy, itemAt, lookUp } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { notify } from "../base/terminal.ts";
import type { Finding, Reported } from "./detector.ts";

/** A case or target that a report may speak of. */
export interface Site {
  id: string;
  /** What its folder may be called. */
  folders: string[];
  /** Its files, as the truth calls them, by each path that a tool may have seen. */
  paths: Map<string, string>;
  /** For a target: may it hold this file too? A case holds only its `paths`. */
  mayHold?: (file: string) => boolean;
}

type Place = { site: Site; file: string };

function splits(path: string): [head: string, tail: string][] {
  return [...path.matchAll(/\//g)].map(({ index }) => [path.slice(0, index + 1), path.slice(index + 1)]);
}

/** For each drive or top folder, the root under which most paths are known files, and the shortest of such. */
function rootsOf(bases: Map<string, string | undefined>, isKnown: (path: string) => boolean): string[] {
  const heads = [...bases].flatMap(([path, within]) =>
    splits(path.startsWith("/") ? path : "")
      .filter(([head, tail]) => isKnown(tail) && head.length <= (within?.replace(/\/?$/, "/") ?? head).length)
      .map(([head]) => head),
  );
  const ranked = [...groupBy(heads, (head) => head)]
    .map(([root, votes]) => ({ root, votes: votes.length }))
    .sort((a, b) => b.votes - a.votes || a.root.length - b.root.length);
  const byTopFolder = groupBy(ranked, ({ root }) => root.split("/")[1]);
  return [...byTopFolder.values()].map(([best]) => best.root);
}

/**
 * Returns a function that sorts a report's findings by case or target. A path is placed by a folder named after one,
 * or as it stands, once its root is cut off.
 */
export function placer(sites: Site[]): (findings: Reported[], where: string) => Map<string, Finding[]> {
  const named = new Map(sites.flatMap((site) => site.folders.map((folder) => [folder, site])));
  const depth = sites.reduce((most, { folders }) => Math.max(most, ...folders.map((one) => one.split("/").length)), 1);
  const all = sites.flatMap((site) => [...site.paths].map(([path, file]) => ({ site, path, file })));
  const owners = groupBy(all, ({ path }) => path);
  const underFolders = (path: string): Place[] =>
    splits(`${path}/`).flatMap(([head, tail]) => {
      const parts = head.slice(0, -1).split("/");
      const names = Array.from({ length: depth }, (_, more) => parts.slice(-1 - more).join("/"));
      return names.flatMap((name) => named.get(name) ?? []).map((site) => ({ site, file: tail.slice(0, -1) }));
    });
  const looksKnown = (path: string): boolean => splits(path).some(([, tail]) => owners.has(tail));
  const isListed = ({ site, file }: Place): boolean => file === "" || site.paths.has(file);

  return (findings, where) => {
    const bases = new Map(findings.flatMap(({ file, within }) => (file ? [[file, within]] : [])));
    const roots = rootsOf(bases, (path) => owners.has(path));
    const placeOf = (given: string): Place | undefined => {
      const path = posix.normalize(given);
      const inner = path.slice(roots.find((root) => path.startsWith(root))?.length);
      const direct = owners.get(inner) ?? [];
      if (direct.length === 1 && !path.startsWith("/")) return direct[0];
      const inFolders = underFolders(path);
      const known = inFolders.find(({ site, file }) => site.paths.has(file));
      if (known) return { site: known.site, file: lookUp(known.site.paths, known.file) };
      if (direct.length === 1) return direct[0];
      if (direct.length === 0) return sites.length === 1 ? { site: itemAt(sites, 0), file: inner } : inFolders.at(-1);
      const ids = direct.slice(0, 2).map(({ site }) => site.id);
      throw new InputError(`${where}: ${given} may be ${ids.join(" or ")}. Scan each in a folder named after its id.`);
    };
    const places = new Map<string, Place>();
    for (const path of bases.keys()) {
      const place = placeOf(path);
      if (place && (isListed(place) || place.site.mayHold)) places.set(path, place);
    }
    const strays = [...bases.keys()].filter((path) => !places.has(path));
    const fits = [...places.values()].some((place) => isListed(place) || place.site.mayHold?.(place.file));
    // Dropping such findings would pass for a clean result.
    const lost = fits ? strays.find(looksKnown) : [...bases.keys()][0];
    if (lost) throw new InputError(`${where}: ${lost} is in none of the cases or targets. Check what was scanned.`);
    if (sites.length > 1 && findings.some(({ file }) => !file))
      throw new InputError(`${where}: a finding has no file, so its case is unknown. Give one report per case.`);

    if (strays[0]) notify(`${where}: left out ${strays.length} file(s) of no case or target, such as ${strays[0]}.`);
    const files = [...places.values()].map(({ file }) => file);
    const outside = roots[0] && files.find((file) => file.startsWith("/"));
    if (outside) notify(`${where}: ${roots[0]} was taken for the root, though ${outside} lies outside it.`);
    const deeper = ![...places.values()].some(isListed) && files.find(looksKnown);
    if (deeper) notify(`${where}: no finding is in a labelled file. Does ${deeper} start from the target's root?`);

    const placed = findings.flatMap(({ within: _, ...finding }) => {
      const place = finding.file ? places.get(finding.file) : { site: itemAt(sites, 0), file: "" };
      return place ? { id: place.site.id, finding: { ...finding, file: place.file || null } } : [];
    });
    const bySite = groupBy(placed, ({ id }) => id);
    return new Map(sites.map(({ id }) => [id, bySite.get(id)?.map(({ finding }) => finding) ?? []]));
  };
}
