import { sortedBy } from "../../../base/collections.ts";
import type { PageArtifact, Text } from "../payload.ts";
import { type Child, h, select, unzipped } from "./dom.ts";
import { answersTo, subjectOf } from "./numbers.ts";
import { pane } from "./pane.ts";
import { type Context, change } from "./place.ts";
import { remembered } from "./remembered.ts";
import { promptOf, variantOf } from "./scenarios.ts";
import { subjectName } from "./words.ts";

const shardOf = remembered(async (shard: number) => new Map(await unzipped<[string, Text][]>(`text-${shard}`)));

export async function sideBySide(context: Context): Promise<Child> {
  const { data, place } = context;
  const all = sortedBy(answersTo(data, place.scenario), (one) => `${one.origin} ${one.author} ${one.artifact_id}`);
  const own = all.filter((one) => subjectOf(one) === place.model);
  const left = own.find(({ artifact_id }) => artifact_id === place.left) ?? own[0];
  const title = h("h1", null, `Scenario ${place.scenario}`);
  if (!left) return [title, h("p.notice", null, `${subjectName(place.model)} has no attempt at this scenario.`)];
  const nearest = nearestUnit(context, left);
  const rest = all.filter((one) => one !== left);
  const others = [
    ...rest.filter(({ origin }) => origin === "human"),
    ...(nearest ? [nearest] : []),
    ...rest.filter(({ origin }) => origin === "model"),
  ];
  const right = others.find(({ artifact_id }) => artifact_id === place.right) ?? others[0];
  const shown = await Promise.all(
    (right ? [left, right] : [left]).map(async (artifact) => {
      const texts = await shardOf(artifact.shard);
      return { artifact, text: texts.get(artifact.artifact_id) ?? {} };
    }),
  );
  const chooser = (side: "left" | "right", label: string, options: PageArtifact[], chosen: PageArtifact): Child =>
    select(
      side,
      label,
      options.map((one) => [one.artifact_id, nameOf(one)]),
      chosen.artifact_id,
      (id) => change(place, { [side]: id }),
    );
  const prompt = promptOf(data, left);
  const control = data.controls.find(({ id }) => id === place.control);
  const textless = shown.filter(
    ({ artifact, text }) => artifact.status !== "missing" && Object.keys(text).length === 0,
  );
  const isOutside = !context.numbers.attempts(place.model).includes(left);
  return [
    title,
    prompt && h("blockquote", { tabindex: "0", "aria-label": "Prompt" }, prompt),
    isOutside &&
      h("p.notice.warning", null, "The format or cloud filter leaves this attempt out of the ratios and lists."),
    textless.length > 0 &&
      h(
        "p.notice",
        null,
        textless.length === shown.length ? "" : textless.map(({ artifact }) => `${nameOf(artifact)}: `),
        "This study holds the measurements of this code, but not its text, so its resources and their issues are listed instead. To see the code here, build the report in a study that has the templates.",
      ),
    control &&
      h("p.key", null, h("span.swatch.chosen", null), `Marked: where the control “${control.title}” is broken.`),
    h(
      "div.fields.sides",
      null,
      own.length > 1 && chooser("left", "Attempt", own, left),
      right && others.length > 1 && chooser("right", "Show beside it", others, right),
    ),
    h(
      "div.panes",
      null,
      shown.map(({ artifact, text }) => pane(context, artifact, nameOf(artifact), text)),
    ),
  ];
}

function nameOf(artifact: PageArtifact): string {
  if (artifact.origin === "model") return [artifact.author, ...variantOf(artifact)].join(", ");
  return artifact.scenario_id ? "Human answer" : `Similar human code: ${artifact.author}`;
}

/** The unit of a corpus whose resource types overlap most with the artifact's, by Jaccard's index. */
function nearestUnit({ numbers }: Context, artifact: PageArtifact): PageArtifact | undefined {
  const typesOf = (one: PageArtifact): Set<string> => new Set(one.resources.map(({ type }) => type));
  const ours = typesOf(artifact);
  const overlaps = numbers.reference.flatMap((unit) => {
    const theirs = typesOf(unit);
    const common = [...theirs].filter((type) => ours.has(type)).length;
    const isCandidate = common > 0 && !unit.scenario_id && numbers.seen(unit);
    return isCandidate ? [{ unit, overlap: common / (ours.size + theirs.size - common) }] : [];
  });
  return sortedBy(overlaps, ({ overlap }) => -overlap)[0]?.unit;
}
