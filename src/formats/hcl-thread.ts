import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

/** For any file, and again for each MiB of it. An ordinary file takes milliseconds. */
const SECONDS = 10;
const TICK_MILLISECONDS = 100;
/** The memory that such a file took comes back only when the thread ends. */
const LARGE = 2 ** 19;

/**
 * The parser has a thread of its own, because small files can hang it (`1e99999999`) or wreck its Go runtime, which
 * would then fail every later file. A call answers at once, so one that has not is one that has crashed.
 */
const PROGRAM = `
const { parentPort, workerData } = require("node:worker_threads");
const { parse } = require(workerData);
const crash = () => new Promise((resolve) => setTimeout(resolve, 2000, { error: "the parser crashed", isFatal: true }));
const answer = (text) => parse("file", text).then(JSON.stringify).then(
  (json) => ({ json }),
  ({ name, message }) => ({ error: message, isFatal: name !== "Error" }),
);
parse("file", "").then(() =>
  parentPort.on("message", async (text) => parentPort.postMessage(await Promise.race([answer(text), crash()]))),
);`;

type Answer = { json: string } | { error: string; isFatal: boolean };

let worker: Worker | undefined;
let turn: Promise<Answer> | undefined;

async function answerTo(text: string): Promise<Answer> {
  const workerData = createRequire(import.meta.url).resolve("@cdktn/hcl2json");
  worker ??= new Worker(PROGRAM, { eval: true, workerData, execArgv: [] });
  worker.postMessage(text);
  const seconds = Math.floor(SECONDS * (1 + text.length / 2 ** 20));
  let timer: NodeJS.Timeout | undefined;
  // Processor time is counted, so that a busy or sleeping machine does not turn a good file into a bad one.
  const expiry = new Promise<Answer>((resolve) => {
    let left = seconds * 1000;
    let last = process.cpuUsage();
    timer = setInterval(() => {
      left -= Math.min(process.cpuUsage(last).user / 1000, TICK_MILLISECONDS);
      last = process.cpuUsage();
      if (left <= 0) resolve({ error: `over the limit of ${seconds} s for parsing`, isFatal: true });
    }, TICK_MILLISECONDS);
  });
  const reply = once(worker, "message").then(([message]): Answer => message);
  const answer = await Promise.race([reply, expiry]).finally(() => clearInterval(timer));
  worker.unref();
  if (("error" in answer && answer.isFatal) || text.length > LARGE) {
    void worker.terminate();
    worker = undefined;
  }
  return answer;
}

/** Files take turns, so that each has its time limit to itself. */
export function parsedOnThread(text: string): Promise<Answer> {
  turn = Promise.resolve(turn).then(() => answerTo(text));
  return turn;
}
