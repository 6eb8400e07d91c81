import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, it, vi } from "vitest";
import { runPhases } from "../../src/cli/phases.ts";
import { withClaim } from "../../src/study/claim.ts";
import { studyAt } from "../../src/study/study.ts";
import { SCANS } from "../../src/study/tables.ts";
import { sandboxProgram } from "../../src/tools/confine.ts";
import { CLI, cli } from "../support/cli.ts";
import { moments } from "../support/moments.ts";
import { watched } from "../support/queue.ts";
import { scratch } from "../support/scratch.ts";
import { billed, distinctTemplate, filesIn, smallStudies, tablesOf } from "../support/small-study.ts";
import { need, scanners } from "../support/tools.ts";

const [trivy] = (await scanners("trivy")) ?? [];
const bubblewrap = await sandboxProgram();
const PHASES = "generate,scan,statistics";
const run = (root: string, phases = PHASES) => runPhases(studyAt(root), phases.split(","), { method: "corrected" });

/** Runs a shell script, in which `"$@"` is the program, with real mounts that only it sees. */
const mounted = (mounts: string[], script: string, env = {}) =>
  execa(bubblewrap, ["--dev-bind", "/", "/", ...mounts, "sh", "-c", script, "sh", ...CLI], { env, reject: false });

describe.runIf(trivy)("a study", () => {
  it("comes through kill -9 at random moments, and pays again only for a call that was under way", async () => {
    const respond = (call) => sleep(50).then(() => distinctTemplate(call));
    const { server, make } = await smallStudies({ count: 12, tools: ["Terraform", "CloudFormation"], respond });
    const whole = make();
    const root = make();
    await run(whole);
    for (const [at, delay] of moments("local", 4, 1500).entries()) {
      const calls = server.calls.length;
      const child = watched(cli([PHASES, "--study", root], { env: { TMPDIR: scratch() } }));
      // The clock starts with the work, however slowly the program does.
      await (at === 0 ? vi.waitUntil(() => server.calls.length > calls, 60_000) : child.says(/generate/));
      await sleep(at === 0 ? delay / 4 : delay);
      await child.stop();
    }
    expect(await run(root)).toBe(true);
    expect([tablesOf(root), billed(root)]).toEqual([tablesOf(whole), billed(whole)]);
    expect(server.calls.length).toBeLessThanOrEqual(12 + 12 + 4);
  });

  it("scans again what is damaged in the store, and names a damaged table", async () => {
    const root = (await smallStudies()).make();
    await run(root, "generate,scan");
    const before = tablesOf(root);
    const entries = Object.entries(filesIn(root, /^\.store\/scans/));
    const damages = [
      () => "",
      (text) => text.slice(0, 200),
      (text) => text.replace(/"findings":\[.*?\}\]/, '"findings":[]'),
      // A whole entry under the wrong key.
      () => entries[0][1],
    ];
    for (const [at, [path, text]] of entries.entries()) writeFileSync(join(root, path), damages[at](text), "latin1");
    const table = join(root, SCANS.files[0]);
    writeFileSync(table, before[SCANS.files[0]].slice(0, -9), "latin1");
    await expect(run(root)).rejects.toThrow(/scans.jsonl.gz: damaged.*delete it and run --phase scan/);
    rmSync(table);
    await run(root, "scan");
    expect([tablesOf(root), filesIn(root, /^\.store\/scans/)]).toEqual([before, Object.fromEntries(entries)]);
  });

  it("gives no report from summary tables that were left half written", async () => {
    const root = (await smallStudies()).make();
    await run(root);
    const blocked = join(root, "summary_reports/comparisons.csv");
    rmSync(blocked);
    mkdirSync(blocked);
    await expect(run(root, "statistics")).rejects.toThrow("EISDIR");
    await expect(run(root, "report")).rejects.toThrow("a run stopped while it wrote these tables");
  });

  it("admits one writer, or any number of readers", async () => {
    const study = studyAt((await smallStudies()).make());
    const within = (outer, inner) => withClaim(study, outer, () => withClaim(study, inner, () => "in"));
    expect(await within("reader", "reader")).toBe("in");
    await expect(within("reader", "writer")).rejects.toThrow("another run");
    await withClaim(study, "writer", async () => {
      await expect(run(study.root, "scan")).rejects.toThrow("another run");
      expect((await cli(["forget", "m", "--study", study.root])).exitCode).toBe(3);
    });
    expect(await run(study.root, "structural")).toBe(true);
  });
});

describe.runIf(trivy && need("bubblewrap", bubblewrap))("a study's disk", () => {
  it("being read-only stops a run before it pays, and lets query and export through", async () => {
    const { server, make } = await smallStudies({ requirements: { bucket: "aws_s3_bucket" } });
    const root = make();
    const copy = join(scratch(), "copy");
    await run(root, "generate,scan");
    rmSync(join(root, ".store"), { recursive: true });
    writeFileSync(join(root, "study.yaml"), JSON.stringify({ models: [server.model("m")], samples: 2 }));
    const script = `"$@" generate; echo $?; "$@" query 'SELECT count(issues) FROM artifacts'; "$@" export "$COPY"`;
    const { stdout, stderr } = await mounted(["--ro-bind", root, root, "--chdir", root], script, { COPY: copy });
    expect(stdout.split("\n")).toEqual(["2", "count(issues)", "4", `Exported to ${copy}.`]);
    expect([stderr, server.calls.length]).toEqual([expect.stringContaining("the study is read-only"), 4]);
  });

  it("filling up in any phase ends the run with 3, and a rerun finishes it", async () => {
    const { make } = await smallStudies({ count: 6 });
    const whole = make();
    const from = make();
    const disk = scratch();
    const to = scratch();
    await run(whole);
    const script = `cp -r "$FROM/." .
      for phase in generate scan statistics; do
        head -c 40000 /dev/zero > spare; cat /dev/zero > filler; rm spare
        "$@" $phase > /dev/null; echo $?; rm filler
        "$@" $phase > /dev/null; echo $?
      done; cp -r . "$TO"`;
    const mounts = ["--size", "4000000", "--tmpfs", disk, "--chdir", disk];
    const { stdout, stderr } = await mounted(mounts, script, { FROM: from, TO: to });
    expect(stdout.split("\n").join(" "), stderr).toBe("3 0 3 0 3 0");
    expect(stderr.match(/^error: .*disk is full/gm)).toHaveLength(3);
    expect([tablesOf(to), billed(to)]).toEqual([tablesOf(whole), billed(whole)]);
  });
});
