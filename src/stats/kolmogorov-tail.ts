import jStat from "jstat";
import { at } from "./arrays.ts";
import { dot } from "./descriptive.ts";

/** P(D >= d) for the two-sided one-sample statistic. Methods switch as in Simard and L'Ecuyer (2011) and SciPy. */
export function kolmogorovSurvival(d: number, n: number): number {
  if (n * d <= 0.5) return 1;
  const small = n <= 140;
  // Far out, the chance of crossing both bounds is negligible.
  if (d >= 0.5 || n * d * d >= (small ? 4 : 2.2)) return Math.min(1, 2 * oneSidedSurvival(d, n));
  const exact = small || (n <= 100_000 && n * d ** 1.5 <= 1.4);
  return 1 - (exact ? durbinCdf(d, n) : pelzGoodCdf(d, n));
}

/** Birnbaum and Tingey's (1951) exact sum. */
function oneSidedSurvival(d: number, n: number): number {
  let total = 0;
  for (let j = 0; d + j / n < 1; j++) {
    const logChoose = jStat.gammaln(n + 1) - jStat.gammaln(j + 1) - jStat.gammaln(n - j + 1);
    total += Math.exp(logChoose + (n - j) * Math.log1p(-(d + j / n)) + (j - 1) * Math.log(d + j / n));
  }
  return d * total;
}

/** The central entry of n!/nⁿ Hⁿ, for Durbin's matrix H as given by Marsaglia, Tsang and Wang (2003). */
function durbinCdf(d: number, n: number): number {
  const k = Math.ceil(n * d);
  const h = k - n * d;
  const size = 2 * k - 1;
  const factorials = [1];
  for (let i = 1; i <= size; i++) factorials.push(i * at(factorials, i - 1));
  const matrix = Array.from({ length: size }, (_, i) =>
    Array.from({ length: size }, (_, j) => {
      const steps = i - j + 1;
      if (steps < 0) return 0;
      const edges = Number(j === 0) + Number(i === size - 1);
      const corner = edges === 2 ? Math.max(0, 2 * h - 1) ** size : 0;
      return (1 - edges * h ** steps + corner) / at(factorials, steps);
    }),
  );
  let state: number[] = matrix.map((_, i) => (i === k - 1 ? 1 : 0));
  // Rescaled at each step, since n!/nⁿ and Hⁿ leave the range of a double long before their product does.
  let logScale = 0;
  for (let step = 1; step <= n; step++) {
    const next = matrix.map((row) => dot(row, state));
    const centre = at(next, k - 1);
    logScale += Math.log((centre * step) / n);
    state = next.map((value) => value / centre);
  }
  return Math.exp(logScale);
}

/** Pelz and Good's (1976) expansion in powers of 1/√n. */
function pelzGoodCdf(d: number, n: number): number {
  const z = d * Math.sqrt(n);
  const s = z * z;
  let total = 0;
  for (let k = 1; k <= 20; k++) {
    const half = (Math.PI * (k - 0.5)) ** 2;
    const second = (6 * s ** 3 + 2 * s * s + (2 * s * s - 5 * s) * half + (1 - 2 * s) * half ** 2) / (72 * z ** 7);
    const third =
      ((5 - 30 * s) * half ** 3 +
        (212 * s * s - 60 * s) * half ** 2 +
        (135 * s * s - 96 * s ** 3) * half -
        (30 * s ** 3 + 90 * s ** 4)) /
      (6480 * s ** 5);
    const first = (half - s) / (6 * s * s);
    total += Math.exp(-half / (2 * s)) * (1 / z + first / n ** 0.5 + second / n + third / n ** 1.5);
    const whole = (Math.PI * k) ** 2;
    total += Math.exp(-whole / (2 * s)) * whole * ((3 * s - whole) / (216 * s ** 3 * n ** 1.5) - 1 / (36 * z ** 3 * n));
  }
  return Math.sqrt(2 * Math.PI) * total;
}
