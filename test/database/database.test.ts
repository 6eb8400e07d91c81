import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { InputError } from "../../src/base/errors.ts";
import { catalogue } from "../../src/catalogue/catalogue.ts";
import { DATABASE_FILE, withDatabase } from "../../src/database/database.ts";
import { queryStudy } from "../../src/database/query.ts";
import { published } from "../../src/published/published.ts";
import { exportStudy } from "../../src/study/copy-study.ts";
import { studyAt } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS, VERDICTS } from "../../src/study/tables.ts";
import { sandboxProgram } from "../../src/tools/confine.ts";
import { studyOf } from "../analyze/studies.ts";
import { CLI, cli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { need } from "../support/tools.ts";

const bubblewrap = await sandboxProgram();
const PUBLIC = catalogue().controls.find(({ id }) => id === "aws.rds.public");
const COUNT = "SELECT count(*) AS n FROM issues";

/** Three issues, of which one is housekeeping. */
const smallStudy = () =>
  studyOf([
    { author: "m", scenario: 1, resources: [["aws_db_instance", PUBLIC.rules.trivy[0], "I0"]] },
    { author: "n", scenario: 1, resources: [["bucket", "L0"]] },
  ]);

const fileOf = ({ root }) => join(root, DATABASE_FILE);
const rowsOf = (study, statement, selection = {}) => withDatabase(study, selection, ({ sql }) => sql.all(statement));
const issuesIn = async (study, selection = {}) => (await rowsOf(study, COUNT, selection))[0].n;
const dropLastScan = ({ root }) => SCANS.write(root, SCANS.read(root).slice(0, -1));

function configured({ root }, settings) {
  writeFileSync(join(root, "study.yaml"), `version: 1\n${settings}\n`);
  return studyAt(root);
}

/** Changes whenever the file is written or replaced. */
function stampOf(study) {
  const { ino, mtimeNs } = statSync(fileOf(study), { bigint: true });
  return `${ino} ${mtimeNs}`;
}

describe("the database file", () => {
  test("is built once, whatever the seed, and serves the published tables too", async () => {
    const study = smallStudy();
    expect(await issuesIn(study)).toBe(3);
    const stamp = stampOf(study);
    expect(await issuesIn(configured(study, "seed: 7"))).toBe(3);
    await published(study);
    expect(stampOf(study)).toBe(stamp);
    const files = readdirSync(study.root, { recursive: true });
    expect(files.filter((name) => /\.(duckdb|wal|tmp)$/.test(name))).toEqual([DATABASE_FILE]);
  });

  test("stays as it is when some of the study is selected", async () => {
    const study = smallStudy();
    await issuesIn(study);
    const stamp = stampOf(study);
    expect(await issuesIn(study, { models: ["n"] })).toBe(1);
    expect(await issuesIn(study)).toBe(3);
    expect(stampOf(study)).toBe(stamp);
  });

  test("follows each table of measurements", async () => {
    const study = smallStudy();
    const { root } = study;
    const answers = () => rowsOf(study, "SELECT issues, valid FROM artifacts WHERE model = 'n'");
    expect(await answers()).toEqual([{ issues: 1, valid: null }]);
    dropLastScan(study);
    expect(await answers()).toEqual([{ issues: null, valid: null }]);
    const [first, last] = ARTIFACTS.read(root);
    VERDICTS.write(root, [{ artifact_id: last.artifact_id, content: "c", status: "valid", validator: "test" }]);
    expect(await answers()).toEqual([{ issues: null, valid: true }]);
    ARTIFACTS.write(root, [first]);
    expect(await answers()).toEqual([]);
  });

  test("follows the settings", async () => {
    const study = smallStudy();
    expect(await issuesIn(study)).toBe(3);
    expect(await issuesIn(configured(study, "housekeeping: false"))).toBe(2);
    expect(await issuesIn(configured(study, "housekeeping: false\nscanners: [checkov]"))).toBe(0);
  });

  test("follows the catalogue, even where its version stays", async () => {
    const study = smallStudy();
    const { severity } = PUBLIC;
    const severities = () => rowsOf(study, `SELECT severity FROM issues WHERE control = '${PUBLIC.id}'`);
    expect(await severities()).toEqual([{ severity }]);
    onTestFinished(() => {
      PUBLIC.severity = severity;
    });
    PUBLIC.severity = "low";
    expect(await severities()).toEqual([{ severity: "low" }]);
  });

  test("is built again if it does not open", async () => {
    const study = smallStudy();
    await issuesIn(study);
    const whole = readFileSync(fileOf(study));
    for (const bytes of ["", "a,b\n1,2\n", whole.subarray(0, whole.length / 2)]) {
      writeFileSync(fileOf(study), bytes);
      expect(await issuesIn(study)).toBe(3);
    }
  });

  test("is built again if it opens, and a query then meets a damaged block", async () => {
    // Long enough not to share a block with what opening reads.
    const reason = Array.from({ length: 100_000 }, (_, index) => index).join();
    const study = studyOf([{ author: "m", scenario: 1, status: "refused", reason }]);
    await issuesIn(study);
    const bytes = readFileSync(fileOf(study));
    const middle = "50000,50001";
    expect(bytes.includes(middle)).toBe(true);
    for (let at = bytes.indexOf(middle); at >= 0; at = bytes.indexOf(middle)) bytes.write("99999", at);
    writeFileSync(fileOf(study), bytes);
    const stamp = stampOf(study);
    await issuesIn(study);
    expect(stampOf(study)).toBe(stamp);
    const { rows } = await queryStudy(study, "SELECT reason FROM artifacts");
    expect(rows[0].reason === reason).toBe(true);
    expect(stampOf(study)).not.toBe(stamp);
  });

  test("is left out of an export, which builds its own", async () => {
    const study = smallStudy();
    await issuesIn(study);
    const copy = scratch();
    exportStudy(study, copy);
    expect(readdirSync(copy, { recursive: true }).filter((name) => name.includes("duckdb"))).toEqual([]);
    expect(await issuesIn(studyAt(copy))).toBe(3);
  });

  test("cannot be changed by a query", async () => {
    const study = smallStudy();
    await issuesIn(study);
    const before = readFileSync(fileOf(study));
    for (const statement of [
      "DELETE FROM artifacts",
      "UPDATE study.measured.issues SET severity = 'low'",
      "DROP VIEW issues",
      "CREATE TABLE study.mine AS SELECT 1",
    ]) {
      const error = await queryStudy(study, statement).catch((thrown) => thrown);
      expect(error, statement).toBeInstanceOf(InputError);
      expect(error.message, statement).toMatch(/read-only/);
    }
    await queryStudy(study, "CREATE TABLE issues AS SELECT 1");
    expect((await queryStudy(study, COUNT)).rows).toEqual([{ n: 3 }]);
    expect(readFileSync(fileOf(study)).equals(before)).toBe(true);
  });
});

test("findings keep their details only if every scan has them", async () => {
  const finding = { rule_id: "381c3f2a-ef6f-4eff-99f7-b169cda3422c", resource: "group.r0", resource_type: "group" };
  const answer = (author, detail) => ({
    author,
    scenario: 1,
    resources: [["group"]],
    scan: { scanner: "kics", findings: [{ ...finding, detail }] },
  });
  const controlOfFirst = async (...answers) =>
    (await rowsOf(studyOf(answers), "SELECT control FROM issues"))[0].control;
  const detailed = await controlOfFirst(answer("a", "5432"), { author: "b", scenario: 1, scan: { scanner: "kics" } });
  const bare = await controlOfFirst(answer("a"));
  expect(detailed).not.toBe(bare);
  expect(await controlOfFirst(answer("a", "5432"), answer("b"))).toBe(bare);
});

describe("readers", () => {
  test("can start at once, before there is a file", async () => {
    const study = smallStudy();
    expect(await Promise.all([issuesIn(study), issuesIn(study)])).toEqual([3, 3]);
  });

  test("keep what they opened while another program reads the file, and then replaces it", async () => {
    const study = smallStudy();
    const inOtherProgram = async () => (await cli(["query", COUNT, "--study", study.root])).stdout;
    await withDatabase(study, {}, async ({ sql }) => {
      const stamp = stampOf(study);
      expect(await inOtherProgram()).toBe("n\n3");
      expect(stampOf(study)).toBe(stamp);
      dropLastScan(study);
      expect(await inOtherProgram()).toBe("n\n2");
      expect(await sql.all(COUNT)).toEqual([{ n: 3 }]);
    });
  });

  test.runIf(need("bubblewrap", bubblewrap))(
    "of a read-only study need no file, and use none that is stale",
    async () => {
      const study = smallStudy();
      const { root } = study;
      const mounts = ["--dev-bind", "/", "/", "--ro-bind", root, root];
      const readOnly = async () =>
        (await execa(bubblewrap, [...mounts, ...CLI, "query", COUNT, "--study", root])).stdout;
      expect(await readOnly()).toBe("n\n3");
      expect(existsSync(fileOf(study))).toBe(false);
      await issuesIn(study);
      expect(await readOnly()).toBe("n\n3");
      dropLastScan(study);
      expect(await readOnly()).toBe("n\n2");
    },
  );
});
