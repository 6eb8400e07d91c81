import { join } from "node:path";
import { groupBy, itemAt } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf } from "../base/files.ts";
import { readVersioned } from "../base/store.ts";
import { notify } from "../base/terminal.ts";
import { sum } from "../stats/descriptive.ts";
import { fleissKappa } from "../stats/kappa.ts";
import { hasReason } from "../stats/result.ts";
import { type StratumCount, weightedShare } from "../stats/weighted-share.ts";
import type { Study } from "../study/study.ts";
import { YES_NO } from "./criteria.ts";
import { KEY_SUFFIX, sampleKey } from "./finding-sheet.ts";
import { kappaFields } from "./scenario-agreement.ts";
import { idKey, REVIEWS_FOLDER, readSheets, type Scale } from "./sheets.ts";

export const PRECISION_COLUMNS = [
  "review",
  "group",
  "class",
  "findings",
  "sampled",
  "decided",
  "confirmed",
  "precision",
  "ci_lower",
  "ci_upper",
  "precision_min",
  "precision_max",
  "n_raters",
  "kappa",
  "kappa_ci_lower",
  "kappa_ci_upper",
  "note",
] as const;
type PrecisionRow = Record<(typeof PRECISION_COLUMNS)[number], string | number | null>;

const VERDICT: Scale = {
  hint: "Y, N or unsure",
  read: (text) => (/^(\?|u|unsure)$/.test(text) ? "unsure" : YES_NO.read(text)),
};

interface Reviewed {
  group: string;
  class: string;
  population: number;
  /** Per sampled finding and rater. */
  verdicts: (string | number | undefined)[][];
}

/** For every sample of findings that has filled sheets: a row for each group, and for each class in it. */
export function precisionRows({ root }: Study): PrecisionRow[] {
  const folder = join(root, REVIEWS_FOLDER);
  const keys = entriesOf(folder, "file").flatMap((name) =>
    name.endsWith(KEY_SUFFIX) ? name.slice(0, -KEY_SUFFIX.length) : [],
  );
  for (const name of entriesOf(folder, "folder")) {
    if (!keys.includes(name))
      notify(`${join(folder, name)}: not counted, since ${name}${KEY_SUFFIX} is not beside it.`);
  }
  return keys.flatMap((review) =>
    [...groupBy(readReview(join(folder, review)), ({ group }) => group)].flatMap(([group, strata]) => [
      { review, group, class: "all", ...estimates(strata) },
      ...strata.map((stratum) => ({ review, group, class: stratum.class, ...estimates([stratum]) })),
    ]),
  );
}

function readReview(folder: string): Reviewed[] {
  const sheets = readSheets(folder, "item", { verdict: VERDICT });
  if (sheets.size === 0) return [];
  const { strata } = readVersioned(folder + KEY_SUFFIX, sampleKey);
  const items = new Set(strata.flatMap(({ sample }) => sample.map(({ item }) => idKey(item))));
  for (const [name, answers] of sheets) {
    const stray = [...answers.values()].find(({ id }) => !items.has(idKey(id)));
    if (!stray) continue;
    const remedy = "Correct it, or move the sheet to the folder of its own sample.";
    throw new InputError(`${join(folder, name)}:${stray.line}: this sample has no item "${stray.id}". ${remedy}`);
  }
  return strata.map(({ sample, ...stratum }) => ({
    ...stratum,
    verdicts: sample.map(({ item }) => [...sheets.values()].map((answers) => answers.get(idKey(item))?.values.verdict)),
  }));
}

function estimates(strata: Reviewed[]): Omit<PrecisionRow, "review" | "group" | "class"> {
  const counts = strata.map(({ population, verdicts }): StratumCount & { sampled: number } => {
    const margins = verdicts.map((row) => sum(row.map((one) => (one === "Y" ? 1 : one === "N" ? -1 : 0))));
    const n = margins.filter((margin) => margin !== 0).length;
    const hits = margins.filter((margin) => margin > 0).length;
    return { population, sampled: verdicts.length, n, hits };
  });
  const total = (value: (count: (typeof counts)[number]) => number): number => sum(counts.map(value));
  const findings = total(({ population }) => population);
  const undecided = strata.filter((_, index) => itemAt(counts, index).n === 0).map((stratum) => stratum.class);
  const covered = total(({ population, n }) => (n > 0 ? population : 0)) / findings;
  const share = weightedShare(counts);
  const partial = `leaves out classes with no verdict (${undecided.join(", ")}): ${((1 - covered) * 100).toFixed(1)}% of findings`;
  const verdicts = strata.flatMap((stratum) => stratum.verdicts);
  const { kappa, kappa_ci } = kappaFields(fleissKappa(verdicts));
  return {
    findings,
    sampled: verdicts.length,
    decided: total(({ n }) => n),
    confirmed: total(({ hits }) => hits),
    ...(hasReason(share)
      ? { precision: null, ci_lower: null, ci_upper: null }
      : { precision: share.estimate, ci_lower: share.low, ci_upper: share.high }),
    precision_min: total(({ population, sampled, hits }) => population * (hits / sampled)) / findings,
    precision_max: total(({ population, sampled, n, hits }) => population * (1 - (n - hits) / sampled)) / findings,
    n_raters: verdicts[0]?.length ?? 0,
    kappa,
    kappa_ci_lower: kappa_ci.ci_lower,
    kappa_ci_upper: kappa_ci.ci_upper,
    note: hasReason(share) ? share.reason : undecided.length > 0 ? partial : null,
  };
}
