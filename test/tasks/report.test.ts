import { expect, it } from "vitest";
import { blocksOf } from "../../src/report/blocks.ts";
import { specText, svgOf } from "../../src/report/figures/render.ts";
import { markdown } from "../../src/report/markdown.ts";
import { repositoryTasks } from "../../src/report/sections/repository-tasks.ts";
import { ATTEMPTS } from "../../src/tasks/attempts.ts";
import { attempts, studyWith } from "./harness-setup.ts";

it("reports and draws the scores from the table alone, and keeps unknown apart from zero", async () => {
  const study = studyWith({});
  expect(repositoryTasks({ study })).toEqual([]);
  const tasks = ["11 11 11", "11 10 01", "10 10 10", "-- --"];
  ATTEMPTS.write(
    study.root,
    attempts(tasks, (at) => (at === 3 ? { subject: "down" } : {})),
  );
  const blocks = repositoryTasks({ study });
  expect(markdown(blocks)).toMatch(/\| m \| 88\.9 .* \| 44\.4 .* \| 66\.7 .* \| 60\.0 /);
  expect(markdown(blocks)).toMatch(/\| down \| 0 \| 2 \| unknown .* no answer 2/);
  const [figure] = blocksOf(blocks, "figure");
  expect(figure.data.map(({ estimate }) => estimate)).toEqual([66.67, 44.44, 33.33, null, null, null]);
  const svg = await svgOf(specText(figure));
  expect(svg).toContain(">unknown<");
  expect(svg).not.toMatch(/NaN|undefined/);
  await expect(svg).toMatchFileSnapshot("../report/snapshots/task_success.svg");
});
