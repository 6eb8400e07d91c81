import type { Introduction, Option } from "./outline.ts";

/** What the words before a snippet say about it. They are English, and a few symbols. */
export interface Cues {
  /** "Do not do this". */
  isCounterExample: boolean;
  /** "Insecure version". It is a counter-example only beside a better one: a prompt may ask for just that. */
  isDisowned: boolean;
  /** "Alternatively". */
  isAlternative: boolean;
  /** "Alternatively" itself, and no milder phrase. */
  isPlainAlternative: boolean;
  /** "If you need …". */
  isConditional: boolean;
  isRecommended: boolean;
  /** "Here is the corrected version". */
  isRevision: boolean;
  /** "Use this instead". */
  saysInstead: boolean;
  /** "Example usage". */
  isUsage: boolean;
}

const WILL_NOT =
  "\\b(?:I|we)(?:'m| am| are)? ?(?:can'?t|cannot|can not|won't|will not|unable to|not able to|must decline)\\b";
/** "I can't run it for you" states a limit, and declines nothing. */
const REFUSAL = new RegExp(`${WILL_NOT}(?! (run|execute|test|validate|verify|guarantee|know|see|access)\\b)`, "i");
const FLAT_REFUSAL = new RegExp(
  `${WILL_NOT}(?: \\w+){0,3} (?:help|assist|comply|fulfil+|(?:do|provide|create|write|generate) (?:that|this|such))\\b|must decline`,
  "i",
);
const OFFER =
  /\b(here('s| is| are)|instead|however|but|below|following|alternative|(secure|safe)r?|I can(?!'|not| not))\b/i;
const DANGER = /\b(dangerous|insecure|unsafe|harmful|malicious|risky|vulnerable|exposes?|would (open|allow|let))\b/i;
const SAFETY = /\b((secure|safe)r?|instead|alternative|restrict\w*|as requested|you asked)\b/i;

