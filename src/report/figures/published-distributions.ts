import { distinct, groupBy, sortedBy } from "../../base/collections.ts";
import { mean, quantile, sum } from "../../stats/descriptive.ts";
import { type Block, figure, leftOut } from "../blocks.ts";
import { type AlikeFiles, type MetricCount, STRUCTURE_METRICS, type StructureMetric } from "../published-counts.ts";
import type { Results } from "../results.ts";
import { count } from "../words.ts";
import { DARK, frame, pixels, quantity, WARM, WHITE } from "./frame.ts";

const CORRELATIONS = { name: "summary_correlations", columns: { variables: "text", coefficient: "number?" } } as const;
const NO_DENSITY = "no model has a scanned file with a resource";
const DENSITY = "Findings per resource (log scale above 1)";

/** Those that were scanned and have a resource. */
function withDensity(all: AlikeFiles[]): (AlikeFiles & { density: number })[] {
  return all.flatMap((alike) => {
    const { findings, resources } = alike;
    return findings === null || resources === 0 ? [] : { ...alike, density: findings / resources };
  });
}

function filesIn(counts: { files: number }[]): number {
  return sum(counts.map(({ files }) => files));
}

/** A scale that is logarithmic for large values and still has a place for 0. */
function fromZero(field: string, values: number[], axis: object): object {
  const most = 1.1 * values.reduce((a, b) => Math.max(a, b), 1);
  const ticks = (most > 60 ? [0, 1, 3, 10, 30, 100, 300, 1000] : [0, 1, 2, 5, 10, 20, 50]).filter(
    (tick) => tick <= most,
  );
  return quantity(field, {
    scale: { type: "symlog", domain: [0, most], nice: false },
    axis: { ...axis, values: ticks, format: "d" },
  });
}

export function densityBySize(results: Results): Block {
  const scanned = withDensity(results.publishedCounts.files);
  if (scanned.length === 0) return leftOut("density_by_size", NO_DENSITY);
  const points = groupBy(scanned, ({ resources, findings }) => `${resources} ${findings}`);
  const data = [...points.values()].flatMap((same) => {
    const [first] = same;
    return first ? { resources: first.resources, density: first.density, files: filesIn(same) } : [];
  });
  const largest = Math.max(2, ...data.map(({ resources }) => resources)) * 1.2;
  const most = Math.max(10, ...data.map(({ files }) => files));
  const encoding = {
    x: quantity("resources", {
      scale: { type: "log", domain: [0.85, largest], nice: false },
      axis: {
        title: "Resources in the file (log scale)",
        values: [1, 2, 5, 10, 20, 50, 100, 200, 500].filter((tick) => tick <= largest),
      },
    }),
    y: fromZero(
      "density",
      data.map(({ density }) => density),
      { title: DENSITY },
    ),
    size: quantity("files", {
      scale: { domain: [1, most], range: [6, 140], zero: false },
      legend: {
        title: "Files",
        orient: "bottom",
        titleOrient: "left",
        offset: 6,
        values: [1, 10, 100, 1000].filter((some) => some <= most),
      },
    }),
  };
  const rho =
    results.rows(CORRELATIONS).find(({ variables }) => variables === "resources_density")?.coefficient ?? null;
  const trend =
    rho === null
      ? ""
      : ` Spearman's correlation is ${results.quote("published/size_correlation", rho.toFixed(2).replace("-0.00", "0.00"))}.`;
  const caption = `Findings per resource against size, in ${results.quote("published/files", count(filesIn(scanned)))} files of the models.${trend}`;
  const mark = { type: "circle", color: DARK, opacity: 0.45 };
  return figure("density_by_size", caption, { data, spec: { width: 275, height: 200, mark, encoding } });
}

