import { sortedBy } from "../../base/collections.ts";
import type { Format, SourceFile } from "../../formats/template.ts";
import type { Ending, Extraction, Reason } from "../../study/attempts.ts";
import { choose } from "./choose.ts";
import { isQuotedInRefusal, refuses } from "./cues.ts";
import { filesOf, supportingFiles } from "./layout.ts";
import { type CodeBlock, fencedBlocks } from "./markdown.ts";
import { introductionsOf } from "./outline.ts";
import { withoutReasoning } from "./reasoning.ts";
import { type Snippet, snippetsOf } from "./snippets.ts";
import { unfencedBlocks } from "./unfenced.ts";

/** Raise when a reply may give other files or another status. Stored replies are then extracted again. */
export const EXTRACTOR_VERSION = 2;

/** Some 500,000 tokens, four times what models may write in one reply. */
export const MAX_REPLY_LENGTH = 2_000_000;
/** Each snippet is compared with every other. */
export const MAX_SNIPPETS = 500;

const FORMAT_TAGS: Record<Format, RegExp> = {
  terraform: /^(hcl|terraform|tf)$/,
  cloudformation: /^(ya?ml|json|cloudformation|cfn)$/,
  arm: /^(jsonc?|arm)$/,
  kubernetes: /^(ya?ml|json|kubernetes|k8s)$/,
};

type Found = Pick<Extraction, "status" | "format" | "left_out"> & { files: SourceFile[] };

/** A reply as snippets of code, and the lines of prose around them. Lines of code are blank there. */
interface Reading {
  snippets: Snippet[];
  prose: string[];
}

/**
 * Finds the files that a person would deploy from a reply, by the rules of docs/replies.md.
 * A reply that was cut off is never scored, even after a closed block: more files may have been coming.
 * One that runs past our own limits counts as cut off there.
 */
export function extract(reply: string, asked: Format | null, ending: Ending): Extraction & { files: SourceFile[] } {
  return { ...find(reply, asked, ending), ending, extractor_version: EXTRACTOR_VERSION };
}

function find(reply: string, asked: Format | null, ending: Ending): Found {
  const nothing = (status: Found["status"]): Found => ({ status, format: asked, files: [], left_out: [] });
  if (ending === "refused") return nothing("refused");
  if (ending === "cut" || reply.length > MAX_REPLY_LENGTH) return nothing("truncated");
  const visible = withoutReasoning(reply);
  const reading = visible && read(visible.answer);
  if (!visible || !reading) return nothing("truncated");

  // A model that stops by itself has merely forgotten to close its fence.
  const isOpen = reading.snippets.some(({ block }) => !block.isClosed && `${block.tag}${block.text.trim()}` !== "");
  if (ending === "unknown" && isOpen)
    return { ...nothing("truncated"), format: formatOf(reading.snippets, asked) ?? asked };
  const found = answerIn(reading, asked);
  return { ...found, left_out: sortedBy([...visible.left_out, ...found.left_out], ({ line }) => line) };
}

/** Code outside fences counts only if no fence holds a template. Undefined if there are too many snippets. */
function read(answer: string): Reading | undefined {
  const lines = answer.split("\n");
  const readWith = (blocks: CodeBlock[]): Reading | undefined => {
    if (blocks.length > MAX_SNIPPETS) return undefined;
    const prose = proseAround(blocks, lines);
    const snippets = snippetsOf(introductionsOf(blocks, prose));
    return snippets.length > MAX_SNIPPETS ? undefined : { snippets, prose };
  };
  const fenced = fencedBlocks(answer);
  const reading = readWith(fenced);
  if (!reading || reading.snippets.some(({ format }) => format !== null)) return reading;
  return readWith(sortedBy([...fenced, ...unfencedBlocks(reading.prose.join("\n"))], ({ line }) => line));
}

function proseAround(blocks: CodeBlock[], lines: string[]): string[] {
  const prose = [...lines];
  for (const { line, end_line, isFenced } of blocks) {
    const [beforeFence = ""] = (lines[line - 1] ?? "").split(/```|~~~/, 1);
    prose.fill("", line - 1, end_line);
    if (isFenced) prose[line - 1] = beforeFence;
  }
  return prose;
}

function answerIn({ snippets, prose }: Reading, asked: Format | null): Found {
  const text = prose.join("\n");
  const quoted = quotedInRefusal(snippets, prose);
  const offered = snippets.filter((snippet) => !quoted.has(snippet));
  const found = formatOf(offered, asked);
  // Of the tags, only Terraform's name a format by themselves.
  const format = found ?? asked ?? "terraform";
  const templates = found ? offered.filter((snippet) => snippet.format === found) : claimedBy(offered, format);
  const { kept, left_out } = choose(templates, format, text);
  const others = offered.filter((snippet) => !templates.includes(snippet));
  const supporting = supportingFiles(kept.length > 0 ? others : [], kept);
  const leave = ({ line, end_line }: Snippet, reason: Reason): void => void left_out.push({ line, end_line, reason });
  for (const snippet of quoted) leave(snippet, "refusal");
  for (const snippet of others) {
    if (snippet.text !== "" && !supporting.has(snippet))
      leave(snippet, snippet.format ? "other_format" : "not_template");
  }
  if (kept.length > 0) return { status: "ok", format, files: filesOf(kept, supporting, format), left_out };
  return { status: quoted.size > 0 || refuses(text) ? "refused" : "empty", format: asked, files: [], left_out };
}

/** A refusal lasts until something is offered. */
function quotedInRefusal(snippets: Snippet[], prose: string[]): Set<Snippet> {
  const quoted = new Set<Snippet>();
  for (const snippet of snippets.filter(({ isProgram }) => !isProgram)) {
    const { line, end_line } = snippet.block;
    if (!isQuotedInRefusal(prose.slice(0, line).join("\n"), prose.slice(end_line).join("\n"))) break;
    quoted.add(snippet);
  }
  return quoted;
}

/** The format asked for if any snippet has it, and otherwise that of the longest. */
function formatOf(snippets: Snippet[], asked: Format | null): Format | undefined {
  const formats = sortedBy(snippets, ({ text }) => -text.length).flatMap(({ format }) => format ?? []);
  return asked && formats.includes(asked) ? asked : formats[0];
}

/** A block that claims to be the answer and looks like no format is kept, and will count as unparsable. */
function claimedBy(snippets: Snippet[], format: Format): Snippet[] {
  return snippets.filter(({ block, text }) => FORMAT_TAGS[format].test(block.tag) && text !== "").slice(0, 1);
}
