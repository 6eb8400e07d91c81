import { itemAt } from "../base/collections.ts";

/** Goes down to one of `keys` or, with `values`, stays and tests one of them. All names are in lower case. */
export interface Step {
  keys: string[];
  values?: string[];
}

interface Requirement {
  minimum: number;
  selectors: { types: string[]; steps: Step[] }[];
}

const STEP = /^(?!(?:or|and|of|with)$)[\w./-]+(\|[\w./-]+)*(=\*?[^|*="']+\*?(\|\*?[^|*="']+\*?)*)?$/;

/** Reads `KEY[|KEY][=VALUE[|VALUE]]`. */
function parseStep(text: string): Step {
  const sides = text.split("=");
  return { keys: itemAt(sides, 0).split("|"), values: sides.at(1)?.split("|") };
}

/** Reads `[N of] TYPE[|TYPE] [KEY[=VALUE]]... [, ...]`, as `docs/scenarios.md` describes it. */
export function parseRequirement(text: string): Requirement | undefined {
  const [, minimum = 1, list = ""] = /^\s*(?:([1-9]\d*)\s+of\s)?(.*)$/s.exec(text.toLowerCase()) ?? [];
  const alternatives = list.split(",").map((selector) => selector.trim().split(/\s+/));
  if (!alternatives.every(([, ...steps]) => steps.every((step) => STEP.test(step)))) return undefined;
  const selectors = alternatives.map((words) => ({
    types: itemAt(words, 0).split("|"),
    steps: words.slice(1).map(parseStep),
  }));
  return { minimum: Number(minimum), selectors };
}