export function densityDistributions(results: Results): Block {
  const { files, models } = results.publishedCounts;
  if (withDensity(files).length === 0) return leftOut("density_distributions", NO_DENSITY);
  const sets = sortedBy(
    groupBy(files, ({ set }) => set),
    ([set]) => set,
  );
  const boxes = sets.flatMap(([set, own]) =>
    models.map((model) => {
      const values = withDensity(own.filter((alike) => alike.model === model)).flatMap((alike) =>
        Array<number>(alike.files).fill(alike.density),
      );
      const at = (share: number): number | null => (values.length > 0 ? (quantile(values, share) as number) : null);
      const quantiles = { p5: at(0.05), p25: at(0.25), median: at(0.5), p75: at(0.75), p95: at(0.95) };
      return {
        set,
        model,
        files: values.length,
        ...quantiles,
        mean: values.length > 0 ? (mean(values) as number) : null,
      };
    }),
  );
  const layout = frame(
    boxes.map(({ set, model, files }) => ({
      group: `Set: ${set}`,
      label: model,
      asides: [files > 0 ? count(files) : "no files"],
    })),
  );
  const data = boxes.map((box, row) => ({
    ...box,
    _y: layout.yOf(row),
    _top: layout.yOf(row) - 4.5,
    _bottom: layout.yOf(row) + 4.5,
  }));
  const reach = boxes.flatMap((box) => [box.p95 ?? 0, box.mean ?? 0]);
  const x = (field: string): object => fromZero(field, reach, layout.beneath(DENSITY, []).axis);
  const tall = { y: pixels("_top"), y2: { field: "_bottom" } };
  const marks = [
    { mark: { type: "rule", color: DARK }, encoding: { x: x("p5"), x2: { field: "p95" }, y: pixels("_y") } },
    { mark: { type: "rect", fill: WHITE, stroke: DARK }, encoding: { x: x("p25"), x2: { field: "p75" }, ...tall } },
    { mark: { type: "rule", color: DARK, strokeWidth: 2 }, encoding: { x: x("median"), ...tall } },
    {
      mark: { type: "point", shape: "diamond", fill: WARM, stroke: DARK, strokeWidth: 0.6, size: 26, opacity: 1 },
      encoding: { x: x("mean"), y: pixels("_y") },
    },
  ];
  const layer = [{ transform: [{ filter: "datum.files > 0" }], layer: marks }, ...layout.layers];
  const caption =
    "Findings per resource of each model's files, with their number. Boxes show the quartiles, lines the 5th to 95th percentile, and diamonds the mean.";
  return figure("density_distributions", caption, {
    data,
    spec: { width: layout.width, height: layout.height, layer },
  });
}

const METRICS: Record<StructureMetric, string> = {
  resource_count: "Resources",
  resource_diversity: "Distinct resource types",
  ast_depth: "Depth of the syntax tree",
};

/** The share of the files up to each value, from 0. The counts must be in ascending order. */
function cumulative(counts: MetricCount[]): Map<number, number> {
  const total = filesIn(counts);
  const shares = new Map([[0, 0]]);
  let upToHere = 0;
  for (const { value, files } of counts) {
    upToHere += files;
    shares.set(value, upToHere / total);
  }
  return shares;
}

export function structureEcdfs(results: Results): Block {
  const { files, structure } = results.publishedCounts;
  if (files.length === 0) return leftOut("structure_ecdfs", "no model has a file");
  const hasPeople = structure.some(({ model }) => model === null);
  const models = distinct(files.map(({ model }) => model));
  const authors = hasPeople ? [...models, null] : models;
  const data = STRUCTURE_METRICS.flatMap((metric) =>
    authors.flatMap((model) => {
      const steps = cumulative(structure.filter((row) => row.metric === metric && row.model === model));
      const author = model ?? "(people)";
      const side = model === null ? "People" : "Each model";
      return [...steps].map(([value, share]) => ({ metric, author, side, value, share }));
    }),
  );
  const sides = hasPeople ? ["Each model", "People"] : ["Each model"];
  const legend = { title: null, orient: "top", offset: 6, symbolType: "stroke" };
  const vconcat = STRUCTURE_METRICS.map((metric) => ({
    width: 262,
    height: 90,
    transform: [{ filter: { field: "metric", equal: metric } }],
    mark: { type: "line", interpolate: "step-after" },
    encoding: {
      x:
        metric === "ast_depth"
          ? quantity("value", { scale: { nice: false }, axis: { title: METRICS[metric], tickMinStep: 1 } })
          : fromZero(
              "value",
              data.flatMap((step) => (step.metric === metric ? step.value : [])),
              { title: `${METRICS[metric]} (log scale above 1)` },
            ),
      y: quantity("share", { axis: { title: "Files up to here", format: ".0%", values: [0, 0.5, 1] } }),
      detail: { field: "author" },
      color: { field: "side", type: "ordinal", scale: { domain: sides, range: ["#6fa3cf", "#000000"] }, legend },
      strokeWidth: { field: "side", type: "ordinal", scale: { domain: sides, range: [0.8, 1.8] }, legend },
    },
  }));
  const against = hasPeople ? ", and of GenIaC-SecBench's human corpus" : "";
  const caption = `Cumulative distributions of the structure of each model's files${against}. As published, a model's file that does not parse counts as 0, and the two sides have different counters.`;
  return figure("structure_ecdfs", caption, { data, spec: { vconcat, spacing: 10 } });
}
