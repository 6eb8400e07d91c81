// How sure the two numbers are.
import { SERIOUS_FLAWS } from "../../analyze/measures.ts";
import { PASS_RATE } from "../../analyze/passes.ts";
import { POWER, SENSITIVITY, SERIOUS_RATE_RATIOS } from "../../analyze/tables.ts";
import { groupBy } from "../../base/collections.ts";
import { type Block, type Column, heading, leftOut, subheading, table } from "../blocks.ts";
import { bridgeFigure, verdictStrips } from "../figures/ratios.ts";
import { estimatesOf, humanSpread, type Results, range, whyNoRatio } from "../results.ts";
import { capitalised, count, measureName, referenceName, variantName } from "../words.ts";
import { clearPairs } from "./between-models.ts";
import { bounds } from "./bounds.ts";
import { totals } from "./flaws.ts";
import { peopleAgainstPeople } from "./people.ts";
import { conclusionsTable, rateRatiosTable, sturdiness } from "./robustness.ts";

export function certainty(results: Results): Block[] {
  const [reference, ...others] = results.references;
  const points = [
    "A difference is clear where its 95% interval excludes 1. The intervals treat a family of related files, such as the answers to one scenario, as one observation.",
    amongPeople(results),
    reference && sturdiness(results, reference, SERIOUS_FLAWS),
    clearPairs(results, PASS_RATE),
    clearPairs(results, SERIOUS_FLAWS.name),
  ];
  return [
    heading("How sure we are"),
    { kind: "list", items: points.flatMap((point) => point || []) },
    ...under("People against people", peopleAgainstPeople(results, "serious_people", SERIOUS_FLAWS)),
    ...under("Other choices of analysis", [
      sensitivityFigure(results),
      ...(reference ? conclusionsTable(results, "serious_conclusions", reference, [SERIOUS_FLAWS]) : []),
      ...rateRatiosTable(
        "serious_rate_ratios",
        "The ratio of serious flaws again, from a regression (a negative binomial GEE) on the same counts, with 95% intervals.",
        results.rows(SERIOUS_RATE_RATIOS),
      ),
    ]),
    ...under(
      "Other people",
      others.flatMap((name) => totals(results, name)),
    ),
    ...under("What the unscored attempts could change", bounds(results, "serious_bounds", [SERIOUS_FLAWS])),
    ...under("What a study could detect", power(results)),
    ...under("From the published ratio to ours", [bridgeFigure(results)]),
  ];
}

function under(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [subheading(title), ...blocks] : [];
}

function amongPeople(results: Results): string {
  const spread = estimatesOf(humanSpread(results.study));
  if (spread.length === 0)
    return "The study has too few human sources to show how much people differ from one another.";
  const sources = results.quote("serious_people/sources", spread.length);
  return `For scale, ${sources} human sources have ${range(results, "serious_people", spread)} times the serious flaws of the other people, on the same kinds of component.`;
}

function sensitivityFigure(results: Results): Block {
  const [reference] = results.references;
  const grid = results
    .rows(SENSITIVITY)
    .filter((row) => row.reference === reference && row.measure === SERIOUS_FLAWS.name)
    .filter(({ subject }) => results.contents.models.includes(subject));
  if (reference === undefined || !grid.some(({ factor, conclusion }) => factor !== "main" && conclusion))
    return leftOut("serious_sensitivity", whyNoRatio(results) ?? "no variant of the analysis has an interval");
  const variants = groupBy(grid, ({ factor, level }) => capitalised(variantName(factor, level)));
  return verdictStrips(
    "serious_sensitivity",
    `Serious flaws over those in ${referenceName(reference)}, with one choice of the analysis changed in each row.`,
    [...variants].map(([label, rows]) => ({ label, rows })),
  );
}

function power({ rows }: Results): Block[] {
  const ours = rows(POWER).filter(({ measure }) => measure === SERIOUS_FLAWS.name || measure === PASS_RATE);
  if (ours.every(({ scenarios_needed }) => scenarios_needed === null)) return [];
  const columns = [...groupBy(ours, ({ effect }) => effect)].map(
    ([effect, own]): Column<string> => [
      String(effect),
      `Ratio of ${effect}`,
      (measure) => {
        const row = own.find((one) => one.measure === measure);
        if (!row) return "n/a";
        return row.scenarios_needed === null ? { text: "unknown", note: row.note } : count(row.scenarios_needed);
      },
    ],
  );
  return table(
    "power",
    "The scenarios that one paired comparison needs for 80% power at the 5% level, if they vary as this study's do.",
    [SERIOUS_FLAWS.name, PASS_RATE],
    (measure) => measure,
    [["measure", "Measure", measureName], ...columns],
  );
}
