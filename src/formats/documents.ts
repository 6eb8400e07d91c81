import { printParseErrorCode, visit } from "jsonc-parser";
import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type Scalar,
} from "yaml";
import { itemAt, lastOf } from "../base/collections.ts";
import { pasteHint } from "../base/errors.ts";
import { MAX_NESTING } from "../base/json.ts";
import { expansionBudget, tooDeep } from "./limits.ts";
import { isMapping, type Mapping, ParseError, type SourceFile, type Value } from "./template.ts";

/** A line has about eight. The parser holds them all before it gives the first value. */
const MAX_YAML_TOKENS = 1_000_000;

/** Where a parsed map or list stands in the user's file. */
interface Origin {
  line: number;
  end_line: number;
  /** The line of each key or index. */
  lines: Map<string, number>;
  /** Set on the declaration of a resource. */
  address?: string;
  /** Set on the map that stands for a YAML tag: the value behind the tag. */
  tagged?: Value;
}

const origins = new WeakMap<object, Origin>();

export function originOf(container: object): Origin | undefined {
  return origins.get(container);
}

/** The origin of a map or list that came straight from `parseDocuments`, and so has one. */
export function parsedOrigin(container: object): Origin {
  const origin = origins.get(container);
  if (!origin) throw new Error("A map or list was not parsed from a file.");
  return origin;
}

/** Marks an edited copy as standing where the original does. */
export function standingFor<T extends object>(copy: T, original: object): T {
  const origin = origins.get(original);
  if (origin) origins.set(copy, origin);
  return copy;
}

type Entry = [key: string, value: Value | undefined, line: number];
type LineAt = (offset: number) => number;

function container(kind: "map" | "list", entries: Entry[], line: number, end_line: number): Mapping | Value[] {
  const value = kind === "list" ? entries.map(([, item]) => item ?? null) : Object.fromEntries(entries);
  // A key of this name would make it an error to put the map into a text, as happens to a name that is no text.
  if (Object.hasOwn(value, "toString")) Object.defineProperty(value, Symbol.toPrimitive, { value: () => "(map)" });
  origins.set(value, { line, end_line, lines: new Map(entries.map(([key, , at]) => [key, at])) });
  return value;
}

function lineFinder(text: string): LineAt {
  const counter = new LineCounter();
  for (const { index } of text.matchAll(/(?<=^|\n)/g)) counter.addNewLine(index);
  return (offset) => counter.linePos(offset).line || 1;
}

/** The non-empty documents of a JSON or YAML file. The last of two equal keys wins, as it does when deploying. */
export function parseDocuments(file: SourceFile): Value[] {
  return /^\s*(\/\/|\/\*|\{\s*["}/]|\[)/.test(file.text) ? [parseJson(file)] : parseYaml(file);
}

/** A map or list whose end has not been read yet. */
interface OpenContainer {
  entries: Entry[];
  line: number;
  /** In a map: the key whose value comes next. */
  key?: { name: string; line: number };
}

function parseJson({ path, text: written }: SourceFile): Value {
  // ARM allows line breaks inside strings. They move behind the string, so that later lines keep their numbers.
  const text = written.replace(/"[\s\S]*?(?:(?<!\\)(?:\\\\)*"|$)|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, (token) =>
    token.startsWith('"') ? token.replace(/[\n\t]/g, " ") + token.replace(/[^\n]+/g, "") : token,
  );
  const spend = expansionBudget(path);
  const top: OpenContainer = { entries: [], line: 1 };
  const open = [top];
  const add = (value: Value, line: number): void => {
    const { entries, key = { name: String(entries.length), line } } = lastOf(open);
    spend(0);
    entries.push([key.name, value, key.line]);
  };
  const begin = (_offset: number, _length: number, row: number): void => {
    if (open.length > MAX_NESTING) throw tooDeep(path, row + 1);
    open.push({ entries: [], line: row + 1 });
  };
  const end = (kind: "map" | "list", row: number): void => {
    const { entries, line } = lastOf(open);
    open.pop();
    add(container(kind, entries, line, row + 1), line);
  };
  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: (_offset, _length, row) => end("map", row),
      onArrayEnd: (_offset, _length, row) => end("list", row),
      onLiteralValue: (value, _offset, _length, row) => add(value, row + 1),
      onObjectProperty(name, _offset, _length, row) {
        lastOf(open).key = { name, line: row + 1 };
      },
      onError(code, _offset, _length, row) {
        throw new ParseError(path, row + 1, printParseErrorCode(code) + pasteHint(written));
      },
    },
    { allowTrailingComma: true },
  );
  const [, document = null] = itemAt(top.entries, 0);
  return document;
}

