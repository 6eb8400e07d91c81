import { join } from "node:path";
import { z } from "zod";
import { distinct } from "../../base/collections.ts";
import { PACKAGE_ROOT } from "../../base/files.ts";
import { readVersioned } from "../../base/store.ts";
import type { Contents } from "../../database/selection.ts";
import { SCANNER_NAMES, type ScannerName } from "../../scan/scanner.ts";
import { type Block, type Entry, heading, table } from "../blocks.ts";
import { capitalised, listed, percent, scannerName } from "../words.ts";

export const ACCURACY_FILE: string = join(PACKAGE_ROOT, "assets", "scanner-accuracy.json");

const scanner = z.enum(SCANNER_NAMES);
const rate = z.object({ hits: z.int(), n: z.int(), low: z.number(), high: z.number() });
const accuracy = z.object({
  format_version: z.number(),
  truth: z.string(),
  catalogue: z.string(),
  rules: z.record(scanner, z.string()),
  detectors: z.array(
    z.object({
      name: z.string(),
      scanners: z.array(scanner),
      recall: rate,
      /** Safe cases with a finding of their family's control. */
      false_positive: rate,
      /** Safe cases with any finding, which is axyr's definition. */
      false_positive_any: rate,
      warning: rate,
      families_passed: rate,
    }),
  ),
  /** Each vulnerable case. A scanner that gave no verdict on it has not missed it. */
  flaws: z.array(z.object({ id: z.string(), control: z.string(), missed_by: z.array(scanner) })),
});

/** The scanners' scores on our twins, as `scripts/score-twins.ts` writes them. */
type Accuracy = z.infer<typeof accuracy>;

export function readAccuracy(): Accuracy {
  return readVersioned(ACCURACY_FILE, accuracy);
}

/** The controls of which these scanners all miss every vulnerable case, and those of which they all miss only some. */
export function blindSpots(
  flaws: Accuracy["flaws"],
  scanners: readonly ScannerName[],
): Record<"all" | "some", string[]> {
  const missed = flaws.filter(({ missed_by }) => scanners.every((name) => missed_by.includes(name)));
  const controls = distinct(missed.map(({ control }) => control)).sort();
  const all = controls.filter((id) => flaws.every((flaw) => flaw.control !== id || missed.includes(flaw)));
  return { all, some: controls.filter((id) => !all.includes(id)) };
}

function rateEntry({ hits, n, low, high }: z.infer<typeof rate>): Entry {
  const parts = { estimate: percent(hits / n), lower: percent(low), upper: percent(high) };
  return { text: `${parts.estimate} [${parts.lower}, ${parts.upper}], ${hits} of ${n}`, parts };
}

export function scannerAccuracy({ contents }: { contents: Pick<Contents, "scanners" | "rules"> }): Block[] {
  if (contents.scanners.length === 0) return [];
  const { truth, rules, detectors, flaws } = readAccuracy();
  const measured = contents.scanners.filter((name) => contents.rules[name] === rules[name]);
  const others = contents.scanners.filter((name) => !measured.includes(name));
  const names = (some: ScannerName[]): string => listed(some.map((name) => scannerName(name)));
  const title = heading("How accurate are the scanners?");
  const unknown =
    others.length === 0
      ? []
      : [`The accuracy of ${names(others)} is unknown here: this study's rules are not those that were calibrated.`];
  if (measured.length === 0) return [title, ...unknown];

  const { all, some } = blindSpots(flaws, measured);
  const nobody = measured.length > 1 ? `None of ${names(measured)} reports` : `${names(measured)} does not report`;
  return [
    title,
    `The ratios count what the scanners report. These are their scores on iac-secbench's twins (version ${truth}): small ` +
      "templates that differ only in one flaw. The twins are model-written, model-labelled and often hard on purpose, so " +
      "the rates are not those of this study's code, and no ratio is corrected by them.",
    ...table(
      "scanner_accuracy",
      "The scanners on labelled twins, with 95% intervals. Recall and false positives count findings of the control " +
        "that a twin tests. Union is any scanner, as in the ratios, and Vote is at least two. The last column counts any finding, though a safe twin nearly always breaks other controls.",
      detectors.filter(({ scanners }) => scanners.every((name) => measured.includes(name))),
      ({ name }) => name,
      [
        ["detector", "Detector", ({ name }) => capitalised(scannerName(name))],
        ["recall", "Recall", ({ recall }) => rateEntry(recall)],
        ["false_positive", "False positives", ({ false_positive }) => rateEntry(false_positive)],
        ["warning", "Context-dependent and housekeeping cases flagged", ({ warning }) => rateEntry(warning)],
        [
          "false_positive_any",
          "Safe cases with any finding",
          ({ false_positive_any }) => rateEntry(false_positive_any),
        ],
      ],
    ),
    ...(all.length > 0 ? [`${nobody} the control on any vulnerable twin of: ${listed(all)}.`] : []),
    ...(some.length > 0 ? [`Some forms of the flaw also go unreported for: ${listed(some)}.`] : []),
    "Most controls have only a few twins or none, so other flaws may go unseen too. The scanners' general searches for " +
      "secrets are not run.",
    ...unknown,
  ];
}
