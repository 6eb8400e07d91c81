import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { openStore } from "../../src/base/store.ts";
import { batchesOf, UNBATCHED } from "../../src/jobs/batching.ts";
import { JobRunner, runMissing } from "../../src/jobs/runner.ts";
import { handlerOf, oneByOne } from "../../src/jobs/service.ts";
import { scratch } from "../support/scratch.ts";

/** Turns words to upper case, last word first. It dies at the word "fatal". */
function upperCasing(batches = []) {
  return {
    need: "upper case",
    pool: "jobs",
    input: z.string(),
    async run(words, report) {
      batches.push(words);
      for (const [index, word] of [...words.entries()].reverse()) {
        if (word === "fatal") throw new Error("the tool died");
        report(word.toUpperCase(), index);
      }
    },
  };
}

/** The result for the word "flaky" is not final. */
function kindOf(service, changes = {}) {
  return {
    folder: "words",
    runsOn: service,
    need: service.need,
    batching: { smallest: 100, largest: 100 },
    key: (word) => word,
    input: (word) => word,
    lost: (reason) => reason,
    settle: (output) => ({ result: output, isFinal: output !== "FLAKY" }),
    ...changes,
  };
}

async function runWords(store, words, changes = {}) {
  const batches = [];
  const results = [];
  const kind = kindOf(upperCasing(batches), changes);
  const missing = new JobRunner(store).lookUp(kind, words, (word, { result }) => results.push(`${word} ${result}`));
  const counts = await runMissing([missing]);
  return { ...counts, batches, results: results.sort() };
}

it("does equal jobs once, answers each, and finds them stored on a rerun", async () => {
  const store = scratch();
  const results = ["a A", "a A", "b B"];
  expect(await runWords(store, ["a", "b", "a"])).toEqual({ ran: 2, interrupted: 0, batches: [["a", "b"]], results });
  expect(await runWords(store, ["a", "b", "a"])).toEqual({ ran: 0, interrupted: 0, batches: [], results });
  expect(openStore(store, "words").get("b")).toBe("B");
});

it("gives a result that is not final, and does its job again on a rerun", async () => {
  const store = scratch();
  expect(await runWords(store, ["a", "flaky"])).toMatchObject({ interrupted: 1, results: ["a A", "flaky FLAKY"] });
  expect((await runWords(store, ["a", "flaky"])).batches).toEqual([["flaky"]]);
});

it("replaces a stale result", async () => {
  const store = scratch();
  openStore(store, "words").put("a", "old");
  const isStale = (stored) => stored === "old";
  expect((await runWords(store, ["a"], { isStale })).results).toEqual(["a A"]);
  expect(openStore(store, "words").get("a")).toBe("A");
});

it("keeps what a batch gave before it died", async () => {
  const store = scratch();
  await expect(runWords(store, ["a", "fatal", "b"])).rejects.toThrow("the tool died");
  expect((await runWords(store, ["a", "b"])).batches).toEqual([["a"]]);
});

it("holds jobs that are asked for one by one to its slots", async () => {
  let running = 0;
  let most = 0;
  const run = oneByOne(async (word) => {
    running++;
    most = Math.max(most, running);
    await sleep(5);
    running--;
    return word.toUpperCase();
  });
  const runner = new JobRunner(scratch(), 2);
  const kind = kindOf({ ...upperCasing(), run }, { batching: UNBATCHED });
  const results = await Promise.all([..."abcde"].map((word) => runner.resultOf(kind, word)));
  expect(results).toEqual([..."ABCDE"]);
  expect(most).toBe(2);
});

it("answers a queue's batch in order, and refuses input of another shape", async () => {
  const { run } = handlerOf(upperCasing());
  expect(await run([{ input: "a" }, { input: "b" }])).toEqual(["A", "B"]);
  await expect(run([{ input: 1 }])).rejects.toThrow(/expected string/);
});

it("puts each job in one batch, none empty and none over the limit", () => {
  const size = fc.integer({ min: 1, max: 30 });
  const batching = fc.record({
    smallest: size,
    largest: fc.oneof(size, fc.constant(Infinity)),
    keepsNeighbours: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.nat(200), batching, size, (count, limits, slots) => {
      const jobs = Array.from({ length: count }, (_, index) => index);
      const batches = batchesOf(jobs, limits, slots);
      const order = batches.flat();
      expect(limits.keepsNeighbours ? order : order.sort((a, b) => a - b)).toEqual(jobs);
      expect(batches.filter(({ length }) => length === 0 || length > limits.largest)).toEqual([]);
    }),
    { seed: 1 },
  );
});
