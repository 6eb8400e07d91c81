import { InputError } from "../../base/errors.ts";
import { causesOf, waitAskedIn } from "../../base/http.ts";
import { type Failure, type Received, type Reply, type Usage, usageOf } from "./provider.ts";

/** The `error` of a response's body, which all vendors shape much alike. */
export interface VendorError {
  message?: string;
  code?: string | number | null;
  type?: string;
  status?: string | number;
  metadata?: { error_type?: string; flagged_input?: string; reasons?: string[]; raw?: unknown };
}

/** Vendors answer a spent quota with 400, 403 or 429, so the status alone cannot tell it from a rate limit. */
const OF_THE_ACCOUNT =
  /insufficient_quota|billing_hard_limit|credit.balance|credits are depleted|API usage limits|spend(ing)?[ _](limit|cap)|key limit exceeded|API_KEY_INVALID|API key (not valid|expired|was reported)|invalid_api_key|authentication_error|unsupported_country|SERVICE_DISABLED/i;
const OF_THE_MODEL = /model_not_found|not have access to (the )?model|PerDay|per-day/;
/** OpenAI answers 429 to a request that is larger than a whole minute's allowance. Waiting does not help it. */
const OF_THE_REQUEST = /Request too large|context_length_exceeded/;
const FILTERED = /^(content_filter|invalid_prompt|content_policy_violation)$/;
const PROXY_REFUSAL = /Proxy response \(40[37]\)/;

/** How far a fault reaches. A 403 may be a firewall's or a guardrail's word on one prompt, so it holds for that alone. */
function reachOf(status: number | undefined, text: string): Failure["failure"] {
  if (OF_THE_ACCOUNT.test(text) || status === 401 || status === 402) return "provider";
  if (OF_THE_MODEL.test(text) || status === 404 || status === 410) return "model";
  if (OF_THE_REQUEST.test(text)) return "request";
  if (status === undefined) return /invalid_request_error/.test(text) ? "request" : "transport";
  return status >= 500 || [408, 409, 425, 429].includes(status) ? "transport" : "request";
}

/** Once a gateway has sent 200 it cannot take that back, so the error's own code stands for the status. */
function statusOf(error: VendorError, sent: number | undefined): number | undefined {
  return [sent, Number(error.code), Number(error.status)].find((code) => code && code >= 400 && code < 600);
}

/** What an error in a body means, under any status. What a filter blocks is a refusal, and so a result. */
export function readError(given: VendorError | string, usage: Usage, sent?: number): Reply | Failure {
  const error = typeof given === "string" ? { message: given } : given;
  const isFlagged =
    error.metadata?.flagged_input !== undefined ||
    error.metadata?.reasons !== undefined ||
    /content filtering policy|input was flagged/.test(String(error.message));
  const reason = isFlagged ? "content_filter" : String(error.metadata?.error_type ?? error.code);
  if (FILTERED.test(reason)) {
    return {
      text: "",
      reasoning: "",
      ending: "refused",
      finish_reason: reason,
      usage,
      model_version: null,
      raw: error,
    };
  }
  const status = statusOf(error, sent);
  const text = JSON.stringify(error);
  const isCounted = usage.prompt_tokens !== null || usage.completion_tokens !== null;
  const code = typeof error.code === "string" && `[${error.code}]`;
  // OpenRouter's own message may say no more than that the server behind it failed.
  const upstream = error.metadata?.raw && JSON.stringify(error.metadata.raw);
  const delay = /"retryDelay":"([\d.]+)s"/.exec(text)?.[1];
  return {
    failure: reachOf(status, text),
    message: [status, error.message ?? text, code, upstream].filter(Boolean).join(" "),
    status,
    retry_after: delay === undefined ? undefined : Number(delay),
    usage: isCounted ? usage : undefined,
  };
}

/** The request went out and its answer was lost, so the vendor may have worked on it. */
function isLost(error: unknown): boolean {
  const { name, cause } = (error ?? {}) as { name?: string; cause?: { code?: string } };
  return /^(Timeout|Abort)Error$/.test(name ?? "") || /^(UND_ERR_SOCKET|ECONNRESET)$/.test(cause?.code ?? "");
}

/** What an exception means, where the response's body has no error that says more. */
export function failureOf(thrown: unknown, received: Received = {}): Failure {
  const error = received.error ?? thrown;
  if (error instanceof InputError) throw error;
  const { status = received.status, code, headers = received.headers } = error as Received & { code?: string };
  const message = causesOf(error);
  if (status === 407 || PROXY_REFUSAL.test(message)) {
    return { failure: "provider", message: `${message}; see HTTPS_PROXY, HTTP_PROXY and NO_PROXY`, status };
  }
  const isAccepted = status !== undefined && status < 300;
  return {
    failure: reachOf(isAccepted ? undefined : status, `${code} ${message}`),
    message,
    status,
    retry_after: waitAskedIn(headers),
    usage: isAccepted || isLost(error) ? usageOf() : undefined,
  };
}
