import type { Control, Severity } from "../catalogue/catalogue.ts";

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
