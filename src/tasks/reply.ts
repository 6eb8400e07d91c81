import { sortedBy } from "../base/collections.ts";
import { afterThinking } from "../generate/extract/reasoning.ts";
import type { Completion } from "../generate/providers/provider.ts";
import { type Hole, indentOf, MARKER, maskedText } from "./hole.ts";

/** Why a model or agent gave nothing to judge. Each counts against it. */
export const NO_FILL = ["truncated", "refused", "empty", "not_applied", "unchanged", "timed_out"] as const;

/** `text` is the whole target file. */
export type Fill = { text: string } | { status: (typeof NO_FILL)[number] };

/** A failure is the harness's. Nothing was stored, so a rerun tries again. */
export type FillResult = Fill | { failure: string };

const FENCED = /^([ \t]*)(`{3,}|~{3,})[ \t]*([\w+-]*)[^`\n]*\n([\s\S]*?)(?:^\1 {0,3}\2[`~]*[ \t]*$|(?![\s\S]))/gm;
const MARKER_LINE = new RegExp(`^[ \\t]*${MARKER}[ \\t]*(\\n|$)`, "gm");
const DIFF = new RegExp(`^@@.*@@|^-[ \\t]*${MARKER}`, "m");

/** A target file as it came back. Marker lines that were left in it are deleted. */
export function fillOfFile(hole: Hole, file: string): Fill {
  if (file === maskedText(hole)) return { status: "unchanged" };
  const text = file.replace(MARKER_LINE, "");
  const bare = (code: string): string => code.replace(/\s+/g, "");
  return ["", bare(hole.before + hole.after)].includes(bare(text)) ? { status: "empty" } : { text };
}

/** Takes the last block that is not a shell session, or else the whole reply, as code or as a diff. */
export function fillOfReply(hole: Hole, { text, ending }: Pick<Completion, "text" | "ending">): Fill {
  const answer = afterThinking(text);
  if (ending === "refused") return { status: "refused" };
  if (ending === "cut" || answer === undefined) return { status: "truncated" };
  const blocks = [...answer.matchAll(FENCED)].map(([, indent, _fence, tag = "", body = ""]) => ({ indent, tag, body }));
  const block = blocks.findLast(({ tag }) => !/^(bash|sh|shell|console)$/i.test(tag)) ?? blocks.at(-1);
  const code = block ? block.body.replace(new RegExp(`^${block.indent}`, "gm"), "") : answer;
  if (!DIFF.test(code)) return fillOfFile(hole, spliced(hole, code));
  const file = patched(hole, code);
  return file === undefined ? { status: "not_applied" } : fillOfFile(hole, file);
}

const filledLines = (text: string): string[] => text.split("\n").filter((line) => line.trim() !== "");
const alike = (a: string[], b: string[]): boolean =>
  a.length === b.length && a.every((line, at) => line.trim() === b[at]?.trim());
const hasWord = (lines: string[]): boolean => lines.some((line) => /\w/.test(line));
/** A comment may stand at any indentation. */
const firstCode = (lines: string[]): string => lines.find((line) => !/^\s*(#|\/\/)/.test(line)) ?? "";
const depth = (text: string): number => text.split(/[{[(]/).length - text.split(/[}\])]/).length;

/** The longest run of lines that ends `first`, starts `second` and is accepted. */
function overlap(first: string[], second: string[], accepts: (lines: string[]) => boolean): number {
  for (let count = Math.min(first.length, second.length); count > 0; count--)
    if (alike(first.slice(-count), second.slice(0, count)) && accepts(second.slice(0, count))) return count;
  return 0;
}

/** A YAML key that was written in the marker's very place lacks the indentation that the lines under it have. */
function withMarkerIndent(code: string, indent: string): string {
  const [key = "", ...rest] = filledLines(code);
  const isInPlace =
    /^\w+:\s*$/.test(key) && indentOf(firstCode(rest)).length > indent.length && rest.every((line) => /^\s/.test(line));
  return isInPlace ? indent + code.trimStart() : code;
}

/** Puts code in the hole, at its indentation, less any lines that repeat the text around it. Nothing is added. */
function spliced({ before, reference, after }: Hole, code: string): string {
  const lines = withMarkerIndent(code.replace(MARKER_LINE, ""), indentOf(reference)).split("\n");
  const places = lines.map((line, at) => ({ line, at })).filter(({ line }) => line.trim() !== "");
  const own = places.map(({ line }) => line);
  const above = filledLines(before);
  const head = overlap(above, own, hasWord);
  // A closing bracket is a repeat only if the code has that one too many.
  const surplus = depth(own.slice(head).join("")) - depth(reference);
  const isRepeat = (run: string[]): boolean => hasWord(run) || (surplus < 0 && depth(run.join("")) === surplus);
  const tail = overlap(own.slice(head), filledLines(after), isRepeat);
  const kept = places.slice(head, places.length - tail);
  const first = kept.at(0);
  const last = kept.at(-1);
  if (!first || !last) return before + after;

  // A repeated line shows the code's indentation against the file's. Without one, the removed code's first line does.
  const lastAbove = above.at(-1);
  const lastRepeated = own.slice(0, head).at(-1);
  const repeats = lastAbove !== undefined && lastRepeated !== undefined;
  const wanted = indentOf(repeats ? lastAbove : firstCode(filledLines(reference)));
  const given = indentOf(repeats ? lastRepeated : firstCode(own));
  const shift = wanted.length - given.length;
  const shifted = (line: string): string =>
    shift > 0 ? wanted.slice(0, shift) + line : line.replace(RegExp(`^\\s{0,${-shift}}`), "");
  const moved = lines.slice(first.at, last.at + 1).map((line) => line && shifted(line));
  return `${before}${moved.join("\n")}\n${after}`;
}

/** Applies the hunks that are for the target file. Models miscount lines, so a hunk is placed by its text. */
function patched(hole: Hole, diff: string): string | undefined {
  const [unnamed = "", ...named] = diff.split(/^--- .*\n\+\+\+ (?:[ab]\/|\.\/)?/m);
  const pathIn = (part: string): string => part.replace(/[\t\n][\s\S]*/, "").trim();
  const own = named.filter((part) => `/${hole.path}`.endsWith(`/${pathIn(part)}`));
  const body = named.length > 0 ? own.map((part) => part.replace(/^.*\n/, "")).join("") : unnamed;
  const hunks = body.replace(/^(\\ |diff --git |index ).*\n?/gm, "").split(/^(?=@@)/m);
  const lines = maskedText(hole).split("\n");
  for (const hunk of hunks.length > 1 ? hunks.filter((one) => one.startsWith("@@")) : hunks) {
    const stated = Number(/^@@ -(\d+)/.exec(hunk)?.[1] ?? 0);
    const edits = hunk
      .replace(/^@@.*\n/, "")
      .trimEnd()
      .split("\n");
    const old = edits.filter((line) => !line.startsWith("+")).map((line) => line.replace(/^-/, ""));
    const fits = [...lines.keys()].filter((at) => alike(lines.slice(at, at + old.length), old));
    let at = sortedBy(fits, (start) => Math.abs(start + 1 - stated))[0];
    if (at === undefined || !old.join("").trim()) return undefined;
    for (const line of edits) {
      if (line.startsWith("-")) lines.splice(at, 1);
      else if (line.startsWith("+")) lines.splice(at++, 0, line.slice(1));
      else at++;
    }
  }
  return lines.join("\n");
}
