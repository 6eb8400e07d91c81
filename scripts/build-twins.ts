// Writes calibration/twins/golden.jsonl and validates every case: npx tsx scripts/build-twins.ts
import { posix } from "node:path";
import { groupBy } from "../src/base/collections.ts";
import { writeAtomic } from "../src/base/files.ts";
import { print } from "../src/base/terminal.ts";
import { validateBatch } from "../src/validate/validate-batch.ts";
import { GOLDEN, goldenText, twinCases } from "./twin-cases.ts";

const cases = twinCases();
writeAtomic(GOLDEN, goldenText(cases));

for (const [format, own] of groupBy(cases, ({ stack }) => stack)) {
  const templates = [...groupBy(own, ({ code }) => code).values()].map(([first]) => first);
  const artifacts = templates.map(({ path, code }) => [{ path: posix.basename(path), text: code }]);
  const outcomes = await validateBatch({ format, artifacts });
  const faults = outcomes.flatMap(({ status, reason }, at) =>
    status === "valid" ? [] : `  ${templates[at].id}: ${status}, ${reason}`,
  );
  print(
    [`${format}: ${templates.length - faults.length} of ${templates.length} templates valid`, ...faults].join("\n"),
  );
  if (faults.length > 0) process.exitCode = 1;
}
