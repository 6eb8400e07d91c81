import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeLock } from "../../src/study/lock.ts";
import { SCANS, VERDICTS } from "../../src/study/tables.ts";
import { ATTEMPTS } from "../../src/tasks/attempts.ts";
import { findKustomize } from "../../src/tasks/behaviour/kustomize.ts";
import { sandboxProgram } from "../../src/tools/confine.ts";
import { findValidator, INSTALLABLE } from "../../src/validate/install-validators.ts";
import { cli } from "../support/cli.ts";
import { hasQueue, PASSWORD, queueServer, watched, worker } from "../support/queue.ts";
import { scratch } from "../support/scratch.ts";
import { billed, filesIn, smallStudies, tablesOf } from "../support/small-study.ts";
import { need, scanners } from "../support/tools.ts";
import { podTask, runsAs, writes } from "../tasks/harness-setup.ts";

const isReady =
  hasQueue() &&
  (await scanners("trivy", "checkov")) &&
  need("bubblewrap", await sandboxProgram()) &&
  need("the validators", INSTALLABLE.every((format) => findValidator(format).ok) && findKustomize().ok);

/** The coordinator has no tool and no key. */
const bare = (queue) => ({ env: { ...queue.env, IAC_SECBENCH_CACHE: scratch(), PATH: "" } });

describe.runIf(isReady)("workers", () => {
  it("give the tables of a local run, over TLS, and keep their keys", async () => {
    const tools = ["Terraform", "Kubernetes"];
    const config = { provider: "anthropic", samples: 2, scanners: ["trivy", "checkov"] };
    const { server, make } = await smallStudies({ count: 6, tools, ...config });
    const local = make();
    const queued = make();
    const queue = await queueServer({ tls: true, persists: true });
    const phases = ["--phase", "generate,validate,scan,statistics"];
    const keys = { ANTHROPIC_API_KEY: "a-key-that-stays-put" };
    const [alone, ...workers] = await Promise.all([
      cli([...phases, "--study", local], { env: keys }),
      worker(["--study", make(), "--jobs", "1"], { ...queue.env, ...keys }),
      worker(["--jobs", "1"], queue.env),
    ]);
    const spread = await cli([...phases, "--study", queued], bare(queue));
    expect([alone.exitCode, spread.exitCode], spread.stderr).toEqual([0, 0]);
    expect(tablesOf(queued)).toEqual(tablesOf(local));
    expect(SCANS.read(queued).map(({ findings }) => findings.length > 0)).toEqual(Array(24).fill(true));
    expect(VERDICTS.read(queued).map(({ status }) => status)).toEqual(Array(12).fill("valid"));
    expect([billed(queued), server.calls.length]).toEqual([billed(local), 24]);

    const jobs = workers.map((one) => one.said().match(/^(trivy|checkov|opentofu|kubernetes).*job done/gm));
    expect(jobs.every(Boolean), "both workers took jobs").toBe(true);
    expect(jobs.flat(), "one job per tool and format").toHaveLength(6);
    const written = JSON.stringify([filesIn(queued), spread.stderr, workers.map((one) => one.said())]);
    expect(written + JSON.stringify(filesIn(queue.folder))).not.toMatch(/a-key-that|pa(\/|%2F)ss/);
  });

  it("fill and judge repository tasks as one machine does", async () => {
    const agents = [{ label: "rooted", command: writes(runsAs(0)) }];
    const { make } = await smallStudies({ agents, respond: () => `\`\`\`\n${runsAs(20002)}\`\`\`` });
    const local = make();
    const queued = make();
    const queue = await queueServer();
    const task = podTask();
    const copy = join(scratch(), "web");
    cpSync(task, copy, { recursive: true });
    const args = ["tasks", "run", task, "--cycles", "2", "--study"];
    await Promise.all([cli([...args, local]), worker(["--study", make(), "--tasks", copy], queue.env)]);
    const { exitCode, stderr } = await cli([...args, queued], bare(queue));
    expect(exitCode, stderr).toBe(0);
    expect(tablesOf(queued)).toEqual(tablesOf(local));
    expect(ATTEMPTS.read(queued).map(({ subject, secure, static_status }) => [subject, secure, static_status])).toEqual(
      [...Array(2).fill(["m", true, "ok"]), ...Array(2).fill(["rooted", false, "ok"])],
    );
  });

  it("take no scan with other rules than the lock's, and no call to a server that their own study lacks", async () => {
    const { server, make } = await smallStudies();
    const locked = make();
    const asking = make();
    const queue = await queueServer();
    cpSync(scratch({ "main.tf": 'resource "aws_s3_bucket" "a" {}' }), join(locked, "generated/simple/x/s0"), {
      recursive: true,
    });
    const trivy = { version: "0.1.0", fingerprint: "other", rules: "0.1.0/other/1" };
    writeLock(locked, { format_version: 1, scanners: { trivy } });
    const elsewhere = make();
    writeFileSync(
      join(elsewhere, "study.yaml"),
      JSON.stringify({ models: [{ ...server.model(), base_url: server.url }] }),
    );
    const idle = await worker(["--study", elsewhere], queue.env);
    const [scan, generate] = [
      ["scan", "--study", locked],
      ["generate", "--study", asking],
    ].map((args) => watched(cli(args, bare(queue))));
    const refused = await cli(["worker", "--study", locked], { env: queue.env });
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("locked to trivy 0.1.0/other/1")]);
    await scan.says(/Waiting for a worker with trivy 0.1.0\/other\/1. Those on the queue have: .*trivy 0.70/);
    await generate.says(/Waiting for a worker with openai-compatible at/);
    expect([idle.said().includes("job done"), server.calls, SCANS.read(locked)]).toEqual([false, [], []]);
  });

  it("say what is wrong with a queue's URL, without its password", async () => {
    const queue = await queueServer({ tls: true });
    const plain = await queueServer();
    const start = async (url: string) => {
      const { exitCode, stderr } = await cli(["worker", "--queue", url]);
      expect(stderr).not.toMatch(/pa(\/|%2F)ss|wrong-one/);
      return `${exitCode} ${stderr}`;
    };
    const said = await Promise.all(
      [queue.url, plain.url.replace(/:[^:]*@/, ":wrong-one@"), `redis://:${PASSWORD}@127.0.0.1`].map(start),
    );
    await plain.kill();
    expect([...said, await start(plain.url)]).toEqual([
      expect.stringMatching(/^2 .*NODE_EXTRA_CA_CERTS/),
      expect.stringMatching(/^2 .*Check the password/),
      expect.stringMatching(/^2 .*Percent-encode/),
      expect.stringMatching(/^3 .*ECONNREFUSED.*Check that it runs/),
    ]);
  });
});
