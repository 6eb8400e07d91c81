import { type Child, h, select } from "./dom.ts";
import { ANSWERS, type Data, SEVERITY_SCOPES } from "./numbers.ts";
import { change, href, link, type Place } from "./place.ts";
import { remembered } from "./remembered.ts";
import { count, properName, referenceLabel, scopeLabel, subjectName } from "./words.ts";

type Option = [value: string, text: string];
type Choice = [key: keyof Place, label: string, options: Option[]];

function defaultOf([first]: Option[]): string {
  const [value = ""] = first ?? [];
  return value;
}

/** The first option of each is the default. */
const choicesOf = remembered((data: Data): Choice[] => {
  const named = (names: string[]): Option[] => names.toSorted().map((name) => [name, properName(name)]);
  const references = data.references.map(({ name }): Option => [name, referenceLabel(name)]);
  const subjects = [...data.models, ...(references.some(([name]) => name === "answers") ? [ANSWERS] : [])];
  const levels = [...SEVERITY_SCOPES]
    .filter(([, scope]) => scope !== "security" || data.housekeeping === "counted")
    .map(([value, scope]): Option => [value, scopeLabel(data, scope)]);
  return [
    ["model", "Model", [["", "All models"], ...subjects.map((one): Option => [one, subjectName(one)])]],
    ["reference", "Compared with", references.length > 0 ? references : [["", "No human code"]]],
    ["format", "Format", [["", "All formats"], ...named(data.formats)]],
    ["cloud", "Cloud", [["", "All clouds"], ...named(data.clouds)]],
    ["scanner", "Scanner", [["", "All scanners"], ...named(data.scanners)]],
    ["severity", "Issues listed", levels],
  ];
});

/** A link may come from another study. What this one lacks is dropped, and named. */
export function checkedPlace(data: Data, asked: Place): { place: Place; unknown: string[] } {
  const place = { ...asked };
  const unknown: string[] = [];
  const check = (key: keyof Place, isKnown: boolean, fallback = ""): void => {
    if (isKnown) return;
    if (asked[key]) unknown.push(`${key} “${asked[key]}”`);
    place[key] = fallback;
  };
  for (const [key, , options] of choicesOf(data))
    check(
      key,
      options.some(([value]) => value === asked[key]),
      defaultOf(options),
    );
  check(
    "control",
    data.controls.some(({ id }) => id === asked.control),
  );
  check("scenario", data.byScenario.has(asked.scenario));
  return { place: place.model ? place : { ...place, tab: "", control: "", scenario: "" }, unknown };
}

export function masthead(data: Data, place: Place): HTMLElement {
  const fields = choicesOf(data).map(([key, label, options]) => {
    const field = select(key, label, options, place[key], (value) => change(place, { [key]: value }));
    field.classList.toggle("active", place[key] !== defaultOf(options));
    return field;
  });
  const { format, cloud, scanner, severity, ...unfiltered } = place;
  return h(
    "header.masthead",
    null,
    h(
      "p",
      null,
      link(place, { model: "" }, h("b", null, "iac-secbench")),
      (format || cloud || scanner || severity) && h("a", { href: href({ ...unfiltered, page: "" }) }, "Clear filters"),
    ),
    h("div.fields", { role: "group", "aria-label": "Filters" }, fields),
  );
}

/** Stands above every view of a study that is too large for the page. */
export function sampleNotice({ sample, artifacts }: Data): Child {
  if (!sample) return undefined;
  return h(
    "p.notice.sample",
    null,
    `This study has ${count(sample.total)} artifacts, too many for one page. `,
    "Every ratio, rate and rank here is that of the whole study, from its tables. ",
    `The scenarios and units that are listed are a random sample (${count(artifacts.length)} artifacts, seed ${sample.seed}). `,
    "Nothing is recomputed from the sample, so a filter gives a ratio only where the tables have one.",
  );
}

export function trail(data: Data, place: Place): Child {
  const control = data.controls.find(({ id }) => id === place.control);
  const steps = [
    link(place, { model: "" }, "All models"),
    (control || place.scenario) && link(place, {}, subjectName(place.model)),
    place.scenario &&
      (control ? link(place, { control: control.id }, control.title) : link(place, { tab: "scenarios" }, "Scenarios")),
  ];
  return place.model && h("nav.trail", { "aria-label": "Trail" }, steps);
}
