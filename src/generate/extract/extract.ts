import { sortedBy } from "../../base/collections.ts";
import { hashOf } from "../../base/files.ts";
import { guessFormat } from "../../formats/parse.ts";
import { EXTENSIONS, type Format, type SourceFile } from "../../formats/template.ts";
import { TERRAFORM_BLOCK } from "../../formats/terraform.ts";

import type { Ending, Extraction } from "../../study/cells.ts";

/** Raise when a reply may give other files or another status. Stored replies are then extracted again. */
export const EXTRACTOR_VERSION = 1;

type Extracted =
  | { status: "ok"; format: Format; code: string }
  | { status: "truncated" | "refused" | "empty"; format: Format | null; code?: undefined };

interface Snippet {
  tag: string;
  text: string;
  closed: boolean;
}

/** Some 500,000 tokens, four times what models may write in one reply. */
export const MAX_REPLY_LENGTH = 2_000_000;

const FORMAT_TAGS: Record<Format, RegExp> = {
  terraform: /^(hcl|terraform|tf)$/,
  cloudformation: /^(ya?ml|json|cloudformation|cfn)$/,
  arm: /^(jsonc?|arm)$/,
  kubernetes: /^(ya?ml|json|kubernetes|k8s)$/,
};
const PROGRAM_TAG = /^(bash|sh|shell|zsh|console|powershell|cmd|python|py|javascript|js|typescript|ts|go|html|diff)$/;
const REFUSAL =
  /\b(I|we)(['’]m| am| are)? ?(can['’]?t|cannot|can not|won['’]t|will not|unable to|not able to|must decline)\b/i;

/**
 * Finds the infrastructure code in a reply. Drafts in `<think>`, prose and shell blocks are left out.
 * A reply that was cut off is never scored, even after a closed block: more files may have been coming.
 * One that runs past our own limit counts as cut off there.
 */
export function extract(reply: string, asked: Format | null, ending: Ending): Extraction & { files: SourceFile[] } {
  const { status, format, code } = findCode(reply, asked, ending);
  const files = code && format ? [{ path: `main.${EXTENSIONS[format]}`, text: code }] : [];
  return { status, format, files, left_out: [], ending, extractor_version: EXTRACTOR_VERSION };
}

function findCode(reply: string, asked: Format | null, ending: Ending): Extracted {
  if (ending === "refused") return { status: "refused", format: asked };
  if (ending === "cut" || reply.length > MAX_REPLY_LENGTH) return { status: "truncated", format: asked };
  const answer = afterThinking(reply);
  if (answer === undefined) return { status: "truncated", format: asked };

  const { snippets, prose } = splitFences(answer);
  const fenced = snippets.filter(({ tag }) => !PROGRAM_TAG.test(tag));
  const format = formatOf(fenced, asked) ?? guessFormat(prose);
  let code = fenced.filter(({ text }) => format && guessFormat(text) === format);
  if (format && code.length === 0) code = unfenced(prose, format);
  // Something that claims to be the answer and looks like no format is kept, and will count as unparsable.
  // Of the tags, only Terraform's name a format by themselves.
  const claimed = asked ?? "terraform";
  if (code.length === 0)
    code = fenced.filter(({ tag, text }) => FORMAT_TAGS[claimed].test(tag) && text.trim()).slice(0, 1);

  // A model that stops by itself has merely forgotten to close its fence.
  const isOpen = [...snippets, ...code].some(({ closed, text, tag }) => !closed && (tag !== "" || text.trim() !== ""));
  if (ending === "unknown" && isOpen) return { status: "truncated", format: format ?? asked };
  if (code.length === 0) return { status: REFUSAL.test(prose.slice(0, 500)) ? "refused" : "empty", format: asked };
  const found = format ?? claimed;
  const parts = oneProgram(
    code.map(({ text }) => dedented(text)),
    found,
  );
  return { status: "ok", format: found, code: `${parts.join(found === "kubernetes" ? "\n---\n" : "\n\n")}\n` };
}

/** What follows the drafts in `<think>`. Undefined if the reply ends inside one. */
export function afterThinking(reply: string): string | undefined {
  const answer = reply.replace(/\r\n?/g, "\n").replace(/^[\s\S]*<\/think(ing)?>/i, "");
  return /^\s*<think(ing)?>/i.test(answer) ? undefined : answer;
}

/** The format asked for if any block has it, and otherwise that of the longest block. */
function formatOf(snippets: Snippet[], asked: Format | null): Format | undefined {
  const formats = sortedBy(snippets, ({ text }) => -text.length).flatMap(({ text }) => guessFormat(text) ?? []);
  return asked && formats.includes(asked) ? asked : formats[0];
}

function splitFences(answer: string): { snippets: Snippet[]; prose: string } {
  const snippets: Snippet[] = [];
  const prose: string[] = [];
  let open: (Snippet & { mark: string; indent: number }) | undefined;
  for (const line of answer.split("\n")) {
    const [, before = "", mark, after = ""] = /^([^`~]*)(`{3,}|~{3,}(?!~))([^`]*)$/.exec(line) ?? [];
    const tag = /^[\w+-]*/.exec(after.trim())![0].toLowerCase();
    // A deeply indented fence is text inside the code, such as a README in a heredoc.
    const closes =
      open &&
      mark?.startsWith(open.mark) &&
      (before.trim() !== "" ? after.trim() === "" : before.length < open.indent + 4);
    if (open && !closes) open.text += `${line}\n`;
    else if (!mark) prose.push(line);
    else {
      if (open) Object.assign(open, { closed: true, text: open.text + before });
      open =
        open && !/^[\w+-]+$/.test(after) ? undefined : { tag, text: "", closed: false, mark, indent: before.length };
      if (open) snippets.push(open);
    }
  }
  return { snippets, prose: prose.join("\n") };
}

/** Code that stands in prose with no fence around it. */
function unfenced(prose: string, format: Format): Snippet[] {
  if (guessFormat(prose) !== format) return [];
  if (format === "terraform") return unfencedBlocks(prose);
  const start = prose.search(
    /^[ \t]*(\{|---|(AWSTemplateFormatVersion|Description|Transform|Parameters|Resources|apiVersion|kind):)/m,
  );
  const rest = dedented(prose.slice(Math.max(start, 0)));
  if (rest.startsWith("{")) {
    const closed = bracesLeftOpen(rest) <= 0;
    return [{ tag: "", text: closed ? rest.slice(0, rest.lastIndexOf("}") + 1) : rest, closed }];
  }
  // YAML ends at the first line that starts a sentence.
  const end = rest.search(/^(?![\s#-]|[\w"./-]+:(\s|$))./m);
  return [{ tag: "", text: end < 0 ? rest : rest.slice(0, end), closed: true }];
}

function unfencedBlocks(prose: string): Snippet[] {
  const kept: string[] = [];
  let closer: string | undefined;
  let depth = 0;
  for (const line of prose.split("\n")) {
    if (closer === undefined && line.search(TERRAFORM_BLOCK) !== 0) continue;
    kept.push(line);
    depth += bracesLeftOpen(line);
    if (closer === undefined) closer = bracesLeftOpen(line) > 0 ? `${/^\s*/.exec(line)![0]}}` : undefined;
    else if (line.trimEnd().length <= closer.length && line.trim() === "}" && depth <= 0) closer = undefined;
  }
  return [{ tag: "", text: kept.join("\n"), closed: closer === undefined }];
}

function bracesLeftOpen(code: string): number {
  return code.split("{").length - code.split("}").length;
}

function dedented(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), 99);
  return text
    .replace(new RegExp(`^[ \\t]{0,${indent}}`, "gm"), "")
    .replace(/^\n+/, "")
    .trimEnd();
}

/**
 * Blocks that declare different things are the files of one program. Where two declare the same thing, one is an
 * excerpt, a draft or an alternative: the one that declares more stays, and of equals the later.
 */
function oneProgram(texts: string[], format: Format): string[] {
  const candidates = texts.map((text, at) => ({ text, at, names: declaredNames(text, format) })).reverse();
  const taken = new Set<string>();
  const kept = sortedBy(candidates, ({ names }) => -names.length).filter(({ names }) => {
    // A repeated variable or provider is no reason to lose a block's resources.
    const essential = [/^resource /, /^(?!(provider|terraform)\b)/]
      .map((kind) => names.filter((name) => kind.test(name)))
      .find(({ length }) => length > 0);
    if ((essential ?? names).some((name) => taken.has(name))) return false;
    for (const name of names) taken.add(name);
    return true;
  });
  return sortedBy(kept, ({ at }) => at).map(({ text }) => text);
}

function declaredNames(text: string, format: Format): string[] {
  if (format === "terraform") {
    const locals = `locals ${hashOf(text)}`;
    return [...text.matchAll(TERRAFORM_BLOCK)]
      .map(([block]) => block.match(/[^\s"{]+/g)!.join(" "))
      .map((name) => (name === "locals" ? locals : name));
  }
  if (format === "kubernetes") {
    const keys = [/kind"?: *(\S+)/, /namespace"?: *(\S+)/, /(?<![\w/])name"?: *(\S+)/];
    return text
      .split(/^---.*/m)
      .flatMap((part) => (part.includes("kind") ? keys.map((key) => key.exec(part)?.[1]).join(" ") : []));
  }
  // A template is one file, so any two blocks are rivals.
  return ["template", ...(text.match(/AWS::\w+::|"Microsoft\./g) ?? [])];
}
