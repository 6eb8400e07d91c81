import { distinct, sortedBy } from "../base/collections.ts";
import { sum } from "../stats/descriptive.ts";
import { type Caveat, undefinedFor } from "./caveats.ts";
import { PASS_RATE, type Passes, type PassRule } from "./passes.ts";
import type { PAIRS, RANKING, RowOf } from "./tables.ts";

type Pair = RowOf<typeof PAIRS>;
type Rank = RowOf<typeof RANKING>;

/** A model that attempted a smaller share of the fullest model's scenarios is not ranked. */
const MIN_ATTEMPTED = 0.5;
/** Sums of equal shares may differ by rounding. */
const TIE = 1e-12;

const isClear = ({ p_holm }: Pair): boolean => p_holm !== null && p_holm < 0.05;
const joins = (pair: Pair, a: string, b: string): boolean =>
  (pair.subject === a && pair.reference === b) || (pair.subject === b && pair.reference === a);

function unranked(measure: string, subject: string, reason: string): Rank {
  return {
    measure,
    subject,
    score: null,
    rank: null,
    rank_best: null,
    rank_worst: null,
    caveats: [undefinedFor(reason)],
  };
}

/**
 * Orders models by the share of the same scenarios that they are known to pass. An attempt that is unscored or absent
 * earns nothing, so it cannot lift a model or move any other. Possible ranks are those that no clear pair rules out.
 */
export function passRanking(rule: PassRule, models: Map<string, Passes>, allPairs: Pair[]): Rank[] {
  if (models.size < 2) return [...models.keys()].map((label) => unranked(PASS_RATE, label, "there is no other model"));
  const [fullest = new Map()] = sortedBy(models.values(), ({ size }) => -size);
  const sharedBy = (passes: Passes): number => [...passes.keys()].filter((scenario) => fullest.has(scenario)).length;
  const ranked = [...models].filter(
    ([, passes]) => passes.size > 0 && sharedBy(passes) >= MIN_ATTEMPTED * fullest.size,
  );
  const scenarios = distinct(ranked.flatMap(([, passes]) => [...passes.keys()])).length;
  const scored = ranked.map(([subject, passes]) => {
    const shares = [...passes.values()];
    const unknown = sum(shares.map((share) => share.unknown));
    const caveats: Caveat[] = [...rule.caveats];
    if (unknown > 0) caveats.push({ kind: "unknown_outcomes", cause: "any", count: unknown });
    if (passes.size < scenarios) caveats.push({ kind: "not_attempted", scenarios: scenarios - passes.size });
    return { subject, score: sum(shares.map(({ least }) => least)) / scenarios, caveats };
  });

  const clearPairs = allPairs.filter((pair) => pair.measure === PASS_RATE && isClear(pair));
  const beats = (winner: (typeof scored)[number], loser: (typeof scored)[number]): boolean =>
    winner.score > loser.score + TIE &&
    clearPairs.some(
      (pair) =>
        joins(pair, winner.subject, loser.subject) && Number(pair.ci_lower) > 1 === (pair.subject === winner.subject),
    );
  const rows = scored.map((own) => ({
    ...own,
    measure: PASS_RATE,
    rank: 1 + scored.filter(({ score }) => score > own.score + TIE).length,
    rank_best: 1 + scored.filter((rival) => beats(rival, own)).length,
    rank_worst: scored.length - scored.filter((rival) => beats(own, rival)).length,
  }));
  const others = [...models]
    .filter(([label]) => !rows.some(({ subject }) => subject === label))
    .map(([label, passes]) =>
      unranked(PASS_RATE, label, `it attempted only ${sharedBy(passes)} of ${fullest.size} scenarios: use compare`),
    );
  return [...sortedBy(rows, ({ rank }) => rank), ...others];
}

/** Orders models by the geometric mean of their paired ratios of issues, the fewest first. */
export function issueRanking(measure: string, labels: string[], allPairs: Pair[]): Rank[] {
  const pairs = allPairs.filter((pair) => pair.measure === measure);
  const pairsOf = (label: string, among: string[]): Pair[] =>
    pairs.filter((pair) => pair.p_holm !== null && among.some((rival) => joins(pair, label, rival)));
  const coverageOf = (label: string): number =>
    sum(pairs.filter((pair) => pair.subject === label || pair.reference === label).map((pair) => pair.scenarios));
  // Scores compare only if all rest on the same rivals. So the model with the fewest rivals leaves until they do, and
  // of two such models the one with fewer scored scenarios.
  let ranked = labels;
  while (ranked.some((label) => pairsOf(label, ranked).length < ranked.length - 1)) {
    const among = ranked;
    const [weakest] = sortedBy(sortedBy(among.toReversed(), coverageOf), (label) => pairsOf(label, among).length);
    ranked = among.filter((label) => label !== weakest);
  }
  if (ranked.length < 2) ranked = [];
  const scored = ranked.map((subject) => {
    const own = pairsOf(subject, ranked);
    const logRatio = (pair: Pair): number => Math.log(Number(pair.estimate)) * (pair.subject === subject ? 1 : -1);
    const clear = own.filter(isClear).map(logRatio);
    return {
      measure,
      subject,
      score: Math.exp(sum(own.map(logRatio)) / ranked.length),
      rank_best: 1 + clear.filter((log) => log > 0).length,
      rank_worst: ranked.length - clear.filter((log) => log < 0).length,
      caveats: [],
    };
  });
  const rows = scored.map((row) => ({ ...row, rank: 1 + scored.filter(({ score }) => score < row.score).length }));
  const reason =
    labels.length < 2 ? "there is no other model" : "it cannot be paired with every ranked model: see pairs.csv";
  return [
    ...sortedBy(rows, ({ rank }) => rank),
    ...labels.filter((label) => !ranked.includes(label)).map((label) => unranked(measure, label, reason)),
  ];
}
