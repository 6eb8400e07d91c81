import { buffer } from "node:stream/consumers";
import { renderAsync } from "@resvg/resvg-js";
import PDFDocument from "pdfkit";
import drawSvg from "svg-to-pdfkit";
import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { distinct } from "../../base/collections.ts";
import { csvText } from "../../base/csv.ts";
import type { Figure } from "../blocks.ts";
import { BOLD, FAMILY, FONT_SIZE, LINE, parsedFont, REGULAR, widthOf } from "./font.ts";

const INK = "#1a1a1a";
const TYPE = { labelFontSize: FONT_SIZE, titleFontSize: FONT_SIZE, labelColor: INK, titleColor: INK };
const STYLE = {
  font: FAMILY,
  aria: false,
  background: "#ffffff",
  padding: 3,
  view: { stroke: null },
  text: { fontSize: FONT_SIZE, color: INK },
  axis: {
    ...TYPE,
    titleFontWeight: "normal",
    titleLineHeight: LINE,
    gridColor: "#e4e4e4",
    tickSize: 3,
    labelFlush: false,
  },
  legend: { ...TYPE, titleFontWeight: "normal", labelLimit: 0, symbolOpacity: 1, columnPadding: 8, labelOffset: 3 },
};
const POINTS_PER_PIXEL = 0.75;
const PNG_DPI = 300;

type TextItem = { fontSize?: number; fontWeight?: string };
const { textMetrics } = vega as unknown as { textMetrics: { width(item: TextItem, text: unknown): number } };
textMetrics.width = ({ fontSize, fontWeight }, text) =>
  widthOf(String(text ?? "").trim(), fontWeight === "bold", fontSize);

/** The last digits of a logarithm may differ between processors, and XML has no place for control characters. */
function steady(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isInteger(value)) return Number(value.toPrecision(6));
  return typeof value === "string" ? value.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD") : value;
}

export function specText({ spec, data, caption }: Figure): string {
  const $schema = "https://vega.github.io/schema/vega-lite/v6.json";
  return `${JSON.stringify({ $schema, description: caption, ...spec, config: STYLE, data: { values: data } }, steady, 1)}\n`;
}

/** Draws the text that is saved, so that the saved spec is known to give the picture. */
export async function svgOf(spec: string): Promise<string> {
  vega.resetSVGDefIds();
  const view = new vega.View(vega.parse(compile(JSON.parse(spec) as TopLevelSpec).spec), { renderer: "none" });
  // Vega logs an error and draws on, which would leave a wrong figure.
  Object.assign(view, {
    error(error: unknown) {
      throw error;
    },
  });
  const svg = await view.toSVG();
  view.finalize();
  const rounded = (digits: string): string => String(Number(Number(Number(digits).toPrecision(9)).toFixed(2)));
  return `${svg.replace(/<[^>]*>/g, (tag) => tag.replace(/\d+\.\d{3,}(e-\d+)?/g, rounded))}\n`;
}

function pdfOf(svg: string): Promise<Buffer> {
  const width = Number(/ width="([\d.]+)"/.exec(svg)?.[1]) * POINTS_PER_PIXEL;
  const height = Number(/ height="([\d.]+)"/.exec(svg)?.[1]) * POINTS_PER_PIXEL;
  const regular = parsedFont(false);
  const bold = parsedFont(true);
  // Not compressed, since compressed bytes differ between builds of zlib.
  const options = { size: [width, height], margin: 0, font: regular, compress: false };
  const document = new PDFDocument({ ...options, info: { CreationDate: new Date(0) } });
  drawSvg(document, svg, 0, 0, { width, height, fontCallback: (_, isBold) => (isBold ? bold : regular) });
  document.end();
  return buffer(document);
}

/** A figure's files, by extension. */
export async function figureFiles(figure: Figure): Promise<[string, string | Uint8Array][]> {
  const spec = specText(figure);
  const svg = await svgOf(spec);
  const [image, pdf] = await Promise.all([
    renderAsync(svg, {
      font: { loadSystemFonts: false, fontFiles: [REGULAR, BOLD], defaultFontFamily: "Arimo" },
      fitTo: { mode: "zoom", value: PNG_DPI / 96 },
    }),
    pdfOf(svg),
  ]);
  const columns = distinct(figure.data.flatMap(Object.keys)).filter(
    (name) => !name.startsWith("_") && figure.data.some((datum) => datum[name] !== undefined),
  );
  const data = figure.data.map((datum) => Object.fromEntries(columns.map((name) => [name, steady(name, datum[name])])));
  return [
    ["vl.json", spec],
    ["csv", csvText(columns, data)],
    ["svg", svg],
    ["png", image.asPng()],
    ["pdf", pdf],
  ];
}
