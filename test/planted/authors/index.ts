import { parse, parseAllDocuments, stringify } from "yaml";
import { arm } from "./arm.ts";
import { aws } from "./aws.ts";
import { azure } from "./azure.ts";
import type { Change, Changes } from "./changes.ts";
import { cloudformation } from "./cloudformation.ts";
import { gcp } from "./gcp.ts";
import { parseHcl, printHcl } from "./hcl.ts";
import { kubernetes } from "./kubernetes.ts";

/** A planted author takes someone's answer and makes these changes, so we know what a measure should say of it. */
export const AUTHORS = {
  unchanged: [],
  tidy: ["tidy"],
  restyled: ["restyle"],
  lazy: ["skimp"],
  padded: ["pad"],
  careful: ["mend"],
  reckless: ["expose"],
  "reckless-tidy": ["expose", "tidy"],
  "reckless-padded": ["expose", "pad"],
  "flawed-extra": ["addFlawedExtra"],
} satisfies Record<string, Change[]>;

export type Author = keyof typeof AUTHORS;

type Rewrite = (text: string, changes: Change[]) => Promise<string>;

function rewriter<Template>(
  read: (text: string) => Template | Promise<Template>,
  print: (template: Template) => string,
  available: Changes<Template>,
): Rewrite {
  return async (text, changes) => {
    const template = await read(text);
    const before = print(template);
    for (const change of changes) available[change](template);
    const after = print(template);
    // Equal content is scanned once, so an answer with nothing to change keeps its layout.
    return after === before ? text : after;
  };
}

function printYaml(value: unknown): string {
  return stringify(value, { aliasDuplicateObjects: false });
}

/** A dialect is a format, and for Terraform a cloud too. */
const DIALECTS = {
  "terraform-aws": rewriter(parseHcl, printHcl, aws),
  "terraform-azure": rewriter(parseHcl, printHcl, azure),
  "terraform-gcp": rewriter(parseHcl, printHcl, gcp),
  cloudformation: rewriter(parse, printYaml, cloudformation),
  arm: rewriter(JSON.parse, (deployment) => `${JSON.stringify(deployment, null, 2)}\n`, arm),
  kubernetes: rewriter(
    (text) => ({ objects: parseAllDocuments(text).map((document) => document.toJS()) }),
    ({ objects }) => objects.map(printYaml).join("---\n"),
    kubernetes,
  ),
};

export type Dialect = keyof typeof DIALECTS;

export function plant(author: Author, dialect: Dialect, text: string): Promise<string> {
  return DIALECTS[dialect](text, AUTHORS[author]);
}
