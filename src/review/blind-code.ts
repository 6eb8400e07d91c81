import type { Node } from "web-tree-sitter";
import { stringify } from "yaml";
import { sortedBy } from "../base/collections.ts";
import { labelNodes, withSyntax } from "../formats/hcl.ts";
import { type Format, isMapping, PROSE_KEY, type Template, type Value } from "../formats/template.ts";
import { codeFiles } from "../formats/terraform.ts";

const HIDDEN = "(hidden)";
/** Sections that name authors and generators. Kubernetes' `metadata` is part of the object. */
const CREDITS: Partial<Record<Format, string>> = { cloudformation: "Metadata", arm: "metadata" };
const NOWHERE = "(the template as a whole)";

/**
 * One block and its whole template, without what shows who wrote them and does not bear on a finding: file names,
 * comments, descriptions, layout, the choice of JSON or YAML and, in Terraform, the names and order of blocks.
 */
export async function blindCode(template: Template, address: string): Promise<{ code: string; context: string }> {
  if (template.format === "terraform") return blindTerraform(template, address);
  const print = (value: Value): string => stringify(withoutProse(value, CREDITS[template.format]), { lineWidth: 0 });
  const resource = template.resources.find((one) => one.address === address);
  const code = resource ? `# ${address}\n${print(resource.config).trimEnd()}` : NOWHERE;
  return { code, context: template.documents.map(print).join("---\n") };
}

function withoutProse(value: Value | undefined, credits: string | undefined): Value | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutProse(item, credits) ?? null);
  if (!isMapping(value)) return value;
  const entries = Object.entries(value)
    .filter(([key]) => key !== credits)
    .map(([key, item]) => [
      key,
      PROSE_KEY.test(key) && item && typeof item === "string" ? HIDDEN : withoutProse(item, credits),
    ]);
  return Object.fromEntries(entries);
}

async function blindTerraform(template: Template, address: string): Promise<{ code: string; context: string }> {
  const flagged = [...template.resources, ...template.others].find((block) => block.address === address);
  const code = codeFiles(template.files);
  const blocks: { keyword: string; labels: string[]; body: string; isFlagged: boolean }[] = [];
  for (const { path, text } of code) {
    await withSyntax(text, (_, found) => {
      for (const { keyword, labels, node } of found) {
        const body = printed(node.children.slice(labelNodes(node).length));
        const isFlagged = path === flagged?.file && node.startPosition.row + 1 === flagged.line;
        blocks.push({ keyword, labels, body, isFlagged });
      }
    });
  }
  const ordered = sortedBy(blocks, ({ keyword, labels }) => `${keyword} ${labels.length === 2 ? labels[0] : ""}`);
  const names = new Map<string, string>();
  for (const { labels } of ordered) {
    if (labels.length === 2 && !names.has(labels.join("."))) names.set(labels.join("."), `r${names.size + 1}`);
  }
  const texts = ordered.map(({ keyword, labels, body }) => {
    const neutral = labels.length === 2 ? [labels[0], names.get(labels.join("."))] : labels;
    const renamed = body.replace(/(?<![\w-])([\w-]+)(?=\.([\w-]+))(?<!\bdata)\.\2/g, (reference, type) =>
      names.has(reference) ? `${type}.${names.get(reference)}` : reference,
    );
    return [keyword, ...neutral.map((label) => `"${label}"`), renamed].join(" ");
  });
  // Variable values and the targets of `file()` can decide a finding.
  for (const { path, text } of template.files.filter((file) => !code.includes(file))) {
    texts.push(path.endsWith(".tfvars") ? await withSyntax(text, (root) => printed([root])) : text.trim());
  }
  return {
    code: texts[ordered.findIndex(({ isFlagged }) => isFlagged)] ?? NOWHERE,
    context: `${texts.join("\n\n")}\n`,
  };
}

interface Token {
  text: string;
  node: Node;
}

function tokensOf(node: Node): Token[] {
  if (node.type === "comment") return [];
  if (node.type === "attribute") {
    const key = node.firstChild;
    const value = node.lastNamedChild;
    if (key && value && PROSE_KEY.test(key.text) && /^("[^"]|<<)/.test(value.text))
      return [{ text: `${key.text} = "${HIDDEN}"`, node }];
  }
  const isWhole =
    node.childCount === 0 || /^(string_lit|quoted_template|heredoc_template|numeric_lit|legacy_index)$/.test(node.type);
  return isWhole ? [{ text: node.text, node }] : node.children.flatMap(tokensOf);
}

/** Keeps the line breaks, which HCL needs, and gives spacing and indentation one form. */
function printed(nodes: Node[]): string {
  const indents: number[] = [];
  let text = "";
  let indent = 0;
  let last: Token | undefined;
  for (const token of nodes.flatMap(tokensOf)) {
    const closed = /^[)\]}]$/.test(token.text) ? indents.pop() : undefined;
    if (last && token.node.startPosition.row > last.node.endPosition.row) {
      indent = closed ?? (indents.at(-1) ?? -1) + 1;
      text += `\n${"  ".repeat(indent)}`;
    } else if (last && isSpaced(last.text, token.text)) text += " ";
    text += token.text;
    if (/^[([{]$/.test(token.text)) indents.push(indent);
    last = token;
  }
  return text;
}

function isSpaced(before: string, after: string): boolean {
  if (/^([([.!]|::)$/.test(before) || /^([)\],.]|\.\d+|\.\*|\[\*\]|\.\.\.|::)$/.test(after) || before + after === "{}")
    return false;
  return !(/^[([]$/.test(after) && /[\w)\]]$/.test(before) && !/^(in|if)$/.test(before));
}
