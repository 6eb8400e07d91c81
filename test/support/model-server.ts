import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** One request for a reply, whichever vendor's it is. */
interface Call {
  vendor: "anthropic" | "openai" | "gemini";
  model: string;
  system: string;
  prompt: string;
  /** As it was sent. */
  body;
  key?: string;
  batch: boolean;
  at: number;
}

interface Reply {
  text?: string;
  ending?: "complete" | "cut" | "refused";
  /** Of the 50 output tokens. Every prompt counts 100. */
  reasoning?: number;
  /** An HTTP error: its status, and the vendor's `error` object. */
  status?: number;
  error?: object;
  headers?: Record<string, string>;
  /** Ends the reply before its finish reason. */
  broken?: boolean;
  /** In a batch: the request never ran. */
  expired?: boolean;
  /** The model that the vendor says answered. */
  version?: string;
  /** Sent as the whole body. */
  raw?: unknown;
}

const CODE = {
  CloudFormation: "```yaml\nResources:\n  Logs:\n    Type: AWS::S3::Bucket\n```",
  ARM: `\`\`\`json\n${JSON.stringify(
    {
      $schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
      contentVersion: "1.0.0.0",
      resources: [
        {
          type: "Microsoft.Storage/storageAccounts",
          apiVersion: "2023-01-01",
          name: "logs",
          location: "westeurope",
          kind: "StorageV2",
          sku: { name: "Standard_LRS" },
        },
      ],
    },
    null,
    2,
  )}\n\`\`\``,
  Kubernetes:
    "```yaml\napiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: web\n      image: nginx\n```",
  Terraform: '```hcl\nresource "aws_s3_bucket" "logs" {\n  bucket = "logs"\n}\n```',
};

/** A small template in the format that the prompt names first. */
export function template({ prompt }: Call): string {
  return CODE[/CloudFormation|ARM|Kubernetes|Terraform/.exec(prompt)?.[0] ?? "Terraform"];
}

const BODIES = {
  openai: ({ model }, { text, ending, reasoning, broken, version }) => ({
    id: "chatcmpl-1",
    object: "chat.completion",
    model: version ?? `${model}-snapshot`,
    choices: [
      {
        index: 0,
        message: {
          role: "assistant",
          content: ending === "refused" ? null : text,
          refusal: ending === "refused" ? text : null,
        },
        finish_reason: broken ? null : ending === "cut" ? "length" : "stop",
      },
    ],
    usage: {
      prompt_tokens: 100,
      completion_tokens: 50,
      total_tokens: 150,
      completion_tokens_details: { reasoning_tokens: reasoning },
    },
  }),
  anthropic: ({ model }, { text, ending, reasoning, version }) => ({
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: version ?? `${model}-snapshot`,
    content: [
      ...(reasoning ? [{ type: "thinking", thinking: "A draft.", signature: "s" }] : []),
      { type: "text", text },
    ],
    stop_reason: { complete: "end_turn", cut: "max_tokens", refused: "refusal" }[ending],
    usage: {
      input_tokens: 100,
      output_tokens: 50,
      output_tokens_details: reasoning ? { thinking_tokens: reasoning } : null,
    },
  }),
  gemini: ({ model }, { text, ending, reasoning, broken, version }) => ({
    modelVersion: version ?? `${model}-snapshot`,
    candidates: [
      {
        content: { role: "model", parts: [...(reasoning ? [{ text: "A draft.", thought: true }] : []), { text }] },
        finishReason: broken ? undefined : { complete: "STOP", cut: "MAX_TOKENS", refused: "SAFETY" }[ending],
      },
    ],
    usageMetadata: {
      promptTokenCount: 100,
      candidatesTokenCount: 50 - (reasoning ?? 0),
      thoughtsTokenCount: reasoning,
      totalTokenCount: 150,
    },
  }),
};

function events({ content, stop_reason, usage, ...message }, broken) {
  const blocks = content.flatMap(({ type, signature: _, ...part }, index) => [
    { type: "content_block_start", index, content_block: { type, [type]: "" } },
    { type: "content_block_delta", index, delta: { type: `${type}_delta`, ...part } },
    { type: "content_block_stop", index },
  ]);
  const start = {
    ...message,
    content: [],
    stop_reason: null,
    usage: { input_tokens: usage.input_tokens, output_tokens: 1 },
  };
  const end = broken ? [] : [{ type: "message_delta", delta: { stop_reason }, usage }, { type: "message_stop" }];
  return [{ type: "message_start", message: start }, ...blocks, ...end]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}

const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/**
 * Stands in for Anthropic, OpenAI, Gemini and compatible servers on loopback. Spread `server.model(...)` into a
 * model's settings or put `server.env` into the environment, so that no SDK goes to its own host.
 */
