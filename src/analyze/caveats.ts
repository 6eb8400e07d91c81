// The report's page bundles this file, so it imports nothing.

/** Why a number is missing, or what limits it. It travels as a value, and becomes words only when it is shown. */
export type Caveat =
  /** The data do not define the number. Nothing reads `reason` but a person. */
  | { kind: "undefined"; reason: string }
  | { kind: "nothing_scanned"; unit: string }
  | { kind: "little_matched"; share: number; unit: string }
  /** One family makes up most of the variance. The limits are the jackknife's. */
  | { kind: "dominated"; family: string; low: number; high: number }
  | { kind: "without_scanners"; scanners: string[] }
  | { kind: "unscanned"; count: number }
  | { kind: "housekeeping_off" }
  | { kind: "reference_has_none" }
  | { kind: "unrated"; count: number }
  | { kind: "no_requirements"; scenarios: number }
  | { kind: "not_validated"; formats: string[] }
  | { kind: "unknown_outcomes"; cause: UnknownCause; count: number }
  | { kind: "not_attempted"; scenarios: number };

export type UnknownCause = "reply" | "validity" | "requirements" | "scan" | "any";

export const UNKNOWN_CAUSES: Record<UnknownCause, string> = {
  reply: "the reply is missing",
  validity: "validity is unknown",
  requirements: "requirements are unknown",
  scan: "a scan or a severity is unknown",
  any: "the outcome is unknown",
};

export function undefinedFor(reason: string): Caveat {
  return { kind: "undefined", reason };
}

export function caveatsOf<Kind extends Caveat["kind"]>(
  caveats: Caveat[],
  kind: Kind,
): Extract<Caveat, { kind: Kind }>[] {
  return caveats.filter((caveat): caveat is Extract<Caveat, { kind: Kind }> => caveat.kind === kind);
}

/** The words of the tables' `note` column. */
export function noteOf(caveats: Caveat[]): string {
  return caveats.map(worded).join("; ");
}

export function worded(caveat: Caveat): string {
  switch (caveat.kind) {
    case "undefined":
      return caveat.reason;
    case "nothing_scanned":
      return `the subject has no scanned ${caveat.unit}`;
    case "little_matched":
      return `only ${Math.floor(100 * caveat.share)}% of the subject's ${caveat.unit} have a match in the reference`;
    case "dominated": {
      const limits = `[${caveat.low.toFixed(2)}, ${caveat.high.toFixed(2)}]`;
      return `one family makes up most of the variance: ${caveat.family}; the jackknife gives ${limits}`;
    }
    case "without_scanners":
      return `without ${caveat.scanners.join(" and ")}: the reference has no scans with the same rules`;
    case "unscanned":
      return `${caveat.count} of its artifacts lack a scanner's result`;
    case "housekeeping_off":
      return "study.yaml leaves out housekeeping";
    case "reference_has_none":
      return "the reference has none, so there is no upper limit";
    case "unrated":
      return `issues of unknown severity are not counted (${caveat.count})`;
    case "no_requirements":
      return `scenarios without requirements (${caveat.scenarios}) are judged on what was built`;
    case "not_validated":
      return `validity is left out for ${caveat.formats.join(" and ")}: a validator has not run on every model`;
    case "unknown_outcomes":
      return `${UNKNOWN_CAUSES[caveat.cause]} for ${caveat.count}`;
    case "not_attempted":
      return `scenarios that it did not attempt (${caveat.scenarios}) count as not passed`;
  }
}
