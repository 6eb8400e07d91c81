import { guessFormat } from "../../formats/parse.ts";
import { TERRAFORM_BLOCK } from "../../formats/terraform.ts";
import type { CodeBlock } from "./markdown.ts";
import { pathOfLabel } from "./paths.ts";
import { dedented, startsAsShell } from "./sections.ts";

const DOCUMENT_START =
  /^[ \t]*(\{|---|(AWSTemplateFormatVersion|Description|Transform|Parameters|Resources|apiVersion|kind):)/m;
const SENTENCE_START = /^(?![\s#-]|[\w"./-]+:(\s|$))./m;
const ASSIGNMENT = /^\s*[\w-]+\s*=/;

/** Code that stands in prose with no fence around it. */
export function unfencedBlocks(prose: string): CodeBlock[] {
  const format = guessFormat(prose);
  if (!format) return [];
  if (startsAsShell(prose)) return [blockAt(1, prose, true)];
  return format === "terraform" ? terraformBlocks(prose.split("\n")) : [documentIn(prose)];
}

function blockAt(line: number, text: string, isClosed: boolean): CodeBlock {
  const end_line = line + text.trimEnd().split("\n").length - 1;
  return { line, end_line, tag: "", info: "", text, isFenced: false, isClosed };
}

function documentIn(prose: string): CodeBlock {
  const start = Math.max(prose.search(DOCUMENT_START), 0);
  const line = prose.slice(0, start).split("\n").length;
  const rest = dedented(prose.slice(start));
  if (rest.startsWith("{")) {
    const isClosed = bracketsLeftOpen(rest, "{}") <= 0;
    return blockAt(line, isClosed ? rest.slice(0, rest.lastIndexOf("}") + 1) : rest, isClosed);
  }
  const end = rest.search(SENTENCE_START);
  return blockAt(line, end < 0 ? rest : rest.slice(0, end), true);
}

/** One block for each run of declarations. A sentence ends a run, and so does a comment that names another kind of file. */
function terraformBlocks(lines: string[]): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let run: CodeBlock | undefined;
  let label = "";
  for (let at = 0; at < lines.length; ) {
    const line = lines[at] ?? "";
    const isValue = label.endsWith(".tfvars") && ASSIGNMENT.test(line);
    if (!isValue && line.search(TERRAFORM_BLOCK) !== 0) {
      const path = pathOfLabel(line);
      const isComment = /^\s*(#|\/\/|$)/.test(line);
      const isElsewhere = path !== undefined && [path, label].some((one) => /\/|\.tfvars$/.test(one));
      if (!isComment || isElsewhere) run = undefined;
      label = path ?? label;
      at++;
      continue;
    }
    const end = isValue ? endOfValue(lines, at) : endOfDeclaration(lines, at);
    const block = blockAt(at + 1, lines.slice(at, end).join("\n"), end !== undefined);
    if (run) {
      run.text += `\n${block.text}`;
      run.end_line = block.end_line;
      run.isClosed = block.isClosed;
    } else {
      run = block;
      blocks.push(run);
    }
    at = end ?? lines.length;
  }
  return blocks;
}

/** The index after the closing brace, which stands no deeper than the declaration's first line. */
function endOfDeclaration(lines: string[], start: number): number | undefined {
  const indent = (lines[start] ?? "").search(/\S/);
  let depth = 0;
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] ?? "";
    depth += bracketsLeftOpen(line, "{}");
    if (depth <= 0 && (at === start || (line.trim() === "}" && line.indexOf("}") <= indent))) return at + 1;
  }
  return undefined;
}

function endOfValue(lines: string[], start: number): number | undefined {
  let depth = 0;
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] ?? "";
    depth += bracketsLeftOpen(line, "{}") + bracketsLeftOpen(line, "[]");
    if (depth <= 0) return at + 1;
  }
  return undefined;
}

function bracketsLeftOpen(code: string, pair: "{}" | "[]"): number {
  return code.split(pair.charAt(0)).length - code.split(pair.charAt(1)).length;
}
