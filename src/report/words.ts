// The page bundles this file, so it imports nothing that needs Node.
import { type Caveat, caveatsOf, UNKNOWN_CAUSES, worded } from "../analyze/caveats.ts";

export interface Interval {
  estimate: number | null;
  ci_lower: number | null;
  ci_upper: number | null;
}

/** A share of attempts. Its two rates differ where some outcomes are unknown. */
export interface Share {
  rate_lower: number | null;
  rate_upper: number | null;
  ci_lower: number | null;
  ci_upper: number | null;
}

/** A number with its interval, and the numbers within that text. */
export interface Shown {
  text: string;
  parts: Record<string, string>;
}

/** Two decimals. A limit of an interval gets more if it would pass for 1, since the verdict turns on it. */
export function ratio(value: number, isLimit = false): string {
  if (!Number.isFinite(value)) return "∞";
  if (value > 0 && value < 0.01) return value.toPrecision(1);
  let digits = value >= 100 ? 0 : 2;
  while (isLimit && value !== 1 && Number(value.toFixed(digits)) === 1 && digits < 6) digits++;
  return value.toFixed(digits);
}

/** Only none is 0%, and only all is 100%. */
export function percent(share: number): string {
  let digits = 0;
  while (share > 0 && share < 1 && [0, 100].includes(Number((100 * share).toFixed(digits))) && digits < 6) digits++;
  return `${(100 * share).toFixed(digits)}%`;
}

export function count(value: number): string {
  return Math.round(value).toLocaleString("en");
}

/** A count that may be a mean over repeats, or an expectation. */
export function amount(value: number): string {
  // The order of a sum moves its last digits, which must not decide between "5" and "5.0".
  if (Number.isInteger(Number(value.toPrecision(12))) || value >= 100) return count(value);
  return value < 0.05 ? value.toPrecision(1) : value.toFixed(1);
}

export function pValue(value: number | null): string {
  if (value === null) return "n/a";
  if (value < 0.001) return "<0.001";
  return value.toFixed(value < 0.05 && value.toFixed(3) === "0.050" ? 5 : 3);
}

export function orUnknown(value: number | null | undefined, format: (value: number) => string): string {
  return value === null || value === undefined ? "unknown" : format(value);
}

export function span(low: string, high: string): string {
  return low === high ? low : `${low} to ${high}`;
}