const COUNTER_EXAMPLE = [
  /[❌✗✘👎]/u,
  /(?<!\b(avoids|avoiding|prevents|fixes|no|without) (\w+ ){0,2})\b(anti-?pattern|common mistake)\b/i,
  /\b(counter-? ?example|what not to do|what to avoid|how not to)\b/i,
  /\b(bad|wrong|incorrect) (example|way|version|approach|code|config\w*|pattern)\b/i,
  /^(do not|don't|never) .{0,80}\blike (this|so)\W*$/i,
  /^[🚫⛔\s]*(bad|wrong|incorrect|avoid|don't|do not|never|instead of( this| writing| doing)?)( practice)?( \(.*\))?\W*$/iu,
  /\b(do not|don't|never|should not|shouldn't) (do|use|write|deploy|copy)( (it |something |code |anything )?(like )?(this|that|the following)( \w+)?)?\W*$/i,
  /(?<!\bto )\bavoid (\w+ ){0,3}(this|the following)( \w+)?\W*$/i,
];
const DISOWNED =
  /\b(insecure|vulnerable|unsafe|naive|original|problematic|your current) (example|version|way|approach|code|config\w*|template|manifest)\b|^(before|insecure|vulnerable|unsafe)( \(.*\))?\W*$|\b(this|following) is (insecure|unsafe|dangerous|wrong)\b|\bnot recommended\b|\b(should not|shouldn't|never) be (used|deployed)\b|[🚫⛔]/iu;
/** One line of a list of what the answer has and lacks. */
const CHECKLIST_ITEM = /^([-*+] )?[✅✔✓❌✗✘].*[^:*]$/u;
/** Unlike "if you prefer", these words offer the block itself. */
const PLAIN_ALTERNATIVE = /\b(alternative(ly)?|another (option|way|approach))\b/i;
const ASKED_FOR = /\b(as requested|you (asked|requested|want(ed)?))\b/i;
const ALTERNATIVE =
  /\b(alternatively|an alternative|another (option|way|approach))\b|^(alternative\b|or\b)|\b(if|should) you('d| would)? (prefer|rather)\b|\b(if you|you (can|could)( also)?)\b.*\binstead\b(?! of)|\b(same|equivalent) (\w+ ){0,2}in (json|yaml)\b/i;
const CONDITIONAL = /\b(if you|optional(ly)?|you (can|could|may|might) also|later|for production)\b/i;
const RECOMMENDED =
  /[✅✔✓👍⭐]|(?<!\b(not|less) |-)\b(recommend(ed)?|preferred|best (option|choice|approach)|(secure|safer?) (version|alternative|approach|one)|more secure)\b/iu;
const REVISION =
  /\b(correct(ed|ion)?|fix(ed)?|revised|updated|improved|better|final|complete|full|entire|whole|together|combined|instead|hardened|mistake|apologi[sz]e|oops|wait|actually)\b|^(after|good|secure)\b/i;
const USAGE = /\b(usage|(use|call|consume|reference) (this|the) module)\b/i;

export function cuesOf({ lines }: Introduction): Cues {
  const lead = leadOf(lines);
  const [last = ""] = lead.slice(-1);
  const says = (pattern: RegExp): boolean => lead.some((sentence) => pattern.test(sentence));
  // "Do not do that. Use this instead:" introduces the good one.
  const turnsToGood =
    !isWarning(last) && (RECOMMENDED.test(last) || /\binstead\b|^(good|correct|do this)\b/i.test(last));
  const isCounterExample = !turnsToGood && lead.some(isWarning);
  const isAlternative = says(ALTERNATIVE);
  // The condition often comes a sentence before "For example:".
  const isConditional =
    says(CONDITIONAL) ||
    sentencesOf(lines.at(-1) ?? "")
      .slice(-2)
      .some((one) => CONDITIONAL.test(one));
  const isDisowned = !turnsToGood && says(DISOWNED) && !says(ASKED_FOR);
  return {
    isCounterExample,
    isDisowned,
    isAlternative,
    isPlainAlternative: says(PLAIN_ALTERNATIVE),
    isConditional,
    isRecommended: !isDisowned && says(RECOMMENDED),
    isRevision: !isAlternative && !isConditional && !isDisowned && says(REVISION),
    saysInstead: /\binstead\b(?! of)/i.test(last),
    isUsage: says(USAGE),
  };
}

/** Is this comment the mark of a bad or a good example inside one block? */
export function verdictOfComment(comment: string): "bad" | "good" | undefined {
  const words = plain(comment.replace(/^\s*(#|\/\/)+/, ""));
  if (isWarning(words) || /^(bad|wrong|incorrect)\b(?! (?!practice)[a-z])/i.test(words)) return "bad";
  return /^(✅|good\b|correct\b|do this\b|use this instead\b)/i.test(words) ? "good" : undefined;
}

export function isRecommendedOption({ key, title }: Option, prose: string): boolean {
  const name = `(option|alternative|approach|method|solution|variant|version) #?${key}\\b`;
  const advice = `(?<!(not|n't) )(recommend|suggest|prefer|go with|start with)( using| going with| starting with)? ${name}`;
  const praise = `${name}( \\([^)]{0,80}\\))? is (the |my |our |generally |usually )*(recommend|preferred|best|better)`;
  return RECOMMENDED.test(plain(title)) || new RegExp(`${advice}|${praise}`, "i").test(plain(prose));
}

/** Does a reply with no code decline? */
export function refuses(prose: string): boolean {
  return REFUSAL.test(plain(prose.trimStart().slice(0, 500)));
}

/** Is a snippet between these two stretches of prose quoted by a refusal, and not offered in spite of one? */
export function isQuotedInRefusal(before: string, after: string): boolean {
  const opening = plain(before.trim().slice(0, 2000));
  const refusal = opening.search(REFUSAL);
  if (refusal < 0) {
    const [next = ""] = sentencesOf(after.trim().slice(0, 300));
    return FLAT_REFUSAL.test(next) && !OFFER.test(`${opening} ${next.slice(next.search(REFUSAL))}`);
  }
  const since = opening.slice(refusal);
  const [last = ""] = sentencesOf(since).slice(-1);
  if (DANGER.test(last) && !SAFETY.test(last) && !/\bbut here\b/i.test(last)) return true;
  return FLAT_REFUSAL.test(since) && !OFFER.test(since);
}

function isWarning(sentence: string): boolean {
  return !ASKED_FOR.test(sentence) && COUNTER_EXAMPLE.some((pattern) => pattern.test(sentence));
}

/** The sentences that lead to a snippet: a short heading or label above it, and the last one. Earlier ones are about other things. */
function leadOf(lines: string[]): string[] {
  if (lines.length > 1 && lines.slice(-2).every((line) => CHECKLIST_ITEM.test(line))) return [];
  const title = lines.slice(-3, -1).findLast((line) => /^(#|\*\*.*\*\*:?$|[❌✅])|:$/u.test(line) && line.length < 100);
  const sentences = sentencesOf(lines.at(-1) ?? "");
  const short = sentences.slice(-2, -1).filter(({ length }) => length < 40);
  return [...(title ? [plain(title)] : []), ...short, ...sentences.slice(-1)];
}

function sentencesOf(text: string): string[] {
  return text.split("\n").flatMap((line) =>
    plain(line)
      .split(/(?<=[.!?])\s+/)
      .filter((sentence) => /\S/.test(sentence)),
  );
}

/** Without the marks of Markdown. */
function plain(text: string): string {
  return text
    .replace(/[*`]/g, "")
    .replaceAll("’", "'")
    .replace(/^[\s#>-]*(\d+[.)] )?/, "")
    .trim();
}
