import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { sortedBy } from "./collections.ts";

/**
 * The files in a tree, sorted, following links. Each file and folder is met once however many links lead to it, and
 * under its own name if that lies in the tree.
 */
export function filesThroughLinks(root: string): string[] {
  const met = new Set<string>();
  const files: string[] = [];
  const starts = [root];
  const visit = (path: string): void => {
    // A link may lead nowhere, or to itself.
    if (!existsSync(path)) return;
    const real = realpathSync(path);
    if (met.has(real)) return;
    met.add(real);
    const stat = statSync(real);
    if (stat.isFile()) files.push(path);
    if (!stat.isDirectory()) return;
    for (const entry of sortedBy(readdirSync(path, { withFileTypes: true }), ({ name }) => name)) {
      if (entry.isSymbolicLink()) starts.push(join(path, entry.name));
      else visit(join(path, entry.name));
    }
  };
  for (const start of starts) visit(start);
  return files.sort();
}
