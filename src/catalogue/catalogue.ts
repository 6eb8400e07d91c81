import { join } from "node:path";
import { z } from "zod";
import { entriesOf, hashOf, PACKAGE_ROOT } from "../base/files.ts";
import { readJson } from "../base/json.ts";
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";
import { kinds } from "./kinds.ts";

/** From least to most severe. */
export const SEVERITIES = ["info", "low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

const CATEGORIES = [
  "exposure",
  "identity",
  "encryption",
  "secrets",
  "logging",
  "hardening",
  "supply-chain",
  "resilience",
  "housekeeping",
] as const;

const entry = z.strictObject({
  id: z.string().regex(/^[a-z0-9]+([.-][a-z0-9]+)*$/),
  title: z.string(),
  category: z.enum(CATEGORIES),
  severity: z.enum(SEVERITIES),
  /** Null for a control that is housekeeping and no weakness. */
  cwe: z
    .string()
    .regex(/^CWE-\d+$/)
    .nullable(),
  /** `ID@qualifier` takes only some findings of a rule: those with that detail, resource type or provider. */
  rules: z.partialRecord(z.enum(SCANNER_NAMES), z.array(z.string())),
  /** The ports that the qualifier `port` stands for. */
  ports: z.array(z.number().int()).optional(),
});

/** One security requirement. Severity is null only for an unmapped rule whose scanner gives none. */
export type Control = Omit<z.infer<typeof entry>, "category" | "severity"> & {
  category: (typeof CATEGORIES)[number] | "unmapped";
  severity: Severity | null;
};

interface Catalogue {
  /** A hash of all that can change a count. */
  version: string;
  controls: Control[];
  /** The control that a rule tests. An unmapped rule is its own control, in the category `unmapped`. */
  controlOf(
    scanner: ScannerName,
    finding: { rule_id: string; severity: string | null; resource_type?: string; detail?: string },
  ): Control;
}

let loaded: Catalogue | undefined;

/** A control's rules of one scanner, with `ID@port` written once for each port. */
function spelledOut({ rules, ports = [] }: Control, scanner: ScannerName): string[] {
  return (rules[scanner] ?? []).flatMap((rule) =>
    rule.endsWith("@port") ? ports.map((port) => rule.replace(/port$/, String(port))) : [rule],
  );
}

export function catalogue(): Catalogue {
  if (loaded) return loaded;
  const folder = join(PACKAGE_ROOT, "catalogue");
  const files = entriesOf(folder, "file").filter((name) => name.endsWith(".json"));
  const controls = files.flatMap((name) => readJson(join(folder, name), z.array(entry)));
  const byRule = new Map(
    controls.flatMap((control) =>
      SCANNER_NAMES.flatMap((name) => spelledOut(control, name).map((rule) => [`${name} ${rule}`, control])),
    ),
  );
  loaded = {
    version: hashOf([
      controls.map(({ id, category, severity, ports, rules }) => [id, category, severity, ports, rules]),
      kinds(),
    ]).slice(0, 12),
    controls,
    controlOf: (scanner, { rule_id, severity, resource_type = "", detail = "" }) =>
      byRule.get(`${scanner} ${rule_id}@${detail}`) ??
      byRule.get(`${scanner} ${rule_id}@${resource_type}`) ??
      byRule.get(`${scanner} ${rule_id}@${resource_type.split("_")[0]}`) ??
      byRule.get(`${scanner} ${rule_id}`) ?? {
        id: rule_id,
        title: `${scanner} rule ${rule_id}`,
        category: "unmapped",
        severity: SEVERITIES.find((level) => level === severity?.toLowerCase()) ?? null,
        cwe: null,
        rules: { [scanner]: [rule_id] },
      },
  };
  return loaded;
}
