import { posix } from "node:path";
import { guessFormat } from "../../formats/parse.ts";
import type { CodeBlock } from "./markdown.ts";
import { pathOfLabel, pathsIn, safePath } from "./paths.ts";

/** The part of a code block that belongs to one file. Most blocks are one section. */
export interface Section {
  line: number;
  end_line: number;
  /** The line on which its text starts, below any fence or command. */
  first_line: number;
  text: string;
  /** What the block itself calls it: in its fence, a comment or a heredoc. */
  path?: string;
  /** It is commands or a program, so it is no template, whatever it quotes. */
  isProgram: boolean;
}

const SHELL_TAG = /^(bash|sh|shell|zsh|console|shell-session)$/;
const PROGRAM_TAG = /^(powershell|cmd|python|py|javascript|js|typescript|ts|go|html|diff|think(ing)?)$/;
const HEREDOC = /^\s*(?:\$ )?(?:sudo )?(?:cat|tee|kubectl|oc)\b.*<<-?\s*(?<quote>['"\\]?)(?<word>\w+)/;
const TARGET = /(?:(?<![<\d])>>?|\btee(?: -a)?)\s*["']?(?!\/dev\/)([^\s"'<>|;&-][^\s"'<>|;&]*)/;
const COMMENT = /^(#|\/\/|\/\*)/;

export function sectionsOf(block: CodeBlock): Section[] {
  const text = dedented(block.text);
  const [named] = pathsIn(block.info);
  const isShell = SHELL_TAG.test(block.tag);
  const isReadme = /^(markdown|md)$/.test(block.tag) && text.includes("```");
  const blankLines = (block.text.match(/^\s*/)?.[0] ?? "").split("\n").length - 1;
  const firstLine = block.line + blankLines + (block.isFenced ? 1 : 0);
  const whole: Section = {
    line: block.line,
    end_line: block.end_line,
    first_line: firstLine,
    text,
    path: named ?? pathOfComment(text.split("\n", 2).find((line) => !line.startsWith("#!")) ?? ""),
    isProgram: PROGRAM_TAG.test(block.tag) || isShell || isReadme,
  };
  const lines = text.split("\n");
  if (isShell || (!whole.isProgram && startsAsShell(text))) {
    const written = heredocsIn(lines, firstLine);
    const writesTemplate = written.some((section) => guessFormat(section.text) || /\.tfvars$/.test(section.path ?? ""));
    return writesTemplate ? written : [{ ...whole, isProgram: true }];
  }
  return (whole.isProgram ? undefined : splitAtComments(lines, firstLine)) ?? [whole];
}

/** A heredoc that comes before any sign of a template is a command, and not a script that the template holds. */
export function startsAsShell(text: string): boolean {
  const lines = text.split("\n");
  const at = lines.findIndex((line) => heredocAt(line) !== undefined);
  return at >= 0 && guessFormat(`${lines.slice(0, at).join("\n")}\n`) === null;
}

export function dedented(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), 99);
  return text
    .replace(new RegExp(`^[ \\t]{0,${indent}}`, "gm"), "")
    .replace(/^\n+/, "")
    .trimEnd();
}

function pathOfComment(line: string): string | undefined {
  return COMMENT.test(line) ? pathOfLabel(line) : undefined;
}

function heredocAt(line: string): { word: string; isLiteral: boolean } | undefined {
  const groups = line.length < 500 ? HEREDOC.exec(line)?.groups : undefined;
  return groups?.word ? { word: groups.word, isLiteral: groups.quote !== "" } : undefined;
}

/** What `cat > FILE <<EOF`, `tee` and `kubectl apply -f -` are given. */
function heredocsIn(lines: string[], firstLine: number): Section[] {
  const sections: Section[] = [];
  let folder = ".";
  for (let at = 0; at < lines.length; at++) {
    const command = lines[at] ?? "";
    const entered = /(?:^|&& |; )cd "?([\w./-]{1,200})/.exec(command)?.[1];
    if (entered) folder = posix.join(folder, entered).slice(-1000);
    const heredoc = heredocAt(command.replace(/^.{0,200}&& (?=cat|tee)/, ""));
    if (!heredoc) continue;
    const start = at;
    do at++;
    while (at < lines.length && lines[at]?.trim() !== heredoc.word);
    const body = dedented(lines.slice(start + 1, at).join("\n"));
    const target = TARGET.exec(command)?.[1];
    sections.push({
      line: firstLine + start,
      end_line: firstLine + Math.min(at, lines.length - 1),
      first_line: firstLine + start + 1,
      text: heredoc.isLiteral ? body : body.replace(/\\([$`\\])/g, "$1"),
      path: target && safePath(posix.join(folder, target)),
      isProgram: /\.(sh|py|md)$/.test(target ?? ""),
    });
  }
  return sections;
}

/** Splits at comments such as `# terraform.tfvars`. Undefined where one file means the same as its parts would. */
function splitAtComments(lines: string[], firstLine: number): Section[] | undefined {
  const starts = lines.flatMap((line, at) => {
    const path = pathOfComment(line);
    return path || at === 0 ? { at, path } : [];
  });
  const sections = starts
    .map(({ at, path }, index): Section => {
      const own = lines.slice(at, starts[index + 1]?.at);
      const text = own.join("\n").trimEnd();
      const line = firstLine + at;
      return { line, end_line: line + own.length - 1, first_line: line, text, path, isProgram: false };
    })
    .filter(({ text }) => text.split("\n").some((line) => !/^(#|\/\/|\/\*|---|\s*$)/.test(line)));
  const isOneModule = sections.every(({ path = "main.tf" }) => /^[^/]+\.tf$/.test(path));
  const isOneStream = sections.every(({ text }, index) => {
    const isSeparated = index === 0 || /^.*\n---/.test(text) || sections[index - 1]?.text.endsWith("---");
    return isSeparated && guessFormat(text) === "kubernetes";
  });
  if (sections.length < 2 || isOneModule || isOneStream) return undefined;
  return sections.map((section) => ({ ...section, text: section.text.replace(/\n---$/, "") }));
}
