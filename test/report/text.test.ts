import fc from "fast-check";
import { expect, it } from "vitest";
import { figure, table } from "../../src/report/blocks.ts";
import { widthOf, wrapped } from "../../src/report/figures/font.ts";
import { forest } from "../../src/report/figures/forest.ts";
import { specText, svgOf } from "../../src/report/figures/render.ts";
import { latexText, paperFiles } from "../../src/report/latex.ts";
import { markdownText } from "../../src/report/markdown.ts";
import { amount, percent, pValue, ratio } from "../../src/report/words.ts";
import { scratch } from "../support/scratch.ts";
import { compile, hasLatex } from "./latex.ts";

const AWKWARD = ["a_b-c--d", "[x] 100% & #1 $5 ~^", "* \\undefined{x} }", "é 模型 ρ", '<b a="1">|`', "a\n\nb\u0001"];
const seeded = { seed: 1, numRuns: 300 };

it("never rounds a number across the line that a verdict turns on", () => {
  fc.assert(
    fc.property(fc.double({ min: 0.00001, max: 0.02, noNaN: true }), (gap) => {
      expect(Number(ratio(1 + gap, true))).toBeGreaterThan(1);
      expect(Number(ratio(1 - gap, true))).toBeLessThan(1);
      expect(Number(ratio(gap))).toBeGreaterThan(0);
      expect(Number.parseFloat(percent(gap))).toBeGreaterThan(0);
      expect(Number.parseFloat(percent(1 - gap))).toBeLessThan(100);
      expect(Number(pValue(0.05 - gap))).toBeLessThan(0.05);
    }),
    seeded,
  );
});

it("words an amount alike whatever the order of its sum", () => {
  expect([5, 4.999999999999999, 5.000000000000001, 5.01].map(amount)).toEqual(["5", "5", "5", "5.0"]);
});

it("keeps text as text in Markdown", () => {
  expect(markdownText("![a](b) <i> a|b *c* _d_ e_f www.example.org")).toBe(
    "![a]\\(b) \\<i\\> a\\|b \\*c\\* \\_d\\_ e_f www\\.example.org",
  );
  expect(["1. a", "- a", "# a", "a\n\n| b"].map(markdownText)).toEqual(["1\\. a", "\\- a", "\\# a", "a \\| b"]);
  fc.assert(
    fc.property(fc.string(), (text) => {
      expect(markdownText(text).replace(/\\(.)/g, "$1")).toBe(text.replace(/\s+/g, " ").trim());
      expect(markdownText(text).replace(/\\./g, "")).not.toMatch(/[<>|*`\\]|\]\(/);
    }),
    seeded,
  );
});

it.runIf(hasLatex)(
  "keeps text as text in LaTeX",
  () => {
    expect(latexText(ratio(Infinity))).toBe("\\ensuremath{\\infty}");
    expect(latexText("\\x{a_b} 5% 模")).toBe("\\textbackslash{}x\\{a\\_b\\} 5\\% (U+6A21)");
    const everyLatin = String.fromCodePoint(...Array.from({ length: 0x180 }, (_, code) => code));
    const tables = table("odd_one", AWKWARD.join(), AWKWARD, (text) => text, [
      ["label", AWKWARD[1], (text) => text],
      ["again", AWKWARD[2], (text) => ({ text, note: text })],
    ]);
    const files = paperFiles(tables, new Map(AWKWARD.map((text) => [text, text])), everyLatin);
    expect(compile(scratch(Object.fromEntries(files)), "preview.tex")).toEqual([]);
  },
  120_000,
);

it("wraps a label within its width and loses none of it", () => {
  fc.assert(
    fc.property(fc.string({ maxLength: 100, size: "max" }), (text) => {
      const lines = wrapped(text, 60);
      expect(lines.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
      expect(Math.max(...lines.map((line) => widthOf(line)))).toBeLessThanOrEqual(60);
    }),
    { ...seeded, numRuns: 30 },
  );
});

it("draws the same picture on every machine, with awkward labels, refusals, zeros and endless intervals", async () => {
  const intervals = [
    [1.2, 0.9, 1.6],
    [null, null, null],
    [0, null, null],
    [0.5, 0, 0.9],
    [30, 2, Infinity],
    [1, null, null],
  ];
  const rows = intervals.map(([estimate, ci_lower, ci_upper], index) => ({
    group: "A group",
    label: AWKWARD[index],
    points: [{ series: "Ratio", estimate, ci_lower, ci_upper }],
  }));
  const svg = await svgOf(
    specText(figure("odd", "", forest(rows, { title: "Ratio", series: ["Ratio"], band: [0.7, 1.4] }))),
  );
  expect(svg).toContain('>&lt;b a="1"&gt;|`<');
  expect(svg).toContain(">refused<");
  await expect(svg).toMatchFileSnapshot("snapshots/awkward_forest.svg");
});
