import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../base/errors.ts";
import { causesOf, fetchWithin, waitAskedIn } from "../base/http.ts";
import { notify } from "../base/terminal.ts";

const TIMEOUT = 1800;
const RETRIES = 4;
/** Enough to outlast the Hub's window of five minutes, even if it names no wait. */
const RATE_LIMIT_RETRIES = 12;
const LONGEST_WAIT = 900;

/** A `fetch` for one download. It waits out rate limits and passing faults, and all its requests wait together. */
export function hubFetch(): typeof fetch {
  let opensAt = 0;

  function pause(seconds: number, cause: string): void {
    const until = Date.now() + seconds * 1000;
    const isNews = until > Math.max(opensAt, Date.now()) + 500;
    if (isNews) notify(`fetch: waiting ${Math.ceil(seconds)} s (${cause}).`);
    opensAt = Math.max(opensAt, until);
  }

  return async (url, init) => {
    for (let attempt = 0; ; attempt++) {
      while (Date.now() < opensAt) await sleep(opensAt - Date.now());
      const backOff = Math.min(2 ** attempt, 60);
      try {
        const response = await fetchWithin(TIMEOUT, url, init);
        // A connection can break within the body, so the whole of it has to arrive here.
        await response.clone().arrayBuffer();
        const isLimited = response.status === 429;
        const mayPass = isLimited || response.status === 408 || response.status >= 500;
        const wait = waitAskedIn(response.headers) ?? backOff;
        if (!mayPass || attempt >= (isLimited ? RATE_LIMIT_RETRIES : RETRIES) || wait > LONGEST_WAIT) return response;
        pause(wait, isLimited ? "the Hub's rate limit, which is higher with HF_TOKEN" : `status ${response.status}`);
      } catch (error) {
        if (error instanceof InputError || attempt >= RETRIES) throw error;
        pause(backOff, causesOf(error));
      }
    }
  };
}
