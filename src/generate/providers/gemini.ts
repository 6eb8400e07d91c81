import type { GenerateContentResponse } from "@google/genai";
import { type Provider, replyOf, type Usage, usageOf } from "./provider.ts";

/** Gemini bills thoughts as output but counts them apart, and leaves out a count of zero. */
function usageIn({ usageMetadata }: Partial<GenerateContentResponse>): Usage {
  if (!usageMetadata) return usageOf();
  const { promptTokenCount, candidatesTokenCount = 0, thoughtsTokenCount } = usageMetadata;
  const output = thoughtsTokenCount ? candidatesTokenCount + thoughtsTokenCount : candidatesTokenCount;
  return usageOf(promptTokenCount, output, thoughtsTokenCount);
}

export const gemini: Provider = {
  defaults: {
    base_url: "https://generativelanguage.googleapis.com",
    url_env: "GOOGLE_GEMINI_BASE_URL",
    api_key_env: "GEMINI_API_KEY",
  },
  settings: ({ max_tokens, temperature, thinking, reasoning_effort }) => ({
    generationConfig: {
      maxOutputTokens: max_tokens,
      temperature,
      thinkingConfig:
        thinking === undefined && !reasoning_effort
          ? undefined
          : { thinkingBudget: thinking === "adaptive" ? -1 : thinking, thinkingLevel: reasoning_effort?.toUpperCase() },
    },
  }),
  usageIn,
  async complete(request, { options }) {
    const { GoogleGenAI } = await import("@google/genai");
    const { apiKey, baseURL, fetch, timeout } = options;
    // The SDK drops the `config` fields that it does not know. `extraBody` goes out as it stands.
    const httpOptions = { baseUrl: baseURL, fetch, timeout, extraBody: request.settings };
    const { sdkHttpResponse: _, ...raw } = await new GoogleGenAI({
      apiKey,
      vertexai: false,
      httpOptions,
    }).models.generateContent({
      model: request.model,
      contents: request.prompt,
      config: { systemInstruction: request.system || undefined },
    });
    const candidate = raw.candidates?.[0];
    const blocked = raw.promptFeedback?.blockReason;
    const parts = candidate?.content?.parts ?? [];
    const reply = {
      text: parts.map(({ text, thought }) => (thought ? "" : text)).join(""),
      reasoning: parts.map(({ text, thought }) => (thought ? text : "")).join(""),
      finish_reason: blocked ? `BLOCKED_${blocked}` : (candidate?.finishReason ?? ""),
      usage: usageIn(raw),
      model_version: raw.modelVersion ?? null,
      raw,
    };
    return replyOf(reply, /^STOP$/, /^BLOCK|SAFETY|RECITATION|PROHIBITED|SPII/);
  },
};
