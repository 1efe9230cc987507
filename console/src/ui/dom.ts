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

// Replaces the content. If that held the focus, the keyboard carries on from the same place.
export function fill(container: HTMLElement, ...children: Child[]): void {
  const hadFocus = container.contains(document.activeElement);
  container.replaceChildren(...nodesOf(children));
  if (hadFocus && !container.contains(document.activeElement)) {
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }
}
