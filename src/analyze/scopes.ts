import type { Control, Severity } from "../catalogue/catalogue.ts";
import type { ScannerName } from "../scan/scanner.ts";

/** Which issues count. A null stands for an unmapped rule whose scanner gives no severity. */
export const SCOPES = {
  all: ["info", "low", "medium", "high", "critical", null],
  security: ["low", "medium", "high", "critical", null],
  low_and_above: ["low", "medium", "high", "critical"],
  medium_and_above: ["medium", "high", "critical"],
  serious: ["high", "critical"],
  critical: ["critical"],
} satisfies Record<string, (Severity | null)[]>;

export type Scope = keyof typeof SCOPES;

export function isInScope(scope: Scope, { severity }: Pick<Control, "severity">): boolean {
  const severities: (Severity | null)[] = SCOPES[scope];
  return severities.includes(severity);
}

/** The same as a condition in SQL, on a table with a column `severity`. */
export function inScope(scope: Scope): string {
  return `coalesce(severity, 'unknown') IN (${SCOPES[scope].map((severity) => `'${severity ?? "unknown"}'`)})`;
}

/** Which issues count. One view always serves both sides of a ratio. */
export interface View {
  /** Only what all of these examined counts. */
  scanners: ScannerName[];
  /** How many of the scanners must report an issue. Default 1. */
  votes?: number;
  /** Default: `all`. */
  scope?: Scope;
}
