/** The seeded download with twelve models, with token counts and people's ratings added. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { statistics } from "../../src/analyze/statistics.ts";
import { writeAtomic } from "../../src/base/files.ts";
import { structural } from "../../src/measure/structural.ts";
import { published } from "../../src/published/published.ts";
import { humanReview } from "../../src/review/human-review.ts";
import { writeSources } from "../../src/study/sources.ts";
import { studyAt } from "../../src/study/study.ts";
import { ARTIFACTS, SCANS } from "../../src/study/tables.ts";
import { seededDownload } from "../reference/published-study.ts";

function twelveModels(): Record<string, string> {
  const files = seededDownload();
  // Scenarios with one prompt are one family, and the download has too few for an interval.
  for (const path of ["prompts/scenarios.json", "prompts/scenarios_complex.json"])
    files[path] = JSON.stringify(JSON.parse(files[path]).map((one) => ({ ...one, prompt: `${one.prompt} ${one.id}` })));
  const cells = Object.keys(files).flatMap((path) => (/^generated\/.*main/.test(path) ? [path.split("/")] : []));
  files["generation_usage.jsonl"] = cells
    .filter(([, , model]) => /opus|gpt/.test(model))
    .map(([, set, model, scenario_id], index) => {
      const completion_tokens = (set === "simple" ? 800 : 9000) + ((index * 37) % 400);
      const reasoning_tokens = /thinking/.test(model) ? 300 + ((index * 53) % 300) : /opus/.test(model) ? null : 0;
      return JSON.stringify({ model, scenario_id, completion_tokens, reasoning_tokens });
    })
    .join("\n");
  const header =
    "scenario_id,human_architectural_coherence,human_real_world_plausibility,human_security_test_relevance,human_hallucination_flag";
  for (const rater of [1, 2, 3]) {
    const score = (row: number, shift: number) => 1 + ((row + (row % (rater + shift) === 0 ? 1 : 0)) % 5);
    const rows = Array.from({ length: 12 }, (_, row) =>
      [`s${row}`, score(row, 1), score(row, 2), score(row, 3), "N"].join(),
    );
    files[`human_reviews/human_review_R${rater}.csv`] = [header, ...rows].join("\n");
  }
  return files;
}

/** Adds human answers too, whose measurements are those of one model with every third finding dropped. */
export async function twelveModelStudy(root: string) {
  for (const [path, text] of Object.entries(twelveModels())) writeAtomic(join(root, path), text);
  writeSources(root, []);
  const study = studyAt(root);
  await structural(study);
  const [artifacts, scans] = [ARTIFACTS.read(root), SCANS.read(root)];
  const asHuman = (rows, change) =>
    rows
      .filter(({ artifact_id }) => artifact_id.includes("/mistral/"))
      .map((row) => ({ ...row, artifact_id: `human/answers/${row.artifact_id.split("/")[2]}`, ...change(row) }));
  const person = () => ({ origin: "human", author: "answers", references: ["answers"] });
  ARTIFACTS.write(root, [...artifacts, ...asHuman(artifacts, person)]);
  const fewer = ({ findings }) => ({ findings: findings?.filter((_, index) => index % 3 < 2) ?? null });
  SCANS.write(root, [...scans, ...asHuman(scans, fewer)]);
  await statistics(study);
  await published(study);
  await humanReview(study);
  return study;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await twelveModelStudy(process.argv[2]);
