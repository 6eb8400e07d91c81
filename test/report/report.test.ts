import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { COMPARISONS, readTable } from "../../src/analyze/tables.ts";
import { readCsv } from "../../src/base/csv.ts";
import { blocksOf } from "../../src/report/blocks.ts";
import { figureFiles, specText, svgOf } from "../../src/report/figures/render.ts";
import { markdown } from "../../src/report/markdown.ts";
import { report, reportBlocks } from "../../src/report/report.ts";
import { loadResults } from "../../src/report/results.ts";
import { scratch } from "../support/scratch.ts";
import { compile, hasLatex } from "./latex.ts";
import { twelveModelStudy } from "./twelve-models.ts";

const FIGURES = [
  ...["serious_categories", "serious_controls", "serious_sensitivity", "serious_arms", "issue_ratios"],
  ...["headline", "bridge", "sensitivity", "rate_ratios", "controls", "funnel", "reasoning_arms"],
  ...["density_by_size", "people_by_stratum", "ratio_per_model", "density_distributions", "reasoning_contrasts"],
  ...["reasoning_tokens", "scanner_agreement", "validity", "severity", "categories", "structure_ecdfs"],
];

describe("the report of twelve models", () => {
  let [study, printed, warned] = [undefined, "", []];
  const text = (path: string) => readFileSync(join(study.root, path), "utf8");

  beforeAll(async () => {
    const [out, warn] = [vi.spyOn(process.stdout, "write").mockReturnValue(true), vi.spyOn(console, "warn")];
    study = await twelveModelStudy(scratch());
    await report(study);
    [printed, warned] = [out.mock.calls.join(""), [...warn.mock.calls]];
    vi.restoreAllMocks();
  }, 180_000);

  it("writes every figure in five forms, shows each, and says where the report is", () => {
    const files = FIGURES.flatMap((name) => ["csv", "pdf", "png", "svg", "vl.json"].map((form) => `${name}.${form}`));
    expect(readdirSync(join(study.root, "figures")).sort()).toEqual(files.sort());
    for (const name of FIGURES) expect(text("RESULTS.md")).toContain(`](figures/${name}.svg)`);
    expect(printed).toContain(join(study.root, "RESULTS.md"));
    expect(text("report.html")).toMatch(/^<!doctype html>/);
    expect(warned).toEqual([]);
  });

  it("draws vectors that fit a column", () => {
    for (const name of FIGURES) {
      expect(Number(/ width="(\d+)/.exec(text(`figures/${name}.svg`))[1]), name).toBeLessThanOrEqual(322);
      expect(text(`figures/${name}.svg`), name).not.toMatch(/NaN|undefined|…/);
      expect(text(`figures/${name}.pdf`), name).toContain("/FontFile2");
      expect(text(`figures/${name}.pdf`), name).not.toContain("/Subtype /Image");
    }
  });

  // Vitest writes a missing snapshot only outside CI. After a change that is meant, run it with --update.
  it.each(FIGURES)("draws %s as its snapshot", async (name) => {
    await expect(text(`figures/${name}.svg`)).toMatchFileSnapshot(`snapshots/${name}.svg`);
  });

  it("gives the same bytes again, whatever was drawn before", async () => {
    const figures = blocksOf(reportBlocks(await loadResults(study, {})), "figure");
    for (const figure of [figures.at(-1), figures[0]])
      for (const [form, content] of await figureFiles(figure))
        expect(
          Buffer.from(content).equals(readFileSync(join(study.root, "figures", `${figure.name}.${form}`))),
          form,
        ).toBe(true);
  });

  it("quotes the numbers of comparisons.csv in the table, the macros and the figure", () => {
    const rows = readTable(study, COMPARISONS).filter(
      (row) =>
        row.method === "corrected" &&
        !row.measure.startsWith("security_") &&
        row.reference === "answers" &&
        row.subject_kind === "model" &&
        row.set === "all" &&
        row.format === "all",
    );
    const drawn = ["headline", "issue_ratios"]
      .flatMap((name) => readCsv(join(study.root, `figures/${name}.csv`), ["label"]))
      .map(({ cells }) => cells);
    expect(rows).toHaveLength(60);
    for (const { subject, measure, estimate } of rows.filter((row) => row.estimate !== null)) {
      const table = { serious_flaws: "leaderboard", critical_flaws: "flaws_answers" }[measure] ?? "ratios_answers";
      expect(text("paper/macros.tex")).toContain(`{${table}/${subject}/${measure}/estimate}{${estimate.toFixed(2)}}`);
      if (measure === "serious_flaws")
        expect(
          text("RESULTS.md")
            .split("\n")
            .find((line) => line.startsWith(`| ${subject} |`)),
        ).toContain(`| ${estimate.toFixed(2)} `);
      const series = {
        serious_flaws: "Serious flaws",
        observed_expected: "Same resource types",
        issues_per_task: "Per task",
      }[measure];
      if (series)
        expect(Number(drawn.find((one) => one.label === subject && one.series === series).estimate)).toBeCloseTo(
          estimate,
          4,
        );
    }
  });

  it("has a macro for every number in the answer", () => {
    const macros = [...text("paper/macros.tex").matchAll(/^\\setresult\{(?:headline|study)\/.*\}\{(.*)\}$/gm)];
    const answer = text("RESULTS.md").split("Square brackets")[0];
    const numbers = answer.match(/(?<=[ (])\d[\d,.]*\d%?|(?<= )\d(?= )/g).filter((number) => number !== "95%");
    expect(numbers.length).toBeGreaterThan(4);
    expect(macros.flatMap(([, value]) => value.replaceAll("\\", "").split(" to "))).toEqual(
      expect.arrayContaining(numbers),
    );
  });

  it("shows the review, and names no scanner version for stored reports", () => {
    expect(text("RESULTS.md")).toContain("Agreement of 3 raters on 12 scenarios");
    expect(text("paper/methods.tex")).toContain("Checkov (stored reports, of unknown version)");
  });

  it("leads with the published estimator on request, and keeps ours", async () => {
    const blocks = reportBlocks(await loadResults(study, { method: "published" }));
    expect(markdown(blocks)).toMatch(
      /\n\*\*By the published estimator, 11 models have .*\n\nIt gives no ratio for phi3\./,
    );
    const [headline, ours] = blocksOf(blocks, "figure");
    expect(headline.data.find(({ label }) => label === "phi3")).toMatchObject({
      series: "Published estimator",
      estimate: null,
    });
    expect(ours.name).toBe("headline_corrected");
    await expect(await svgOf(specText(headline))).toMatchFileSnapshot("snapshots/headline_published.svg");
    await expect(await svgOf(specText(ours))).toMatchFileSnapshot("snapshots/headline.svg");
  });

  it("refuses tables that were made for other models or scanners", async () => {
    for (const options of [{ models: ["opus"] }, { scanners: ["trivy"] }])
      await expect(report(study, options)).rejects.toThrow(
        /artifacts.csv: made from other .* Run --phase statistics,report/,
      );
  });

  it.runIf(hasLatex)(
    "compiles in a small paper, where an unknown key is an error",
    () => {
      const folder = join(study.root, "paper");
      expect(compile(folder, "preview.tex")).toEqual([]);
      const paper = (key: string) => {
        const body = `\\section{Ratio \\result{${key}}}\\typeout{}`;
        writeFileSync(
          join(folder, "own.tex"),
          `\\documentclass{article}\\input{macros}\\begin{document}${body}\\end{document}`,
        );
        return compile(folder, "own.tex");
      };
      expect(paper("ratios_answers/gpt-4o/issues_per_task/lower")).toEqual([]);
      expect(paper("ratios_answers/gpt-6/issues_per_task")[0]).toContain("No result ratios_answers/gpt-6");
    },
    120_000,
  );
});
