import { EnvHttpProxyAgent, Pool, fetch as undiciFetch } from "undici";
import { InputError } from "./errors.ts";

/** A proxy cannot reach this machine, so these hosts are asked directly whatever `NO_PROXY` says. */
export const LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

function variable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || "").trim();
}

/** As for curl, a proxy may be given without its scheme. The message leaves out the value, which may hold a password. */
function proxyIn(name: string): string {
  const value = variable(name);
  if (!value) return "";
  const address = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(address) && /^(https?|socks5):/i.test(address)) return address;
  throw new InputError(`${name} is not a proxy's address. Write one such as http://proxy.example:8080.`);
}

const dispatchers = new Map<string, EnvHttpProxyAgent>();

function dispatcher(): EnvHttpProxyAgent {
  const exempt = variable("NO_PROXY");
  const routes = {
    httpProxy: proxyIn("HTTP_PROXY"),
    httpsProxy: proxyIn("HTTPS_PROXY"),
    noProxy: exempt === "*" ? exempt : [exempt, ...LOCAL_HOSTS].join(","),
  };
  const name = JSON.stringify(routes);
  const agent =
    dispatchers.get(name) ??
    new EnvHttpProxyAgent({
      ...routes,
      // Most proxies open a tunnel to port 443 alone, so plain HTTP is handed to them as it is.
      proxyTunnel: false,
      // Node's own `fetch` gives up after 300 s of silence, which a thinking model exceeds.
      factory: (origin, options) => new Pool(origin, { ...options, headersTimeout: 0, bodyTimeout: 0 }),
    });
  dispatchers.set(name, agent);
  return agent;
}

/** `fetch` by way of the environment's proxy. The time limit covers the response's body too. */
export async function fetchWithin(seconds: number, url: string | URL | Request, init?: RequestInit): Promise<Response> {
  // Node's `Request` encodes Node's `FormData`, which the package does not know.
  const request = new Request(url, init);
  const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const response = await undiciFetch(request.url, {
    method: request.method,
    headers: [...request.headers],
    body: request.body && Buffer.from(await request.arrayBuffer()),
    signal: init?.signal ? AbortSignal.any([limit, init.signal]) : limit,
    dispatcher: dispatcher(),
  });
  return response as unknown as Response;
}

/** The seconds that a server asks us to wait, from `Retry-After` (seconds or a date) or from `RateLimit`. */
export function waitAskedIn(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? "") / 1000,
    /^\d/.test(after) ? Number.parseFloat(after) : Math.max(0, Date.parse(after) - Date.now()) / 1000,
    Number(/\br=0\s*;\s*t=(\d+)/.exec(headers?.get("ratelimit") ?? "")?.[1]),
  ];
  return waits.find((seconds) => seconds >= 0);
}

/** An error's message, followed by those of its causes. */
export function causesOf(error: unknown): string {
  const messages = new Set<string>();
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    // Where a host has several addresses, Node reports their failures with a code and no message.
    messages.add(cause.message || String((cause as NodeJS.ErrnoException).code));
  }
  return [...messages].join(": ") || String(error);
}
