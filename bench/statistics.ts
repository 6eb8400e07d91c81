// Times the statistics, corrected and published, of a copy of a study: npx tsx bench/statistics.ts [STUDY]
// The time includes building its database. Exits 1 above 20 s or 1 GiB.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { statistics } from "../src/analyze/statistics.ts";
import { PACKAGE_ROOT } from "../src/base/files.ts";
import { published } from "../src/published/published.ts";
import { exportStudy } from "../src/study/copy-study.ts";
import { openStudy, studyAt } from "../src/study/study.ts";
import { ARTIFACTS } from "../src/study/tables.ts";

const root = mkdtempSync(join(tmpdir(), "iac-bench-"));
try {
  exportStudy(openStudy(process.argv[2] ?? PACKAGE_ROOT), root);
  const start = performance.now();
  const before = process.cpuUsage();
  await statistics(studyAt(root));
  await published(studyAt(root));
  const seconds = (performance.now() - start) / 1000;
  const { user, system } = process.cpuUsage(before);
  const mebibytes = process.resourceUsage().maxRSS / 1024;
  console.log(`Node ${process.version}, ${cpus()[0]?.model}; ${ARTIFACTS.read(root).length} artifacts`);
  console.log(
    `${seconds.toFixed(1)} s, ${((user + system) / 1e6).toFixed(1)} CPU s, ${mebibytes.toFixed(0)} MiB at most`,
  );
  if (seconds > 20 || mebibytes > 1024) process.exitCode = 1;
} finally {
  rmSync(root, { recursive: true });
}
