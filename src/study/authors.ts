import { listAttempts } from "./attempts.ts";
import { readSources } from "./sources.ts";
import type { Study } from "./study.ts";
import { ARTIFACTS } from "./tables.ts";

/** Models and people share the columns `subject` and `reference`, where these names have a meaning already. */
const RESERVED = ["answers", "baseline", "paper", "dataset", "others"];

/** The labels in `study.yaml`, in `generated/` and in the measurements. */
export function modelLabels(study: Study): Set<string> {
  return new Set([
    ...study.config.models.map(({ label }) => label),
    ...listAttempts(study).map(({ model }) => model),
    ...ARTIFACTS.read(study.root).flatMap(({ origin, author }) => (origin === "model" ? author : [])),
  ]);
}

/** The names that stand for people's code in a study, in lower case. */
export function humanNames({ root }: Study): Set<string> {
  const sources = readSources(root).flatMap(({ name, references }) => [name, ...references]);
  return new Set([...RESERVED, ...sources].map((name) => name.toLowerCase()));
}
