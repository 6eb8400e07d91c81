import { parse } from "@babel/parser";
import { objectsIn, type Range, type Reading } from "./reading.ts";

interface Node {
  type?: string;
  name?: string;
  value?: unknown;
  computed?: boolean;
  [child: string]: unknown;
}

export function readScript(text: string, path: string): Reading | undefined {
  let tree: ReturnType<typeof parse>;
  try {
    const plugins = ["typescript", "decorators-legacy", ...(/\.[cm]?ts$/i.test(path) ? [] : ["jsx" as const])] as const;
    tree = parse(text, { sourceType: "unambiguous", errorRecovery: true, attachComment: false, plugins: [...plugins] });
  } catch {
    return undefined;
  }
  const nodes = objectsIn<Node>(tree.program);
  const namesIn = (...children: unknown[]): string[] => children.flat().flatMap((one) => (one as Node)?.name ?? []);
  const fixedIn = (node: Node): string[] => {
    if (node.type === "ImportDeclaration" && !String((node.source as Node).value).startsWith("."))
      return namesIn((node.specifiers as Node[]).map(({ imported }) => imported));
    if (node.type === "JSXAttribute") return [String((node.name as unknown as Node).name)];
    if (node.type === "TemplateElement") return [(node.value as { raw: string }).raw];
    if (node.type === "RegExpLiteral") return [node.pattern as string];
    if (node.type && typeof node.value === "string") return /^\.\.?\//.test(node.value) ? [] : [node.value];
    return node.computed ? [] : namesIn(node.key, node.property);
  };
  const comments = (tree.comments ?? []).flatMap(({ start, end }): Range[] =>
    start === undefined || end === undefined ? [] : [[start, end]],
  );
  return {
    comments,
    declared: nodes.flatMap(({ id, params }) => namesIn(id, params)),
    fixed: nodes.flatMap(fixedIn),
  };
}

const QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;
const BLOCK_COMMENT = String.raw`/\*[^]*?\*/`;

/** For each kind of file, its strings and its comments. */
const LEXERS: [path: RegExp, strings: string, comments: string][] = [
  [/\.py$/i, String.raw`"""(?:[^\\]|\\[^])*?"""|'''(?:[^\\]|\\[^])*?'''|${QUOTED}`, "#.*"],
  [/\.(go|java|kt|cs|c|h|cc|cpp|prisma)$/i, `"""[^]*?"""|\`[^\`]*\`|${QUOTED}`, `//.*|${BLOCK_COMMENT}`],
  [/\.sql$/i, `'[^']*'|"[^"]*"`, `--.*|${BLOCK_COMMENT}`],
  // `#` has other uses in these, so only a line of its own is taken for a comment. A here-document is a string.
  [
    /\.(rb|sh|bash|toml|ini|properties)$|(^|\/)(Dockerfile|\.env|requirements)[^/]*$/i,
    String.raw`<<[-~]?['"]?(?<mark>\w+)[^]*?^\s*\k<mark>$|"""[^]*?"""`,
    String.raw`(?<=^[ \t]*)#.*`,
  ],
];

/** Languages that we do not parse. Of their names, only top-level functions and classes are sure to be their own. */
export function readByLexer(text: string, path: string): Reading | undefined {
  const [, strings, comments] = LEXERS.find(([pattern]) => pattern.test(path)) ?? [];
  if (!strings) return undefined;
  const reading = { comments: [] as Range[], prose: [] as Range[], fixed: [] as string[] };
  let code = "";
  let from = 0;
  for (const { 0: token, index, groups } of text.matchAll(new RegExp(`(?<comment>${comments})|${strings}`, "gm"))) {
    code += text.slice(from, index);
    from = index + token.length;
    const isDocstring =
      /\.py$/i.test(path) && /^("""|''')/.test(token) && /(^|(\)|\w):\s*\n)\s*$/.test(code.slice(-200));
    if (groups?.comment) reading.comments.push([index, from]);
    else if (isDocstring) reading.prose.push([index, from]);
    else {
      reading.fixed.push(token);
      code += '""';
    }
  }
  code += text.slice(from);
  const all = (pattern: RegExp): string[] => [...code.matchAll(pattern)].flatMap(([, name]) => name ?? []);
  const outside = all(/\.(\w+)/g).concat(all(/[(,]\s*(\w+)\s*=/g));
  return { ...reading, declared: all(/^(?:(?:async )?def|class|func) (\w+)/gm), fixed: reading.fixed.concat(outside) };
}
