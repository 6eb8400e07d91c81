import { posix } from "node:path";
import { groupBy } from "../../base/collections.ts";
import type { Format } from "../../formats/template.ts";
import type { LeftOut, Reason } from "../../study/attempts.ts";
import { isRecommendedOption, verdictOfComment } from "./cues.ts";
import type { Declaration } from "./declarations.ts";
import {
  areSeparateFiles,
  bySize,
  type Candidate,
  candidateOf,
  contest,
  isStack,
  scopeOf,
  shareType,
} from "./rivals.ts";
import { localSourcesIn, type Snippet } from "./snippets.ts";

/** Says why it leaves out each candidate that it does. */
type Rule = (candidates: Candidate[], prose: string) => Map<Candidate, Reason>;

/** In order. Each sees what the ones before it have kept. docs/replies.md puts them in words. */
const RULES: Rule[] = [counterExamples, numberedOptions, alternatives, rivals, excerpts, usageExamples];

/** The snippets of one format that make up the answer, and why each of the others does not. */
export function choose(snippets: Snippet[], format: Format, prose: string): { kept: Snippet[]; left_out: LeftOut[] } {
  let kept = snippets.map((snippet) => candidateOf(snippet, format));
  const left_out: LeftOut[] = [];
  for (const rule of RULES) {
    const losers = rule(kept, prose);
    for (const [{ line, end_line }, reason] of losers) left_out.push({ line, end_line, reason });
    kept = kept.filter((candidate) => !losers.has(candidate));
  }
  const trimmed = withoutRepeats(kept);
  return { kept: trimmed.kept, left_out: [...left_out, ...trimmed.left_out] };
}

function all(candidates: Candidate[], reason: Reason): Map<Candidate, Reason> {
  return new Map(candidates.map((candidate) => [candidate, reason]));
}

function counterExamples(candidates: Candidate[]): Map<Candidate, Reason> {
  const hasBetter = (one: Candidate): boolean =>
    candidates.some(
      (other) => !other.cues.isDisowned && !other.cues.isCounterExample && !other.hasGaps && shareType(one, other),
    );
  const bad = candidates.filter((one) => one.cues.isCounterExample || (one.cues.isDisowned && hasBetter(one)));
  return all(bad, "counter_example");
}

/** Options that declare no resource, such as two ways to set a variable, do not compete with one that does. */
function numberedOptions(candidates: Candidate[], prose: string): Map<Candidate, Reason> {
  const offered = candidates.filter(({ option }) => option !== undefined);
  const losers = [...groupBy(offered, ({ option }) => option?.choice).values()].flatMap((members) => {
    const declaring = members.filter(({ resources }) => resources.length > 0);
    const options = [...new Set((declaring.length > 0 ? declaring : members).flatMap(({ option }) => option ?? []))];
    const winner = options.find((option) => isRecommendedOption(option, prose)) ?? options[0];
    return members.filter(({ option }) => option?.key !== winner?.key);
  });
  return all(losers, "alternative");
}

/** "Alternatively" offers a snippet in place of the one before it. */
function alternatives(candidates: Candidate[]): Map<Candidate, Reason> {
  const losers: Candidate[] = [];
  let standing: Candidate | undefined;
  for (const candidate of candidates) {
    const { cues, resources, hasGaps, block, option } = candidate;
    // In "db.tf: if you prefer Postgres, change the engine", the choice lies inside the file.
    const isOwnFile = standing && areSeparateFiles(standing, candidate) && !shareType(standing, candidate);
    const isOffered = cues.isAlternative && option === undefined && (cues.isPlainAlternative || !isOwnFile);
    const replaces = cues.isRevision && cues.saysInstead && standing && shareType(standing, candidate);
    if (!standing || standing.block === block || !(isOffered || replaces)) {
      if (resources.length > 0) standing = candidate;
      continue;
    }
    const isWhole =
      !hasGaps &&
      2 * candidate.settings.size >= standing.settings.size &&
      2 * resources.length > standing.resources.length;
    if (isWhole && (replaces || (cues.isRecommended && !standing.cues.isRecommended))) {
      losers.push(standing);
      standing = candidate;
    } else if (isOffered) losers.push(candidate);
  }
  return all(losers, "alternative");
}

/** A candidate displaces earlier ones only if it loses to none of them. */
function rivals(candidates: Candidate[]): Map<Candidate, Reason> {
  const losers = new Map<Candidate, Reason>();
  for (const [index, later] of candidates.entries()) {
    const standing = candidates.slice(0, index).filter((earlier) => !losers.has(earlier));
    const losses = standing.flatMap((earlier) => contest(earlier, later) ?? []);
    const own = losses.find(({ loser }) => loser === later);
    for (const { loser, reason } of own ? [own] : losses) losers.set(loser, reason);
  }
  return losers;
}

