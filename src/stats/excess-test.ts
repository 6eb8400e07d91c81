import { MIN_FAMILIES } from "./ratio.ts";
import type { Result } from "./result.ts";
import { tSurvival } from "./tails.ts";
import { crossTabulate, type Tally } from "./tallies.ts";

/**
 * A two-sided score test that both sides have the same rate in every cell. It works where one side has no count.
 * The variance is the larger of two: the spread between families, which is too small when a thin side happens to
 * have no count, and the Poisson variance times the dispersion of both sides, which ignores that families are shared.
 */
export function excessTest(subjectTallies: Tally[], referenceTallies: Tally[]): Result<number> {
  const { families, fewestFamilies } = crossTabulate(subjectTallies, referenceTallies);
  if (fewestFamilies < MIN_FAMILIES) {
    return { reason: `no test: fewer than ${MIN_FAMILIES} independent families on a side` };
  }
  let score = 0;
  let varianceBetweenFamilies = 0;
  let poissonVariance = 0;
  let squaredResiduals = 0;
  let totalCount = 0;
  let affectedFamilies = 0;
  for (const family of families) {
    let familyScore = 0;
    let familyCount = 0;
    let subjectResidual = 0;
    let referenceResidual = 0;
    for (const { subject, reference, cell } of family.entries) {
      const exposure = cell.subject.exposure + cell.reference.exposure;
      const commonRate = (cell.subject.count + cell.reference.count) / exposure;
      const subjectShare = cell.subject.exposure / exposure;
      const subjectExcess = subject.count - commonRate * subject.exposure;
      const referenceExcess = reference.count - commonRate * reference.exposure;
      familyScore += (1 - subjectShare) * subjectExcess - subjectShare * referenceExcess;
      familyCount += subject.count + reference.count;
      subjectResidual += subjectExcess;
      referenceResidual += referenceExcess;
      poissonVariance += commonRate * subject.exposure * (1 - subjectShare);
    }
    score += familyScore;
    varianceBetweenFamilies += familyScore * familyScore;
    squaredResiduals += subjectResidual * subjectResidual + referenceResidual * referenceResidual;
    totalCount += familyCount;
    if (familyCount > 0) affectedFamilies++;
  }
  if (affectedFamilies < MIN_FAMILIES) return { reason: `no test: it occurs in fewer than ${MIN_FAMILIES} families` };
  const variance = Math.max(varianceBetweenFamilies, (poissonVariance * squaredResiduals) / totalCount);
  if (variance < 1e-12) return 1;
  const df = Math.min(affectedFamilies, fewestFamilies) - 1;
  return 2 * tSurvival(Math.abs(score) / Math.sqrt(variance), df);
}
