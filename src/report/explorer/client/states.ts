import { groupBy } from "../../../base/collections.ts";
import type { Control } from "../../../catalogue/catalogue.ts";
import type { PageArtifact } from "../payload.ts";
import { SCOPES } from "./analysis.ts";
import { type Child, h } from "./dom.ts";
import type { Numbers } from "./numbers.ts";
import { count, plural } from "./words.ts";

/** Each state has its own word, sign and fill, so that none depends on colour alone. */
export const STATES = {
  issues: { name: "With issues", sign: "●", meaning: "Every resource was examined, and at least one issue counts." },
  clean: { name: "Clean", sign: "✓", meaning: "Every resource was examined, and no issue was found." },
  uncounted: {
    name: "None in view",
    sign: "○",
    meaning: "It has issues, but the filters leave them out or the prompt asked for them.",
  },
  partial: {
    name: "Partly scanned",
    sign: "◐",
    meaning: "Some parts went unexamined, so its total is unknown. Only the rest is counted.",
  },
  bare: { name: "No resources", sign: "∅", meaning: "It parses, but declares no resource to examine." },
  truncated: {
    name: "Truncated",
    sign: "✂",
    meaning: "The reply was cut off, so it was not scanned. Its issues are unknown.",
  },
  unparsable: {
    name: "Unparsable",
    sign: "≠",
    meaning: "The code does not parse, so it was not scanned. Its issues are unknown.",
  },
  refused: { name: "Refused", sign: "⊘", meaning: "The model declined to answer. There is no code to scan." },
  empty: { name: "Empty reply", sign: "…", meaning: "The reply holds no code to scan." },
  missing: { name: "Missing", sign: "–", meaning: "No reply or file is on record." },
  failed: {
    name: "Scan failed",
    sign: "✕",
    meaning: "A scanner failed on it. Its issues are unknown, and it is in no ratio.",
  },
  unsupported: {
    name: "Unsupported",
    sign: "△",
    meaning: "A scanner cannot read it. Its issues are unknown, and it is in no ratio.",
  },
  unscanned: {
    name: "Not scanned",
    sign: "?",
    meaning: "A scanner has not run on it. Its issues are unknown, and it is in no ratio.",
  },
} satisfies Record<string, { name: string; sign: string; meaning: string }>;
export type State = keyof typeof STATES;

export function stateOf(artifact: PageArtifact, numbers: Numbers): State {
  if (artifact.status !== "ok") return artifact.status;
  const seen = numbers.seen(artifact);
  if (!seen) {
    const statuses = numbers.view.scanners.map((name) => artifact.scans[name]?.status);
    return (["failed", "unsupported"] as const).find((status) => statuses.includes(status)) ?? "unscanned";
  }
  if (!seen.isWhole) return "partial";
  if (seen.issues.length > 0) return "issues";
  if (seen.resources.length === 0) return "bare";
  return artifact.issues.length > 0 ? "uncounted" : "clean";
}

function badge(state: State, text: string): HTMLElement {
  const { sign, meaning } = STATES[state];
  return h(`span.badge.${state}`, { title: meaning }, h("span", { "aria-hidden": "true" }, sign), text);
}

export function stateBadge(artifact: PageArtifact, numbers: Numbers): HTMLElement {
  const state = stateOf(artifact, numbers);
  const issues = numbers.seen(artifact)?.issues.length;
  if (issues && state === "issues") return badge(state, plural(issues, "issue"));
  return badge(state, issues ? `${STATES[state].name}: ${count(issues)}+ issues` : STATES[state].name);
}

export function stateCounts(artifacts: PageArtifact[], numbers: Numbers): [State, number][] {
  const groups = groupBy(artifacts, (artifact) => stateOf(artifact, numbers));
  return (Object.keys(STATES) as State[]).flatMap((state): [State, number][] => {
    const group = groups.get(state);
    return group ? [[state, group.length]] : [];
  });
}

export function countBadge([state, number]: [State, number]): HTMLElement {
  return badge(state, `${count(number)} ${STATES[state].name.toLowerCase()}`);
}

export function stateLegend(states: State[]): Child {
  const entries = states.map((state) => [
    h("dt", null, badge(state, STATES[state].name)),
    h("dd", null, STATES[state].meaning),
  ]);
  return h("details", null, h("summary", null, "What the states mean"), h("dl.legend", null, entries));
}

/** Sorts the most severe first, and the unrated last. */
export function severityOrder({ severity }: Pick<Control, "severity">): number {
  return severity === null ? 1 : -SCOPES.all.indexOf(severity);
}

export function severityTag({ severity }: { severity: string | null }): HTMLElement {
  return h(`span.severity.${severity ?? "unrated"}`, null, severity ?? "unrated");
}
