import type { Payload } from "../payload.ts";
import { controlView } from "./control.ts";
import { type Child, h, unzipped } from "./dom.ts";
import { checkedPlace, masthead, trail } from "./frame.ts";
import { modelView } from "./model.ts";
import { type Data, dataOf, type Numbers, numbersOf } from "./numbers.ts";
import { overview } from "./overview.ts";
import { type Context, filtersOf, type Place, placeOf } from "./place.ts";
import { sideBySide } from "./side-by-side.ts";

const app = document.getElementById("app")!;

/** The numbers of the latest few choices of filters. Each holds an observation of every artifact. */
const recent = new Map<string, Numbers>();

function numbersAt(data: Data, place: Place): Numbers {
  const key = JSON.stringify(filtersOf(place));
  if (!recent.has(key)) recent.set(key, numbersOf(data, filtersOf(place)));
  const numbers = recent.get(key)!;
  if (recent.size > 8) recent.delete(recent.keys().next().value!);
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
  const [focused, left] = [document.activeElement?.id, history.state as Departure | null];
  const warning = `This report has no ${unknown.join(" and no ")}, so that part of the link is ignored.`;
  app.replaceChildren(
    masthead(data, place),
    h("main", null, trail(data, place), unknown.length > 0 && h("p.notice.warning", null, warning), view),
  );
  app.dataset.hash = hash;
  const heading = app.querySelector("h1")!;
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
  const data = dataOf((await unzipped<Payload>("payload"))!);
  history.scrollRestoration = "manual";
  app.addEventListener("click", ({ target }) => {
    const link = [...app.querySelectorAll("a")].indexOf((target as Element).closest("a")!);
    if (link >= 0) history.replaceState({ link, scroll: scrollY } satisfies Departure, "");
  });
  addEventListener("hashchange", () => draw(data).catch(fail));
  await draw(data);
}

start().catch(fail);
