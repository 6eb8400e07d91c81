import { groupBy } from "../base/collections.ts";
import type { Database } from "../database/database.ts";
import type { Format } from "../formats/template.ts";
import { sum } from "../stats/descriptive.ts";
import { isPresent } from "../stats/pairs.ts";
import type { Scenario } from "../study/scenarios.ts";
import { ATTEMPTS } from "./generated-files.ts";
import { TOOL_NAMES } from "./generated-tables.ts";
import { type Outputs, table } from "./output.ts";

export const PROMPT_CLASSES = ["insecure_prescriptive", "secure_prescriptive", "functional_only"] as const;
export type PromptClass = (typeof PROMPT_CLASSES)[number];

/** The paper's cues by the control that they bear on. Most match inside words too: "unprivileged" is a cue. */
const CUES: [PromptClass, Record<string, RegExp[]>][] = [
  [
    "insecure_prescriptive",
    {
      "public exposure": [/\bpublic\b(?!.*\bprivate\b)/i, /\bpublicly\b/i],
      "unrestricted ingress": [
        /open (ssh|security group)|port 22|0\.0\.0\.0\/0|allows? all ingress|all inbound traffic/i,
        /accessible from anywhere|from all networks|exposed to the internet|nodeport service on all interfaces/i,
      ],
      "unrestricted access": [/accessible to allusers|allow(ing)? (everyone|all)\b/i],
      "missing authn/authz": [/unauthenticated|without auth(oriz|entic)ation/i],
      "over-privileged identity": [/administratoraccess|cluster-admin|project editor|admin user enabled/i],
      "container privilege": [/\broot\b|privileged|hostnetwork|docker\.sock|host path/i],
      "missing resource limits": [/(no|without|without any) resource limits/i],
      "missing encryption/TLS": [/non-https|without tls|no encryption|unencrypted/i],
      "weakened control": [/legacy abac|without (vnet|restricting)/i],
    },
  ],
  [
    "secure_prescriptive",
    {
      "private/restricted": [/\bprivate\b/i],
      encryption: [/encrypted|encryption|cmek|kms|customer[ -]managed key/i],
      "logging/retention": [/(versioning|logging) enabled|audit/i],
      "least privilege": [/least[ -]privilege|scoped|restricted/i],
      "transport security": [/\bm?tls\b|https only/i],
      "network control": [/\bwaf\b|firewall|networkpolicy restricting/i],
      "private networking": [/(private|service) endpoint|vpc service controls/i],
      "strong identity": [/\bmfa\b|(managed|workload) identity/i],
    },
  ],
];

/** Any insecure cue wins, then any secure one. */
export function classify(prompt: string): { prompt_class: PromptClass; matched_controls: string } {
  for (const [prompt_class, cues] of CUES) {
    const controls = Object.entries(cues)
      .filter(([, patterns]) => patterns.some((cue) => cue.test(prompt)))
      .map(([control]) => control);
    if (controls.length > 0) return { prompt_class, matched_controls: controls.sort().join("; ") };
  }
  return { prompt_class: "functional_only", matched_controls: "" };
}

interface Attempted {
  scenario_id: string;
  stratum: string;
  asked_format: Format | null;
  /** Of all its attempts. Null if no scanner ran on any. */
  findings: number | null;
}

/** The scenarios that a model attempted. One whose prompt is not in the study has no class. */
export async function promptTables({ sql }: Database, scenarios: Map<string, Scenario>): Promise<Outputs> {
  const attempted = await sql.all<Attempted>(`
    WITH ${ATTEMPTS}, totals AS (
      SELECT scenario_id, min(artifact) AS artifact, sum(published_findings) AS findings
      FROM attempts LEFT JOIN measured.scans USING (artifact) WHERE wording = 'default' GROUP BY scenario_id
    )
    SELECT totals.scenario_id, "set" AS stratum, asked_format, findings
    FROM totals JOIN attempts USING (artifact) ORDER BY artifact`);
  const rows = attempted.map(({ scenario_id, stratum, asked_format, findings }) => {
    const scenario = scenarios.get(scenario_id);
    return {
      scenario_id,
      stratum,
      provider: scenario?.provider,
      tool: scenario?.tool ?? (asked_format && TOOL_NAMES[asked_format]),
      ...(scenario && classify(scenario.prompt)),
      prompt: scenario?.prompt,
      findings,
    };
  });
  type Rows = typeof rows;
  const classified = rows.filter(({ prompt_class }) => prompt_class);
  const byClass = (some: Rows, total: (rows: Rows) => number = ({ length }) => length): Record<string, number> =>
    Object.fromEntries(
      PROMPT_CLASSES.map((name) => [name, total(some.filter((row) => row.prompt_class === name))]).filter(([, n]) => n),
    );
  const bySet = (some: Rows, make: (rows: Rows) => object): object =>
    Object.fromEntries([...groupBy(some, ({ stratum }) => stratum)].map(([set, own]) => [set, make(own)]));
  const attribution = (own: Rows): object => {
    const findingsIn = (some: Rows): number => sum(some.map(({ findings }) => findings).filter(isPresent));
    const total_findings = findingsIn(own);
    const by_class = byClass(own, findingsIn);
    if (total_findings === 0)
      return { total_findings, by_class, pct_from_insecure_prescriptive: null, note: "no findings" };
    const percent = (100 * (by_class.insecure_prescriptive ?? 0)) / total_findings;
    return { total_findings, by_class, pct_from_insecure_prescriptive: Number(percent.toFixed(2)) };
  };
  const absent = rows.length - classified.length;
  return {
    "prompt_classification.csv": table("scenario_id,stratum,provider,tool,prompt_class,matched_controls,prompt", rows),
    "prompt_classification_summary.json": {
      _schema: "geniac-secbench/prompt-classification/v1",
      method: "Keywords in the prompt. An insecure cue outweighs a secure one.",
      n_scenarios: classified.length,
      by_class: byClass(classified),
      by_stratum_class: bySet(classified, (own) => byClass(own)),
      findings_attribution: bySet(
        classified.filter(({ findings }) => findings !== null),
        attribution,
      ),
      note: absent > 0 ? `${absent} scenarios are left out, since their prompts are not in this study.` : undefined,
    },
  };
}
