// Times our GEE beside statsmodels' on the same data: npx tsx bench/gee.ts PYTHON
// Both times cover building the model and fitting it, not start-up or reading the data. Exits 1 if ours is slower.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { fitGee, type GeeData } from "../src/stats/gee.ts";
import { seeded } from "../src/stats/random.ts";
import { hasReason } from "../src/stats/result.ts";

const REPEATS = 5;
const MODELS = 12;

const STATSMODELS = `
import json, sys, time
import numpy as np, statsmodels.api as sm
data = json.load(sys.stdin)
y, x, clusters, offset = (np.array(data[key]) for key in ["y", "x", "clusters", "offset"])
times = []
for _ in range(${REPEATS}):
    start = time.perf_counter()
    family = sm.families.NegativeBinomial(alpha=data["alpha"])
    model = sm.GEE(y, x, clusters, family=family, cov_struct=sm.cov_struct.Exchangeable(), offset=offset)
    fit = model.fit(cov_type="robust" if data["covariance"] == "sandwich" else "bias_reduced")
    times.append(1000 * (time.perf_counter() - start))
print(json.dumps({"ms": np.median(times), "se": fit.bse.tolist(), "version": sm.__version__}))
`;

/** Overdispersed, clustered counts for model × set and a size slope: 25 columns. */
function generate(rows: number, clusterCount: number): Omit<GeeData, "covariance"> {
  const random = seeded(1, "bench/gee");
  const effects = Array.from({ length: clusterCount }, () => 2 * random() - 1);
  const clusters = Array.from({ length: rows }, () => Math.floor(random() * clusterCount));
  const offset = clusters.map(() => Math.log(Math.ceil(20 * random())));
  const x = clusters.map((cluster, i) => {
    const model = Math.floor(random() * MODELS);
    const main = Array.from({ length: MODELS }, (_, j) => Number(j === 0 || j === model));
    return [...main, ...main.map((value) => value * (cluster % 2)), offset[i]];
  });
  const y = clusters.map((cluster, i) =>
    Math.floor(-Math.log(random()) * Math.exp(effects[cluster] + 0.7 * offset[i])),
  );
  return { y, x, offset, clusters, alpha: 1, correlation: "exchangeable" };
}

function timeOurs(data: GeeData): { ms: number; se: number[] } {
  let se: number[] = [];
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    const fit = fitGee(data);
    if (hasReason(fit)) throw new Error(fit.reason);
    se = fit.covariance.map((row, j) => Math.sqrt(row[j]));
    return performance.now() - start;
  });
  return { ms: times.sort((a, b) => a - b)[(REPEATS - 1) / 2], se };
}

const python = process.argv[2];
if (!python) {
  console.error("Usage: npx tsx bench/gee.ts PYTHON, the path of a Python that has statsmodels");
  process.exit(2);
}
console.log(`Median of ${REPEATS} NB2 exchangeable fits, 25 columns; Node ${process.version}, ${cpus()[0]?.model}`);
const results = [];
for (const [rows, clusters] of [
  [1_200, 100],
  [3_500, 400],
  [35_000, 4_000],
  [35_000, 400],
] as const) {
  for (const covariance of ["sandwich", "mancl-derouen"] as const) {
    const data = { ...generate(rows, clusters), covariance };
    const ours = timeOurs(data);
    const theirs = JSON.parse(
      execFileSync(python, ["-c", STATSMODELS], { input: JSON.stringify(data), encoding: "utf8" }),
    );
    const gap = Math.max(...ours.se.map((se, j) => Math.abs(se / theirs.se[j] - 1)));
    if (ours.ms > theirs.ms || !(gap < 1e-6)) process.exitCode = 1;
    results.push({
      rows,
      clusters,
      covariance,
      "ours, ms": Number(ours.ms.toFixed(1)),
      [`statsmodels ${theirs.version}, ms`]: Number(theirs.ms.toFixed(1)),
      "largest SE gap": gap.toExponential(1),
    });
  }
}
console.table(results);
