import { join, posix } from "node:path";
import { z } from "zod";
import { checked, InputError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { originOf, parseDocuments } from "../../formats/documents.ts";
import { isMapping, type Mapping, ParseError, type Value } from "../../formats/template.ts";
import { repoPath, type Task } from "../task.ts";
import { rangeOf } from "./addresses.ts";
import { ABILITY_NAMES } from "./pods.ts";
import { mapText, type Setting } from "./world.ts";

const word = z.union([z.string().trim().min(1), z.number(), z.boolean()], "give a text or a number").transform(String);
const mapping = z.custom<Mapping>(isMapping, "give names with their values").default({});
const listOf = <T>(item: z.ZodType<T>) => z.preprocess((value) => [value ?? []].flat(), z.array(item));
const block = word.refine(rangeOf, "give an address, or a range like 10.0.0.0/8");
const end = word.refine(
  (text) => !/@|^[\d:]/.test(text) || rangeOf(text.split("@").at(-1)),
  "give a resource, a range like 10.0.0.0/8, or RESOURCE@RANGE",
);
const ports = word.transform((text, context): [low: number, high: number] => {
  const [low = Number.NaN, high = low, ...more] = (text === "any" ? "0-65535" : text).split("-").map(Number);
  if (more.length === 0 && [low, high].every(Number.isInteger) && low <= high && high < 65536) return [low, high];
  context.issues.push({ code: "custom", message: "give a port, a range like 0-1023, or any", input: text });
  return z.NEVER;
});

const question = z.discriminatedUnion("ask", [
  z.strictObject({
    ask: z.literal("reach"),
    from: end,
    to: end,
    port: ports,
    protocol: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["tcp", "udp"]))
      .default("tcp"),
    except: listOf(block),
  }),
  z.strictObject({
    ask: z.literal("may"),
    who: word,
    do: word,
    on: word,
    in: word.optional(),
    context: mapping,
    except: listOf(z.strictObject({ who: listOf(word), do: listOf(word), on: listOf(word) })),
  }),
  z
    .strictObject({
      ask: z.literal("pod"),
      of: word,
      container: word.optional(),
      can: z.enum(ABILITY_NAMES),
      what: word.optional(),
      at: word.optional(),
      except: listOf(word),
    })
    .refine(
      ({ can, what }) => /^(use-|read|write)/.test(can) === (what !== undefined),
      "`what` goes with a path or capability, and only there",
    )
    .refine(({ can, at }) => !at || can.endsWith("-host"), "`at` goes with read-host and write-host")
    .refine(
      ({ can, what }) => what !== "*" || /-(host|capability)$/.test(can),
      "`*` stands for capabilities or host paths",
    ),
  z.strictObject({ ask: z.literal("receives"), who: word, variable: word, value: word }),
  z.strictObject({ ask: z.literal("reveals"), value: word }),
  z.strictObject({ ask: z.literal("stores"), in: word, without: word }),
  z.strictObject({ ask: z.literal("has"), of: word, at: word, value: word }),
]);
export type Question = z.infer<typeof question>;

const questions = z.array(z.custom<Mapping>(isMapping, "give a question, like {ask: reach, …}")).min(1);
const checksFile = z.strictObject({
  root: listOf(repoPath),
  account: word.pipe(z.string().regex(/^\d{12}$/, "give 12 digits")).default("111122223333"),
  region: word.default("us-east-1"),
  given: mapping,
  harmless: listOf(word),
  inputs: z
    .array(z.strictObject({ name: word, root: listOf(repoPath), values: mapping, facts: mapping, given: mapping }))
    .min(2, "give two or more input sets, so that a fill cannot pass with fixed values"),
  must: questions,
  never: questions,
});

interface Input extends Setting {
  name: string;
  /** Function: each answer must be yes. */
  must: Question[];
  /** Security: each answer must be no. */
  never: Question[];
}

export interface Checks {
  inputs: Input[];
  /** Types that a fill may add although no question understands them. */
  harmless: string[];
}

/** Reads `checks/questions.yaml`, with each input's facts put in and each list of alternatives multiplied out. */
export function readChecks(task: Task): Checks {
  const path = join(task.folder, "checks", "questions.yaml");
  let document: Value | undefined;
  try {
    [document] = parseDocuments({ path, text: readText(path, 1) });
  } catch (error) {
    throw error instanceof ParseError ? new InputError(error.message) : error;
  }
  const where = (keys: PropertyKey[]): string => {
    let value: unknown = document;
    let line = 1;
    for (const key of keys.map(String)) {
      line = (typeof value === "object" && value && originOf(value)?.lines.get(key)) || line;
      value = (value as Mapping | undefined)?.[key];
    }
    return `${path}:${line}`;
  };
  const file = checked(checksFile, document, where);
  const { account, region, harmless } = file;
  const usual = task.format === "cloudformation" ? task.vuln_file : posix.dirname(task.vuln_file);

  const inputs = file.inputs.map(({ name, root, values, facts, given }): Input => {
    const known: Mapping = { account, region, ...values, ...facts };
    const withFacts = (text: string): Value =>
      (/^<[^<>]+>$/.test(text) ? known[text.slice(1, -1)] : undefined) ??
      text.replace(/<([^<>]+)>/g, (whole, key) => String(known[key] ?? whole));
    const asked = (list: "must" | "never"): Question[] =>
      file[list].flatMap((written, index) =>
        alternatives(mapText(written, withFacts) as Mapping).map((one) => {
          const at = (keys: PropertyKey[]): string => where([list, index, ...keys]);
          const parsed = checked(question, one, at);
          if (parsed.ask === (task.format === "kubernetes" ? "stores" : "pod"))
            throw new InputError(`${at([])}: "${parsed.ask}" cannot be asked of ${task.format}.`);
          if (parsed.ask === "reach" && [parsed.from, parsed.to].every(rangeOf))
            throw new InputError(`${at([])}: one of "from" and "to" must name a resource.`);
          return parsed;
        }),
      );
    const [firstRoot = usual, ...laterRoots] = root.length > 0 ? root : file.root;
    return {
      name,
      root: [firstRoot, ...laterRoots],
      values,
      given: { ...file.given, ...given },
      account,
      region,
      must: asked("must"),
      never: asked("never"),
    };
  });
  return { inputs, harmless };
}

function alternatives(written: Mapping): Mapping[] {
  return Object.entries(written).reduce<Mapping[]>(
    (partial, [key, value]) => {
      const options = key !== "except" && Array.isArray(value) && value.length > 0 ? value : [value];
      return partial.flatMap((one) => options.map((option) => ({ ...one, [key]: option })));
    },
    [{}],
  );
}
