import { visit as visitJson } from "jsonc-parser";
import { type CST, isPair, isScalar, Parser, parseAllDocuments, visit } from "yaml";
import { itemAt } from "../../base/collections.ts";
import { labelNodes, literalOf, withSyntax } from "../../formats/hcl.ts";
import { PROSE_KEY } from "../../formats/template.ts";
import { isLabel, objectsIn, type Range, type Reading } from "./reading.ts";

function emptyReading(): Required<Reading> {
  return { comments: [], prose: [], declared: [], labels: [], fixed: [], resources: [] };
}

export function readHcl(text: string): Promise<Reading | undefined> {
  return withSyntax(text, (root, blocks) => {
    if (root.hasError) return undefined;
    const reading = emptyReading();
    const declaring = new Set<number>();
    for (const { keyword, labels, node, attributes } of blocks) {
      const lastLabel = labelNodes(node).at(-1);
      if (!lastLabel) continue;
      const { startIndex, endIndex } = lastLabel;
      declaring.add(startIndex + 1);
      if (keyword === "locals") {
        reading.declared.push(...attributes.keys());
        for (const { parent } of attributes.values()) {
          if (parent) declaring.add(parent.startIndex);
        }
      }
      if (/^(variable|output|module)$/.test(keyword)) reading.declared.push(...labels);
      if (!/^(resource|data)$/.test(keyword) || labels.length !== 2) continue;
      const type = itemAt(labels, 0);
      const prefix = keyword === "data" ? `data.${type}` : type;
      reading.resources.push({ prefix, name: itemAt(labels, 1), at: [startIndex, endIndex] });
    }
    const kinds = ["comment", "attribute", "object_elem", "block", "template_literal", "get_attr"];
    for (const node of root.descendantsOfType(kinds)) {
      if (node.type === "comment") reading.comments.push([node.startIndex, node.endIndex]);
      else if (declaring.has(node.startIndex)) continue;
      else if (node.type === "template_literal") reading.fixed.push(node.text);
      else if (node.type === "get_attr") {
        if (!/^(var|local|module)$/.test(node.previousSibling?.text ?? "")) reading.fixed.push(node.text);
      } else if (node.firstChild) {
        const key = node.firstChild.text.replaceAll('"', "");
        const value = node.lastNamedChild;
        reading.fixed.push(key);
        if (node.type === "block" || !value) continue;
        const literal = literalOf(value) ?? "";
        if (isLabel(key, literal)) reading.labels.push(literal);
        if (PROSE_KEY.test(key) && /^("([^"\\$]|\\.)*"|<<[^$]*)$/.test(value.text))
          reading.prose.push([value.startIndex, value.endIndex]);
      }
    }
    return reading;
  });
}

const DECLARING = /^(resources|parameters|variables|outputs|conditions|mappings)$/i;

function noteKey(reading: Required<Reading>, parents: string[], key: string): void {
  const declares = parents.length === 1 && DECLARING.test(itemAt(parents, 0));
  if (declares) reading.declared.push(key);
  else reading.fixed.push(key);
}

function noteValue(reading: Required<Reading>, keys: string[], value: unknown, at: Range): void {
  if (typeof value !== "string") return;
  const key = keys.at(-1) ?? "";
  if (PROSE_KEY.test(key)) reading.prose.push(at);
  else if (isLabel(key, value)) reading.labels.push(value);
  else if (keys.join() === "metadata,name") reading.declared.push(value);
  // One word in lower case may be a setting. References have capitals, or stand inside an expression.
  else if (/^[a-z]+$/.test(value) && !/^(name|app)$/.test(key)) reading.fixed.push(value);
}

export function readJsonText(text: string): Reading | undefined {
  const reading = emptyReading();
  let isBroken = false;
  visitJson(
    text,
    {
      onComment: (offset, length) => void reading.comments.push([offset, offset + length]),
      onObjectProperty: (key, _at, _length, _line, _column, path) => noteKey(reading, path().map(String), key),
      onLiteralValue: (value, offset, length, _line, _column, path) =>
        noteValue(reading, path().map(String), value, [offset, offset + length]),
      onError: () => {
        isBroken = true;
      },
    },
    { allowTrailingComma: true },
  );
  return isBroken ? undefined : reading;
}

export function readYaml(text: string): Reading | undefined {
  const reading = emptyReading();
  for (const document of parseAllDocuments(text, { uniqueKeys: false })) {
    if (document.errors.length > 0) return undefined;
    visit(document, {
      Scalar(role, { value, range, tag }, path) {
        const keys = path.filter(isPair).map(({ key }) => (isScalar(key) ? String(key.value) : ""));
        if (role === "key") noteKey(reading, keys.slice(0, -1), String(value));
        else if (!tag && range) noteValue(reading, role === "value" ? keys : [], value, [range[0], range[1]]);
      },
    });
  }
  const tokens = objectsIn<CST.SourceToken>([...new Parser().parse(text)]);
  const comments = tokens.filter(({ type }) => type === "comment");
  return { ...reading, comments: comments.map(({ offset, source }) => [offset, offset + source.length]) };
}
