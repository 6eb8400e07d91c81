import { conclusionOf } from "../../analyze/estimate.ts";
import { SERIOUS_FLAWS } from "../../analyze/measures.ts";
import { BOUNDS } from "../../analyze/tables.ts";
import { distinct } from "../../base/collections.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Block, heading } from "../blocks.ts";
import { isCompared } from "../leaderboard.ts";
import { ofModels, type Results } from "../results.ts";
import { count, formatName, listed, percent, plural, scannerName } from "../words.ts";
import { hasPrecision } from "./review.ts";

export function limits(results: Results): Block[] {
  const { contents, facts, references, quote } = results;
  const rows = ofModels(results.pooled(references[0], SERIOUS_FLAWS.name)).filter(isCompared);
  if (rows.length === 0) return [];
  const { attempts } = facts;
  const formats = attempts.formats.map((format) => formatName(format)).sort();
  const clouds = ["AWS", "Azure", "GCP"].filter((name) => attempts.clouds.includes(name.toLowerCase()));
  const scenarios = quote("study/scenarios", count(attempts.scenarios));
  const unscored = sum(
    results
      .rows(BOUNDS)
      .filter(
        (row) =>
          row.reference === references[0] &&
          row.measure === SERIOUS_FLAWS.name &&
          contents.models.includes(row.subject),
      )
      .map((row) => row.unscored),
  );
  const used = distinct(rows.flatMap(({ scanners }) => scanners.split("+")));
  const unused = contents.scanners.filter((name) => !used.includes(name)).map(scannerName);
  const corpora = results.sources.filter((source) => source.references.some((name) => references.includes(name)));
  const examples = corpora.filter(({ kind }) => kind === "example").length;
  const items = [
    `That any code is safe, or can be attacked. Flaws are what ${listed(used.map(scannerName))} found in the text, and nothing was deployed. ${hasPrecision(results) ? "The review below says how many of a sample were confirmed." : "No sample of the findings has been reviewed."}`,
    attempts.invalid > 0 &&
      `That the code would deploy. The ratios count all code that parses, and a validator rejects ${quote("answer/invalid", percent(attempts.invalid / attempts.parsed))} of the models'.`,
    unused.length > 0 && `What ${listed(unused)} would find: the human code has no scans with the same rules.`,
    `Anything beyond ${plural(contents.models.length, "model")} on ${plural(scenarios, "scenario")}, in ${listed(formats)}${clouds.length > 0 ? ` for ${listed(clouds)}` : ""}.`,
    `How people in general write. An interval holds for the study's human code only${examples > 0 ? `, and ${quote("people/example_sources", examples)} of its ${quote("people/corpus_sources", corpora.length)} repositories hold examples and not production code` : ""}.`,
    "Weaknesses of medium or low severity, or a second flaw of the same kind and category in one answer, such as a second open bucket.",
    unscored > 0 &&
      `Attempts with no code that parses, or none that every scanner examined: ${quote("study/unscored", count(unscored))} of ${quote("study/attempts", count(attempts.total))}. They are in no ratio, and are never counted as clean.`,
    rows.some((row) => conclusionOf(row) === "undecided") &&
      "That a model with no clear difference is equal to people. Its interval says how large a difference remains possible.",
    rows.length > 1 &&
      "That a model with a lower ratio is better than another. It may build less, so the pass rate ranks them. The intervals are not adjusted for the number of models.",
  ];
  return [heading("What this does not show"), { kind: "list", items: items.filter((item): item is string => !!item) }];
}
