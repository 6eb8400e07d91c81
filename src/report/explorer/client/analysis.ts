// All that the page runs of src/analyze. It computes no statistic itself.
export { type Caveat, undefinedFor } from "../../../analyze/caveats.ts";
export { excessByControl } from "../../../analyze/control-excess.ts";
export { type Estimate, refused } from "../../../analyze/estimate.ts";
export { compareFlaws } from "../../../analyze/flaw-ratio.ts";
export { seriousCategories, seriousControls } from "../../../analyze/flaw-tables.ts";
export {
  CRITICAL_FLAWS,
  ISSUES_PER_TASK,
  MEASURES,
  type Measure,
  OBSERVED_EXPECTED,
  SERIOUS_FLAWS,
} from "../../../analyze/measures.ts";
export { type Observation, observe, type View } from "../../../analyze/observe.ts";
export { isInScope, SCOPES, type Scope } from "../../../analyze/scopes.ts";
export { MIN_REFERENCE } from "../../../analyze/standardise.ts";
