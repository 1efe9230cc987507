// Lists that the server sorts, searches and pages, and the controls whose choices are in the address.
import { type PageReader, readList } from "../api.ts";
import { count } from "../format.ts";
import { choose, chosen, withChoices } from "../routes.ts";
import { type Child, h } from "./dom.ts";
import { type Option, optionsOf } from "./fields.ts";
import { Live } from "./live.ts";
import { codeOf } from "./states.ts";
import { button } from "./widgets.ts";

const TYPING_PAUSE_MS = 250;

export function select(
  label: string,
  options: Option[],
  value: string,
  onchange: (value: string) => void,
): HTMLElement {
  const control = h(
    "select",
    { "aria-label": label, onchange: () => onchange(control.value) },
    optionsOf(options, value),
  );
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export function choice(
  label: string,
  name: string,
  options: Option[],
  onchange: () => void,
): HTMLElement {
  return select(label, options, chosen(name), (value) => {
    choose({ [name]: value });
    onchange();
  });
}

// `onEnter` follows once the list has been read.
export function searchBox(
  label: string,
  placeholder: string,
  onchange: () => Promise<void>,
  onEnter: (query: string) => void,
): HTMLElement {
  let timer = 0;
  const search = (): Promise<void> => {
    clearTimeout(timer);
    choose({ q: input.value });
    return onchange();
  };
  const oninput = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && search(), TYPING_PAUSE_MS);
  };
  const onsubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    await search();
    if (input.isConnected) onEnter(input.value.trim());
  };
  const input = h("input", {
    type: "search",
    maxlength: 100,
    placeholder,
    value: chosen("q"),
    oninput,
  });
  return h("form", { onsubmit }, h("label", { class: "field" }, h("span", {}, label), input));
}

// Reads the page that the address names. If that is no longer a page of this list, it reads the first.
export async function readPage<Reply>(read: (pageToken: string) => Promise<Reply>): Promise<Reply> {
  try {
    return await read(chosen("page"));
  } catch (error) {
    if (!chosen("page") || codeOf(error) !== "invalid_argument") throw error;
    choose({});
    return read("");
  }
}

// A token leads only forwards, so these are the ways back from the pages that have been seen.
const earlierPages = new Map<string, string>();

export function pager(shown: number, nextPageToken: string | undefined, total?: string): Child {
  const from = Number(chosen("from"));
  const first = withChoices(location.hash, { page: "", from: "" });
  const next = withChoices(location.hash, { page: nextPageToken, from: `${from + shown}` });
  if (nextPageToken) earlierPages.set(next, location.hash);
  const earlier = earlierPages.get(location.hash);
  const link = (label: string, href: string): Child => h("a", { class: "button", href }, label);
  const range = `${count(from + 1)}–${count(from + shown)}`;
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    h("span", { class: "muted" }, shown > 0 && (total ? `${range} of ${count(total)}` : range)),
    from > 0 && earlier !== first && link("First", first),
    from > 0 && earlier && link("Previous", earlier),
    nextPageToken && link("Next", next),
  );
}

interface GrowingList<Item> {
  // The choice in the address that says how many are shown.
  name: string;
  step: number;
  read: PageReader<Item>;
  draw: (items: Item[]) => Child;
  stamp?: () => string;
}

// The start of a list, with a button that shows more of it.
export function growingList<Item>(
  signal: AbortSignal,
  { name, step, read, draw, stamp }: GrowingList<Item>,
): HTMLElement {
  const wanted = (): number => Math.max(step, Number.parseInt(chosen(name), 10) || 0);
  const more = (): void => {
    choose({ [name]: `${wanted() + step}`, page: chosen("page"), from: chosen("from") });
    list.refresh();
  };
  const list = new Live(signal, {
    load: () => readList(read, wanted()),
    draw: ({ items, hasMore }): Child => [
      draw(items),
      hasMore && h("div", { class: "pager" }, button("Show more", more)),
    ],
    stamp,
  });
  return list.element;
}
