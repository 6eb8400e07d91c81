interface Call {
  /** In lower case, with its namespace if it has one. */
  name: string;
  /** Its argument, if that is one literal string. */
  literal?: string;
}

const TOKEN = /'[^']*(?:''[^']*)*'|-?\d+(?:\.\d+)?|[\p{L}_$][\p{L}\d_$]*|\S/gu;
const NAME = /^[\p{L}_$]/u;
const LITERAL = /^('[\s\S]*'|-?\d[\d.]*)$/;

/** A string in square brackets is an expression, unless it starts with two. */
export function isExpression(value: unknown): value is `[${string}]` {
  return typeof value === "string" && value.startsWith("[") && value.endsWith("]") && !value.startsWith("[[");
}

/** The function calls in an expression, or undefined if it is not well formed. */
export function callsIn(expression: string): Call[] | undefined {
  const tokens = expression.slice(1, -1).match(TOKEN) ?? [];
  const calls: Call[] = [];
  let at = 0;
  const take = (wanted: string | RegExp): boolean => {
    const token = tokens[at] ?? "";
    const isThere = typeof wanted === "string" ? token === wanted : wanted.test(token);
    if (isThere) at++;
    return isThere;
  };
  const call = (): boolean => {
    const start = at;
    if (!take(NAME) || (take(".") && !take(NAME))) return false;
    const name = tokens.slice(start, at).join("").toLowerCase();
    if (!take("(")) return false;
    const argument = tokens[at] ?? "";
    const isLiteral = argument.startsWith("'") && tokens[at + 1] === ")";
    calls.push({ name, literal: isLiteral ? argument.slice(1, -1).replaceAll("''", "'") : undefined });
    if (take(")")) return true;
    do if (!value()) return false;
    while (take(","));
    return take(")");
  };
  const value = (): boolean => {
    if (take(LITERAL)) return true;
    if (!call()) return false;
    while (tokens[at] === "." || tokens[at] === "[") {
      if (!(take(".") ? take(NAME) : take("[") && value() && take("]"))) return false;
    }
    return true;
  };
  return value() && at === tokens.length ? calls : undefined;
}

const FUNCTIONS = new Set(
  `add and array base64 base64ToJson base64ToString bool cidrHost cidrSubnet coalesce concat contains copyIndex
  createArray createObject dataUri dataUriToString dateTimeAdd dateTimeFromEpoch dateTimeToEpoch deployer deployment
  distinct div empty endsWith environment equals extensionResourceId fail false filter first flatten float format
  greater greaterOrEquals groupBy guid if indexFromEnd indexOf int intersection items join json lambda lambdaVariables
  last lastIndexOf length less lessOrEquals like managementGroup managementGroupResourceId map mapValues max min mod mul
  newGuid not null objectKeys or padLeft parameters parseCidr pickZones providers range reduce reference references
  replace resourceGroup resourceId resourceInfo roleDefinitions shallowMerge skip sort split startsWith string sub
  subscription subscriptionResourceId substring take tenant tenantResourceId toLower toObject toUpper trim true tryGet
  tryIndexFromEnd union uniqueString uri uriComponent uriComponentToString utcNow variables`
    .toLowerCase()
    .split(/\s+/),
);

/** Any action of a resource provider whose name starts with `list` is a function. */
export function isBuiltIn(name: string): boolean {
  return FUNCTIONS.has(name.replace(/^(sys|az)\./, "")) || name.startsWith("list");
}
