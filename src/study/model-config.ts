import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { PACKAGE_ROOT } from "../base/files.ts";
import { keyword, typedName } from "./names.ts";

const PROVIDER_NAMES = ["anthropic", "openai", "gemini", "openai-compatible"] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

const PRESETS: Record<string, object> = JSON.parse(readFileSync(join(PACKAGE_ROOT, "assets", "presets.json"), "utf8"));

/** The fields of a request that the record of the prompt and the spending cap rely on. */
const OWN_FIELDS = /^(model|messages|contents|system|systemInstruction|stream|n|candidateCount|max\w*tokens)$/i;

/** Scripts and careful typists put quotes around numbers. */
export function numeric<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess(
    (value) => (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value),
    schema,
  );
}

const address = z
  .url({ protocol: /^https?$/, error: 'write an address such as "http://127.0.0.1:11434/v1"' })
  .refine((url) => !/[@?]/.test(url), "an address is stored, so it may hold no password or query. Use api_key_env");

const settings = z
  .strictObject({
    preset: z
      .enum(Object.keys(PRESETS), {
        error: ({ input }) =>
          `no preset ${JSON.stringify(input)}. Give label, provider and model, or choose from ${Object.keys(PRESETS).join(", ")}`,
      })
      .optional(),
    label: typedName,
    provider: keyword(z.enum(PROVIDER_NAMES, `name a preset, or one of the providers ${PROVIDER_NAMES.join(", ")}`)),
    model: z.string().trim().min(1),
    base_url: address.optional(),
    /** The address under which this server's replies are on record, once it has moved. */
    moved_from: address.optional(),
    api_key_env: z
      .string()
      .regex(/^[A-Z_][A-Z\d_]*$/, "give the name of an environment variable in capitals, never the key itself")
      .optional(),
    system: z.string().optional(),
    system_suffix: z.string().optional(),
    temperature: numeric(z.number().min(0).max(2)).optional(),
    max_tokens: numeric(z.int().positive()).optional(),
    reasoning_effort: z.string().toLowerCase().optional(),
    thinking: z
      .union([z.literal("adaptive"), numeric(z.int().nonnegative())], 'write "adaptive" or a number of tokens')
      .optional(),
    extra: z.record(z.string(), z.json()).optional(),
  })
  .superRefine(({ provider, base_url, max_tokens, thinking, extra = {} }, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    if (provider === "openai-compatible" && !base_url) refuse("base_url", "a compatible server needs its address");
    if (provider === "anthropic" && !max_tokens) refuse("max_tokens", "Anthropic needs this limit");
    if (provider.startsWith("openai") && thinking !== undefined)
      refuse("thinking", "this provider has no such setting. Use reasoning_effort or extra");
    const taken = Object.keys({ ...extra, ...(extra.generationConfig as object) }).find((key) => OWN_FIELDS.test(key));
    if (taken) refuse("extra", `"${taken}" cannot be set here. Use the model's own keys`);
  });

/** A preset's name alone, or settings. Settings beside `preset` replace its own, and `default` unsets one. */
export const modelConfig = z.preprocess((entry) => {
  const own = (typeof entry === "string" ? { preset: entry } : entry) as Record<string, unknown> | null;
  const name = own?.preset ?? (own?.provider || own?.model ? undefined : own?.label);
  if (typeof name !== "string") return own;
  const preset = name.trim().toLowerCase();
  const merged = Object.entries({ label: preset, ...PRESETS[preset], ...own, preset });
  return Object.fromEntries(merged.filter(([key, value]) => key === "label" || value !== "default"));
}, settings);
export type ModelConfig = z.infer<typeof modelConfig>;

/** US dollars per million tokens. */
const price = z.strictObject({ input: numeric(z.number().nonnegative()), output: numeric(z.number().nonnegative()) });
export type Price = z.infer<typeof price>;

const limits = z.strictObject({
  concurrency: numeric(z.int().positive()).optional(),
  requests_per_minute: numeric(z.number().positive()).optional(),
  retries: numeric(z.int().nonnegative()).optional(),
  timeout: numeric(z.number().positive().max(86_400)).optional(),
});

/** The keys of `study.yaml` that govern calls to any model. */
export const callKeys = {
  limits: z.partialRecord(z.enum(PROVIDER_NAMES), limits).default({}),
  prices: z.record(z.string(), price).default({}),
  max_cost_usd: numeric(z.number().nonnegative()).optional(),
};