export function listed(items: string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

export function plural(amount: number | string, noun: string): string {
  return `${amount} ${noun}${Number(amount) === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Where the reference has no flaw there is no ratio, but there is an interval, and it may exclude 1. */
export function shownRatio({ estimate, ci_lower, ci_upper }: Interval): Shown {
  const point: Shown["parts"] = estimate === null ? {} : { estimate: ratio(estimate) };
  if (ci_lower === null || ci_upper === null) return { text: point.estimate ?? "refused", parts: point };
  const lower = ratio(ci_lower, true);
  const upper = ratio(ci_upper, true);
  return { text: `${point.estimate ?? "no ratio"} [${lower}, ${upper}]`, parts: { ...point, lower, upper } };
}

export function shownShare({ rate_lower, rate_upper, ci_lower, ci_upper }: Share): Shown {
  const estimate = span(orUnknown(rate_lower, percent), orUnknown(rate_upper, percent));
  if (ci_lower === null || ci_upper === null) return { text: estimate, parts: { estimate } };
  const lower = percent(ci_lower);
  const upper = percent(ci_upper);
  return { text: `${estimate} [${lower}, ${upper}]`, parts: { estimate, lower, upper } };
}

/** The rank, then the ranks that no clear pair rules out. */
export function shownRank(row: { rank: number | null; rank_best: number | null; rank_worst: number | null }): string {
  return row.rank === null ? "unranked" : `${row.rank} (${span(`${row.rank_best}`, `${row.rank_worst}`)})`;
}

/** A caveat beneath a table. It leaves out a row's own counts, which the CSV has, so that rows can share it. */
export function caveatText(caveat: Caveat): string {
  switch (caveat.kind) {
    case "dominated":
      return `one family makes up most of the variance: ${caveat.family}`;
    case "nothing_scanned":
      return `it has no scanned ${caveat.unit}`;
    case "little_matched":
      return `too few of its ${caveat.unit} have a match in the reference`;
    case "unrated":
      return "issues of unknown severity are not counted";
    case "unknown_outcomes":
      return `${UNKNOWN_CAUSES[caveat.cause]} for some`;
    default:
      return worded(caveat);
  }
}

/** A row's caveats, without what is said elsewhere: the study's settings and, beside an estimate, what went unscanned. */
export function unsaid({ caveats, estimate }: { caveats: Caveat[]; estimate?: number | null }): Caveat[] {
  const isSaid = ({ kind }: Caveat): boolean =>
    kind === "housekeeping_off" || kind === "no_requirements" || (kind === "unscanned" && estimate !== null);
  return caveats.filter((caveat) => !isSaid(caveat));
}

export function noteText(row: { caveats: Caveat[]; estimate?: number | null }): string {
  return unsaid(row).map(caveatText).join("; ");
}

/** The second interval of a ratio that one family dominates. */
export function jackknifeText(caveats: Caveat[]): string | undefined {
  const [dominated] = caveatsOf(caveats, "dominated");
  return dominated && `jackknife [${ratio(dominated.low, true)}, ${ratio(dominated.high, true)}]`;
}

/** Adds a note to those beneath a table, and returns its mark. An aside is the cell's own, so it stays there. */
export function noteMark(notes: string[], note: string, aside?: string): string {
  if (!notes.includes(note)) notes.push(note);
  return `(note ${notes.indexOf(note) + 1}${aside ? `; ${aside}` : ""})`;
}

function namer(names: Record<string, string>, otherwise = (key: string) => key): (key: string) => string {
  const known = new Map(Object.entries(names));
  return (key) => known.get(key) ?? otherwise(key);
}

export const subjectName = namer({ answers: "Human answers" });
export const scannerName = namer({ checkov: "Checkov", trivy: "Trivy", kics: "KICS" });
export const formatName = namer({
  terraform: "Terraform",
  cloudformation: "CloudFormation",
  arm: "ARM",
  kubernetes: "Kubernetes",
});
export const conclusionName = namer({ more: "more", fewer: "fewer", undecided: "no clear difference" });

export const referenceName = namer(
  {
    answers: "people's answers to the same scenarios",
    baseline: "people's code in public repositories",
    paper: "GenIaC-SecBench's human corpus",
    others: "the other models",
  },
  (name) => `the corpus ${name}`,
);

export const measureName = namer({
  serious_flaws: "Serious flaws",
  critical_flaws: "Critical flaws",
  pass_rate: "Pass rate",
  observed_expected: "Same resource types",
  same_type_rate: "Same resource types",
  issues_per_task: "Per task",
  size_matched_density: "Same size",
});

export const contrastName = namer({
  cot: "Chain of thought over standard",
  thinking: "Thinking over standard",
  thinking_at_equal_temperature: "Thinking over standard, at equal temperature",
  thinking_over_cot: "Thinking over chain of thought",
  temperature: "The thinking arm's temperature alone",
});

/** A choice of the sensitivity grid. */
export function variantName(factor: string, level: string): string {
  return namer(
    {
      main: "main analysis",
      scanner: `${scannerName(level)} only`,
      votes: `${level} scanners agree`,
      severity: level === "critical" ? "critical severity only" : `${level} severity and above`,
      without_category: `without ${level}`,
      valid: level === "both sides" ? "valid code on both sides" : "only the model's valid code",
      format: `${formatName(level)} only`,
      wording: `${level} wording`,
      extras: "only kinds that both built",
      without_source: `without ${level}`,
    },
    () => `${factor}: ${level}`,
  )(factor);
}
