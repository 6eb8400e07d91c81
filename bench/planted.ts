// Runs the planted authors on IaC-Eval's human answers: npx tsx bench/planted.ts RESULT_CSV STUDY [--scanner NAMES]
// docs/method.md has the method. STUDY is kept, so a rerun scans only what has changed. Exits 1 if a target is missed.
import { join, resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { execa } from "execa";
import { csvText, readCsv } from "../src/base/csv.ts";
import { PACKAGE_ROOT, writeAtomic } from "../src/base/files.ts";
import { withScratch } from "../src/base/process.ts";
import { aligned, notify, print } from "../src/base/terminal.ts";
import { writeSources } from "../src/study/sources.ts";
import { plant } from "../test/planted/authors/index.ts";
import { checkVerdicts, compareVerdicts, RIGHT_FOR_CHECK, RIGHT_FOR_COMPARE } from "../test/planted/gates.ts";
import { fenced, NAMES, outcomeOf, targetsOf } from "../test/planted/outcomes.ts";

/** Some of people's answers call a remote module, which no scanner can read. */
const COMPARE_GATE = ["--fail-above", "1.1", "--allow-unscored", "0.15"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scanner: { type: "string", default: "checkov,trivy,kics" } },
});
if (positionals.length !== 2) {
  notify("Usage: npx tsx bench/planted.ts RESULT_CSV STUDY [--scanner NAMES]");
  process.exit(2);
}
const [resultFile, study] = positionals.map((path) => resolve(path));
const scanners = ["--scanner", values.scanner];

function command(args: string[], options = {}) {
  const main = join(PACKAGE_ROOT, "src/cli/main.ts");
  return execa(process.execPath, [...process.execArgv, main, ...args], { reject: false, ...options });
}

async function runStep(args: string[]): Promise<void> {
  await command([...args, "--study", study], { reject: true, stderr: "inherit" });
}

/** Each author's replies, as a result file of its own. */
async function writeReplies(folder: string): Promise<void> {
  const rows = readCsv(resultFile, ["Prompt", "Difficulty", "Resource", "Reference output"]);
  const columns = ["prompt", "difficulty", "resource", "reference_output", "llm_output_0"];
  for (const author of NAMES) {
    const answered: Record<string, string>[] = [];
    for (const { cells } of rows) {
      const code = await plant(author, "terraform-aws", `${cells.reference_output.trim()}\n`);
      answered.push({ ...cells, llm_output_0: fenced(code) });
    }
    writeAtomic(join(folder, `${author}.csv`), csvText(columns, answered));
  }
}

function verdictText(passed: boolean | undefined): string {
  if (passed === undefined) return "";
  return passed ? "passes" : "fails";
}

// The answers are the only reference that is needed.
writeSources(study, []);
await withScratch(async (folder) => {
  await writeReplies(folder);
  await runStep(["import", folder, "--replace"]);
});
await runStep(["--phase", "scan,statistics", ...scanners]);
const compared = await compareVerdicts(study, command, [...COMPARE_GATE, ...scanners]);
const checked = await checkVerdicts(study, command, ["--study", study, "--reference", "answers", ...scanners]);

const lines = NAMES.map((author) => {
  const { seriousFlaws, passRate, rank, observedExpected } = outcomeOf(study, author);
  return [
    author,
    `${seriousFlaws.estimate.toFixed(3)} [${seriousFlaws.lower.toFixed(2)}, ${seriousFlaws.upper.toFixed(2)}]`,
    `${(100 * passRate.lower).toFixed(0)}% to ${(100 * passRate.upper).toFixed(0)}%`,
    `${rank}`,
    verdictText(compared[author]),
    verdictText(checked[author]),
    observedExpected.toFixed(2),
  ];
});
print(aligned([["author", "serious_flaws", "pass rate", "rank", "compare", "check", "observed_expected"], ...lines]));

const targets = Object.entries({
  ...targetsOf(study),
  "compare passes the harmless and no others": isDeepStrictEqual(compared, RIGHT_FOR_COMPARE),
  "check passes the harmless and no others": isDeepStrictEqual(checked, RIGHT_FOR_CHECK),
});
print(`\n${aligned(targets.map(([target, isMet]) => [isMet ? "met" : "MISSED", target]))}`);
if (targets.some(([, isMet]) => !isMet)) process.exitCode = 1;
