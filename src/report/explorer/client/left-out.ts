import type { Reason } from "../../../study/attempts.ts";
import type { Text } from "../payload.ts";
import { type Child, h } from "./dom.ts";

const REASONS: Record<Reason, string> = {
  reasoning: "reasoning before the answer",
  refusal: "quoted in a refusal",
  counter_example: "a counter-example",
  alternative: "an alternative to the one that was scored",
  superseded: "replaced by a later version",
  excerpt: "an excerpt",
  repeated: "declared in another block too",
  usage: "an example of calling the module",
  other_format: "in another format than the answer",
  not_template: "neither a template nor a file that one uses",
};

/** The parts of a reply that were not scored, each with its reason and its lines. */
export function leftOutBlocks({ reply, leftOut = [] }: Text): Child {
  if (reply === undefined || leftOut.length === 0) return undefined;
  const lines = reply.split(/\r\n?|\n/);
  return [
    h("h3", null, "Left out of the reply"),
    leftOut.map(({ line, end_line, reason }) =>
      h(
        "details",
        null,
        h("summary", null, `Lines ${line} to ${end_line}: ${REASONS[reason]}`),
        h("pre", null, lines.slice(line - 1, end_line).join("\n")),
      ),
    ),
  ];
}
