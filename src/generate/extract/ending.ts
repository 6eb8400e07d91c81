import type { Ending } from "../../study/attempts.ts";

const ENDINGS: [ending: Ending, reason: RegExp][] = [
  ["cut", /length|max_(output_)?tokens|context_window|incomplete|error|abort|cancel|time_?out/i],
  ["refused", /refus|filter|safety|block|recitation|prohibited|spii|guardrail/i],
  ["complete", /^(stop|end_turn|stop_sequence|eos|eos_token|completed?)$/i],
];

/** What a finish reason means, in the words of any vendor. */
export function endingOf(finishReason: string | null): Ending {
  for (const [ending, reason] of ENDINGS) if (reason.test(finishReason ?? "")) return ending;
  return "unknown";
}
