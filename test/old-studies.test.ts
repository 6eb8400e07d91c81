import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, it, vi } from "vitest";
import { parse, stringify } from "yaml";
import { readCsv } from "../src/base/csv.ts";
import { InputError } from "../src/base/errors.ts";
import { entriesOf } from "../src/base/files.ts";
import { FORMAT_VERSION } from "../src/base/store.ts";
import { calibrate } from "../src/calibrate/calibrate.ts";
import { runPhases } from "../src/cli/phases.ts";
import { openStudy } from "../src/study/study.ts";
import { ATTEMPTS } from "../src/tasks/attempts.ts";
import { runTasks } from "../src/tasks/run.ts";
import { folderSuite } from "../src/tasks/suite.ts";
import { sandboxProgram } from "../src/tools/confine.ts";
import { modelServer } from "./support/model-server.ts";
import { scratch } from "./support/scratch.ts";
import { need, scanners } from "./support/tools.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");
const server = await modelServer();
for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
afterAll(server.close);
const canRunTasks = (await scanners("checkov")) && need("bubblewrap", await sandboxProgram());

const textOf = (file) => String(file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file));
const edit = (file, change) => writeFileSync(file, (file.endsWith(".gz") ? gzipSync : String)(change(textOf(file))));
const phases = (root, ...names) => runPhases(openStudy(root), names, { method: "corrected", batch: true });
const tasks = (root) =>
  runTasks(openStudy(root), folderSuite(join(root, "own-tasks")), { model: ["live"], agent: ["copier"] });
const calibration = (root) =>
  calibrate({
    ...{ study: root, detector: ["model:live"], hide: true },
    ...{ truth: join(root, "calibration/cases.jsonl"), history: join(root, "calibration/history.jsonl") },
  });

/** A table's cells but its notes, with room for rounding. Later releases may add columns. */
function recorded(file) {
  const near = (cell) => (/^-?\d*\.\d/.test(cell) ? Number(Number(cell).toPrecision(8)) : cell);
  const [firstColumn] = textOf(file).split(",");
  return readCsv(file, [firstColumn]).map(({ cells: { note: _, ...cells } }) =>
    Object.fromEntries(Object.entries(cells).map(([column, cell]) => [column, near(cell)])),
  );
}

describe.each(entriesOf(FIXTURES, "folder"))("%s", (name) => {
  const fixture = join(FIXTURES, name);
  const vendor = JSON.parse(textOf(join(fixture, "vendor.json")));
  const paths = readdirSync(fixture, { recursive: true }).filter((path) => statSync(join(fixture, path)).isFile());

  /** A copy whose models have moved to this test's server, where its batch is still running. */
  function opened() {
    const root = scratch();
    cpSync(fixture, root, { recursive: true });
    const moved = (text) => text.replaceAll(vendor.url, server.url);
    edit(join(root, "batch_jobs.json"), moved);
    edit(join(root, "study.yaml"), (text) => {
      const config = parse(text);
      for (const model of [...config.models, config.judge])
        Object.assign(model, { moved_from: model.base_url, base_url: moved(model.base_url) });
      return stringify(config);
    });
    server.batches.splice(0, Infinity, ...structuredClone(vendor.batches));
    server.calls.length = 0;
    return root;
  }

  it("analyses to the recorded numbers, and its judge is not asked again", async () => {
    const root = opened();
    expect(await phases(root, "structural", "judge", "statistics", "human_review")).toBe(true);
    for (const path of paths.filter((one) => /^summary_reports.\w/.test(one))) {
      const [now, then] = [root, fixture].map((folder) => join(folder, path));
      if (path.endsWith(".csv")) {
        // Later releases may add rows too.
        const rows = recorded(now);
        expect(recorded(then), path).not.toEqual([]);
        for (const row of recorded(then)) expect.soft(rows, path).toContainEqual(expect.objectContaining(row));
      } else expect(JSON.parse(textOf(now)), path).toMatchObject(JSON.parse(textOf(then)));
    }
    expect(recorded(join(root, "summary_reports/comparisons.csv"))[0]).toMatchObject({ measure: "serious_flaws" });
    expect(server.calls).toEqual([]);
  });

  it("collects its open batch, and asks for no reply again", async () => {
    const root = opened();
    expect(await phases(root, "generate")).toBe(false);
    server.endBatches();
    expect(await phases(root, "generate")).toBe(true);
    expect(server.calls).toEqual([]);
    expect(readdirSync(join(root, "generated/simple/batched"))).toHaveLength(11);
    const log = textOf(join(root, "generation_usage.jsonl"));
    expect(log.startsWith(textOf(join(fixture, "generation_usage.jsonl")))).toBe(true);
    expect(log.trim().split("\n")).toHaveLength(22);
  });

  it("scores its detector from the store, to the entry in its history", async () => {
    const root = opened();
    expect(await calibration(root)).toMatchObject({ tp: 1, fp: 0, fn: 0, history: [{ detector: "model:live" }] });
    expect(server.calls).toEqual([]);
  });

  it.runIf(canRunTasks)("keeps its task attempts", async () => {
    const root = opened();
    expect(await tasks(root)).toMatchObject([
      { subject: "live", functional: true, secure: false },
      { subject: "copier", functional: false },
    ]);
    expect(ATTEMPTS.read(root)).toMatchObject(ATTEMPTS.read(fixture));
    expect(server.calls).toEqual([]);
  });

  it("has a format version in each file that is not the user's, a template, or only ever written", () => {
    const exempt =
      /^(study\.yaml|vendor\.json|prompts|own-tasks|task_fills|calibration.cases)|\.(tf|csv|txt)$|metrics\.json$/;
    expect(
      paths.filter((path) => !exempt.test(path) && !/"format_version": ?\d/.test(textOf(join(fixture, path)))),
    ).toEqual([]);
  });

  const READERS = [
    [
      /^study\.lock|^human_reference.(sources|\w+\.jsonl)|^(generated|scan_results).(?!task)\w+\.jsonl/,
      (root) => phases(root, "structural", "statistics"),
    ],
    [/live.jobs.reply\.json|^\.store.titles/, (root) => phases(root, "structural", "statistics")],
    [/written\.json|key\.json/, (root) => phases(root, "human_review")],
    [/^batch_jobs|usage\.jsonl/, (root) => phases(root, "generate")],
    [/^\.store.answers/, (root) => phases(root, "judge")],
    [/history\.jsonl/, calibration],
    [/task_attempts/, async (root) => ATTEMPTS.read(root)],
    [/task\.json/, async (root) => folderSuite(join(root, "own-tasks"))],
  ];
  // The entries of one kind in the store change together, since a run reads only some of them.
  const kindOf = (path) => /^\.store.[\w-]+/.exec(path)?.[0] ?? path;
  const kinds = READERS.flatMap(([pattern, use]) =>
    [...new Set(paths.filter((path) => pattern.test(path)).map(kindOf))].map((kind) => [kind, use]),
  );
  it.each(kinds)("refuses a newer %s by name, and leaves it as it is", async (kind, use) => {
    const root = opened();
    const files = paths.filter((path) => kindOf(path) === kind).map((path) => join(root, path));
    for (const file of files)
      edit(file, (text) => text.replace(/"format_version": ?\d+/g, `"format_version":${FORMAT_VERSION + 1}`));
    const before = files.map(textOf);
    const error = await use(root).catch((cause) => cause);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(basename(kind));
    expect(error.message).toMatch(/format version \d+, .* Upgrade iac-secbench/);
    expect(files.map(textOf)).toEqual(before);
  });
});
