import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fetchDataset } from "../../src/published/fetch-dataset.ts";
import { startHub } from "../published/hub.ts";
import { modelServer, template } from "../support/model-server.ts";
import { scratch } from "../support/scratch.ts";
import { setUp, VENDORS } from "./setup.ts";

/** On loopback, but not one of the addresses that skip the proxy. */
const ELSEWHERE = "127.0.0.2";

/** Forwards plain HTTP, and refuses every tunnel. */
async function startProxy() {
  const seen = [];
  const server = createServer((request, response) => {
    const { url, method, headers } = request;
    seen.push(url);
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(forward(url, { method, headers }, relay));
  });
  server.on("connect", ({ url, headers }, socket) => {
    seen.push(`${url} ${atob(headers["proxy-authorization"].replace("Basic ", ""))}`);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    vi.stubEnv(name, "");
    vi.stubEnv(name.toUpperCase(), "");
  }
  onTestFinished(() => {
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
  });
  return { seen, address: `127.0.0.1:${server.address().port}` };
}

async function behindProxy(provider) {
  const remote = await modelServer(template, 0, ELSEWHERE);
  onTestFinished(remote.close);
  const model = remote.model("m", provider);
  return { ...(await setUp({ count: 1, model })), ...(await startProxy()), model };
}

test.each(VENDORS)("%s is reached through HTTP_PROXY, unless NO_PROXY names it", async (provider) => {
  const { run, configure, seen, address } = await behindProxy(provider);
  vi.stubEnv("HTTP_PROXY", address);
  expect([await run(), seen.length]).toEqual([true, 1]);
  vi.stubEnv("no_proxy", `.example, ${ELSEWHERE}`);
  configure({ samples: 2 });
  expect([await run(), seen.length]).toEqual([true, 1]);
});

test.each(VENDORS)(
  "%s asks HTTPS_PROXY for a tunnel, and a refusal is named without the password",
  async (provider) => {
    const { run, configure, seen, address, model, said } = await behindProxy(provider);
    vi.stubEnv("HTTPS_PROXY", `http://me:s3cret@${address}`);
    configure({ model: { base_url: model.base_url.replace("http:", "https:") } });
    expect([await run(), seen]).toEqual([false, [`${new URL(model.base_url).host} me:s3cret`]]);
    expect(said()).toMatch(/407.*HTTPS_PROXY/);
    expect(said()).not.toContain("s3cret");
  },
);

test("a server on this machine is asked directly, and a proxy that is no address is named", async () => {
  const { run, configure } = await setUp({ count: 1 });
  const { seen, address } = await startProxy();
  vi.stubEnv("HTTP_PROXY", address);
  expect([await run(), seen]).toEqual([true, []]);
  vi.stubEnv("HTTPS_PROXY", "not an address");
  configure({ samples: 2 });
  await expect(run()).rejects.toThrow(/^HTTPS_PROXY is not/);
});

test("the dataset comes through the proxy", async () => {
  const hub = await startHub({ "generated/a": "text" }, ELSEWHERE);
  onTestFinished(hub.close);
  const { seen, address } = await startProxy();
  vi.stubEnv("HTTP_PROXY", address);
  expect(await fetchDataset(join(scratch(), "study"), { hubUrl: hub.url })).toMatchObject({ complete: true });
  expect([seen.length, hub.requests]).toEqual([3, 3]);
});
