import * as arrays from "./arrays.ts";
import type { Design } from "./design.ts";
import type { Result, Undefined } from "./result.ts";
import {
  advance,
  CONVERGED,
  equations,
  type Position,
  pearsonWorking,
  type Step,
  scoringStep,
  type Working,
} from "./scoring.ts";

const { valueAt } = arrays;

const MAX_ITERATIONS = 60;

/**
 * Poisson or NB2 regression with a log link, by Newton's method with step halving. The likelihood is concave, so this
 * reaches the maximum if there is one.
 */
export function maximiseLikelihood(design: Design): Result<Position> {
  const rows = [[...design.y.keys()]];
  const start = scoringStep(design, equations(design, startingWorking(design), rows, 0));
  if (!start) return failure(design);
  let position = advance(
    { solution: new Float64Array(start.move.length), eta: design.offset, iterations: 0 },
    start,
    1,
  );
  let last: Step | undefined;
  while (position.iterations < MAX_ITERATIONS) {
    const step = scoringStep(design, equations(design, newtonWorking(design, position.eta), rows, 0));
    if (!step) break;
    last = step;
    position = advance(position, step, safeFraction(design, position, step));
    if (step.largest < CONVERGED) return position;
  }
  return failure(design, last);
}

/**
 * How much of a step to take. One that moves no log mean by more than 1 always raises the likelihood. Moves are
 * capped at 3, since a leap towards a mean of zero would leave the equations singular before the rest had settled.
 */
function safeFraction(design: Design, position: Position, step: Step): number {
  if (step.largest <= 1) return 1;
  const before = logLikelihood(design, position.eta);
  let fraction = Math.min(1, 3 / step.largest);
  while (fraction * step.largest > 1 && !(logLikelihood(design, advance(position, step, fraction).eta) >= before)) {
    fraction /= 2;
  }
  return fraction;
}

/** Weighted least squares on the logs of the counts, each moved halfway to their mean. */
function startingWorking({ y, offset, alpha }: Design): Working {
  const mean = y.reduce((total, count) => total + count) / y.length;
  const means = y.map((count) => (count + mean) / 2);
  const roots = means.map((mu) => Math.sqrt(mu / (1 + alpha * mu)));
  const residuals = means.map(
    (mu, i) => valueAt(roots, i) * (Math.log(mu) - valueAt(offset, i) + valueAt(y, i) / mu - 1),
  );
  return { roots, residuals };
}

/** Observed weights in place of expected ones: with those, NB2 fits crawl or oscillate on outliers. */
function newtonWorking(design: Design, eta: Float64Array): Working {
  const { y, alpha } = design;
  const working = pearsonWorking(design, eta);
  if (alpha === 0) return working;
  for (let i = 0; i < y.length; i++) {
    const ratio = Math.sqrt((1 + alpha * valueAt(y, i)) / (1 + alpha * Math.exp(valueAt(eta, i))));
    working.roots[i] = valueAt(working.roots, i) * ratio;
    working.residuals[i] = valueAt(working.residuals, i) / ratio;
  }
  return working;
}

/** Up to a constant. */
function logLikelihood({ y, alpha }: Design, eta: Float64Array): number {
  let total = 0;
  for (let i = 0; i < y.length; i++) {
    const mu = Math.exp(valueAt(eta, i));
    const count = valueAt(y, i);
    total += count * valueAt(eta, i) - (alpha === 0 ? mu : (count + 1 / alpha) * Math.log1p(alpha * mu));
  }
  return total;
}

/** Under separation, the means of some zero counts keep falling after all the others have settled. */
function failure({ y }: Design, last?: Step): Undefined {
  const separated =
    last?.change.some((change) => change < -0.5) &&
    last.change.every((change, i) => y[i] === 0 || Math.abs(change) < 0.01);
  return {
    reason: separated
      ? "separation: a group has only zero counts, so its rate ratio has no finite estimate"
      : "the fit did not converge",
  };
}
