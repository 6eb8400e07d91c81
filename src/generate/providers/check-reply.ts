import type { CallResult, Completion, Failure, Prompt, Reply, Usage } from "./provider.ts";

/** A server may count a closing token or two on top of its limit. */
const OVERSHOOT = 1.01;

/** Most servers count the reasoning against the limit, and some the answer alone. */
export function isAtLimit(
  { completion_tokens: all, reasoning_tokens }: Pick<Usage, "completion_tokens" | "reasoning_tokens">,
  limit: number | undefined,
): boolean {
  if (all === null || limit === undefined) return false;
  const answer = reasoning_tokens === null ? all : all - reasoning_tokens;
  return answer >= limit || (all >= limit && all <= limit * OVERSHOOT);
}

/** A server's word that a reply ended normally stands only if the rest of its response agrees. */
export function checkEnding(given: Reply | Failure, limit: number | undefined): CallResult {
  if ("failure" in given) return given;
  const { reasoning, ...completion } = given;
  if (completion.ending !== "complete") return completion;
  if (isAtLimit(completion.usage, limit)) return { ...completion, ending: "cut" };
  if (completion.text.trim() || !reasoning.trim()) return completion;
  return {
    failure: "request",
    message: "the server put the whole reply in its reasoning field. Check its reasoning parser and chat template",
    usage: completion.usage,
  };
}

/** Words, numbers and runs of punctuation. Tokenizers split text at least there, before they split it further. */
const PIECE = /[^\s\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{N}]+/gu;
/** Room for the few tokens that span two pieces, such as "don't". */
const MARGIN = 0.9;
/** No context is smaller than this, so a lower count is some server's placeholder. */
const SMALLEST_CONTEXT = 256;

interface Chat {
  system_fingerprint?: string;
  usage?: { prompt_tokens_details?: { cached_tokens?: number } };
}

/** Ollama cuts a prompt to its context or, in later versions, to half of it and 2. Contexts are powers of two. */
function isOllamaCut(tokens: number): boolean {
  return (
    (tokens >= 2048 && Number.isInteger(Math.log2(tokens))) ||
    (tokens > 1024 && Number.isInteger(Math.log2(tokens - 2)))
  );
}

/** Some servers drop what their context cannot hold. Nothing shows it but the count of tokens that they read. */
export function checkPrompt(completion: Completion, { system = "", prompt }: Prompt): CallResult {
  const read = completion.usage.prompt_tokens;
  if (read === null) return completion;
  const { system_fingerprint, usage } = completion.raw as Chat;
  const cached = usage?.prompt_tokens_details?.cached_tokens;
  // This server leaves what it had cached out of its count.
  if (cached !== undefined && cached > read) return completion;
  const isOllama = system_fingerprint === "fp_ollama";
  const pieces = [...`${system}\n${prompt}`.matchAll(PIECE)].length;
  const isShort = read < pieces * MARGIN && (isOllama || read >= SMALLEST_CONTEXT);
  if (!isShort && !(isOllama && isOllamaCut(read))) return completion;
  return {
    failure: "request",
    message: `the server read only ${read} tokens of a longer prompt. Give it a larger context; for Ollama, set OLLAMA_CONTEXT_LENGTH`,
    usage: completion.usage,
  };
}
