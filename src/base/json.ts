import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import type { z } from "zod";
import { lastOf } from "./collections.ts";
import { checked, InputError, messageOf, pasteHint } from "./errors.ts";
import { readText, writeAtomic } from "./files.ts";

/** In JSON, YAML and HCL alike. What walks a parsed value can rely on it not to run out of stack. */
export const MAX_NESTING = 200;

/** Reads and validates a JSON file that a person may have edited, so comments and trailing commas are allowed. */
export function readJson<T>(file: string, schema: z.ZodType<T>): T {
  const text = readText(file);
  const at = (offset: number): string => `${file}:${text.slice(0, offset).split("\n").length}`;
  const value = parsed(text, (offset, cause) => new InputError(`${at(offset)}: ${cause}.`));
  return checked(schema, value, (path) => {
    const tree = parseTree(text);
    return at(tree ? nearestNode(tree, path as (string | number)[]).offset : 0);
  });
}

function parsed(text: string, fault: (offset: number, cause: string) => Error): unknown {
  const top: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [top];
  let key = "";
  const add = (value: unknown): void => {
    const parent = lastOf(open);
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  };
  const begin = (container: (typeof open)[number], offset: number): void => {
    if (open.length > MAX_NESTING) throw fault(offset, `nested more than ${MAX_NESTING} levels deep`);
    add(container);
    open.push(container);
  };
  visit(
    text,
    {
      onObjectBegin: (offset) => begin({}, offset),
      onArrayBegin: (offset) => begin([], offset),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onLiteralValue: add,
      onObjectProperty(name, offset) {
        // Two entries that have run into one would otherwise lose the first without a word.
        if (Object.hasOwn(lastOf(open), name)) throw fault(offset, `"${name}" is given twice here. Remove one`);
        key = name;
      },
      onError(code, offset) {
        throw fault(offset, `not JSON (${printParseErrorCode(code)}${pasteHint(text)})`);
      },
    },
    { allowTrailingComma: true },
  );
  return top[0];
}

function nearestNode(root: Node, path: (string | number)[]): Node {
  return findNodeAtLocation(root, path) ?? nearestNode(root, path.slice(0, -1));
}

/** Reads and validates one JSON value per line. Blank lines are skipped. */
export function readJsonLines<T>(file: string, schema: z.ZodType<T>): { line: number; value: T }[] {
  return readText(file)
    .split("\n")
    .flatMap((text, index) => {
      if (text.trim() === "") return [];
      const where = `${file}:${index + 1}`;
      let value: unknown;
      try {
        value = JSON.parse(text);
      } catch (error) {
        throw new InputError(`${where}: not JSON (${messageOf(error)}). Write one whole object on each line.`);
      }
      return [{ line: index + 1, value: checked(schema, value, () => where) }];
    });
}

export function writeJson(file: string, value: unknown): void {
  writeAtomic(file, `${JSON.stringify(value, null, 2)}\n`);
}
