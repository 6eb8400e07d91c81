import { posix } from "node:path";
import { distinct } from "../../base/collections.ts";
import { guessFormat } from "../../formats/parse.ts";
import type { Format } from "../../formats/template.ts";
import { type Cues, cuesOf } from "./cues.ts";
import { withoutComments } from "./declarations.ts";
import type { CodeBlock } from "./markdown.ts";
import type { Introduction, Option } from "./outline.ts";
import { pathOfLabel, pathsIn, safePath } from "./paths.ts";
import { type Section, sectionsOf } from "./sections.ts";

/** A candidate for a file of the attempt, or for a part of one. */
export interface Snippet extends Section {
  block: CodeBlock;
  /** Null for what is no template: commands, variable values, a policy, a script. */
  format: Format | null;
  /** Its path stands as a label, and was not just mentioned in a sentence. */
  isLabelled: boolean;
  cues: Cues;
  option?: Option;
}

const LOCAL_SOURCE = /\bsource\s{0,80}=\s{0,80}"(\.\.?\/[^"$]*)"/g;
const KUSTOMIZATION = /^(apiVersion: *["']?kustomize\.config\.k8s\.io|kind: *Kustomization\s*$(?![\s\S]*^spec:))/m;
const ARM_PARAMETERS = /deploymentParameters\.json/i;
/** Terraform's top-level blocks that declare nothing, and so are no sign of the format. */
const OTHER_BLOCK = /^(moved|import|removed|check|ephemeral)\b.{0,200}\{/m;
const PROGRAM_FILE = /\.(sh|ps1|py|m?js|ts|go|sql|html|tf?tpl|tpl|tmpl|j2)$/i;

export function snippetsOf(introductions: Map<CodeBlock, Introduction>): Snippet[] {
  const modules = distinct([...introductions.keys()].flatMap(({ text }) => localSourcesIn(text)))
    .slice(0, 100)
    .map((source) => posix.dirname(safePath(`${source}/main.tf`) ?? ""))
    .filter((folder) => folder !== ".");
  return [...introductions].flatMap(([block, introduction]) => {
    const cues = cuesOf(introduction);
    const sections = sectionsOf(block);
    return sections.map((section, index): Snippet => {
      const format = formatOf(section);
      const fitting = (path: string): boolean => fits(path, section, format);
      const own = section.path && fitting(section.path) ? section.path : undefined;
      const named = index === 0 && !own ? nameInProse(introduction, fitting) : undefined;
      const path = own ?? named?.path ?? (isValuesByHint(block, introduction) && fitting(VALUES) ? VALUES : undefined);
      const isLabelled = own !== undefined || named?.isLabelled === true;
      const isTerraform = isLabelled && path?.endsWith(".tf") && OTHER_BLOCK.test(section.text);
      return {
        ...section,
        block,
        format: isTerraform ? "terraform" : format,
        path: format === "terraform" ? inModule(path, section, introduction, modules) : path,
        isLabelled,
        cues,
        option: introduction.option,
      };
    });
  });
}

/** The sources of the local modules that Terraform code calls, as written. */
export function localSourcesIn(code: string): string[] {
  return [...withoutComments(code).matchAll(LOCAL_SOURCE)].map(([, source = ""]) => source);
}

function formatOf({ text, isProgram, path }: Section): Format | null {
  const isKustomization = KUSTOMIZATION.test(text) && text.match(/^kind:/gm)?.length === 1;
  const isValues = path?.endsWith(".tfvars") && !/^(resource|module) /m.test(text);
  return isProgram || isKustomization || isValues || ARM_PARAMETERS.test(text) ? null : guessFormat(text);
}

const VALUES = "terraform.tfvars";

function isValuesByHint({ tag }: CodeBlock, { lines }: Introduction): boolean {
  return /tfvars/.test(`${tag} ${lines.at(-1)}`);
}

/** "Save it as main.tf and run:" does not name the commands that follow. */
function fits(path: string, { text, isProgram }: Section, format: Format | null): boolean {
  const code = withoutComments(text).trim();
  if (/\.(tf|tofu)$/i.test(path)) return format === "terraform" || OTHER_BLOCK.test(code);
  if (format === "terraform") return false;
  if (/\.tfvars(\.example)?$/i.test(path)) return /^[\w-]+\s*=/.test(code) && !/^TF_VAR_/.test(code);
  if (/\.jsonc?$/i.test(path)) return /^[[{]/.test(code);
  if (/\.(ya?ml|template|cfn)$/i.test(path)) return format !== null || (!isProgram && /^[\w-]+:/m.test(code));
  if (/\.sh$/i.test(path)) return format === null && !/^(terraform|tofu|kubectl|chmod|zip|\.\/)/.test(code);
  return format === null && (PROGRAM_FILE.test(path) || !isProgram);
}

/** The nearest label, or else the last sentence that names a file of the right kind. */
function nameInProse(
  { lines }: Introduction,
  fitting: (path: string) => boolean,
): { path: string; isLabelled: boolean } | undefined {
  const heading = lines.findLastIndex((line) => /^#{1,6}\s/.test(line));
  const near = lines.slice(Math.max(heading, 0));
  // A list of all the files is no label of the next one.
  const labels = near.filter((line, at) => at === near.length - 1 || !/^([-*+│├└|]|\d+\.)\s|──/.test(line));
  const label = labels.flatMap((line) => pathOfLabel(line) ?? []).findLast(fitting);
  if (label) return { path: label, isLabelled: true };
  const [title] = heading < 0 ? [] : pathsIn(lines[heading] ?? "").filter(fitting);
  if (title) return { path: title, isLabelled: true };
  const sentences = (near.at(-1) ?? "").split(/(?<=[.!?])\s+/).slice(-2);
  const path = sentences.map((sentence) => pathsIn(sentence).find(fitting)).findLast((found) => found !== undefined);
  return path === undefined ? undefined : { path, isLabelled: false };
}

/** Under the heading `modules/vpc`, `main.tf` is that module's. */
function inModule(
  path: string | undefined,
  { text }: Section,
  { lines, headings }: Introduction,
  modules: string[],
): string | undefined {
  if (path?.includes("/")) return path;
  const words = [...headings, ...lines.slice(-1)].flatMap((line) => line.match(/[\w./-]+/g) ?? []);
  const mentioned = words.filter((word) => word.includes("/")).map((word) => posix.join(word, "."));
  const folder = modules.find((module) => mentioned.some((word) => word.replace(/\.$/, "") === module));
  const callsIt = localSourcesIn(text).some((source) => folder && source.includes(folder));
  return folder && !callsIt ? `${folder}/${path ?? "main.tf"}` : path;
}