/** The library's own first two passes, stopped at a limit before they have filled the memory. */
function* yamlTokens({ path, text }: SourceFile, lineAt: LineAt): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_YAML_TOKENS)
      throw new ParseError(path, lineAt(parser.offset), `over the limit of ${MAX_YAML_TOKENS} YAML tokens`);
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(path, lineAt(parser.offset));
  }
  yield* parser.end();
}

/** The library would keep an `Error` for each tag and each fault, and a file can hold a million. */
function composerOfFirstError(): Composer<ParsedNode> {
  const composer = new Composer({ uniqueKeys: false });
  let keep = Reflect.get(composer, "onError");
  Reflect.set(composer, "onError", (source: unknown, code: string, message: string, isWarning?: boolean) => {
    if (isWarning) return;
    keep?.(source, code, message);
    keep = undefined;
  });
  return composer;
}

function parseYaml({ path, text }: SourceFile): Value[] {
  const lineAt = lineFinder(text);
  const spend = expansionBudget(path);
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<ParsedNode, ParsedNode | undefined>();

  const convert = (node: ParsedNode | null, depth: number): Value => {
    if (!node) return null;
    const line = lineAt(node.range[0]);
    if (depth > MAX_NESTING) throw tooDeep(path, line);
    spend(isScalar(node) ? node.source.length : 0);
    if (isAlias(node)) {
      if (!targets.has(node)) targets.set(node, anchors.get(node.source));
      const target = targets.get(node);
      if (!target) throw new ParseError(path, line, `unknown alias *${node.source}`);
      return convert(target, depth + 1);
    }
    if (node.anchor && !targets.has(node)) {
      targets.set(node, node);
      anchors.set(node.anchor, node);
    }
    const end = lineAt(node.range[1] - 1);
    let value: Value;
    if (isSeq(node)) {
      const entries = node.items.map(
        (item, index): Entry => [`${index}`, convert(item, depth + 1), lineAt(item.range[0])],
      );
      value = container("list", entries, line, end);
    } else if (isMap(node)) {
      const merged: Entry[][] = [];
      const own: Entry[] = [];
      for (const { key, value: child } of node.items) {
        const name = isScalar(key) ? String(key.source) : convert(key, depth + 1);
        const at = lineAt(key.range[0]);
        if (typeof name === "object") throw new ParseError(path, at, "a key is not text; render {{ templates }} first");
        spend(String(name).length);
        const item = convert(child, depth + 1);
        if (name !== "<<") own.push([String(name), item, at]);
        else for (const base of [item].flat().filter(isMapping).reverse()) merged.push(entriesAt(base, at));
      }
      value = container("map", [...merged.flat(), ...own], line, end);
    } else value = scalarValue(node);
    return node.tag?.startsWith("!") && node.tag !== "!" ? intrinsic(node.tag.slice(1), value, line, end) : value;
  };

  const documents = composerOfFirstError().compose(yamlTokens({ path, text }, lineAt));
  return Array.from(documents, ({ errors: [error], contents }) => {
    if (error) throw new ParseError(path, lineAt(error.pos[0]), error.message + pasteHint(text));
    return convert(contents, 1);
  }).filter((document) => document !== null);
}

function entriesAt(mapping: Mapping, line: number): Entry[] {
  return Object.entries(mapping).map(([key, value]) => [key, value, line]);
}

/** CloudFormation and Kubernetes read YAML 1.1 booleans and octals. A number such as `5.70` keeps its spelling. */
function scalarValue({ value, source = "", type, tag }: Scalar): Value {
  if (type !== "PLAIN" || tag) return typeof value === "object" && value !== null ? source : (value as Value);
  if (/^(yes|Yes|YES|on|On|ON)$/.test(source)) return true;
  if (/^(no|No|NO|off|Off|OFF)$/.test(source)) return false;
  if (/^0[0-7]{1,4}$/.test(source)) return Number.parseInt(source, 8);
  return typeof value === "number" && String(value) !== source ? source : (value as Value);
}

/** CloudFormation's short form `!Sub x` is `{"Fn::Sub": x}`. */
function intrinsic(name: string, value: Value, line: number, end: number): Value {
  const key = ["Ref", "Condition"].includes(name) || name.includes("::") ? name : `Fn::${name}`;
  const attribute = name === "GetAtt" && typeof value === "string" && /^([^.]+)\.(.+)$/.exec(value);
  const call = container("map", [[key, attribute ? attribute.slice(1) : value, line]], line, end);
  parsedOrigin(call).tagged = value;
  return call;
}
