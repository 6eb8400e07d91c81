import { isIP } from "node:net";
import { gunzipSync, gzipSync } from "node:zlib";
import { Redis } from "ioredis";
import { InputError, TryLater } from "../base/errors.ts";
import { hashOf, PACKAGE_VERSION } from "../base/files.ts";
import { notify } from "../base/terminal.ts";

export const PREFIX = "iac-secbench";

/** Our keys beside BullMQ's. A result outlives its job, which a restart of the server may lose. */
export const KEYS = {
  worker: (id: string): string => `${PREFIX}:worker:${id}`,
  running: (job: string): string => `${PREFIX}:running:${job}`,
  result: (job: string): string => `${PREFIX}:result:${job}`,
};

/** How often a worker shows that it is alive, and how often either side tries a lost connection. */
export const BEAT_MS = 1000;

/** A kind of job that a worker takes. */
export interface Offer {
  /** Names all of a machine that can change the result, such as a scanner with its rules. */
  need: string;
  /** How many it runs at once. */
  slots: number;
  about?: unknown;
}

/** What a live worker has under its key. */
export interface Advert {
  release: string;
  jobs: number;
  offers: Offer[];
}

/** There is one queue per need and release, so a worker never sees a job for which it is not fit. */
export function queueName(need: string): string {
  return hashOf([PACKAGE_VERSION, need]);
}

export function packed(value: unknown): string {
  return gzipSync(JSON.stringify(value)).toString("base64");
}

export function unpacked(text: string): unknown {
  return JSON.parse(gunzipSync(Buffer.from(text, "base64")).toString());
}

/** The first connection must succeed. After that, commands wait for as long as the server is away. */
export async function connect(url: string): Promise<Redis> {
  const { protocol, hostname = "", host } = URL.parse(url) ?? {};
  if (!hostname || (protocol !== "redis:" && protocol !== "rediss:")) {
    throw new InputError(
      "The queue's URL must be like redis://:PASSWORD@HOST:6379, or rediss:// for TLS. Percent-encode the password.",
    );
  }
  const isAddress = isIP(hostname.replace(/[[\]]/g, "")) !== 0;
  const tls = isAddress ? {} : { servername: hostname };
  let state: "new" | "up" | "away" = "new";
  let fault: (Error & { code?: string }) | undefined;
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => (state === "new" ? null : BEAT_MS),
    // A server that stops answering, or speaks TLS to a plain client, must not be waited for on a dead connection.
    socketTimeout: 60_000,
    ...(protocol === "rediss:" && { tls }),
  });
  redis.on("error", (error) => {
    fault ??= error;
  });
  redis.on("reconnecting", () => {
    if (state === "up") notify(`The queue at ${host} is away. Waiting for it…`);
    state = "away";
  });
  redis.on("ready", () => {
    if (state === "away") notify(`The queue at ${host} is back.`);
    state = "up";
  });
  // A database that does not exist is only reported, and the connection goes on with the first.
  await redis.connect().catch((error) => (fault ??= error));
  if (!fault) return redis;
  redis.disconnect();
  const message = `The queue at ${host}: ${fault.message.trim()}`;
  if (fault.name === "ReplyError") throw new InputError(`${message} Check the password and the rest of its URL.`);
  if (/CERT|UNABLE_TO/.test(fault.code ?? ""))
    throw new InputError(`${message}. Check the host's name, and name a private authority in NODE_EXTRA_CA_CERTS.`);
  throw new TryLater(`${message}. Check that it runs, and that the URL has rediss:// if and only if it uses TLS.`);
}
