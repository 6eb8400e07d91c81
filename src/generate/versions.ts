import { join } from "node:path";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { openStore } from "../base/store.ts";
import { type AttemptName, attemptId } from "../study/attempts.ts";
import type { Study } from "../study/study.ts";
import type { Bill } from "./bill.ts";

/**
 * A vendor can put another model behind a name. So the first version that it reports for a series of calls is kept,
 * and later replies are held to it.
 */
function keepVersion(study: Study, series: string, version: string): void {
  const versions = openStore<string>(study.store, "versions");
  if (versions.get(series) !== version) versions.put(series, version);
}

/** Why a reply from this version may not join the others of its series. Undefined if it may. */
export function versionConflict(study: Study, { series }: Bill, version: string | null): string | undefined {
  if (!series || !version) return undefined;
  const first = openStore<string>(study.store, "versions").get(series) ?? version;
  keepVersion(study, series, first);
  if (first === version) return undefined;
  return `"${version}" answered, but this label's replies come from "${first}". One label stands for one model: add the new one under a label of its own, beside this one`;
}

/** Holds a series to the replies that the study has of it, which outlast the store. They must be of one version. */
export function holdToReplies(
  study: Study,
  series: string,
  replies: { attemptName: AttemptName; model_version: string | null }[],
): void {
  const named = replies.flatMap(({ attemptName, model_version }) =>
    model_version ? { attemptName, model_version } : [],
  );
  const groups = [...groupBy(named, ({ model_version }) => model_version).values()];
  const [most, ...others] = groups.sort((one, other) => other.length - one.length);
  const [usual] = most ?? [];
  if (!usual) return;
  keepVersion(study, series, usual.model_version);
  const strays = others
    .flat()
    .map(({ attemptName, model_version }) => `${attemptId(attemptName)} ("${model_version}")`);
  if (strays.length === 0) return;
  throw new InputError(
    `${join(study.root, "generated")}: the replies of ${usual.attemptName.model} come from different models, and one label stands for one. Most are from "${usual.model_version}". Move the others away:\n${strays.join("\n")}`,
  );
}
