import type { CodeBlock } from "./markdown.ts";
import { pathOfLabel } from "./paths.ts";

/** One of several numbered ways to do a thing, such as "Option 2". */
export interface Option {
  /** Counts the choices in a reply. Options of one choice exclude each other. */
  choice: number;
  /** Its number or letter. */
  key: string;
  title: string;
}

/** What the prose says before a code block. */
export interface Introduction {
  /** The lines since the previous block, without blank ones. */
  lines: string[];
  /** The headings that the block stands under, outermost first. */
  headings: string[];
  option?: Option;
}

interface Heading {
  level: number;
  title: string;
  option?: Option;
}

/** Longer lines are cut to their end, which is what leads to the code. */
const MAX_LINE = 1000;
const OPTION =
  /^[^\p{L}]*(?:option|alternative|approach|method|solution|variant|version|way)\s+#?(\d{1,2}|[a-f]|one|two|three|four)\b(?!\.\d)(?:\W*$|[*_]*\s*[:.()–—-]|(?<=^[#*].*))/iu;
/** A label in bold stands below the headings around it, and the name of a file below any label. */
const LABEL_DEPTH = 0.5;
const FILE_LEVEL = 9;

/** The introduction of each block. `prose` is the reply's lines, with those of code left blank. */
export function introductionsOf(blocks: CodeBlock[], prose: string[]): Map<CodeBlock, Introduction> {
  const introductions = new Map<CodeBlock, Introduction>();
  let open: Heading[] = [];
  let choice = 0;
  let done = 0;
  for (const block of blocks) {
    const lines = prose
      .slice(done, block.line)
      .map((line) => line.replace(/^[\s>]+/, "").trimEnd())
      .filter((line) => line !== "");
    done = block.end_line;
    for (const title of lines.filter(({ length }) => length <= MAX_LINE)) {
      const key = OPTION.exec(title)?.[1]?.toLowerCase();
      const level = levelOf(title, key !== undefined, open);
      if (level === undefined) continue;
      if (key && /^(1|a|one)$/.test(key)) choice++;
      const option = key === undefined ? undefined : { choice, key, title };
      open = [...open.filter((heading) => heading.level < level), { level, title, option }];
    }
    introductions.set(block, {
      lines: lines.slice(-20).map((line) => line.slice(-MAX_LINE)),
      headings: open.map(({ title }) => title),
      option: open.findLast(({ option }) => option)?.option,
    });
  }
  return introductions;
}

/** Undefined for a line that is no heading. */
function levelOf(line: string, isOption: boolean, open: Heading[]): number | undefined {
  const marks = /^#{1,6}(?=\s)/.exec(line)?.[0].length;
  if (!isOption && pathOfLabel(line)) return FILE_LEVEL;
  if (marks !== undefined || !isOption) return marks;
  const around = open.findLast(({ level }) => level < FILE_LEVEL && Number.isInteger(level));
  return (around?.level ?? 3) + LABEL_DEPTH;
}
