import { posix } from "node:path";
import { z } from "zod";
import { distinct, itemAt } from "../base/collections.ts";
import { checked, InputError } from "../base/errors.ts";
import type { Report, Reported } from "./detector.ts";

const index = z.int().min(-1).optional();
const line = z.int().nonnegative().optional();
const artifactLocation = z.object({ uri: z.string().optional(), uriBaseId: z.string().optional(), index });
const message = z.object({ text: z.string().optional() }).optional();
const strings = z.unknown().transform((value) => [value].flat().filter((one) => typeof one === "string"));
const properties = z.object({ tags: strings, category: strings, cwe: strings }).partial().optional();
const rule = z.object({
  id: z.string(),
  name: z.string().optional(),
  properties,
  relationships: z
    .array(
      z.object({
        target: z.object({
          id: z.string().optional(),
          toolComponent: z.object({ name: z.string().optional() }).optional(),
        }),
      }),
    )
    .optional(),
});
const component = z.object({
  name: z.string(),
  version: z.string().optional(),
  semanticVersion: z.string().optional(),
  rules: z.array(rule).optional(),
});
const location = z
  .object({
    physicalLocation: z
      .object({ artifactLocation, region: z.object({ startLine: line, endLine: line }).optional() })
      .optional(),
    logicalLocations: z.array(z.unknown()).optional(),
  })
  .refine((one) => one.physicalLocation || one.logicalLocations, "no physicalLocation");
const result = z
  .object({
    ruleId: z.string().optional(),
    ruleIndex: index,
    rule: z.object({ id: z.string().optional(), index, toolComponent: z.object({ index }).optional() }).optional(),
    kind: z.enum(["fail", "open", "review", "pass", "informational", "notApplicable"]).optional(),
    baselineState: z.string().optional(),
    suppressions: z.array(z.object({ status: z.string().optional() })).nullish(),
    message,
    properties,
    locations: z.array(location).optional(),
  })
  .refine(({ message, locations }) => message || locations, "neither a message nor locations");
const notifications = z.array(z.object({ level: z.string().optional(), message })).default([]);
const run = z.object({
  tool: z.object({ driver: component, extensions: z.array(component).optional() }),
  invocations: z
    .array(
      z.object({
        executionSuccessful: z.boolean().optional(),
        toolExecutionNotifications: notifications,
        toolConfigurationNotifications: notifications,
      }),
    )
    .default([]),
  originalUriBaseIds: z.record(z.string(), artifactLocation).default({}),
  artifacts: z.array(z.object({ location: artifactLocation.optional() })).default([]),
  results: z.array(result, "no list of results, which in SARIF means that the tool did not run"),
});
const sarif = z.object({ version: z.literal("2.1.0"), runs: z.array(run, "no runs").min(1, "no runs") });
type SarifRun = z.infer<typeof run>;

const ABSOLUTE = /^([a-z][a-z0-9+.-]*:|[\\/])/i;

/** Tools also write plain paths where a URI belongs, so a stray `%` stands for itself. */
function pathOf(uri: string): string {
  const path = uri.replace(/^(file:(\/\/localhost(?=\/))?|https?:)/i, "/").replace(/(%[0-9a-f]{2})+/gi, (escaped) => {
    return Buffer.from(escaped.replaceAll("%", ""), "hex").toString();
  });
  return posix.normalize(path.replaceAll("\\", "/").replace(/^[a-z]:/i, "/$&"));
}

/** SARIF 2.1.0, sections 3.4 and 3.14.14. A base without a URI, or with no entry, is the root of the sources. */
function resolved(
  location: z.infer<typeof artifactLocation>,
  run: SarifRun,
  where: string,
): Pick<Reported, "file" | "within"> {
  const own = location.uri === undefined ? run.artifacts[location.index ?? -1]?.location : location;
  if (own?.uri === undefined) throw new InputError(`${where}: a location has neither a uri nor an artifact's index.`);
  const parts = [own.uri];
  const seen = new Set<string>();
  for (let base = own.uriBaseId; base !== undefined && !ABSOLUTE.test(itemAt(parts, 0)); ) {
    if (seen.has(base)) throw new InputError(`${where}: the base id ${base} is defined by itself.`);
    seen.add(base);
    const { uri, uriBaseId } = run.originalUriBaseIds[base] ?? {};
    if (uri) parts.unshift(uri);
    base = uriBaseId;
  }
  const paths = parts.map(pathOf);
  const top = itemAt(paths, 0);
  return { file: posix.join(...paths), within: paths.length > 1 && top.startsWith("/") ? top : undefined };
}

function findingsOf(run: SarifRun, where: string): Reported[] {
  for (const { executionSuccessful, toolExecutionNotifications, toolConfigurationNotifications } of run.invocations) {
    const error = [...toolExecutionNotifications, ...toolConfigurationNotifications].find(
      ({ level }) => level === "error",
    );
    if (error || executionSuccessful === false)
      throw new InputError(`${where}: the tool says that its run failed${error ? ` (${error.message?.text})` : ""}.`);
  }
  const { driver, extensions = [] } = run.tool;
  const rules = new Map([...extensions, driver].flatMap(({ rules = [] }) => rules.map((one) => [one.id, one])));
  const stands = ({ kind = "fail", baselineState, suppressions }: SarifRun["results"][number]): boolean =>
    ["fail", "open", "review"].includes(kind) &&
    baselineState !== "absent" &&
    !(suppressions?.length && suppressions.every(({ status = "accepted" }) => status === "accepted"));
  return run.results.filter(stands).flatMap((one) => {
    const owner = extensions[one.rule?.toolComponent?.index ?? -1] ?? driver;
    const id = one.ruleId ?? one.rule?.id;
    const rule = owner.rules?.[one.ruleIndex ?? one.rule?.index ?? -1] ?? rules.get(id ?? "");
    const tags = [one.properties, rule?.properties].flatMap((bag) => Object.values(bag ?? {}).flat());
    const taxa = (rule?.relationships ?? []).map(({ target }) => `${target.toolComponent?.name}-${target.id}`);
    const names = [id ?? rule?.id ?? "(no rule)", ...(rule?.name ? [rule.name] : []), ...tags, ...taxa];
    const finding: Reported = { file: null, lines: null, names, message: one.message?.text ?? "" };
    const places = (one.locations ?? []).flatMap(({ physicalLocation }) => physicalLocation ?? []);
    if (places.length === 0) return finding;
    return places.map(
      ({ artifactLocation, region }): Reported => ({
        ...finding,
        ...resolved(artifactLocation, run, where),
        lines: region?.startLine ? [region.startLine, Math.max(region.startLine, region.endLine ?? 0)] : null,
      }),
    );
  });
}

/** Throws an `InputError` for what is not SARIF, or is the record of a failed run. */
export function readSarif(value: unknown, where: string): Report {
  const { runs } = checked(sarif, value, () => `${where}: not SARIF 2.1.0`);
  const { version, semanticVersion } = itemAt(runs, 0).tool.driver;
  return {
    tool: distinct(runs.map(({ tool }) => tool.driver.name)).join(" + "),
    version: semanticVersion ?? version ?? null,
    findings: runs.flatMap((one) => findingsOf(one, where)),
  };
}
