export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | boolean | undefined>;

/** The only way in which anything enters the page. A string always becomes text, never markup. */
export function h(tag: `${string}`, attributes: Attributes | null, ...children: Child[]): HTMLElement {
  const [name = tag, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    // The content security policy allows no style attribute, but it allows properties.
    if (key.startsWith("--")) element.style.setProperty(key, String(value));
    else if (value !== undefined && value !== false) element.setAttribute(key, String(value));
  }
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) element.append(child);
  };
  add(children);
  return element;
}

export function on(element: HTMLElement, event: string, listener: (event: Event) => void): HTMLElement {
  element.addEventListener(event, listener);
  return element;
}

export function select(
  id: string,
  label: string,
  options: [value: string, text: string][],
  value: string,
  choose: (value: string) => void,
): HTMLElement {
  const items = options.map(([one, text]) => h("option", { value: one, selected: one === value }, text));
  const list = on(h("select", { id }, items), "change", ({ target }) => choose((target as HTMLSelectElement).value));
  return h("div.field", null, h("label", { for: id }, label), list);
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h("section", null, h("h2", null, title), children);
}

/** Each cell carries its heading, which a narrow screen shows beside it. The first cell names the row. */
export function table(name: string, headings: string[], rows: Child[][]): HTMLElement {
  const cell = (content: Child, index: number): HTMLElement =>
    index === 0 ? h("th", { scope: "row" }, content) : h("td", { "data-label": headings[index] }, content);
  return h(
    `table.${name}`,
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h(
      "tbody",
      null,
      rows.map((row) => h("tr", null, row.map(cell))),
    ),
  );
}

/** The JSON in one of the page's data elements, or undefined if there is no such element. */
export async function unzipped<T>(id: string): Promise<T | undefined> {
  const text = document.getElementById(id)?.textContent;
  if (!text) return undefined;
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
