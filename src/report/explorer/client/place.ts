import { type Child, h, on, select } from "./dom.ts";
import type { Data, Filters, Numbers } from "./numbers.ts";
import { count } from "./words.ts";

const FILTERS = ["reference", "format", "cloud", "scanner", "severity"] as const;
const KEYS = ["model", ...FILTERS, "tab", "control", "scenario", "left", "right", "show", "sort", "q", "page"] as const;

/** Where the reader is. All of it lies in the URL's hash, so every view has a link. */
export type Place = Record<(typeof KEYS)[number], string>;

/** What a view is drawn from. */
export interface Context {
  data: Data;
  place: Place;
  numbers: Numbers;
  /** Issues per task needs answers to the same scenarios, whatever the reference of the headline. */
  againstAnswers?: Numbers;
}

export function placeOf(hash: string): Place {
  const parameters = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""])) as Place;
}

export function filtersOf(place: Place): Filters {
  return Object.fromEntries(FILTERS.map((key) => [key, place[key]])) as unknown as Filters;
}

/** A link to these parts of a place, with any others empty. */
export function href(place: Partial<Place>): string {
  return `#${new URLSearchParams(KEYS.flatMap((key) => (place[key] ? [[key, place[key]]] : [])))}`;
}

/** A link to another view under the same filters. */
export function link(from: Place, to: Partial<Place>, ...children: Child[]): HTMLElement {
  return h("a", { href: href({ ...filtersOf(from), model: from.model, ...to }) }, children);
}

/** Changes a setting of the present view, and returns its list to the first page. */
export function change(place: Place, changes: Partial<Place>): void {
  location.hash = href({ ...place, page: "", ...changes });
}

/** One way to sort a list. */
export interface Order<Item> {
  value: string;
  text: string;
  key(item: Item): number | string;
}

/** The key of the order that the place names, or of the first; and the field that changes it. */
export function chosenOrder<Item>(
  place: Place,
  orders: [Order<Item>, ...Order<Item>[]],
): { key: Order<Item>["key"]; field: HTMLElement } {
  const [first] = orders;
  const chosen = orders.find(({ value }) => value === place.sort) ?? first;
  const options = orders.map(({ value, text }): [string, string] => [value, text]);
  return { key: chosen.key, field: select("sort", "Order", options, chosen.value, (sort) => change(place, { sort })) };
}

export function searchBox(place: Place, label: string): HTMLElement {
  const box = h("input", { id: "q", type: "search", value: place.q, placeholder: "Type, then press Enter" });
  const search = (): void => change(place, { q: (box as HTMLInputElement).value.trim() });
  return h("div.field.wide", null, h("label", { for: "q" }, label), on(box, "change", search));
}

export function isFound({ q }: Place, ...texts: (string | null | undefined)[]): boolean {
  const text = texts.join(" ").toLowerCase();
  return q
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

const PAGE_SIZE = 25;

export function paged<T>(place: Place, items: T[], noun: string, draw: (items: T[]) => Child): Child {
  if (items.length === 0) return h("p.notice", null, `No ${noun} match this view.`);
  const last = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.min(Math.max(Math.floor(Number(place.page)) || 1, 1), last);
  const from = (page - 1) * PAGE_SIZE;
  const to = Math.min(page * PAGE_SIZE, items.length);
  const step = (text: string, target: number): Child =>
    target >= 1 && target <= last && h("a.button", { href: href({ ...place, page: String(target) }) }, text);
  return [
    h("div", { id: "list", tabindex: "-1" }, draw(items.slice(from, to))),
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      h("span", null, `${count(from + 1)} to ${count(to)} of ${count(items.length)} ${noun}`),
      step("Previous", page - 1),
      step("Next", page + 1),
    ),
  ];
}
