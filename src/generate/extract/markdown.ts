import MarkdownIt, { type StateBlock } from "markdown-it";
import { guessFormat } from "../../formats/parse.ts";

/** A stretch of a reply that holds code. Its lines are the reply's, from 1, and include its fences. */
export interface CodeBlock {
  line: number;
  end_line: number;
  /** The language after the opening fence, in lower case. */
  tag: string;
  /** All that follows the opening fence. */
  info: string;
  text: string;
  isFenced: boolean;
  /** False if the reply ends inside it. */
  isClosed: boolean;
}

interface Fence {
  before: string;
  mark: string;
  after: string;
}

const MARKDOWN_TAG = /^(markdown|md)$/;
const PLAIN_TAG = /^(|te?xt|plaintext)$/;
const MAX_WRAPPINGS = 3;

/** The library follows quotes and lists. Its rules for fences are widened to what models write. */
const parser = new MarkdownIt("zero").enable(["blockquote", "list"]);
parser.block.ruler.after("list", "wide_fence", fenceRule, { alt: ["blockquote", "list"] });
parser.block.ruler.at("paragraph", paragraphRule);

/** The fenced blocks of a reply. A block that wraps the whole answer in Markdown gives the blocks inside it. */
export function fencedBlocks(text: string, firstLine = 1, wrappings = 0): CodeBlock[] {
  const blocks = parser.parse(text, {}).flatMap(({ type, map, info, content, meta }): CodeBlock[] => {
    if (type !== "fence" || !map) return [];
    const [start, end] = map;
    const tag = (info.match(/^[\w+-]*/)?.[0] ?? "").toLowerCase();
    const isClosed = meta?.isClosed === true;
    return [
      { line: firstLine + start, end_line: firstLine + end - 1, tag, info, text: content, isFenced: true, isClosed },
    ];
  });
  // Beside other code, Markdown is a README, and its blocks are examples.
  const hasCode = blocks.some((block) => !MARKDOWN_TAG.test(block.tag) && guessFormat(block.text) !== null);
  return blocks.flatMap((block) => {
    const mayWrap = MARKDOWN_TAG.test(block.tag) ? !hasCode : PLAIN_TAG.test(block.tag);
    if (!mayWrap || wrappings === MAX_WRAPPINGS || !/^(```|~~~)/m.test(block.text)) return block;
    return fencedBlocks(block.text, block.line + 1, wrappings + 1);
  });
}

/** A line without the marks of the quotes and lists that it stands in. */
function lineOf(state: StateBlock, line: number): string {
  return state.src.slice(state.bMarks[line], state.eMarks[line]);
}

function fenceIn(line: string): Fence | undefined {
  const match = /`{3,}|~{3,}/.exec(line);
  if (!match) return undefined;
  const [mark] = match;
  const after = line.slice(match.index + mark.length);
  return after.includes("`") ? undefined : { before: line.slice(0, match.index), mark, after: after.trim() };
}

/** An opening fence may end a line of prose, and may be indented to any depth. */
function openingAt(state: StateBlock, line: number): Fence | undefined {
  const fence = fenceIn(lineOf(state, line));
  const isMention = fence && /\p{L}/u.test(fence.before) && /\s/.test(fence.after);
  return isMention ? undefined : fence;
}

/** As in CommonMark, but a fence that is indented deeply ends it too. */
function paragraphRule(state: StateBlock, start: number, limit: number): boolean {
  const others = state.md.block.ruler.getRules("paragraph");
  const endsAt = (line: number): boolean =>
    state.isEmpty(line) ||
    openingAt(state, line) !== undefined ||
    others.some((rule) => rule(state, line, limit, true));
  state.line = start + 1;
  while (state.line < limit && !endsAt(state.line)) state.line++;
  return true;
}

/**
 * Beyond CommonMark: code may be indented less than its list item, a closing fence may share a line with code or
 * prose, and a fence with a language ends a block that was left open.
 */
function fenceRule(state: StateBlock, start: number, limit: number, silent: boolean): boolean {
  const opening = openingAt(state, start);
  if (!opening || silent) return opening !== undefined;
  const nests = MARKDOWN_TAG.test(opening.after.toLowerCase());
  const code: string[] = [];
  let depth = 0;
  let isClosed = false;
  let next = start + 1;
  for (; next < limit && !isClosed; next++) {
    const line = lineOf(state, next);
    const fence = fenceIn(line);
    if (!fence || !mayClose(fence, opening)) {
      code.push(line);
      continue;
    }
    const hasLanguage = /^[\w+-]+([:. ]\S*\.\w+"?)?$/.test(fence.after);
    if (nests && (hasLanguage || depth > 0)) {
      depth += hasLanguage ? 1 : -1;
      code.push(line);
      continue;
    }
    isClosed = true;
    if (hasLanguage) break;
    code.push(fence.before);
  }
  const token = state.push("fence", "code", 0);
  token.info = opening.after;
  token.content = code.join("\n");
  token.map = [start, next];
  token.meta = { isClosed: isClosed || state.src.slice(state.eMarks[next - 1]).trim() !== "" };
  state.line = next;
  return true;
}

/** A fence that is indented deeply, or stands in a comment, is text inside the code, such as a README in a heredoc. */
function mayClose({ before, mark, after }: Fence, opening: Fence): boolean {
  if (!mark.startsWith(opening.mark)) return false;
  if (before.trim() === "") return before.length < opening.before.length + 4;
  return after === "" && !/^\s*(#|\/\/)[\s*]*$/.test(before);
}
