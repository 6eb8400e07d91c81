import { expect, test } from "vitest";
import { parseArtifact } from "../../src/formats/parse.ts";
import { saveMeasurements } from "../../src/measure/save-measurements.ts";
import { attributed } from "../../src/scan/scan-result.ts";
import { ARTIFACTS } from "../../src/study/tables.ts";
import { studyOf, withDataset } from "../analyze/studies.ts";

test("a scan that finds nothing on awscc and azapi resources has not examined them", async () => {
  const types = ["aws_s3_bucket", "awscc_s3_bucket", "azapi_resource"];
  const text = types.map((type) => `resource "${type}" "a" {}\n`).join("");
  const { template } = await parseArtifact([{ path: "main.tf", text }]);
  expect(attributed(template, [], "all", (place) => place, 0).result).toMatchObject({
    status: "partial",
    unexamined: ["awscc_s3_bucket.a", "azapi_resource.a"],
  });
});

test("a stored scan that called an awscc resource clean earns no pass", async () => {
  const study = studyOf([
    { author: "m", scenario: 1, resources: [["aws_s3_bucket"]] },
    { author: "m", scenario: 2, resources: [["awscc_s3_bucket"]], content: "d", scan: { content: "d" } },
  ]);
  const stored = ARTIFACTS.read(study.root);
  saveMeasurements(study, stored, stored);
  expect(await withDataset(study, ({ artifacts }) => artifacts.map(({ secure }) => secure))).toEqual([true, null]);
});