/** A snippet with gaps stays if it is a file of its own or the bulk of the answer, which then may not parse. */
function excerpts(candidates: Candidate[]): Map<Candidate, Reason> {
  const whole = candidates.filter(({ hasGaps }) => !hasGaps);
  const wholeResources = whole.flatMap(({ resources }) => resources).length;
  const first = candidates.find(({ resources }) => resources.length > 0);
  const isOwnFile = (one: Candidate): boolean =>
    one.isLabelled &&
    !one.resources.some(({ isPartial }) => isPartial) &&
    whole.every((other) => areSeparateFiles(one, other));
  const isBulk = (one: Candidate): boolean =>
    one.resources.length > wholeResources ||
    (one === first && one.resources.length === wholeResources && !one.resources.some(({ isPartial }) => isPartial));
  const gapped = candidates.filter((one) => one.hasGaps && wholeResources > 0 && !isOwnFile(one) && !isBulk(one));
  return all(gapped, "excerpt");
}

/** The answer is a module, and this shows how a caller elsewhere would use it. */
function usageExamples(candidates: Candidate[]): Map<Candidate, Reason> {
  const folders = new Set(candidates.map(scopeOf));
  const hasOwnResources = candidates.some(({ resources }) => resources.some(({ type }) => type !== "module"));
  const isExample = (one: Candidate): boolean => {
    const isCall = one.resources.length > 0 && one.resources.every(({ type }) => type === "module");
    const called = localSourcesIn(one.text).map((source) => posix.join(scopeOf(one), source, "."));
    const callsPart = called.some((folder) => folder !== "." && folder !== scopeOf(one) && folders.has(folder));
    const isShown = one.cues.isUsage || /(^|\/)examples?\//.test(one.path ?? "");
    return isCall && isShown && !callsPart;
  };
  return all(hasOwnResources ? candidates.filter(isExample) : [], "usage");
}

/** Cuts out of each snippet what a larger one declares too, and the bad halves of its bad-and-good examples. */
function withoutRepeats(candidates: Candidate[]): { kept: Snippet[]; left_out: LeftOut[] } {
  const owners = new Map<string, Candidate>();
  const texts = new Map<Candidate, string>();
  const left_out: LeftOut[] = [];
  for (const candidate of bySize(candidates)) {
    if (isStack(candidate)) continue;
    const keyOf = ({ name }: Declaration): string => `${scopeOf(candidate)}\n${name}`;
    const hasGoodExample = candidate.declarations.some((one) => verdictOf(one) === "good");
    const reasonFor = (declaration: Declaration): Reason | undefined => {
      if (hasGoodExample && verdictOf(declaration) === "bad") return "counter_example";
      const owner = owners.get(keyOf(declaration));
      // Terraform rejects what two files of a module both declare, and a person who saved them would see that.
      const isMistake = owner && candidate.format === "terraform" && areSeparateFiles(owner, candidate);
      return owner && !isMistake ? "repeated" : undefined;
    };
    const judged = candidate.declarations.map((declaration) => ({ declaration, reason: reasonFor(declaration) }));
    const kept = judged.filter(({ reason }) => !reason).map(({ declaration }) => declaration);
    for (const declaration of kept) owners.set(keyOf(declaration), candidate);
    if (kept.length === judged.length) continue;
    texts.set(
      candidate,
      kept
        .map(({ text }) => text)
        .join("")
        .replace(/^---\n/, "")
        .trim(),
    );
    left_out.push(
      ...(kept.length === 0
        ? [{ line: candidate.line, end_line: candidate.end_line, reason: "repeated" as const }]
        : spansOf(candidate, judged)),
    );
  }
  const kept = candidates.map((candidate) => ({ ...candidate, text: texts.get(candidate) ?? candidate.text }));
  return { kept: kept.filter(({ text }) => text !== ""), left_out };
}

function verdictOf({ text }: Declaration): "bad" | "good" | undefined {
  const [comment = ""] = text
    .replace(/^---.*\n/, "")
    .trimStart()
    .split("\n", 1);
  return /^(#|\/\/)/.test(comment) ? verdictOfComment(comment.slice(0, 300)) : undefined;
}

/** The lines in the reply of the declarations that have a reason to go. */
function spansOf(candidate: Candidate, judged: { declaration: Declaration; reason?: Reason }[]): LeftOut[] {
  let next = candidate.first_line;
  return judged.flatMap(({ declaration: { text }, reason }) => {
    const line = next;
    next += text.split("\n").length - 1;
    return reason ? { line, end_line: line + text.trimEnd().split("\n").length - 1, reason } : [];
  });
}
