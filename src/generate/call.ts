import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { waitAskedIn } from "../base/http.ts";
import { oneByOne, type Service } from "../jobs/service.ts";
import type { Config } from "../study/config.ts";
import type { ModelConfig, ProviderName } from "../study/model-config.ts";
import { anthropic } from "./providers/anthropic.ts";
import { checkEnding, checkPrompt } from "./providers/check-reply.ts";
import { connect, shown } from "./providers/connection.ts";
import { failureOf, readError, type VendorError } from "./providers/faults.ts";
import { gemini } from "./providers/gemini.ts";
import { compatible, openai } from "./providers/openai.ts";
import type { CallResult, Connection, Endpoint, Failure, ModelRequest, Provider, Reply } from "./providers/provider.ts";

export const PROVIDERS: Record<ProviderName, Provider> = { anthropic, openai, gemini, "openai-compatible": compatible };

/** The part of a request that is the job's choice. */
const callInput = z.object({
  model: z.string(),
  settings: z.record(z.string(), z.unknown()),
  max_tokens: z.number().optional(),
  system: z.string().optional(),
  prompt: z.string(),
  timeout: z.number(),
});
export type CallInput = z.infer<typeof callInput>;

/** Calls one server with one key, whatever a job names. */
export function callService({ provider, base_url, api_key_env }: Endpoint): Service<CallInput, CallResult> {
  const server = { provider, base_url, api_key_env };
  return {
    need: callNeed(server),
    pool: "calls",
    input: callInput,
    run: oneByOne((input) => callModel({ ...input, ...server })),
  };
}

/** One attempt at one request. It touches no study, and takes nothing but the key from the environment. */
async function callModel(request: ModelRequest): Promise<CallResult> {
  const ended = checkEnding(await replyTo(request), request.max_tokens);
  const result = "failure" in ended ? ended : checkPrompt(ended, request);
  return "failure" in result ? { ...result, message: shown(result.message, request) } : result;
}

/** An error in the response's body outranks what the SDK made of it, whatever the status. */
async function replyTo(request: ModelRequest): Promise<Reply | Failure> {
  const provider = PROVIDERS[request.provider];
  let connection: Connection | undefined;
  let reply: Reply | Failure;
  try {
    connection = connect(request);
    reply = await provider.complete(request, connection);
  } catch (error) {
    reply = failureOf(error, connection?.received());
  }
  const { status, headers, body } = connection?.received() ?? {};
  const json = objectIn(body);
  // vLLM and Mistral send an error as the whole body.
  const error = json.object === "error" ? json : json.error;
  // Some servers put a blank error beside every good reply.
  const isBlank = typeof error === "object" && !error?.message && !error?.code && !("failure" in reply);
  if (error && !isBlank) reply = readError(error, provider.usageIn(json), status);
  return "failure" in reply ? { ...reply, retry_after: waitAskedIn(headers) ?? reply.retry_after } : reply;
}

function objectIn(body = ""): VendorError & { object?: string; error?: VendorError | string | null } {
  try {
    // Gemini's compatible endpoint wraps an error in a list.
    const [json] = [JSON.parse(body)].flat();
    return json ?? {};
  } catch {
    return {};
  }
}

/** Calls with equal needs go to one server with one key. */
export function callNeed({ provider, base_url, api_key_env }: Omit<Endpoint, "timeout">): string {
  return `${provider} at ${base_url}${api_key_env ? ` with ${api_key_env}` : ""}`;
}

export function endpointOf({ provider, base_url, api_key_env }: ModelConfig, { limits }: Config): Endpoint {
  const { defaults } = PROVIDERS[provider];
  const address = base_url ?? (defaults && (process.env[defaults.url_env] || defaults.base_url));
  if (address === undefined) throw new InputError(`study.yaml: a model of ${provider} needs a base_url. Add one.`);
  if (/[@?]/.test(address))
    throw new InputError(`${defaults?.url_env}: an address is stored, so it may hold no password or query.`);
  return {
    provider,
    base_url: address.replace(/\/+$/, ""),
    api_key_env: api_key_env ?? defaults?.api_key_env ?? null,
    timeout: limits[provider]?.timeout ?? 3600,
  };
}

/** The settings in the vendor's words, in one order however `study.yaml` has them. */
export function settingsOf(model: ModelConfig): Record<string, unknown> {
  return merged(PROVIDERS[model.provider].settings(model), model.extra ?? {}, model.label);
}

function merged(own: Record<string, unknown>, extra: Record<string, unknown>, label: string): Record<string, unknown> {
  const isMap = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;
  const entries = Object.keys({ ...own, ...extra })
    .sort()
    .map((key): [string, unknown] => {
      const values = [own[key], extra[key]].filter((value) => value !== undefined);
      const [first, second] = values;
      if (isMap(first) && (second === undefined || isMap(second))) return [key, merged(first, second ?? {}, label)];
      if (second === undefined) return [key, first];
      throw new InputError(`study.yaml: ${label} sets "${key}" both in extra and by a key of its own. Remove one.`);
    });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
