import { type Child, fill, h } from "./dom.ts";
import { Actions } from "./states.ts";
import { button } from "./widgets.ts";

type PageReader<Item> = (
  pageToken: string,
) => Promise<[items: Item[] | undefined, nextPageToken: string | undefined]>;

// Draws the first page of a list, with a button that adds the next.
export async function paged<Item>(
  readPage: PageReader<Item>,
  draw: (items: Item[]) => Child,
): Promise<{ element: HTMLElement; redraw: () => void }> {
  const items: Item[] = [];
  let pageToken = "";
  const actions = new Actions();
  const list = h("div");
  const more = button("Show more", () => actions.run(addPage));
  const redraw = (): void => fill(list, draw(items));
  async function addPage(): Promise<void> {
    const [page = [], next = ""] = await readPage(pageToken);
    items.push(...page);
    pageToken = next;
    more.hidden = next === "";
    redraw();
  }
  await addPage();
  return { element: h("div", { class: "paged" }, list, actions.element, more), redraw };
}

export async function allPages<Item>(readPage: PageReader<Item>): Promise<Item[]> {
  const items: Item[] = [];
  let pageToken = "";
  do {
    const [page = [], next = ""] = await readPage(pageToken);
    items.push(...page);
    pageToken = next;
  } while (pageToken);
  return items;
}
