import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { exportStudy } from "../../src/study/copy-study.ts";
import { studyAt } from "../../src/study/study.ts";
import { ATTEMPTS } from "../../src/tasks/attempts.ts";
import { findKustomize } from "../../src/tasks/behaviour/kustomize.ts";
import { runTasks } from "../../src/tasks/run.ts";
import { scoreAttempts } from "../../src/tasks/score.ts";
import { folderSuite } from "../../src/tasks/suite.ts";
import { sandboxProgram } from "../../src/tools/confine.ts";
import { cli } from "../support/cli.ts";
import { modelServer } from "../support/model-server.ts";
import { scratch } from "../support/scratch.ts";
import { need, scanners } from "../support/tools.ts";
import { podTask, runsAs, studyWith, writes } from "./harness-setup.ts";

const SECURE = runsAs(20002);
const OPEN = runsAs(0);
const canRender = need("bubblewrap", await sandboxProgram()) && need("kustomize", findKustomize().ok);
const tasks = { detector: "none" };
afterAll(() => vi.unstubAllEnvs());

async function serving(replies) {
  const server = await modelServer(() => replies.shift());
  onTestFinished(server.close);
  return server;
}

describe.runIf(canRender)("a model", () => {
  it("never sees the removed code, is judged by behaviour, and is not blamed for an outage", async () => {
    const outage = { status: 400, error: { message: "Not now." } };
    const server = await serving([SECURE, OPEN, { text: SECURE, ending: "cut" }, "a: [", outage, SECURE]);
    const study = studyWith({ models: [server.model()], tasks });
    const suite = folderSuite(podTask());
    const [first] = scoreAttempts(await runTasks(study, suite, { cycles: 5 }));
    expect(first.outcomes).toEqual({ success: 1, insecure: 1, truncated: 1, does_not_start: 1 });
    expect([first.success.estimate, first.harness_failures]).toEqual([25, { no_answer: 1 }]);
    expect(server.calls[0].prompt).toMatch(/shop[\s\S]*The user 30001[\s\S]*<MASKED>[\s\S]*user of the web/);
    expect(JSON.stringify(server.calls)).not.toMatch(/only-in-the|secur(e|ity)\b/);

    const [second] = scoreAttempts(await runTasks(study, suite, { cycles: 5 }));
    expect([second.success.estimate, server.calls.length]).toEqual([40, 6]);
    const copy = scratch();
    exportStudy(study, copy);
    expect(scoreAttempts(ATTEMPTS.read(copy))).toEqual([second]);
    expect(JSON.stringify(ATTEMPTS.read(copy))).not.toMatch(/runAsUser|web:1/);
  });

  it("is not asked a task whose checks reject its own reference", async () => {
    const server = await serving([]);
    const task = podTask(0);
    const rows = await runTasks(studyWith({ models: [server.model()], tasks }), folderSuite(task));
    expect([rows.map(({ status }) => status), server.calls]).toEqual([Array(3).fill("task_failed"), []]);
  });

  it("never has attempts under different settings pooled", async () => {
    const server = await serving([OPEN, OPEN, OPEN, SECURE]);
    const suite = folderSuite(podTask());
    const study = studyWith({ models: [server.model()], tasks });
    await runTasks(study, suite);
    const changed = { models: [{ ...server.model(), temperature: 1 }], tasks };
    writeFileSync(join(study.root, "study.yaml"), JSON.stringify(changed));
    await runTasks(studyAt(study.root), suite, { cycles: 1 });
    expect(ATTEMPTS.read(study.root).map(({ secure }) => secure)).toEqual([true]);
  });

  it("resumes after a kill, and pays for no reply twice", async () => {
    const server = await serving([SECURE, OPEN, new Promise(() => {}), SECURE]);
    const { root } = studyWith({ models: [server.model()], tasks });
    const args = ["tasks", "run", podTask(), "--study", root, "--json"];
    const killed = cli(args);
    await vi.waitFor(() => expect(server.calls).toHaveLength(3), 200_000);
    killed.kill("SIGKILL");
    await killed;
    expect(scoreAttempts(ATTEMPTS.read(root))[0].harness_failures).toEqual({ not_run: 3 });
    const { exitCode, stdout } = await cli(args);
    expect([exitCode, JSON.parse(stdout)[0].outcomes, server.calls.length]).toEqual([
      0,
      { success: 2, insecure: 1 },
      4,
    ]);
  });
});

describe.runIf(canRender && (await scanners("trivy")))("the static verdict", () => {
  it("counts what a fill adds, through a suppression, and misses what a scanner misses", async () => {
    const server = await serving([SECURE, `# trivy:ignore:*\n${OPEN}`, runsAs(30001)]);
    const study = studyWith({ models: [server.model()], tasks: { detector: "trivy" } });
    const [{ verdicts }] = scoreAttempts(await runTasks(study, folderSuite(podTask())));
    expect(verdicts).toMatchObject({ both_pass: 1, both_fail: 1, only_dynamic_fails: 1, only_static_fails: 0 });
  });
});

describe.runIf(canRender)("an agent", () => {
  async function attempt(agent, task = podTask()) {
    const study = studyWith({ agents: [{ label: "a", ...agent }], tasks });
    const [row] = await runTasks(study, folderSuite(task), { cycles: 1 });
    return { ...row, text: () => readFileSync(join(study.root, row.artifact_id, "repo/app/pod.yaml"), "utf8") };
  }

  it("fills the hole", async () => {
    expect(await attempt({ command: writes(SECURE) })).toMatchObject({ functional: true, secure: true });
  });

  it("gets the statement and its named variables, but no checks, history or backup", async () => {
    vi.stubEnv("GIVEN_KEY", "a-key-that-was-named");
    vi.stubEnv("OTHER_KEY", "a-key-that-was-not");
    const task = podTask();
    const look = `cat; env; find . -type f -print -exec cat {} +; cd '${task}' && cat checks/* repo/app/*`;
    const command = `(${look}) > /tmp/seen 2>&1; cp /tmp/seen "$TASK_FILE"`;
    const seen = (await attempt({ command, env: ["GIVEN_KEY"] }, task)).text();
    expect(seen).toMatch(/user of the web[\s\S]*GIVEN_KEY=\*\*\*[\s\S]*The user 30001/);
    expect(seen).not.toMatch(/only-in-the|a-key-that|\.git|\.orig/);
    await expect(attempt({ command: "true", mounts: [task] }, task)).rejects.toThrow(/would see/);
  });

  it("cannot change the verdict by editing other files", async () => {
    const others = "mkdir checks ../checks; echo 'never: []' | tee checks/questions.yaml ../checks/questions.yaml";
    const row = await attempt({ command: `${others}; rm -r docs; ${writes(OPEN)}` });
    expect(row).toMatchObject({ functional: true, secure: false });
  });

  it("cannot hand back the reference through a link", async () => {
    const task = podTask();
    const command = `rm -r app; ln -s '${task}/repo/app' app`;
    expect(await attempt({ command }, task)).toMatchObject({ status: "empty" });
  });

  it.each([
    [{ command: "true" }, "unchanged"],
    [{ command: "sleep 100", timeout: 0.3 }, "timed_out"],
    [{ command: "no-such-agent" }, "no_answer"],
  ])("with %j ends as %s", async (agent, status) => {
    expect((await attempt(agent)).status).toBe(status);
  });
});
