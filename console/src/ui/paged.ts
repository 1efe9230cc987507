import { type Child, fill, h } from "./dom.ts";
import { Actions } from "./states.ts";
import { button } from "./widgets.ts";

type Page<Item> = [items: Item[] | undefined, nextPageToken: string | undefined];
type PageReader<Item> = (pageToken: string) => Page<Item> | Promise<Page<Item>>;

// Draws the first page of a list, with a button that adds the next.
export async function paged<Item>(
  readPage: PageReader<Item>,
  draw: (items: Item[]) => Child,
): Promise<{ element: HTMLElement; redraw: () => void }> {
  const items: Item[] = [];
  let pageToken = "";
  const actions = new Actions();
  const list = h("div", { class: "stack" });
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

// Pages through a list that is already here.
export function slices<Item>(items: Item[], size: number): (pageToken: string) => [Item[], string] {
  return (pageToken) => {
    const end = Number(pageToken) + size;
    return [items.slice(end - size, end), end < items.length ? `${end}` : ""];
  };
}
