import type { Ending } from "../../study/attempts.ts";
import type { ModelConfig, ProviderName } from "../../study/model-config.ts";

export interface Prompt {
  system?: string;
  prompt: string;
}

/** Where a call goes. It names the key's variable and never holds the key. */
export interface Endpoint {
  provider: ProviderName;
  base_url: string;
  api_key_env: string | null;
  /** Seconds. */
  timeout: number;
}

/** What came back for the last request. The SDKs drop parts of it: headers, the usage beside an error, a cause. */
export interface Received {
  status?: number;
  headers?: Headers;
  body?: string;
  /** Why the response did not arrive, or not whole. */
  error?: unknown;
}

export interface Connection {
  /** In the shape that the Anthropic and OpenAI clients share. Retries are ours, so that limits hold for them. */
  options: { apiKey: string; baseURL: string; timeout: number; maxRetries: 0; fetch: typeof fetch };
  received(): Received;
}

/** All that a call needs, as JSON. `settings` are fields of the vendor's request, sent as they stand. */
export interface ModelRequest extends Endpoint, Prompt {
  model: string;
  settings: Record<string, unknown>;
  /** The limit on the reply that `settings` holds in the vendor's words. */
  max_tokens?: number;
}

/** Null where the vendor does not say. `completion_tokens` includes the reasoning, for every vendor. */
export interface Usage {
  prompt_tokens: number | null;
  completion_tokens: number | null;
  total_tokens: number | null;
  reasoning_tokens: number | null;
}

export interface Completion {
  text: string;
  ending: Exclude<Ending, "unknown">;
  finish_reason: string;
  usage: Usage;
  /** The model that the vendor says answered. */
  model_version: string | null;
  raw: unknown;
}

/** A reply as its vendor describes it, before `checkEnding`. */
export interface Reply extends Completion {
  /** The text that the server gave as reasoning. */
  reasoning: string;
}

/** A fault of `transport` may pass by itself. The others hold for all calls to the provider, to the model, or for one. */
export interface Failure {
  failure: "transport" | "provider" | "model" | "request";
  message: string;
  status?: number;
  /** Seconds. */
  retry_after?: number;
  /** Present if the vendor may have billed the call. Its counts are null where they are not known. */
  usage?: Usage;
}

export type CallResult = Completion | Failure;

export interface EndedBatch {
  state: string;
  /** By request id. Requests that never ran may be absent. */
  replies: Map<string, Reply | Failure>;
}

export interface Batches {
  /** Sends a batch of requests by id. `beforeCreating` gets what is needed to find it again, before it exists. */
  submit(
    endpoint: Endpoint,
    requests: Map<string, ModelRequest>,
    beforeCreating: (trace: string) => void,
  ): Promise<string>;
  /** The ids of the batches, created since `since` (in ms), that could be the one with this trace. */
  find(endpoint: Endpoint, trace: string, since: number): Promise<string[]>;
  /** Undefined while the batch runs. */
  collect(endpoint: Endpoint, id: string): Promise<EndedBatch | undefined>;
}

export interface Provider {
  /** The vendor's address, and the variables that its own tools read. */
  defaults?: { base_url: string; url_env: string; api_key_env: string };
  settings(model: ModelConfig): Record<string, unknown>;
  /** Throws what its SDK throws. */
  complete(request: ModelRequest, connection: Connection): Promise<Reply | Failure>;
  /** The counts in a response's body, which may be an error's. */
  usageIn(body: object): Usage;
  batches?: Batches;
}

/** No prompt is empty, so a server that gives it 0 or -1 tokens does not count. */
export function usageOf(prompt?: number | null, completion?: number | null, reasoning?: number | null): Usage {
  const input = prompt && prompt > 0 ? prompt : null;
  const output = completion != null && completion >= (input ? 0 : 1) ? completion : null;
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input === null || output === null ? null : input + output,
    reasoning_tokens: reasoning ?? null,
  };
}

/** Only an explicit normal finish makes a reply complete. One with no reason at all was broken off on its way. */
export function replyOf(reply: Omit<Reply, "ending">, complete: RegExp, refused: RegExp): Reply | Failure {
  const reason = reply.finish_reason;
  if (!reason || /^((network_)?error|abort(ed)?|insufficient_system_resource)$/i.test(reason)) {
    const message = `the reply ended with ${reason ? `"${reason}"` : "no finish reason"}`;
    return { failure: "transport", message, usage: reply.usage };
  }
  return { ...reply, ending: complete.test(reason) ? "complete" : refused.test(reason) ? "refused" : "cut" };
}

/** A server that leaves a field out will do so again, and each try may be billed. */
export function lacking(field: string, raw: unknown, usage: Usage): Failure {
  return { failure: "model", message: `its reply has no ${field}: ${JSON.stringify(raw)}`, usage };
}
