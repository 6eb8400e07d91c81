import { distinct, itemAt, lookUp } from "../../base/collections.ts";
import { edited } from "../../base/edits.ts";
import type { SourceFile } from "../../formats/template.ts";
import { readByLexer, readScript } from "./programs.ts";
import type { Range, Reading } from "./reading.ts";
import { readHcl, readJsonText, readYaml } from "./templates.ts";

const WORD = /[Kk]nown[-_]?(?:[Ss]afe|[Gg]ood|[Bb]ad)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;
const TELLING =
  /^(known.+|vuln\w*|(un)?safe(ly)?|(in)?secure[d]?|(non)?compliant|violation|exploit\w*|hardened|patched|fixed|flaw(ed)?|bad|good|weak|broken|dangerous|malicious|unencrypted|misconfigured)$/i;
/** Comments that tools obey, such as a shebang or a build tag. */
const DIRECTIVE =
  /^(#!|#cloud-config|# ?syntax=|#.*coding[:=]|\/\/go:|\/\/\/ <|\/[/*]+ ?@(ts-|jsx)\S*( \S+)?( \*\/)?$|\/\*[!+])/;

function isTelling(text: string): boolean {
  return (text.match(WORD) ?? []).some((word) => TELLING.test(word));
}

async function readingOf({ path, text }: SourceFile): Promise<Reading | undefined> {
  if (/\.(tf|tfvars|hcl)$/i.test(path)) return readHcl(text);
  if (/\.(ya?ml|jsonc?|template)$/i.test(path)) return readJsonText(text) ?? readYaml(text);
  return /\.[cm]?[jt]sx?$/i.test(path) ? readScript(text, path) : readByLexer(text, path);
}

/** Empties comments and telling descriptions, leaving their marks and line breaks, and renames resources. */
function cleared(text: string, reading: Reading, resourceNames: Map<string, string>): string {
  const breaks = (at: Range): string => text.slice(...at).replace(/[^\n]/g, "");
  const emptied = (at: Range): [Range, string] => {
    const comment = text.slice(...at);
    if (DIRECTIVE.test(comment)) return [at, comment];
    if (comment.startsWith("/*")) return [at, `/*${breaks(at)}*/`];
    const mark = comment.startsWith("#") ? "#" : comment.slice(0, 2);
    return [at, mark + breaks(at)];
  };
  const edits: [Range, string][] = [
    ...reading.comments.map(emptied),
    ...(reading.prose ?? [])
      .filter((at) => isTelling(text.slice(...at)))
      .map((at): [Range, string] => [at, `"hidden"${breaks(at)}`]),
    ...(reading.resources ?? []).map(({ name, at }): [Range, string] => [at, `"${resourceNames.get(name)}"`]),
  ];
  return edited(
    text,
    edits.map(([[start, end], text]) => ({ start, end, text })),
  );
}

/** Returns a function that swaps a name's telling words for neutral ones, giving a name that is not in use. */
function renamer(inUse: string): (name: string) => string {
  const given = new Map<string, string>();
  return (name) => {
    for (let count = 1; !given.has(name); count++) {
      const candidate = name.replace(WORD, (word) => {
        if (!TELLING.test(word)) return word;
        return (/^[A-Z]+$/.test(word) ? "MAIN" : /^[A-Z]/.test(word) ? "Base" : "base") + (count > 1 ? count : "");
      });
      if (!inUse.includes(candidate) && ![...given.values()].includes(candidate)) given.set(name, candidate);
    }
    return lookUp(given, name);
  };
}

interface Hidden {
  /** In the order given, with the same number of lines. */
  files: SourceFile[];
  /** Telling names that may not be changed, and the paths of files that could not be read. */
  left: string[];
}

/** Hides what gives the label of one case or target away, as far as that leaves its behaviour alone. */
export async function hideLabels(files: SourceFile[]): Promise<Hidden> {
  const readings = await Promise.all(files.map(readingOf));
  const resources = readings.flatMap((reading) => reading?.resources ?? []);
  // Equal names stay equal, since scanners and the catalogue pair a part with its owner by name.
  const resourceNames = new Map(distinct(resources.map(({ name }) => name)).map((name, at) => [name, `r${at + 1}`]));
  const addresses = new Set(resources.map(({ prefix, name }) => `${prefix}.${name}`));
  const texts = files.map(({ text }, index) => {
    const reading = readings[index];
    if (!reading) return text;
    return cleared(text, reading, resourceNames).replace(
      /(?<![\w.-])((?:data\.)?[\w-]+)\.([\w-]+)/g,
      (all, type, name) => (addresses.has(all) ? `${type}.${resourceNames.get(name)}` : all),
    );
  });

  const wordsOf = (parts: string[]): Set<string> =>
    new Set(parts.flatMap((part) => [...(part.match(/\w+/g) ?? []), ...(part.match(/\w[\w-]*/g) ?? [])]));
  const fixed = wordsOf(readings.flatMap((reading, index) => reading?.fixed ?? [itemAt(texts, index)]));
  const mentioned = wordsOf(texts);
  const stems = distinct(files.flatMap(({ path }) => path.match(/\w[\w-]*/g) ?? [])).filter(isTelling);
  const imported = files.length > 1 ? stems.filter((stem) => mentioned.has(stem)) : [];
  const declared = distinct([...readings.flatMap((reading) => reading?.declared ?? []), ...imported]).filter(isTelling);
  const labels = readings.flatMap((reading) => reading?.labels ?? []).filter(isTelling);
  const isFlag = (name: string): boolean => texts.some((text) => text.includes(`--${name}`));
  const free = new Set([...declared.filter((name) => !fixed.has(name)), ...labels].filter((name) => !isFlag(name)));
  const rename = renamer([...texts, ...files.map(({ path }) => path)].join("\n"));
  const renamedWord = (word: string): string => (free.has(word) ? rename(word) : word);
  const renamedStem = (stem: string): string =>
    stems.includes(stem) && !imported.includes(stem) ? rename(stem) : renamedWord(stem);
  return {
    files: files.map(({ path }, index) => {
      // In a template a hyphen is part of a name, and in a program it may be a minus.
      const isProgram = !readings[index]?.labels;
      const text = itemAt(texts, index).replace(/\w[\w-]*/g, (word) =>
        free.has(word) || !isProgram ? renamedWord(word) : word.replace(/\w+/g, renamedWord),
      );
      return { path: path.replace(/\w[\w-]*/g, renamedStem), text };
    }),
    left: [
      ...[...declared, ...labels].filter((name) => !free.has(name)),
      ...files.filter((_, index) => !readings[index]).map(({ path }) => path),
    ],
  };
}
