import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { distinct, itemAt } from "../../base/collections.ts";
import { type Edit, edited } from "../../base/edits.ts";
import { type HclBlock, labelNodes, literalOf, withSyntax } from "../../formats/hcl.ts";
import { expansionBudget, type Spend } from "../../formats/limits.ts";
import { firstFile, type SourceFile, type Template } from "../../formats/template.ts";
import { calledFolder, codeFiles, FILE_CALL } from "../../formats/terraform.ts";
import { blockAt, type Locate } from "../scan-result.ts";

const READS_FILES = /^(core::)?(file\w*|templatefile|abspath|pathexpand)$/;
const REMOTE_SOURCE = /^(?!file:)[a-z][\w.-]+(::(?!file:|[./])|:\/\/|@|\/)(?!.*\.\.)/i;

/** Rewrites a module so that it names nothing outside itself. Every line keeps its number. */
export async function stageTerraform(
  template: Template,
  keepRemoteSources: boolean,
): Promise<{ files: SourceFile[]; locate: Locate }> {
  const code = codeFiles(template.files);
  // Scanners pass over hidden names, upper-case extensions and some folder names, so all get plain ones.
  const folders = distinct([".", ...code.map(({ path }) => posix.dirname(path))]);
  const stagedFolder = (folder: string): string => (folder === "." ? "." : `module-${folders.indexOf(folder)}`);
  const addresses = new Map(template.resources.map(({ file, line, address }) => [`${file}:${line}`, address]));
  const spend = expansionBudget(firstFile(template.files).path);
  const originals = new Map<string, string>();
  const files: SourceFile[] = [];
  for (const [index, file] of code.entries()) {
    const folder = stagedFolder(posix.dirname(file.path));
    const sourceOf = (block: HclBlock): string | undefined => {
      const called = calledFolder(file.path, block, template.files);
      if (called) return `${folder === "." ? "." : ".."}/${stagedFolder(called)}`;
      return keepRemoteSources && REMOTE_SOURCE.test(literalOf(block.attributes.get("source")) ?? "")
        ? undefined
        : "./absent";
    };
    const text = await withSyntax(file.text, (root, blocks) =>
      edited(file.text, [
        ...root.descendantsOfType("comment").map((comment) => withoutComment(comment, file.text)),
        ...root
          .descendantsOfType("function_call")
          .flatMap((call) => withoutFileAccess(call, file, template.files, spend)),
        ...blocks.flatMap((block) =>
          blockEdits(block, addresses.get(`${file.path}:${block.node.startPosition.row + 1}`), sourceOf),
        ),
      ]),
    );
    const path = posix.join(folder, index === 0 ? "main.tf" : `part-${index}.tf`);
    originals.set(path, file.path);
    // Checkov's parser does not know provider functions.
    files.push({ path, text: `${text.replace(/\b(provider)::(\w+)::(?=\w+\()/g, "$1_$2_")}\n` });
  }
  const values = template.files
    .filter((file) => file.path.endsWith(".tfvars") && !code.includes(file))
    .filter(({ path }) => template.roots?.includes(posix.dirname(path)))
    .map(({ path, text }) => ({ path: posix.join(stagedFolder(posix.dirname(path)), posix.basename(path)), text }));
  const locate: Locate = (place) => {
    const own = { file: originals.get(place.file ?? "") ?? null, line: place.line };
    return { ...own, address: blockAt(template, own)?.address };
  };
  return { files: [...files, ...values], locate };
}

function blockEdits(
  block: HclBlock,
  address: string | undefined,
  sourceOf: (block: HclBlock) => string | undefined,
): Edit[] {
  const source = block.attributes.get("source");
  if (block.keyword === "module" && source) {
    const staged = sourceOf(block);
    return staged ? [replacing(source, `"${staged}"`)] : [];
  }
  if (block.keyword !== "resource") return [];
  // Checkov sees one of two blocks with the same address.
  const repeat = /#(\d+)$/.exec(address ?? "");
  return repeat ? [replacing(itemAt(labelNodes(block.node), 2), `"${block.labels[1]}_repeat_${repeat[1]}"`)] : [];
}

/** `file()` of one of the artifact's own files becomes its text. Any other call that reads the disk becomes unknown. */
function withoutFileAccess(call: Node, from: SourceFile, files: SourceFile[], spend: Spend): Edit[] {
  const name = call.firstChild;
  if (!name || !READS_FILES.test(name.text)) return [];
  const [match] = call.text.matchAll(FILE_CALL);
  const [matched, argument] = match ?? [];
  const path = argument && matched === call.text ? posix.join(posix.dirname(from.path), argument) : undefined;
  const target = files.find((file) => file.path === path);
  if (!target) return [replacing(name, `unread_${name.text}`)];
  spend(target.text.length);
  return [replacing(call, JSON.stringify(target.text.replace(/[^\P{Cc}\n]/gu, " ")).replace(/([$%])\{/g, "$1$1{"))];
}

const breaksIn = (node: Node): string => node.text.replace(/[^\n]+/g, "");

/** Outside brackets a line break ends an expression, so the breaks go inside some. */
function replacing(node: Node, text: string): Edit {
  const breaks = breaksIn(node);
  return { start: node.startIndex, end: node.endIndex, text: breaks ? `(${text}${breaks})` : text };
}

/** A comment leaves its line breaks. Where code follows it on its line, they would end that code, so they stay inside. */
function withoutComment(comment: Node, file: string): Edit {
  const breaks = breaksIn(comment);
  const end = comment.endIndex;
  const endsLine = /^[ \t]*(\n|$)/.test(file.slice(end));
  return { start: comment.startIndex, end, text: breaks && !endsLine ? `/*${breaks}*/` : breaks };
}
