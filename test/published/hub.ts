import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export const COMMIT = "a".repeat(40);
const NAME = "AnimeshShaw/GenIaC-SecBench";
const PAGE = 3;

/** The three routes of the Hugging Face Hub that a download takes, on loopback. `faults` is by path, and a list is used up. */
export async function startHub(files: Record<string, string>, host = "127.0.0.1") {
  const hub = {
    url: "",
    head: COMMIT,
    served: [] as string[],
    faults: {},
    requests: 0,
    allowance: Infinity,
    close: () => server.close(),
  };
  const entries = Object.entries(files).map(([path, text]) => {
    const size = Buffer.byteLength(text);
    const oid = createHash("sha1").update(`blob ${size}\0${text}`).digest("hex");
    const large = { oid: "pointer", lfs: { oid: createHash("sha256").update(text).digest("hex"), size } };
    return { type: "file", path, size, oid, ...(path.endsWith(".png") && large) };
  });
  const server = createServer((request, response) => {
    const url = new URL(request.url, hub.url);
    const route = new RegExp(`/datasets/${NAME}/(revision|tree|resolve)/([^/]+)/?(.*)`);
    const [, kind, revision, path] = route.exec(decodeURIComponent(url.pathname)) ?? [];
    const send = (status, body, headers = {}) => response.writeHead(status, headers).end(body);
    hub.requests++;
    if (hub.allowance-- <= 0) {
      if (hub.allowance === -1) setTimeout(() => Object.assign(hub, { allowance: Infinity }), 900);
      return send(429, "", { ratelimit: '"resolvers";r=0;t=1' });
    }
    if (kind === "revision" && ["main", COMMIT].includes(revision))
      return send(200, JSON.stringify({ sha: revision === "main" ? hub.head : revision }));
    if (revision !== COMMIT) return send(404, '{"error": "Invalid rev id"}', { "content-type": "application/json" });
    if (kind === "tree") {
      const start = Number(url.searchParams.get("cursor"));
      const next = start + PAGE < entries.length && `<${hub.url}${url.pathname}?cursor=${start + PAGE}>; rel="next"`;
      const page = [{ type: "directory", path: "generated" }, ...entries.slice(start, start + PAGE)];
      return send(200, JSON.stringify(page), next ? { link: next } : {});
    }
    const fault = Array.isArray(hub.faults[path]) ? hub.faults[path].shift() : hub.faults[path];
    const bytes = Buffer.from(files[path]);
    if (typeof fault === "number") return send(fault, "", { "retry-after": "0" });
    if (fault === "broken") return response.writeHead(200).write("half", () => response.destroy());
    hub.served.push(path);
    return send(200, fault ?? bytes);
  });
  await once(server.listen(0, host), "listening");
  hub.url = `http://${host}:${server.address().port}`;
  return hub;
}
