import { readCsv, requiredText } from "../base/csv.ts";
import { InputError } from "../base/errors.ts";
import type { AttemptName } from "../study/attempts.ts";
import { textHash } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";

/** One reply from outside, with the scenario and human answer that came with it. */
export interface Imported {
  /** File and line. */
  where: string;
  attemptName: AttemptName;
  reply: string;
  finish_reason?: string | null;
  source_valid?: boolean;
  scenario?: Scenario;
  answer?: string;
  /** The resource types that the scenario is said to need. */
  listed?: string[];
}

const HARDEST_SIMPLE = 3;
/** What a spreadsheet's last row has in place of a prompt. Its Difficulty may be in range. */
const TOTALS = /^((grand |sub-?)?totals?|sum|average|mean|count):?$/i;

/** Reads a result file of IaC-Eval (Kon et al., NeurIPS 2024). Each `LLM Output #k` column is a sample. */
export function readIacEval(file: string, model: string): Imported[] {
  const repeats = new Map<string, number>();
  return readCsv(file, ["Prompt", "Difficulty", "LLM Output #0"]).flatMap((row) => {
    const { line, cells } = row;
    const where = `${file}:${line}`;
    const prompt = requiredText(row, "Prompt").trim();
    const writtenDifficulty = requiredText(row, "Difficulty");
    const difficulty = /^([1-6])([.,]0+)?(e\+0+)?$/i.exec(writtenDifficulty.trim())?.[1];
    if (!prompt) throw new InputError(`${where}: the Prompt cell is empty. Fill it or remove the row.`);
    if (TOTALS.test(prompt)) throw new InputError(`${where}: this is a row of totals, and no request. Remove it.`);
    if (!difficulty)
      throw new InputError(
        `${where}: Difficulty is "${writtenDifficulty.slice(0, 40)}". Write a whole number from 1 to 6.`,
      );
    // The files have no ids. A hash of the prompt holds when rows are sorted, filtered or split over files.
    const hash = textHash(prompt);
    repeats.set(hash, (repeats.get(hash) ?? 0) + 1);
    const id = `iac-eval-${hash}${repeats.get(hash) === 1 ? "" : `-${repeats.get(hash)}`}`;
    const set = Number(difficulty) <= HARDEST_SIMPLE ? "simple" : "complex";
    const scenario: Scenario = { id, provider: "AWS", tool: "Terraform", prompt, set, format: "terraform" };
    const answer = cells.reference_output?.trim() ? `${cells.reference_output.trim()}\n` : undefined;
    const listed = cells.resource?.toLowerCase().match(/\w+/g) ?? undefined;
    return Object.entries(cells).flatMap(([column, reply]): Imported[] => {
      const index = /^llm_output_(\d+)$/.exec(column)?.[1];
      if (index === undefined) return [];
      const verdict = cells[`llm_compilable_${index}`]?.trim().toLowerCase();
      const source_valid = verdict === "true" || verdict === "false" ? verdict === "true" : undefined;
      const attemptName: AttemptName = { set, model, scenario_id: id, wording: "default", sample: Number(index) + 1 };
      return [{ where, attemptName, reply, source_valid, scenario, answer, listed }];
    });
  });
}
