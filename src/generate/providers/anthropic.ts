import type Anthropic from "@anthropic-ai/sdk";
import { sum } from "../../stats/descriptive.ts";
import { connect } from "./connection.ts";
import { readError, type VendorError } from "./faults.ts";
import {
  type Connection,
  type Failure,
  lacking,
  type ModelRequest,
  type Provider,
  type Reply,
  replyOf,
  type Usage,
  usageOf,
} from "./provider.ts";

async function client({ options }: Connection): Promise<Anthropic> {
  return new (await import("@anthropic-ai/sdk")).default({ ...options, authToken: null });
}

function bodyOf({ model, system, prompt, settings }: ModelRequest): Anthropic.MessageCreateParamsNonStreaming {
  const messages = [{ role: "user", content: prompt }];
  return { model, system: system || undefined, messages, ...settings } as Anthropic.MessageCreateParamsNonStreaming;
}

function usageIn({ usage }: Partial<Anthropic.Message>): Usage {
  const inputs = [usage?.input_tokens, usage?.cache_creation_input_tokens, usage?.cache_read_input_tokens];
  const input = sum(inputs.filter((count) => typeof count === "number"));
  return usageOf(input, usage?.output_tokens, usage?.output_tokens_details?.thinking_tokens);
}

function read(raw: Anthropic.Message): Reply | Failure {
  const usage = usageIn(raw);
  if (raw.stop_reason === undefined) return lacking("stop_reason", raw, usage);
  const reply = {
    text: raw.content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    reasoning: raw.content.map((block) => (block.type === "thinking" ? block.thinking : "")).join(""),
    finish_reason: raw.stop_reason ?? "",
    usage,
    model_version: raw.model ?? null,
    raw,
  };
  return replyOf(reply, /^(end_turn|stop_sequence)$/, /^refusal$/);
}

/** Anthropic asks that long answers be streamed. A gateway may answer with the whole message all the same. */
async function complete(request: ModelRequest, connection: Connection): Promise<Reply | Failure> {
  const { Stream } = await import("@anthropic-ai/sdk/core/streaming");
  const { MessageStream } = await import("@anthropic-ai/sdk/lib/MessageStream");
  const { messages } = await client(connection);
  const body = await (await messages.create({ ...bodyOf(request), stream: true }).asResponse()).text();
  if (body.trimStart().startsWith("{")) return read(JSON.parse(body));
  const events = Stream.fromSSEResponse(new Response(body), new AbortController());
  const stream = MessageStream.fromReadableStream(events.toReadableStream());
  try {
    return read(await stream.finalMessage());
  } catch (thrown) {
    const error = (thrown as { error?: { error?: VendorError } }).error?.error;
    if (!error) throw thrown;
    const outcome = readError(error, usageIn(stream.currentMessage ?? {}));
    // A stream counts its output at the end, so what an error cut short has an unknown cost.
    return body.includes("content_block_start") ? { ...outcome, usage: usageOf() } : outcome;
  }
}

export const anthropic: Provider = {
  defaults: { base_url: "https://api.anthropic.com", url_env: "ANTHROPIC_BASE_URL", api_key_env: "ANTHROPIC_API_KEY" },
  settings: ({ max_tokens, temperature, thinking, reasoning_effort }) => ({
    max_tokens,
    temperature,
    thinking:
      typeof thinking === "number" && thinking > 0
        ? { type: "enabled", budget_tokens: thinking }
        : thinking === undefined
          ? undefined
          : { type: thinking || "disabled" },
    output_config: reasoning_effort && { effort: reasoning_effort },
  }),
  complete,
  usageIn,
  batches: {
    async submit(endpoint, requests, beforeCreating) {
      const { batches } = (await client(connect(endpoint))).messages;
      // A batch carries no name of ours. Its size narrows the search, and the ids of its results settle it.
      beforeCreating(String(requests.size));
      const entries = [...requests].map(([custom_id, request]) => ({ custom_id, params: bodyOf(request) }));
      return (await batches.create({ requests: entries })).id;
    },
    async find(endpoint, size, since) {
      const ids: string[] = [];
      for await (const batch of (await client(connect(endpoint))).messages.batches.list({ limit: 100 })) {
        if (Date.parse(batch.created_at) < since) break;
        const total = sum(Object.values(batch.request_counts));
        if (total === Number(size)) ids.push(batch.id);
      }
      return ids;
    },
    async collect(endpoint, id) {
      const { batches } = (await client(connect(endpoint))).messages;
      if ((await batches.retrieve(id)).processing_status !== "ended") return undefined;
      const replies = new Map<string, Reply | Failure>();
      for await (const { custom_id, result } of await batches.results(id)) {
        if (result.type === "succeeded") replies.set(custom_id, read(result.message));
        else replies.set(custom_id, readError(result.type === "errored" ? result.error.error : result.type, usageOf()));
      }
      return { state: "ended", replies };
    },
  },
};
