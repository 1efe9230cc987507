// The only way in which the console makes elements. A string always becomes text, never markup.

export type Child = Node | string | false | null | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return child ? [child] : [];
}

// A name such as `onclick` adds a listener, and one such as `--share` sets a variable for the CSS.
function build<Built extends HTMLElement | SVGElement>(
  element: Built,
  attributes: Attributes,
  children: Child,
): Built {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (typeof value === "function")
      element.addEventListener(name.slice(2), value as EventListener);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return build(document.createElement(tag), attributes, children);
}

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Attributes,
  ...children: Child[]
): SVGElement {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Tells an element from the others of a view, also once the view has been drawn again.
function placesOf(container: HTMLElement): Map<string, HTMLElement> {
  const places = new Map<string, HTMLElement>();
  const counts = new Map<string, number>();
  for (const each of container.querySelectorAll<HTMLElement>(
    "a, button, input, select, summary, [tabindex]",
  )) {
    const name = `${each.tagName} ${each.ariaLabel ?? each.getAttribute("value") ?? each.textContent}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    places.set(`${name} ${counts.get(name)}`, each);
  }
  return places;
}

// Replaces the content. The focus, what is unfolded and what is scrolled stay as they were.
export function fill(container: HTMLElement, ...children: Child[]): void {
  const hadFocus = container.contains(document.activeElement);
  const before = [...placesOf(container)].map(([place, element]) => ({
    place,
    hasFocus: element === document.activeElement,
    isOpen: element.matches("[open] > summary"),
    left: element.matches(".scroller") ? element.scrollLeft : 0,
    top: element.matches(".scroller") ? element.scrollTop : 0,
  }));
  container.replaceChildren(...nodesOf(children));
  const after = placesOf(container);
  for (const { place, hasFocus, isOpen, left, top } of before) {
    const element = after.get(place);
    if (isOpen) element?.parentElement?.setAttribute("open", "");
    if (left || top) element?.scrollTo(left, top);
    if (hasFocus) element?.focus({ preventScroll: true });
  }
  if (hadFocus && !container.contains(document.activeElement)) {
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }
}
