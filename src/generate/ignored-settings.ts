type Settings = Record<string, unknown>;

/** Models whose vendors say that they accept sampling settings and ignore them. A gateway may put a prefix in front. */
const FIXED_SAMPLING = /(^|\/)(gemini-3\.([6-9]|5-flash-lite)|deepseek-reasoner)/i;
const SAMPLING = /^(temperature|top_?p|top_?k)$/i;

/** A request's settings without those that its model ignores, so that no record claims an effect for them. */
export function withoutIgnored(model: string, settings: Settings): Settings {
  if (!FIXED_SAMPLING.test(model)) return settings;
  const kept = Object.entries(settings).filter(([key]) => !SAMPLING.test(key));
  return Object.fromEntries(
    kept.map(([key, value]) => [key, key === "generationConfig" ? withoutIgnored(model, value as Settings) : value]),
  );
}
