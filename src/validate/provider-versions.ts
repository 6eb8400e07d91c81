import type { NonEmpty } from "../base/collections.ts";

/** The providers of the `hashicorp` namespace that `setup --all` installs: one release per major, newest first. */
export const PROVIDERS: Record<string, NonEmpty<string>> = {
  aws: ["6.46.0", "5.100.0", "4.67.0"],
  azurerm: ["4.74.0", "3.62.1"],
  google: ["7.33.0", "6.49.2", "5.42.0"],
  archive: ["2.8.0"],
  local: ["2.9.0"],
  null: ["3.3.0"],
  random: ["3.9.0"],
  tls: ["4.3.0"],
};

/** conda-forge has no later 3.x, though the series ran to 3.117. What this release rejects may be valid. */
const FAR_BEHIND = ["azurerm 3.62.1"];
/** A file that leaves the major open was written for a recent one, and we cannot tell which. */
const MAJORS_TRIED = 2;

const numbers = (version: string): number[] => version.split(".").map(Number);
const majorOf = (version: string): number => Number.parseInt(version, 10);
const rank = ([major = 0, minor = 0, patch = 0]: number[]): number => (major * 1e4 + minor) * 1e4 + patch;

/** Does a version meet a constraint such as `>= 4.9, < 6` or `~> 5.31.0`? */
export function admits(constraint: string, version: string): boolean {
  const terms = [...constraint.matchAll(/(~>|[<>!]?=|[<>])?\s*v?(\d+(?:\.\d+){0,2})/g)];
  return terms.every(([, operator = "=", bound = ""]) => {
    const own = numbers(version);
    const limit = numbers(bound);
    const order = rank(own) - rank(limit);
    const fixed = limit.slice(0, Math.max(1, limit.length - 1));
    if (operator === "~>") return order >= 0 && fixed.every((part, index) => part === own[index]);
    if (operator === "!=") return order !== 0;
    return operator.includes(order === 0 ? "=" : order > 0 ? ">" : "<");
  });
}

/** Releases of a version's major that meet the constraint: enough of them to tell if there is any, or an earlier one. */
export function admittedLike(constraint: string, version: string): string[] {
  const major = majorOf(version);
  const bounds = (constraint.match(/\d+(\.\d+){0,2}/g) ?? []).map(numbers);
  const near = bounds.flatMap(([own, minor = 0, patch = 0]) => [0, 1].map((up) => `${own}.${minor}.${patch + up}`));
  return [`${major}.0.0`, version, ...near].filter((one) => majorOf(one) === major && admits(constraint, one));
}

export interface Choice {
  name: string;
  /** To try in this order. */
  versions: NonEmpty<string>;
  /** Does a pass say anything of the file? Does a failure? */
  acquits: boolean;
  convicts: boolean;
}

/** A provider stays compatible within a major, so our release stands in for the earlier ones of its major. */
export function chooseVersions(name: string, constraint: string): Choice {
  const installed = PROVIDERS[name];
  if (!installed) throw new Error(`${name} is none of our providers.`);
  const versions = installed.filter((one) => admittedLike(constraint, one).length > 0).slice(0, MAJORS_TRIED);
  const convicts = versions.some(
    (one) =>
      !FAR_BEHIND.includes(`${name} ${one}`) &&
      admittedLike(constraint, one).some((admitted) => rank(numbers(admitted)) <= rank(numbers(one))),
  );
  const [newest, ...older] = versions;
  if (newest) return { name, versions: [newest, ...older], acquits: true, convicts };
  // Any version will do for finding the faults of the language.
  const distance = (version: string): number => Math.abs(majorOf(version) - Number(/\d+/.exec(constraint)));
  const nearest = installed.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  return { name, versions: [nearest], acquits: false, convicts };
}
