import { sortedBy } from "../../../base/collections.ts";
import type { PageArtifact } from "../payload.ts";
import { type Child, h, select, table } from "./dom.ts";
import { ANSWERS, answersTo, type Data } from "./numbers.ts";
import { type Context, change, chosenOrder, isFound, link, type Order, paged, searchBox } from "./place.ts";
import { remembered } from "./remembered.ts";
import { STATES, stateBadge, stateCounts, stateLegend, stateOf } from "./states.ts";
import { count, plural, subjectName } from "./words.ts";

const promptsOf = remembered(
  ({ prompts }: Data) => new Map(prompts.map(([id, wording, text]) => [`${id} ${wording}`, text])),
);

export function promptOf(data: Data, { scenario_id, wording }: PageArtifact): string | undefined {
  return promptsOf(data).get(`${scenario_id} ${wording}`);
}

function answerTo(data: Data, { scenario_id }: PageArtifact): PageArtifact | undefined {
  return answersTo(data, scenario_id).find(({ origin }) => origin === "human");
}

/** What sets an attempt apart from the model's others at the same scenario. */
export function variantOf({ wording, sample }: PageArtifact): string[] {
  return [
    ...(wording && wording !== "default" ? [`${wording} wording`] : []),
    ...(sample !== null && sample > 1 ? [`sample ${sample}`] : []),
  ];
}

/** A model's attempts or, on a control's page, those that break it. */
export function scenarioList({ data, place, numbers, againstAnswers }: Context): Child {
  const issuesIn = (artifact: PageArtifact): number | undefined =>
    numbers.seen(artifact)?.issues.filter(({ control }) => !place.control || control.id === place.control).length;
  const hasAnswers = againstAnswers && place.model !== ANSWERS;
  const all = numbers.attempts(place.model);
  const attempts = all.filter((one) =>
    place.show === "wordings" ? one.wording !== "default" : one.wording === "default",
  );
  const relevant = attempts.filter((one) => !place.control || issuesIn(one));
  const found = relevant.filter(
    (one) =>
      (!Object.hasOwn(STATES, place.show) || stateOf(one, numbers) === place.show) &&
      isFound(place, one.scenario_id, promptOf(data, one), ...one.resources.map(({ type }) => type)),
  );
  /** A control's page counts that control's issues. Elsewhere it is serious flaws. */
  const totalIn = (artifact: PageArtifact | undefined): number | null => {
    if (!artifact || !numbers.seen(artifact)?.isWhole) return null;
    return place.control ? (issuesIn(artifact) ?? null) : numbers.flawsIn(artifact);
  };
  /** Pairs that lack a total come last, in either direction. */
  const gap = (sign: number) => (one: PageArtifact) => {
    const ours = totalIn(one);
    const theirs = totalIn(answerTo(data, one));
    return ours === null || theirs === null ? Number.POSITIVE_INFINITY : sign * (theirs - ours);
  };
  const above: Order<PageArtifact> = { value: "above", text: "Most above the person", key: gap(1) };
  const below: Order<PageArtifact> = { value: "below", text: "Most below the person", key: gap(-1) };
  const byCount: Order<PageArtifact> = { value: "count", text: "Most issues", key: (one) => -(issuesIn(one) ?? -1) };
  const byName: Order<PageArtifact> = { value: "name", text: "Scenario id", key: (one) => String(one.scenario_id) };
  const { key, field } = chosenOrder(place, hasAnswers ? [above, below, byCount, byName] : [byCount, byName]);
  const summary = (artifact: PageArtifact | undefined): Child => {
    if (!artifact) return h("em", null, "No answer");
    const seen = numbers.seen(artifact);
    const issues = issuesIn(artifact);
    const size = artifact.declared !== null && h("small", null, plural(artifact.declared, "resource"));
    const flaws = numbers.flawsIn(artifact);
    if (!place.control || !seen)
      return [!!flaws && h("b.flaws", null, plural(flaws, "serious flaw")), stateBadge(artifact, numbers), size];
    const here = issues
      ? `Broken ${issues === 1 ? "once" : `${count(issues)} times`}`
      : seen.isWhole
        ? "Not reported"
        : "Unknown";
    return [h(issues ? "b" : "span", null, here), h("small", null, "In all: ", stateBadge(artifact, numbers))];
  };
  const cells = (one: PageArtifact): Child[] => {
    const prompt = promptOf(data, one);
    const types = [...new Set(one.resources.map(({ type }) => type))].join(", ");
    const to = {
      control: place.control,
      scenario: one.scenario_id ?? undefined,
      left: variantOf(one).length > 0 ? one.artifact_id : "",
    };
    return [
      [
        link(place, to, h("span.clamped", null, prompt ?? one.scenario_id)),
        h("small.clamped", null, [prompt ? one.scenario_id : types, ...variantOf(one)].filter(Boolean).join(" · ")),
      ],
      summary(one),
      ...(hasAnswers ? [summary(answerTo(data, one))] : []),
    ];
  };
  const states = stateCounts(
    all.filter((one) => one.wording === "default" && (!place.control || issuesIn(one))),
    numbers,
  );
  const choices: [string, string][] = [
    ["", "All attempts"],
    ...states.map(([state, number]): [string, string] => [state, `${STATES[state].name} (${count(number)})`]),
  ];
  if (all.some(({ wording }) => wording !== "default")) choices.push(["wordings", "Other wordings (in no ratio)"]);
  if (Object.hasOwn(STATES, place.show) && !states.some(([state]) => state === place.show))
    choices.push([place.show, `${STATES[place.show as keyof typeof STATES].name} (0)`]);
  return [
    h(
      "div.fields",
      null,
      searchBox(place, "Find a scenario or resource type"),
      select("show", "Show", choices, place.show, (show) => change(place, { show })),
      field,
    ),
    paged(place, sortedBy(found, key), "attempts", (rows) =>
      table(
        "scenarios",
        ["Scenario", subjectName(place.model), ...(hasAnswers ? ["Human answer"] : [])],
        rows.map(cells),
      ),
    ),
    stateLegend(Object.keys(STATES) as (keyof typeof STATES)[]),
  ];
}
