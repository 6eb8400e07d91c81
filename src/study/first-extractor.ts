import { sortedBy } from "../base/collections.ts";
import { hashOf } from "../base/files.ts";
import { guessFormat } from "../formats/parse.ts";
import { EXTENSIONS, type Format, type SourceFile } from "../formats/template.ts";
import { TERRAFORM_BLOCK } from "../formats/terraform.ts";

interface Snippet {
  tag: string;
  text: string;
  closed: boolean;
}

const FORMAT_TAGS: Record<Format, RegExp> = {
  terraform: /^(hcl|terraform|tf)$/,
  cloudformation: /^(ya?ml|json|cloudformation|cfn)$/,
  arm: /^(jsonc?|arm)$/,
  kubernetes: /^(ya?ml|json|kubernetes|k8s)$/,
};
const PROGRAM_TAG = /^(bash|sh|shell|zsh|console|powershell|cmd|python|py|javascript|js|typescript|ts|go|html|diff)$/;

/**
 * The file that release 0.1.0 wrote for a reply that it found to be `ok` and in this format. That release kept no hash
 * of the file, so only its rules can tell a user's edit from its own work. They are frozen: mend nothing here.
 */
export function fileOfFirstExtractor(reply: string, format: Format): SourceFile {
  const answer = reply.replace(/\r\n?/g, "\n").replace(/^[\s\S]*<\/think(ing)?>/i, "");
  const { snippets, prose } = splitFences(answer);
  const fenced = snippets.filter(({ tag }) => !PROGRAM_TAG.test(tag));
  let code = fenced.filter(({ text }) => guessFormat(text) === format);
  if (code.length === 0) code = unfenced(prose, format);
  if (code.length === 0)
    code = fenced.filter(({ tag, text }) => FORMAT_TAGS[format].test(tag) && text.trim()).slice(0, 1);
  const parts = oneProgram(
    code.map(({ text }) => dedented(text)),
    format,
  );
  return { path: `main.${EXTENSIONS[format]}`, text: `${parts.join(format === "kubernetes" ? "\n---\n" : "\n\n")}\n` };
}

function splitFences(answer: string): { snippets: Snippet[]; prose: string } {
  const snippets: Snippet[] = [];
  const prose: string[] = [];
  let open: (Snippet & { mark: string; indent: number }) | undefined;
  for (const line of answer.split("\n")) {
    const [, before = "", mark, after = ""] = /^([^`~]*)(`{3,}|~{3,}(?!~))([^`]*)$/.exec(line) ?? [];
    const tag = after
      .trim()
      .replace(/[^\w+-].*/s, "")
      .toLowerCase();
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
    const indent = line.slice(0, line.length - line.trimStart().length);
    if (closer === undefined) closer = bracesLeftOpen(line) > 0 ? `${indent}}` : undefined;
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
      .map(([block]) =>
        block
          .split(/[\s"{]+/)
          .filter(Boolean)
          .join(" "),
      )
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
