import { fetchWithin } from "../../base/http.ts";
import type { Connection, Endpoint, Received } from "./provider.ts";

export function keyOf({ api_key_env }: Pick<Endpoint, "api_key_env">): string | undefined {
  return api_key_env === null ? "none" : process.env[api_key_env]?.trim() || undefined;
}

export function connect(endpoint: Endpoint): Connection {
  const apiKey = keyOf(endpoint);
  if (!apiKey) throw Object.assign(new Error(`${endpoint.api_key_env} is not set`), { status: 401 });
  let last: Received = {};
  const recordingFetch: typeof fetch = async (url, init) => {
    last = {};
    try {
      const response = await fetchWithin(endpoint.timeout, url, init);
      last = { status: response.status, headers: response.headers };
      last.body = await response.text();
      return new Response(last.body || null, { status: response.status, headers: [...response.headers] });
    } catch (error) {
      last.error = error;
      throw error;
    }
  };
  return {
    options: {
      apiKey,
      baseURL: endpoint.base_url,
      timeout: Math.ceil(endpoint.timeout * 1000),
      maxRetries: 0,
      // OpenAI's SDK asks `fetch.Response` whether Node's FormData can be uploaded.
      fetch: Object.assign(recordingFetch, { Response }),
    },
    received: () => last,
  };
}

/** Some servers quote the key that they reject. Without its id, one fault reads the same in every call. */
export function shown(text: string, endpoint: Endpoint): string {
  const key = endpoint.api_key_env && keyOf(endpoint);
  return (key ? text.replaceAll(key, "[key]") : text).replace(/,"request_id":"\w*"/, "").slice(0, 600);
}
