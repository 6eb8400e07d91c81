import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { test } from "vitest";
import { fleissKappa } from "../../src/stats/kappa.ts";
import { shared } from "../support/tools.ts";
import { expectAgreement } from "./agreement.ts";

const REVIEWS = shared("data/reviews");

test.runIf(REVIEWS).each([
  ["architectural_coherence", 0.20975609756],
  ["real_world_plausibility", 0.39097744361],
  ["security_test_relevance", 0.05882352941],
  ["hallucination_flag", 0.26630434783],
])("GenIaC-SecBench's reviews give its Fleiss kappa for %s", (criterion, kappa) => {
  const sheets = ["R1", "R2", "R3"].map((rater) =>
    parse(readFileSync(join(REVIEWS, `human_review_${rater}.csv`)), { columns: true }),
  );
  const table = sheets[1].map(({ scenario_id }) =>
    sheets.map((sheet) => sheet.find((row) => row.scenario_id === scenario_id)?.[`human_${criterion}`]),
  );
  expectAgreement(fleissKappa(table), { kappa, n: 18 }, 1e-9);
});
