import { existsSync } from "node:fs";
import { join } from "node:path";
import { TryLater } from "../base/errors.ts";
import { entriesOf } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { withClaim } from "../study/claim.ts";
import { SOURCES_FILE } from "../study/sources.ts";
import type { Study } from "../study/study.ts";
import { currentStamp } from "./stamp.ts";

/** Each phase of a run checks again, and the user needs to hear a thing once. */
const told = new WeakMap<Study, Set<string>>();

/** Measures the study again if any of its files has changed, and says what limits its numbers. Hold a claim for it. */
export async function ensureCurrent(study: Study): Promise<void> {
  if (isBareTables(study)) return;
  const { notices } = currentStamp(study) ?? (await (await import("./structural.ts")).measure(study));
  const said = told.get(study) ?? new Set();
  for (const notice of notices) if (!said.has(notice)) notify(notice);
  told.set(study, new Set([...said, ...notices]));
}

/** The same for a reader that holds no claim. It does not wait for a run that is at work. */
export async function ensureCurrentUnlessBusy(study: Study): Promise<void> {
  try {
    await withClaim(study, "reader", () => ensureCurrent(study));
  } catch (error) {
    if (!(error instanceof TryLater)) throw error;
    notify(`${study.root}: another run is working in this study, so these numbers are as it last measured them.`);
  }
}

/** Measuring leaves a list of sources, so a study with no list and no folder of code has nothing to fall behind. */
function isBareTables({ root }: Study): boolean {
  const hasCode = ["generated", "human_reference"].some((name) => entriesOf(join(root, name), "folder").length > 0);
  return !hasCode && !existsSync(join(root, SOURCES_FILE));
}
