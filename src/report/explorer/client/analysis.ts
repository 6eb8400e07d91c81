// All that the page runs of src/analyze. It computes no statistic itself.
export { type Caveat, undefinedFor } from "../../../analyze/caveats.ts";
export { excessByControl } from "../../../analyze/control-excess.ts";
export { type Estimate, refused } from "../../../analyze/estimate.ts";
export { compareFlaws } from "../../../analyze/flaw-ratio.ts";
export { seriousCategories, seriousControls } from "../../../analyze/flaw-tables.ts";
export { type Built, type Flaws, flawCount } from "../../../analyze/flaws.ts";
export { isInScope, SCOPES, type Scope } from "../../../analyze/scopes.ts";
export { isReadBy, isScannedBy } from "../../../analyze/sides.ts";
export { byTask, byType, MIN_REFERENCE, type Share, type Shares, standardised } from "../../../analyze/standardise.ts";
