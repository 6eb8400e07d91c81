import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { itemAt, sortedBy } from "../../base/collections.ts";
import { readText } from "../../base/files.ts";
import { FORMATS, type Format } from "../../formats/template.ts";
import { type Program, runConfined, withWorkspace } from "../../tools/confine.ts";

export const PLATFORMS: Record<Format, { name: string; folder: string }> = {
  terraform: { name: "Terraform", folder: "terraform" },
  cloudformation: { name: "CloudFormation", folder: "cloudFormation" },
  arm: { name: "AzureResourceManager", folder: "azureResourceManager" },
  kubernetes: { name: "Kubernetes", folder: "k8s" },
};
const IMAGE_QUERIES = "/app/bin/assets/queries";

const metadata = z.looseObject({ id: z.string(), severity: z.string(), experimental: z.unknown().optional() });

export interface Query {
  metadata: z.infer<typeof metadata>;
  rego: string;
}

const loaded = new Map<string, Promise<Record<Format, Query[]>>>();

/** The queries that a plain `kics scan` runs: none that is experimental or only lists resources. */
export function queriesOf(program: Program): Promise<Record<Format, Query[]>> {
  const source = program.image ?? itemAt(program.mounts, 0);
  const queries = loaded.get(source) ?? (program.image ? fromImage(program) : Promise.resolve(fromFolder(source)));
  loaded.set(source, queries);
  return queries;
}

function fromImage(program: Program): Promise<Record<Format, Query[]>> {
  return withWorkspace(async (workspace) => {
    const folders = FORMATS.map((format) => `${IMAGE_QUERIES}/${PLATFORMS[format].folder}`);
    const copy = { ...program, command: "cp" };
    const { exitCode, stderr } = await runConfined(copy, workspace, ["-R", ...folders, "out"], { timeoutSeconds: 600 });
    if (exitCode !== 0) throw new Error(`its queries cannot be read: ${stderr.trim()}`);
    return fromFolder(join(workspace, "out"));
  });
}

function fromFolder(root: string): Record<Format, Query[]> {
  const read = (folder: string): Query[] => {
    const queries = readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => /[\\/]query\.rego$/.test(path))
      .map((path) => ({
        metadata: metadata.parse(JSON.parse(readText(join(folder, dirname(path), "metadata.json")))),
        rego: readText(join(folder, path)),
      }))
      .filter(({ metadata }) => metadata.experimental !== "true" && metadata.severity !== "TRACE");
    return sortedBy(queries, ({ metadata }) => metadata.id);
  };
  const entries = FORMATS.map((format) => [format, read(join(root, PLATFORMS[format].folder))]);
  return Object.fromEntries(entries);
}

/** A whole statement on one line that opens no block, so that the next line is a statement of the same body. */
const PLAIN_STATEMENT = /^[\w.[\]"]+ *(:=|==?) *[\w.[\]":-]+$/;
const NEEDS = [
  /= *input\.document\[\w+\]\.(?:resource|data)\.(\w+)/,
  /= *input\.document\[\w+\]\.(module)\[/,
  /^\w+(?:\[\w+\])?\.Type *== *"(\w+::[\w:]+)"$/,
];

/**
 * Words of which an artifact must hold one for the query to find anything, or undefined if that is not evident: each
 * rule must open with plain statements, one of which asks for a resource type. Compiling a query is what costs time.
 */
export function wordsNeeded({ rego }: Query): string[] | undefined {
  const words = rego
    .split(/\bCxPolicy\b/)
    .slice(1)
    .map((rule) => {
      const [head, ...lines] = rule.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim());
      if (head !== "[result] {") return undefined;
      for (const line of lines.filter(Boolean)) {
        if (!PLAIN_STATEMENT.test(line)) break;
        const word = NEEDS.map((need) => need.exec(line)?.[1]).find(Boolean);
        if (word) return word;
      }
      return undefined;
    });
  return words.every((word) => word !== undefined) ? words : undefined;
}
