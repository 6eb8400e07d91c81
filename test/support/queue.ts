import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";
import { findProgram } from "../../src/base/process.ts";
import { cli } from "./cli.ts";
import { scratch } from "./scratch.ts";
import { need } from "./tools.ts";

const SERVER = findProgram("valkey-server", "redis-server");
export const PASSWORD = "pa/ss word@1";

export const hasQueue = () => need("Valkey or Redis", SERVER) && need("openssl", findProgram("openssl"));

/** A program that ends with the test, and what it has said so far. */
export function watched(child) {
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
  const stop = async (signal = "SIGKILL") => {
    child.kill(signal);
    return await child;
  };
  onTestFinished(() => stop("SIGTERM").then(() => {}));
  const says = (pattern: RegExp) =>
    vi.waitFor(() => said.match(pattern) ?? Promise.reject(new Error(`No ${pattern} in: ${said}`)), 60_000);
  return { stop, says, said: () => said, ended: () => child.then((result) => result) };
}

/** A server of this test's own, on loopback, with a password. */
export async function queueServer({ tls = false, persists = false } = {}) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const folder = scratch();
  const key = join(folder, "key.pem");
  const certificate = join(folder, "certificate.pem");
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate];
  if (tls) execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject], { stdio: "ignore" });
  const settings = {
    bind: "127.0.0.1",
    dir: folder,
    requirepass: PASSWORD,
    save: "",
    appendonly: persists ? "yes" : "no",
    ...(tls
      ? { port: 0, "tls-port": port, "tls-cert-file": certificate, "tls-key-file": key, "tls-auth-clients": "no" }
      : { port }),
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  let server: ReturnType<typeof watched>;
  const start = async () => {
    server = watched(execa(SERVER, args, { reject: false }));
    await server.says(/Ready to accept/i);
  };
  await start();
  const url = `${tls ? "rediss" : "redis"}://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
  const env = { IAC_SECBENCH_QUEUE: url, ...(tls && { NODE_EXTRA_CA_CERTS: certificate }) };
  return { url, env, folder, start, kill: () => server.stop() };
}

/** A worker in a process of its own, once it takes jobs. */
export async function worker(args: string[], env: object) {
  const one = watched(cli(["worker", "--lease", "3", ...args], { env: { TMPDIR: scratch(), ...env } }));
  await one.says(/Taking jobs/);
  return one;
}
