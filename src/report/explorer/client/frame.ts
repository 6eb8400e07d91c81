import { distinct } from "../../../base/collections.ts";
import { type Child, h, select } from "./dom.ts";
import { ANSWERS, type Data, remembered, SEVERITY_SCOPES } from "./numbers.ts";
import { change, href, link, type Place } from "./place.ts";
import { properName, referenceLabel, scopeLabel, subjectName } from "./words.ts";

type Option = [value: string, text: string];
type Choice = [key: keyof Place, label: string, options: Option[]];

/** The first option of each is the default. */
const choicesOf = remembered((data: Data): Choice[] => {
  const named = (names: (string | null)[]): Option[] =>
    distinct(names.flatMap((name) => name ?? []))
      .sort()
      .map((name) => [name, properName(name)]);
  const references = data.references.map(({ name }): Option => [name, referenceLabel(name)]);
  const subjects = [...data.models, ...(references.some(([name]) => name === "answers") ? [ANSWERS] : [])];
  const levels = [...SEVERITY_SCOPES]
    .filter(([, scope]) => scope !== "security" || data.housekeeping === "counted")
    .map(([value, scope]): Option => [value, scopeLabel(data, scope)]);
  return [
    ["model", "Model", [["", "All models"], ...subjects.map((one): Option => [one, subjectName(one)])]],
    ["reference", "Compared with", references.length > 0 ? references : [["", "No human code"]]],
    ["format", "Format", [["", "All formats"], ...named(data.artifacts.map(({ format }) => format))]],
    ["cloud", "Cloud", [["", "All clouds"], ...named(data.artifacts.map(({ cloud }) => cloud))]],
    ["scanner", "Scanner", [["", "All scanners"], ...named(data.scanners)]],
    ["severity", "Issues listed", levels],
  ];
});

/** A link may come from another study. What this one lacks is dropped, and named. */
export function checkedPlace(data: Data, asked: Place): { place: Place; unknown: string[] } {
  const [place, unknown]: [Place, string[]] = [{ ...asked }, []];
  const check = (key: keyof Place, isKnown: boolean, fallback = ""): void => {
    if (isKnown) return;
    if (asked[key]) unknown.push(`${key} “${asked[key]}”`);
    place[key] = fallback;
  };
  for (const [key, , options] of choicesOf(data))
    check(
      key,
      options.some(([value]) => value === asked[key]),
      options[0]![0],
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
    field.classList.toggle("active", place[key] !== options[0]![0]);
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