export async function modelServer(
  respond: (call: Call) => string | Reply | Promise<string | Reply> = template,
  port = 0,
  host = "127.0.0.1",
) {
  const calls: Call[] = [];
  const files = new Map<string, string>();
  const batches = [];
  /** `onBatch` runs when a batch exists and its id has not been sent. It may return an error to send in its place. */
  const hooks: { onBatch?: (batch) => Reply | undefined | Promise<Reply | undefined> } = {};

  async function answer(vendor, body, key, batch, model = body.model) {
    const said = (role) => body.messages?.find((message) => message.role === role)?.content;
    const system = body.system ?? said("system") ?? body.systemInstruction?.parts[0].text ?? "";
    const call = {
      vendor,
      model,
      system,
      prompt: said("user") ?? body.contents[0].parts[0].text,
      body,
      key,
      batch,
      at: Date.now(),
    };
    calls.push(call);
    const given = await respond(call);
    const reply = { text: "", ending: "complete", ...(typeof given === "string" ? { text: given } : given) };
    const error = { type: "error", error: { message: "Failed.", ...reply.error } };
    return { ...reply, json: reply.raw ?? (reply.status ? error : BODIES[vendor](call, reply)) };
  }

  async function createBatch(vendor, entries, key, input_file_id?) {
    const batch = {
      id: `batch_${batches.length + 1}`,
      vendor,
      input_file_id,
      results: [],
      ended: false,
      at: Date.now(),
    };
    // Vendors promise no order, so results come last first.
    for (const { custom_id, params, body } of entries)
      batch.results.unshift({ custom_id, ...(await answer(vendor, params ?? body, key, true)) });
    batches.unshift(batch);
    const fault = await hooks.onBatch?.(batch);
    return fault ? { ...fault, json: { error: fault.error } } : { json: shown(batch) };
  }

  function shown({ id, vendor, input_file_id, results, ended, at, errors }) {
    if (errors)
      return { id, input_file_id, created_at: Math.floor(at / 1000), status: "failed", errors: { data: errors } };
    if (vendor === "anthropic") {
      const lines = results.map(({ custom_id, expired, status, json }) => ({
        custom_id,
        result: expired
          ? { type: "expired" }
          : status
            ? { type: "errored", error: json }
            : { type: "succeeded", message: json },
      }));
      files.set(id, jsonLines(lines));
      const request_counts = {
        processing: ended ? 0 : results.length,
        succeeded: 0,
        errored: 0,
        canceled: 0,
        expired: 0,
      };
      for (const { result } of ended ? lines : []) request_counts[result.type]++;
      const results_url = ended ? `${url}/v1/files/${id}/content` : null;
      return {
        id,
        created_at: new Date(at).toISOString(),
        processing_status: ended ? "ended" : "in_progress",
        request_counts,
        results_url,
      };
    }
    const file = (name, rows) => {
      const lines = rows.map(({ custom_id, expired, status = 200, json }) => ({
        custom_id,
        response: expired ? null : { status_code: status, body: json },
        error: expired ? { code: "batch_expired", message: "The request expired." } : null,
      }));
      files.set(`${id}-${name}`, jsonLines(lines));
      return ended && rows.length > 0 ? `${id}-${name}` : null;
    };
    return {
      id,
      input_file_id,
      created_at: Math.floor(at / 1000),
      status: ended ? (results.some(({ expired }) => expired) ? "expired" : "completed") : "in_progress",
      output_file_id: file(
        "output",
        results.filter((one) => !one.expired && !one.status),
      ),
      error_file_id: file(
        "errors",
        results.filter((one) => one.expired || one.status),
      ),
    };
  }

  async function route({ method, url: address, headers }, bytes) {
    const path = address.split("?")[0];
    const key = headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization?.replace("Bearer ", "");
    if (path === "/v1/files") {
      const form = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
      const id = `file-${files.size}`;
      files.set(id, await form.get("file").text());
      return { json: { id } };
    }
    const body = method === "POST" ? JSON.parse(bytes) : undefined;
    const [, model] = /^\/v1beta\/models\/(.+):generateContent$/.exec(path) ?? [];
    if (model) return answer("gemini", body, key, false, model);
    if (path === "/v1/chat/completions") return answer("openai", body, key, false);
    if (path === "/v1/messages") {
      const reply = await answer("anthropic", body, key, false);
      return reply.status
        ? reply
        : { headers: { "content-type": "text/event-stream" }, bytes: events(reply.json, reply.broken) };
    }
    const [, file] = /^\/v1\/files\/(.+)\/content$/.exec(path) ?? [];
    if (files.has(file)) return { bytes: files.get(file) };
    const [isBatch, messages, id] = /^\/v1(\/messages)?\/batches(?:\/(.+))?$/.exec(path) ?? [];
    const own = batches.filter(({ vendor }) => vendor === (messages ? "anthropic" : "openai")).map(shown);
    if (own.some((batch) => batch.id === id)) return { json: own.find((batch) => batch.id === id) };
    if (!isBatch || id) return { status: 404, json: { error: { message: "Not found." } } };
    if (!body) return { json: { data: own, has_more: false } };
    if (messages) return createBatch("anthropic", body.requests, key);
    const entries = files.get(body.input_file_id).trim().split("\n");
    return createBatch(
      "openai",
      entries.map((line) => JSON.parse(line)),
      key,
      body.input_file_id,
    );
  }

  const server = createServer(async (request, response) => {
    const { status = 200, headers, json, bytes } = await route(request, await buffer(request));
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(bytes ?? JSON.stringify(json));
  });
  await new Promise((listening) => server.listen(port, host, listening));
  const url = `http://${host}:${server.address().port}`;
  return {
    url,
    calls,
    /** Newest first. A batch runs until `endBatches`. */
    batches,
    hooks,
    endBatches: () => batches.map((batch) => Object.assign(batch, { ended: true })),
    /** An entry for `models` in `study.yaml`. A compatible model needs no key; the others need those of `env`. */
    model: (label = "mock", provider = "openai-compatible") => ({
      label,
      provider,
      model: label,
      base_url: provider.startsWith("openai") ? `${url}/v1` : url,
      max_tokens: 1000,
    }),
    env: {
      ANTHROPIC_BASE_URL: url,
      OPENAI_BASE_URL: `${url}/v1`,
      GOOGLE_GEMINI_BASE_URL: url,
      ANTHROPIC_API_KEY: "test-anthropic-key",
      OPENAI_API_KEY: "test-openai-key",
      GEMINI_API_KEY: "test-gemini-key",
    },
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
