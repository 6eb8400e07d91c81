import type OpenAI from "openai";
import { connect } from "./connection.ts";
import { readError, type VendorError } from "./faults.ts";
import {
  type Connection,
  type Endpoint,
  type Failure,
  lacking,
  type ModelRequest,
  type Provider,
  type Reply,
  replyOf,
  type Usage,
  usageOf,
} from "./provider.ts";

const CHAT = "/v1/chat/completions";

async function client(endpoint: Endpoint, { options }: Connection = connect(endpoint)): Promise<OpenAI> {
  // The user's OpenAI account is no business of another server.
  const account = endpoint.provider === "openai" ? {} : { organization: null, project: null, adminAPIKey: null };
  return new (await import("openai")).default({ ...options, ...account });
}

function bodyOf({ model, system, prompt, settings }: ModelRequest): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const user = { role: "user", content: prompt } as const;
  return { model, messages: system ? [{ role: "system", content: system }, user] : [user], ...settings };
}

interface Part {
  type: string;
  text?: string;
}

/** With the fields that compatible servers add. */
interface Choice {
  message?: {
    content?: string | Part[] | null;
    refusal?: string | null;
    reasoning?: string | null;
    reasoning_content?: string | null;
    reasoning_details?: Part[] | null;
  };
  finish_reason?: string | null;
  /** OpenRouter's: the word of the server behind it. */
  native_finish_reason?: string | null;
  error?: VendorError | null;
}

function usageIn({ usage }: Partial<OpenAI.ChatCompletion>): Usage {
  const { prompt_tokens, completion_tokens, total_tokens, completion_tokens_details } = usage ?? {};
  const reasoning = completion_tokens_details?.reasoning_tokens;
  const rest = total_tokens && prompt_tokens ? total_tokens - prompt_tokens : undefined;
  if (!rest || (completion_tokens && rest <= completion_tokens))
    return usageOf(prompt_tokens, completion_tokens, reasoning);
  // Some compatible servers count the reasoning in the total and not in the completion.
  return usageOf(prompt_tokens, rest, reasoning ?? (completion_tokens ? rest - completion_tokens : null));
}

function textsOf(message: NonNullable<Choice["message"]>): Pick<Reply, "text" | "reasoning"> {
  const parts = Array.isArray(message.content) ? message.content : [{ type: "text", text: message.content ?? "" }];
  const isThought = ({ type }: Part): boolean => /thinking|reasoning/.test(type);
  const joined = (some: Part[]): string => some.map(({ text }) => text).join("");
  const thoughts = parts.filter(isThought).map((part) => JSON.stringify(part));
  return {
    text: message.refusal || joined(parts.filter((part) => !isThought(part))),
    reasoning: [
      message.reasoning,
      message.reasoning_content,
      joined(message.reasoning_details ?? []),
      ...thoughts,
    ].join(""),
  };
}

function finishOf({ message, finish_reason, native_finish_reason }: Choice): string {
  if (message?.refusal) return "refusal";
  if (native_finish_reason && /^(length|max_(output_)?tokens)$/i.test(native_finish_reason))
    return native_finish_reason;
  return finish_reason ?? "";
}

function read(raw: OpenAI.ChatCompletion): Reply | Failure {
  const usage = usageIn(raw);
  const choice: Choice | undefined = raw.choices?.[0];
  if (choice?.error) return readError(choice.error, usage);
  if (raw.choices?.length === 0) return { failure: "transport", message: "the reply has no choices", usage };
  if (!choice?.message) return lacking("message", raw, usage);
  if (choice.finish_reason === undefined) return lacking("finish_reason", raw, usage);
  const reply = {
    ...textsOf(choice.message),
    finish_reason: finishOf(choice),
    usage,
    model_version: raw.model ?? null,
    raw,
  };
  return replyOf(reply, /^(stop|eos|eos_token|end_turn|stop_sequence)$/i, /^(refusal|content_filter)$/i);
}

async function complete(request: ModelRequest, connection: Connection): Promise<Reply | Failure> {
  const { chat } = await client(request, connection);
  const response = await chat.completions.create(bodyOf(request)).asResponse();
  return read((await response.json()) as OpenAI.ChatCompletion);
}

/** One line of a batch's results or errors. */
interface Result {
  custom_id: string;
  error?: VendorError | null;
  response?: { status_code: number; body?: OpenAI.ChatCompletion & { error?: VendorError } } | null;
}

function readResult({ error, response }: Result): Reply | Failure {
  const fault = error ?? response?.body?.error;
  if (!fault && response?.status_code === 200 && response.body) return read(response.body);
  return readError(fault ?? "no reply", usageIn(response?.body ?? {}), response?.status_code);
}

export const compatible: Provider = {
  settings: ({ max_tokens, temperature, reasoning_effort }) => ({ max_tokens, temperature, reasoning_effort }),
  complete,
  usageIn,
};

export const openai: Provider = {
  defaults: { base_url: "https://api.openai.com/v1", url_env: "OPENAI_BASE_URL", api_key_env: "OPENAI_API_KEY" },
  settings: ({ max_tokens, temperature, reasoning_effort }) => ({
    max_completion_tokens: max_tokens,
    temperature,
    reasoning_effort,
  }),
  complete,
  usageIn,
  batches: {
    async submit(endpoint, requests, beforeCreating) {
      const { files, batches } = await client(endpoint);
      const lines = [...requests].map(
        ([custom_id, request]) =>
          `${JSON.stringify({ custom_id, method: "POST", url: CHAT, body: bodyOf(request) })}\n`,
      );
      const file = await files.create({ file: new File(lines, "requests.jsonl"), purpose: "batch" });
      beforeCreating(file.id);
      return (await batches.create({ input_file_id: file.id, endpoint: CHAT, completion_window: "24h" })).id;
    },
    async find(endpoint, fileId, since) {
      for await (const batch of (await client(endpoint)).batches.list({ limit: 100 })) {
        if (batch.input_file_id === fileId) return [batch.id];
        if (batch.created_at * 1000 < since) break;
      }
      return [];
    },
    async collect(endpoint, id) {
      const { files, batches } = await client(endpoint);
      const batch = await batches.retrieve(id);
      if (!["completed", "expired", "cancelled", "failed"].includes(batch.status)) return undefined;
      const replies = new Map<string, Reply | Failure>();
      for (const file of [batch.output_file_id, batch.error_file_id]) {
        for (const line of file ? (await (await files.content(file)).text()).split("\n").filter(Boolean) : []) {
          const result: Result = JSON.parse(line);
          replies.set(result.custom_id, readResult(result));
        }
      }
      const [error] = batch.errors?.data ?? [];
      return { state: error ? `${batch.status}: ${error.message} [${error.code}]` : batch.status, replies };
    },
  },
};
