import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../src/base/files.ts";
import { findTool } from "../../src/scan/find-tools.ts";

/** For `describe.runIf`: true if the tool is there. If not, a user gets a warning and CI a failure. */
export function need(name: string, found: unknown): boolean {
  if (found) return true;
  if (process.env.CI) throw new Error(`${name} is missing; CI must install it`);
  process.stderr.write(`\nSKIPPING the tests that need ${name}. CONTRIBUTING.md says how to install it.\n`);
  return false;
}

/** The scanners, or undefined unless all are ready. */
export async function scanners(...names) {
  const found = await Promise.all(names.map(findTool));
  return found.every((one) => need(one.name, "tool" in one)) ? found.map((one) => one.tool) : undefined;
}

/** A path in the optional folder of outside data beside the checkout. If it is missing, says so and gives undefined. */
export function shared(path: string) {
  const full = join(PACKAGE_ROOT, "..", "shared", path);
  if (existsSync(full)) return full;
  process.stderr.write(
    `\nSKIPPING the tests that need ../shared/${path}. They are optional, and CI runs without them.\n`,
  );
  return undefined;
}
