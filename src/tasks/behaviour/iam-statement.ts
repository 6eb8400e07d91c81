import { isMapping, type Value } from "../../formats/template.ts";
import { holds, rangeOf } from "./addresses.ts";
import { type Answer, all, any, at, equal, isUnknown, not, unknown } from "./world.ts";

export interface Request {
  /** An ARN, a service such as `sns.amazonaws.com`, or `anonymous`. */
  principal: string;
  action: string;
  resource: string;
  /** By lower-case key. Null is a key that the request lacks; of a key that is not listed, that is not known. */
  context: Record<string, Value | undefined>;
}

type Test = (written: string, actual: string) => Answer;

/** Without backtracking further than the last star, since a fill chooses the pattern. */
export function like(pattern: string, text: string): Answer {
  if (pattern === "*") return true;
  if (isUnknown(pattern) || isUnknown(text)) return undefined;
  let here = 0;
  let there = 0;
  // Where the last star stands in the pattern, and where the text that it takes in ends.
  let star = -1;
  let resume = 0;
  while (there < text.length) {
    if (pattern[here] === "*") {
      star = here++;
      resume = there;
    } else if (pattern[here] === "?" || pattern[here] === text[there]) {
      here++;
      there++;
    } else if (star >= 0) {
      here = star + 1;
      there = ++resume;
    } else return false;
  }
  return /^\**$/.test(pattern.slice(here));
}

const numeric =
  (compare: (actual: number, written: number) => boolean): Test =>
  (written, actual) =>
    Number.isNaN(Number(written) + Number(actual)) ? undefined : compare(Number(actual), Number(written));
const folded: Test = (written, actual) => equal(written.toLowerCase(), actual.toLowerCase());

const OPERATORS: Record<string, Test> = {
  StringEquals: equal,
  StringEqualsIgnoreCase: folded,
  StringLike: like,
  ArnEquals: like,
  ArnLike: like,
  Bool: folded,
  IpAddress: (written, actual) => holds(written, rangeOf(actual)?.[0]),
  NumericEquals: numeric((a, b) => a === b),
  NumericLessThan: numeric((a, b) => a < b),
  NumericLessThanEquals: numeric((a, b) => a <= b),
  NumericGreaterThan: numeric((a, b) => a > b),
  NumericGreaterThanEquals: numeric((a, b) => a >= b),
};

function withVariables(written: Value, { context }: Request): string {
  return String(written).replace(/\$\{([^}]*)\}/g, (_, key: string) => {
    const value = context[key.toLowerCase()];
    return typeof value === "string" ? value : unknown(key);
  });
}

function condition(operator: string, key: string, written: Value[], request: Request): Answer {
  const actual = request.context[key.toLowerCase()];
  if (actual === undefined) return undefined;
  if (operator === "Null") return any(written.map((one) => folded(String(one), String(actual === null))));
  const [, set, name = "", ifExists] = /^(?:(ForAllValues|ForAnyValue):)?(\w+?)(IfExists)?$/.exec(operator) ?? [];
  const positive = name.replace("Not", "");
  const test = Object.hasOwn(OPERATORS, positive) ? OPERATORS[positive] : undefined;
  if (!test) return undefined;
  if (actual === null && ifExists) return true;
  const answers = [actual ?? []].flat().map((one) => {
    const matches = any(written.map((text) => test(withVariables(text, request), String(one))));
    return positive === name ? matches : not(matches);
  });
  return (set ? set === "ForAllValues" : positive !== name) ? all(answers) : any(answers);
}

/** Reads `Action` or `NotAction`, and the like. */
function element(statement: Value, name: string, test: (written: Value) => Answer): Answer {
  const listed = at(statement, name);
  const excepted = at(statement, `Not${name}`);
  if (listed.length > 0 === excepted.length > 0) return undefined;
  return listed.length > 0 ? any(listed.map(test)) : not(any(excepted.map(test)));
}

/** Does a statement speak of this request, whoever makes it? A trust policy names no resource. */
export function covers(statement: Value, request: Request, isTrust: boolean): Answer {
  const conditions = at(statement, "Condition").flatMap((block) =>
    isMapping(block)
      ? Object.entries(block).flatMap(([operator, tests]) =>
          isMapping(tests)
            ? Object.entries(tests).map(([key, one]) => condition(operator, key, [one ?? null].flat(), request))
            : undefined,
        )
      : undefined,
  );
  return all([
    element(statement, "Action", (action) => like(String(action).toLowerCase(), request.action.toLowerCase())),
    isTrust || element(statement, "Resource", (resource) => like(withVariables(resource, request), request.resource)),
    ...conditions,
  ]);
}

/** Does a statement's principal take in one of these names? */
export function names(statement: Value, candidates: string[]): Answer {
  return element(statement, "Principal", (principal) => {
    if (!isMapping(principal)) return principal === "*" || undefined;
    const listed = at(principal, "AWS|Service|Federated").flatMap((one) => candidates.map((name) => equal(one, name)));
    return at(principal, "AWS").includes("*") || any(listed);
  });
}
