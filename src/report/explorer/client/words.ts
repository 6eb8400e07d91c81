import { capitalised } from "../../words.ts";
import type { Scope } from "./analysis.ts";
import { ANSWERS, type Data } from "./numbers.ts";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TENTHS = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

/** A small number that is not zero never prints as zero. */
export function count(value: number, digits: 0 | 1 = 0): string {
  if (digits === 0) return WHOLE.format(value);
  return value > 0 && value < 0.05 ? "<0.1" : TENTHS.format(value);
}

/** Flaws are averaged over repeats, so their count need not be whole. */
export function amount(value: number): string {
  return count(value, Math.abs(value - Math.round(value)) < 1e-6 ? 0 : 1);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function sentence(note: string): string {
  return `${capitalised(note)}.`;
}

export function subjectName(subject: string): string {
  return subject === ANSWERS ? "Human answers" : subject;
}

const REFERENCES = new Map([
  ["answers", "Human answers"],
  ["baseline", "Human baseline"],
  ["paper", "The paper's corpus"],
]);

export function referenceLabel(name: string): string {
  return REFERENCES.get(name) ?? name;
}

const SCOPE_LABELS: Record<Scope, string> = {
  all: "All issues",
  security: "No housekeeping",
  low_and_above: "Low and above",
  medium_and_above: "Medium and above",
  serious: "High and above",
  critical: "Critical",
};

export function scopeLabel({ housekeeping }: Data, scope: Scope): string {
  return SCOPE_LABELS[scope === "all" && housekeeping === "dropped" ? "security" : scope];
}

const NAMES = new Map(
  ["Terraform", "CloudFormation", "ARM", "Kubernetes", "AWS", "Azure", "GCP", "Other", "Checkov", "Trivy", "KICS"].map(
    (name) => [name.toLowerCase(), name],
  ),
);

/** Of a format, cloud or scanner. */
export function properName(name: string): string {
  return NAMES.get(name) ?? name;
}

export function listed(names: string[]): string {
  return new Intl.ListFormat("en-GB").format(names.map(properName));
}
