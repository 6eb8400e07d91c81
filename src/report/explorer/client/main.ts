import type { Payload } from "../payload.ts";
import { controlView } from "./control.ts";
import { type Child, h, unzipped } from "./dom.ts";
import { checkedPlace, masthead, sampleNotice, trail } from "./frame.ts";
import { modelView } from "./model.ts";
import { type Data, dataOf, type Numbers, numbersOf } from "./numbers.ts";
import { overview } from "./overview.ts";
import { type Context, filtersOf, type Place, placeOf } from "./place.ts";
import { sideBySide } from "./side-by-side.ts";

function required<T>(part: T | null | undefined, name: string): T {
  if (!part) throw new Error(`it has no ${name}`);
  return part;
}

const app = required(document.getElementById("app"), "body");

/** The numbers of the latest few choices of filters. Each holds the tallies of every artifact. */
const recent = new Map<string, Numbers>();

function numbersAt(data: Data, place: Place): Numbers {
  const key = JSON.stringify(filtersOf(place));
  const numbers = recent.get(key) ?? numbersOf(data, filtersOf(place));
  recent.set(key, numbers);
  for (const earlier of [...recent.keys()].slice(0, -8)) recent.delete(earlier);
  return numbers;
}

function contextAt(data: Data, place: Place): Context {
  const hasAnswers = data.references.some(({ name }) => name === "answers");
  return {
    data,
    place,
    numbers: numbersAt(data, place),
    againstAnswers: hasAnswers ? numbersAt(data, { ...place, reference: "answers" }) : undefined,
  };
}

function viewOf(context: Context): Child | Promise<Child> {
  const { model, control, scenario } = context.place;
  return (!model ? overview : scenario ? sideBySide : control ? controlView : modelView)(context);
}

let shown: Place | undefined;

async function draw(data: Data): Promise<void> {
  const { hash } = location;
  const { place, unknown } = checkedPlace(data, placeOf(hash));
  const view = await viewOf(contextAt(data, place));
  if (location.hash !== hash) return;
  const focused = document.activeElement?.id;
  const left: Departure | null = history.state;
  const warning = `This report has no ${unknown.join(" and no ")}, so that part of the link is ignored.`;
  app.replaceChildren(
    masthead(data, place),
    h(
      "main",
      null,
      trail(data, place),
      sampleNotice(data),
      unknown.length > 0 && h("p.notice.warning", null, warning),
      view,
    ),
  );
  app.dataset.hash = hash;
  const heading = required(app.querySelector("h1"), "heading");
  heading.tabIndex = -1;
  document.title = `${heading.textContent} · iac-secbench`;
  const kept = focused === "list" ? null : document.getElementById(focused ?? "");
  const list = document.getElementById("list");
  if (left) {
    (app.querySelectorAll("a")[left.link] ?? heading).focus({ preventScroll: true });
    scrollTo(0, left.scroll);
  } else if (kept) kept.focus({ preventScroll: true });
  else if (shown && list && place.page) {
    list.focus({ preventScroll: true });
    list.scrollIntoView();
  } else if (shown) {
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shown = place;
}

/** Where the reader left a view by a link, so that the back button returns there. */
interface Departure {
  link: number;
  scroll: number;
}

function fail(error: unknown): void {
  app.replaceChildren(
    h(
      "p.notice.warning",
      null,
      `This report could not be shown (${error}). It needs a browser from 2023 or later, and the whole file.`,
    ),
  );
}

async function start(): Promise<void> {
  const data = dataOf(required(await unzipped<Payload>("payload"), "data"));
  history.scrollRestoration = "manual";
  app.addEventListener("click", ({ target }) => {
    const link = [...app.querySelectorAll("a")].findIndex(
      (anchor) => target instanceof Node && anchor.contains(target),
    );
    if (link >= 0) history.replaceState({ link, scroll: scrollY } satisfies Departure, "");
  });
  addEventListener("hashchange", () => draw(data).catch(fail));
  await draw(data);
}

start().catch(fail);
