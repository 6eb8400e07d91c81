// Ratios of counts that may be few or none. docs/intervals.md states both methods.
export { type Pair, pairedCountRatio } from "./paired-count-ratio.ts";
export type { CountRatio } from "./score-interval.ts";
export { standardisedCountRatio } from "./standardised-count-ratio.ts";
