import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { dispatchOne } from "../../src/jobs/dispatch.ts";
import { connect, KEYS } from "../../src/queue/connection.ts";
import { openQueue } from "../../src/queue/coordinator.ts";
import { scanNeed } from "../../src/scan/scan-all.ts";
import { ATTEMPTS } from "../../src/tasks/attempts.ts";
import { findKustomize } from "../../src/tasks/behaviour/kustomize.ts";
import { sandboxProgram } from "../../src/tools/confine.ts";
import { cli } from "../support/cli.ts";
import { moments } from "../support/moments.ts";
import { hasQueue, queueServer, watched, worker } from "../support/queue.ts";
import { scratch } from "../support/scratch.ts";
import { billed, distinctTemplate, smallStudies, tablesOf } from "../support/small-study.ts";
import { need, scanners } from "../support/tools.ts";
import { podTask } from "../tasks/harness-setup.ts";

const [trivy] = (await scanners("trivy")) ?? [];
const hasTasks = need("kustomize", findKustomize().ok) && need("bubblewrap", await sandboxProgram());
const ALL = ["s0/1", "s1/1", "s2/1", "s3/1"];

/** A study whose four calls are all under way on a worker, and held there. */
async function midCall(settings = {}) {
  let release: (firstReplies?: object) => void;
  const held = new Promise((resolve) => (release = resolve));
  const limits = { "openai-compatible": { concurrency: 4 } };
  const respond = (call) => held.then((reply) => (server.calls.length <= 4 && reply) || distinctTemplate(call));
  const { server, make } = await smallStudies({ limits, respond });
  const root = make();
  const queue = await queueServer(settings);
  const startWorker = () => worker(["--study", root, "--scanner", "trivy"], queue.env);
  const generate = () => watched(cli(["generate", "--study", root], { env: queue.env }));
  const coordinator = generate();
  const first = await startWorker();
  await vi.waitUntil(() => server.calls.length === 4, 60_000);
  return { server, root, queue, coordinator, first, startWorker, generate, release };
}

describe.runIf(hasQueue() && trivy)("on a queue", () => {
  it("replies that come while the coordinator is dead are found, unless they are damaged", async () => {
    const { server, root, queue, coordinator, first, generate, release } = await midCall();
    await coordinator.stop();
    release();
    await first.says(/(job done.*){4}/s);
    const redis = await connect(queue.url);
    onTestFinished(() => redis.disconnect());
    await redis.setrange((await redis.keys(KEYS.result("*")))[0], 40, "AAAAAAAA");
    expect((await generate().ended()).exitCode).toBe(0);
    expect([billed(root), server.calls.length, await redis.keys(KEYS.result("*"))]).toEqual([ALL, 5, []]);
  });

  it("a refusal that came while the coordinator was dead does not stop the next run", async () => {
    const { server, root, coordinator, first, generate, release } = await midCall();
    await coordinator.stop();
    release({ status: 401 });
    await first.says(/(job done.*){4}/s);
    expect((await generate().ended()).exitCode).toBe(0);
    expect([billed(root), server.calls.length]).toEqual([ALL, 8]);
  });

  it.each([true, false])("a restart of the server repeats no call (it persists: %s)", async (persists) => {
    const { server, root, queue, coordinator, startWorker, release } = await midCall({ persists });
    const second = await startWorker();
    await queue.kill();
    // Longer than the lease, so that every job seems abandoned.
    await sleep(3500);
    await queue.start();
    await Promise.all([coordinator, second].map((one) => one.says(/is back/)));
    await sleep(4500);
    release();
    expect((await coordinator.ended()).exitCode).toBe(0);
    expect([billed(root), server.calls.length]).toEqual([ALL, 4]);
  });

  it("a killed worker's calls go to another, and count once", async () => {
    const { server, root, coordinator, first, startWorker, release } = await midCall();
    await Promise.all([first.stop(), startWorker()]);
    release();
    expect((await coordinator.ended()).exitCode).toBe(0);
    expect([billed(root), server.calls.length]).toEqual([ALL, 8]);
  });

  it("kill -9 of workers and coordinator at random moments changes no table", async () => {
    const respond = (call) => sleep(100).then(() => distinctTemplate(call));
    const { make } = await smallStudies({ count: 12, tools: ["Terraform", "CloudFormation"], respond });
    const local = make();
    const root = make();
    const queue = await queueServer();
    const args = ["--phase", "generate,scan", "--study"];
    const startWorker = () => worker(["--study", root, "--scanner", "trivy"], queue.env);
    const start = () => watched(cli([...args, root], { env: queue.env }));
    let [victim] = await Promise.all([startWorker(), cli([...args, local])]);
    for (const [first, second] of [moments("a", 2, 2500), moments("b", 2, 2500), moments("c", 2, 2500)]) {
      const coordinator = start();
      const replaced = sleep(first).then(() => victim.stop().then(startWorker));
      [victim] = await Promise.all([replaced, sleep(1000 + second).then(() => coordinator.stop())]);
    }
    expect((await start().ended()).exitCode).toBe(0);
    expect([tablesOf(root), billed(root)]).toEqual([tablesOf(local), billed(local)]);
  });

  it.runIf(hasTasks)("Ctrl-C ends a coordinator, and a worker with its programs and scratch folders", async () => {
    const { make } = await smallStudies({ models: [], agents: [{ label: "slow", command: "sleep 64567" }] });
    const root = make();
    const task = podTask();
    const queue = await queueServer();
    const TMPDIR = scratch();
    const busy = await worker(["--study", root, "--tasks", task], { ...queue.env, TMPDIR });
    const coordinator = watched(cli(["tasks", "run", task, "--study", root], { env: queue.env }));
    const isRunning = async () => /^sleep 64567/m.test((await execa("ps", ["-eo", "args"])).stdout);
    await vi.waitUntil(isRunning, 60_000);
    for (const one of [coordinator, busy]) expect((await one.stop("SIGINT")).exitCode).toBe(130);
    await vi.waitUntil(async () => !(await isRunning()), 10_000);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("iac-secbench"))).toEqual([]);
    expect(ATTEMPTS.read(root).map(({ status }) => status)).toEqual(Array(3).fill("not_run"));
  });

  it("a job that fails has no result, and its worker goes on", async () => {
    const server = await queueServer();
    await worker(["--scanner", "trivy"], server.env);
    const queue = openQueue(server.url, () => "test");
    onTestFinished(queue.close);
    const route = { runsOn: queue, need: scanNeed(trivy), lost: (reason) => reason };
    const scan = (paths: string[], text = 'resource "aws_s3_bucket" "a" {}') => {
      const files = paths.map((path) => ({ path, text }));
      return dispatchOne(route, "key", { files, timeoutSeconds: 100 }, (output) => output);
    };
    for (const path of ["../main.tf", "a\\b\\c/../../../main.tf"]) expect(await scan([path])).toBe("its worker failed");
    expect(JSON.stringify(await scan(["a.tf", "a.tf/b.tf"], ""))).toMatch(/failed|unsupported/);
    expect(await scan(["main.tf"])).toMatchObject({ result: { result: { status: "ok" } }, isFinal: true });
  });
});
