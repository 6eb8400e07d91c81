import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { notify } from "../base/terminal.ts";
import type { Study } from "../study/study.ts";
import { callNeed } from "./call.ts";
import type { Endpoint } from "./providers/provider.ts";

/** Stands for a label where a stop holds for all of them. */
export const EVERY_MODEL = "*";

/** Paces the calls of one study to one server with one key. It knows nothing of what a call means. */
export class Lane {
  readonly queue: PQueue;
  /** By label: the calls that have failed since the last that did not. */
  readonly failures = new Map<string, number>();
  /** Milliseconds between two requests. */
  private readonly interval: number;
  /** When the next request may start. */
  private opensAt = 0;
  /** Why no more calls are made, by label. */
  private readonly stops = new Map<string, string>();
  private readonly told = new Set<string>();

  constructor(concurrency: number, requestsPerMinute: number) {
    this.queue = new PQueue({ concurrency });
    this.interval = 60_000 / requestsPerMinute;
  }

  /** The first reason stands. */
  stop(label: string, reason: string): void {
    if (!this.stops.has(label)) this.stops.set(label, reason);
  }

  whyStopped(label: string): string | undefined {
    return this.stops.get(EVERY_MODEL) ?? this.stops.get(label);
  }

  /** Holds back every request: a server that is busy for one call is busy for the next. */
  pause(seconds: number): void {
    this.opensAt = Math.max(this.opensAt, Date.now() + seconds * 1000);
  }

  /** Waits until a request may start. False if the label's calls were stopped first. */
  async turn(label: string): Promise<boolean> {
    while (!this.whyStopped(label) && Date.now() < this.opensAt) await sleep(this.opensAt - Date.now());
    if (this.whyStopped(label)) return false;
    this.opensAt = Date.now() + this.interval;
    return true;
  }

  tellOnce(message: string): void {
    if (!this.told.has(message)) notify(message);
    this.told.add(message);
  }
}

const lanes = new WeakMap<Study, Map<string, Lane>>();

export function laneOf(study: Study, endpoint: Endpoint): Lane {
  const own = lanes.get(study) ?? new Map<string, Lane>();
  const name = callNeed(endpoint);
  const usual = endpoint.provider === "openai-compatible" ? 1 : 4;
  const { concurrency = usual, requests_per_minute = Infinity } = study.config.limits[endpoint.provider] ?? {};
  const lane = own.get(name) ?? new Lane(concurrency, requests_per_minute);
  lanes.set(study, own.set(name, lane));
  return lane;
}
