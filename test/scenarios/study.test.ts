import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeAtomic } from "../../src/base/files.ts";
import { structural } from "../../src/measure/structural.ts";
import { readScenarioFile, readScenarios } from "../../src/study/scenarios.ts";
import { ARTIFACTS } from "../../src/study/tables.ts";
import { emptyStudy } from "../support/study.ts";
import { shared } from "../support/tools.ts";

const PROMPTS = "prompts/scenarios.json";
const ANSWER = "generated/simple/m/q/main.tf";
const QUEUE = 'resource "aws_sqs_queue" "q" {}';
const prompts = (rest) => JSON.stringify([{ id: "q", tool: "Terraform", prompt: "A queue.", ...rest }], null, 1);

describe("the structural phase", () => {
  const asked = { requirements: { queue: "aws_sqs_queue", topic: "aws_sns_topic" }, breaks: ["aws.sqs.encryption"] };

  /** The stored row after a first run, these changes (null deletes) and a second run. */
  async function after(changes) {
    const study = emptyStudy({ [PROMPTS]: prompts(asked), [ANSWER]: QUEUE });
    await structural(study);
    for (const [path, text] of Object.entries(changes)) {
      if (text === null) rmSync(join(study.root, path), { recursive: true });
      else writeAtomic(join(study.root, path), text);
    }
    await structural(study);
    return ARTIFACTS.read(study.root)[0];
  }

  test.each([
    ["nothing changes", {}, ["topic"]],
    ["the requirements change", { [PROMPTS]: prompts({ requirements: { two: "2 of aws_sqs_queue" } }) }, ["two"]],
    ["the requirements go", { [PROMPTS]: prompts({}) }, undefined],
    ["another format is asked for", { [PROMPTS]: prompts({ tool: "k8s", requirements: { a: "Pod" } }) }, ["topic"]],
    ["the prompt changes", { [PROMPTS]: prompts({ prompt: "A key.", requirements: { a: "aws_kms_key" } }) }, ["topic"]],
    ["the answer changes", { [ANSWER]: `${QUEUE}\nresource "aws_sns_topic" "t" {}` }, []],
    ["the answer stops parsing", { [ANSWER]: QUEUE.slice(0, -1) }, undefined],
    ["the template is absent", { [ANSWER]: null, ".store": null }, ["topic"]],
    ["all text is absent", { "generated/simple": null, prompts: null, ".store": null }, ["topic"]],
    ["the answer changes without its prompt", { prompts: null, [ANSWER]: `${QUEUE}\n# later` }, undefined],
  ])("when %s", async (_, changes, unmet) => {
    expect((await after(changes)).unmet).toEqual(unmet);
  });

  test("keeps all that was asked when the prompts are absent", async () => {
    const row = await after({ prompts: null, ".store": null });
    expect(row).toMatchObject({ unmet: ["topic"], breaks: asked.breaks, asked_format: "terraform" });
  });

  test("holds a person's answer to the same requirements", async () => {
    const study = emptyStudy({ [PROMPTS]: prompts(asked), "human_reference/answers/q/main.tf": QUEUE });
    expect((await structural(study))[0].artifact.unmet).toEqual(["topic"]);
  });
});

describe("a scenario file", () => {
  test.each([
    "",
    "a queue",
    "two of aws_sqs_queue",
    "2 aws_sqs_queue",
    "0 of aws_sqs_queue",
    "aws_sqs_queue,",
    "aws_sqs_queue or aws_sns_topic",
    "aws_sqs_queue | aws_sns_topic",
    "aws_sqs_queue aws_sns_topic=",
    "aws_sqs_queue fifo_queue = true",
    'aws_sqs_queue name="q"',
    "AWS::SQS::Queue",
  ])("is refused at the line of the requirement %j", (text) => {
    const study = emptyStudy({ [PROMPTS]: prompts({ requirements: { queue: text } }) });
    expect(() => readScenarios(study)).toThrow(/scenarios\.json:7: .*is not a requirement for Terraform\. Write/);
  });

  test.each(["requirement", "Requirements", "Breaks", "wording"])("is refused for the near miss %s", (key) => {
    expect(() => readScenarios(emptyStudy({ [PROMPTS]: prompts({ [key]: {} }) }))).toThrow(/:6: .*would be ignored/);
  });

  const samples = shared("data/scenario-samples");
  test.runIf(samples).each(["scenarios_sample.json", "scenarios_complex_sample.json"])("%s loads unchanged", (name) => {
    const file = join(samples, name);
    expect(readScenarioFile(file)).toEqual(JSON.parse(readFileSync(file, "utf8")));
  });
});
