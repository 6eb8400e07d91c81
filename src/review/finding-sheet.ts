import { join } from "node:path";
import { z } from "zod";
import { groupBy, lookUp, paired, sortedBy } from "../base/collections.ts";
import { checked, InputError } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import { FORMAT_VERSION } from "../base/store.ts";
import { printable } from "../base/terminal.ts";
import { sum } from "../stats/descriptive.ts";
import { seeded, shuffled } from "../stats/random.ts";
import { safeName } from "../study/names.ts";
import type { Study } from "../study/study.ts";
import { stratifiedSample } from "./sample.ts";
import { BLANK_SHEET, REVIEWS_FOLDER, sheetText, writeOnce } from "./sheets.ts";

/** A finding of any detector. Raters see only what `show` returns. */
export interface Candidate {
  /** Unique in its group. */
  id: string;
  /** What is compared, such as model and human code, or two detectors. Groups get equal parts of the sample. */
  group: string;
  /** Precision is also given per class. `all` names the pooled row. */
  class: string;
  /** Called for sampled findings only. `code` is the place at fault, and `context` all that is needed to judge it. */
  show(): Promise<{ claim: string; code: string; context: string }>;
}

export const KEY_SUFFIX = ".key.json";
export const sampleKey = z.object({
  format_version: z.number(),
  strata: z.array(
    z.object({
      group: z.string(),
      class: z.string(),
      population: z.int().positive(),
      sample: z.array(z.object({ item: z.string(), id: z.string() })),
    }),
  ),
});

/** Excel's cells hold 32,767 characters. */
const MAX_CELL = 8000;

const INSTRUCTIONS = `Each row is a claim about a piece of code. Judge it on your own, and write in the verdict column:

  Y       the code has the flaw that the claim names, however minor you think it
  N       it does not: the claim misreads the code, or other code in the context file mends the flaw
  unsure  the code does not settle it

The context column names a file with the rest of the code. Save the sheet as CSV, named human_review_<your name>.csv.
`;

/** Writes the folder `human_reviews/<name>/` for raters, and beside it the key that `human_review` scores them by. */
export async function writeFindingSheet(
  { root, config }: Study,
  name: string,
  candidates: Candidate[],
  size = 100,
): Promise<{ sheet: string; rows: number }> {
  checked(safeName, name, () => "--name");
  if (candidates.length === 0) throw new InputError(`${root}: no findings to review.`);
  if (candidates.some((one) => one.class === "all"))
    throw new InputError(`"all" cannot name a class of findings, since it names their total. Rename the class.`);
  const ordered = sortedBy(candidates, (one) => `${one.group}\n${one.class}\n${one.id}`);
  // Square roots are a compromise: equal parts would serve each class best, and proportional ones the total.
  const strata = [...groupBy(ordered, ({ group }) => group).values()].flatMap((group) => {
    const classes = [...groupBy(group, (one) => one.class).values()];
    const roots = sum(classes.map(({ length }) => Math.sqrt(length)));
    return classes.map((items) => ({ items, weight: Math.sqrt(items.length) / roots }));
  });
  const random = seeded(config.seed, `review/findings/${name}`);
  const drawn = stratifiedSample(strata, size, random);
  const sample = shuffled(drawn.flat(), random);
  // The tag is the same on every row. It keeps the sheets of one sample from being scored by the key of another.
  const tag = hashOf(sample.map(({ group, id }) => [group, id])).slice(0, 6);
  const items = new Map(sample.map((one, index) => [one, `F${tag}-${String(index + 1).padStart(3, "0")}`]));

  const folder = join(root, REVIEWS_FOLDER, name);
  const key: z.infer<typeof sampleKey> = {
    format_version: FORMAT_VERSION,
    strata: paired(strata, drawn).map(([{ items: population }, chosen]) => ({
      group: population[0].group,
      class: population[0].class,
      population: population.length,
      sample: chosen.map((one) => ({ item: lookUp(items, one), id: one.id })),
    })),
  };
  const files = new Map([[folder + KEY_SUFFIX, `${JSON.stringify(key, null, 2)}\n`]]);
  const rows = [];
  for (const [candidate, item] of items) {
    const { claim, code, context } = await candidate.show();
    rows.push({ item, claim: fitted(claim), code: fitted(code), context: `context/${item}.txt` });
    files.set(join(folder, "context", `${item}.txt`), printable(context));
  }
  const sheet = join(folder, BLANK_SHEET);
  files.set(join(folder, "instructions.txt"), INSTRUCTIONS);
  files.set(sheet, sheetText(["item", "claim", "code", "context", "verdict", "comments"], rows));
  writeOnce(files, "Give another sample its own --name.");
  return { sheet, rows: rows.length };
}

function fitted(text: string): string {
  return text.length > MAX_CELL ? `${text.slice(0, MAX_CELL)}\n(cut short: see the context file)` : text;
}
