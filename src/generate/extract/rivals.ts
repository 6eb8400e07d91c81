import { posix } from "node:path";
import { sortedBy } from "../../base/collections.ts";
import type { Format } from "../../formats/template.ts";
import type { Reason } from "../../study/attempts.ts";
import { type Declaration, declarationsOf, settingsOf, withoutComments } from "./declarations.ts";
import type { Snippet } from "./snippets.ts";

/** A snippet of a template, with what it declares. */
export interface Candidate extends Snippet {
  format: Format;
  declarations: Declaration[];
  /** Its resources and module calls. */
  resources: Declaration[];
  /** Its resources by name, or all its declarations if it has none. */
  essence: Map<string, Declaration>;
  settings: Set<string>;
  /** It shows that something is missing, by `...` or by lacking what its kind needs. */
  hasGaps: boolean;
}

/** The one of two candidates that gives way. */
export interface Loss {
  loser: Candidate;
  reason: Reason;
}

/** A revision may drop settings, but one that keeps under this share of them is an excerpt. */
const LEAST_KEPT = 0.5;
const DOTS = /^[ \t]+(- )?(\.\.\.|…)[ \t]*(#.*|\(.*\))?,?$|[{=:][ \t]{0,9}(\.\.\.|…)[ \t]{0,9}(\}|,?$)/m;
const DOTS_IN_COMMENT =
  /^[ \t]*(#|\/\/|\/\*)[ \t]*[([]?(\.\.\.|…|(the )?rest of\b|(existing|previous|same as)\b.{0,40}(\.\.\.|above|before|unchanged))/im;

export function candidateOf(snippet: Snippet, format: Format): Candidate {
  const { text } = snippet;
  const declarations = declarationsOf(text, format);
  const resources = declarations.filter(({ type }) => type !== undefined);
  const essential = resources.length > 0 ? resources : declarations;
  // At the margin of YAML, dots end a document.
  const hasDots = DOTS.test(text) || DOTS_IN_COMMENT.test(text) || (format === "terraform" && /^\.\.\.$/m.test(text));
  return {
    ...snippet,
    format,
    declarations,
    resources,
    essence: new Map(essential.map((declaration) => [declaration.name, declaration])),
    settings: settingsOf(essential),
    hasGaps: hasDots || (declarations.some(({ isPartial }) => isPartial) && resources.every((one) => one.isPartial)),
  };
}

/** Names clash within a Terraform module, and anywhere in a cluster. */
export function scopeOf({ format, path }: Candidate): string {
  return format === "terraform" ? posix.dirname(path ?? "") : ".";
}

export function isStack({ format }: Candidate): boolean {
  return format === "cloudformation" || format === "arm";
}

export function areSeparateFiles(a: Candidate, b: Candidate): boolean {
  const stem = ({ path }: Candidate): string | undefined => path?.replace(/\.\w+$/, "");
  return a.isLabelled && b.isLabelled && stem(a) !== stem(b);
}

export function shareType(a: Candidate, b: Candidate): boolean {
  const types = new Set(a.resources.map(({ type }) => type));
  return b.resources.some(({ type }) => types.has(type));
}

/** Which gives way, if the two cannot both be part of the answer. */
export function contest(earlier: Candidate, later: Candidate): Loss | undefined {
  if (!areRivals(earlier, later)) return undefined;
  if (earlier.hasGaps !== later.hasGaps) {
    const gapped = earlier.hasGaps ? earlier : later;
    const whole = earlier.hasGaps ? later : earlier;
    if (sizeOf(whole) >= LEAST_KEPT * sizeOf(gapped)) return { loser: gapped, reason: "excerpt" };
  }
  if (isExcerpt(later, earlier)) return { loser: later, reason: "excerpt" };
  const { isRevision, isRecommended, isConditional, isAlternative } = later.cues;
  if (isRevision || (isRecommended && !earlier.cues.isRecommended)) return { loser: earlier, reason: "superseded" };
  const isOptional = isConditional || isAlternative || earlier.cues.isRecommended;
  if (!isOptional && (isExcerpt(earlier, later) || isExtendedBy(earlier, later)))
    return { loser: earlier, reason: "excerpt" };
  return { loser: later, reason: isExtendedBy(later, earlier) ? "excerpt" : "alternative" };
}

/** It declares only some of what the whole does, or fewer resources, or keeps few of their settings. */
function isExcerpt(part: Candidate, whole: Candidate): boolean {
  const names = new Set(whole.declarations.map(({ name }) => name));
  const isSubset = part.declarations.length < names.size && part.declarations.every(({ name }) => names.has(name));
  const isThin = hasSameNames(part, whole) && shareKept(whole, part) < LEAST_KEPT && sizeOf(part) < sizeOf(whole);
  // A template that does not parse declares nothing that we can count.
  const hasFewer = part.essence.size > 0 && (isSubset || part.essence.size < whole.essence.size);
  return hasFewer || isThin || sizeOf(part) < LEAST_KEPT * sizeOf(whole);
}

function isExtendedBy(part: Candidate, whole: Candidate): boolean {
  return shareKept(part, whole) === 1 && sizeOf(part) < sizeOf(whole);
}

function areRivals(earlier: Candidate, later: Candidate): boolean {
  if (scopeOf(earlier) !== scopeOf(later)) return false;
  if (isStack(earlier)) return !areSeparateFiles(earlier, later) && !areTwoStacks(earlier, later);
  const shared = [...later.essence.values()].filter(({ name }) => earlier.essence.has(name));
  if (shared.length === 0) return false;
  if (shared.length === Math.min(earlier.essence.size, later.essence.size)) {
    // A file may repeat another's only object, such as a namespace, and go on.
    return !areSeparateFiles(earlier, later) || hasSameNames(earlier, later) || !areRepeats(shared, earlier);
  }
  if (areSeparateFiles(earlier, later)) return false;
  return later.cues.isRevision || later.cues.isConditional || !areRepeats(shared, earlier);
}

function areRepeats(declarations: Declaration[], of: Candidate): boolean {
  const bare = (text = ""): string => withoutComments(text).replace(/^---|\s+/g, "");
  return declarations.every(({ name, text }) => bare(text) === bare(of.essence.get(name)?.text));
}

/** Templates with no file names are two stacks if each parses, stands by itself, and has a type that the other lacks. */
function areTwoStacks(a: Candidate, b: Candidate): boolean {
  const adds = (one: Candidate, other: Candidate): boolean => {
    const types = new Set(other.resources.map(({ type }) => type));
    return one.resources.some(({ type }) => !types.has(type));
  };
  const shareName = [...a.essence.keys()].some((name) => b.essence.has(name));
  const isSameFile = a.path !== undefined && a.path === b.path;
  return (
    !shareName && !isSameFile && adds(a, b) && adds(b, a) && standsAlone(a) && standsAlone(b) && !b.cues.isRevision
  );
}

function standsAlone({ format, text, resources }: Candidate): boolean {
  if (format === "arm") return text.includes("$schema");
  const declared = new Set(text.match(/\w{1,255}(?="?:)/g));
  const used = resources.flatMap((one) => one.text.match(/(?<="(Ref|Fn::GetAtt)":\[?")\w+(?=[".])/g) ?? []);
  return used.every((name) => declared.has(name));
}

function hasSameNames(a: Candidate, b: Candidate): boolean {
  return a.essence.size === b.essence.size && [...a.essence.keys()].every((name) => b.essence.has(name));
}

/** A template that does not parse has no settings to count, so its lines stand for them. */
function sizeOf({ settings, text }: Candidate): number {
  return settings.size || text.split("\n").length;
}

/** The share of one candidate's settings that another has too. */
function shareKept(of: Candidate, other: Candidate): number {
  if (of.settings.size === 0) return 1;
  return [...of.settings].filter((setting) => other.settings.has(setting)).length / of.settings.size;
}

/** The largest first, so that it is the others that lose what they repeat. */
export function bySize(candidates: Candidate[]): Candidate[] {
  return sortedBy(candidates, ({ declarations }) => -declarations.length);
}
