import { type Real, toNumber } from "../format.ts";
import { type Child, h } from "./dom.ts";

export type Tone = "plain" | "info" | "good" | "warn" | "bad";

export const badge = (text: string, tone: Tone = "plain"): HTMLElement =>
  h("span", { class: `badge ${tone}` }, text);

export const muted = (...content: Child[]): HTMLElement => h("p", { class: "muted" }, content);

export interface ButtonStyle {
  primary?: boolean;
  key?: string;
  // What a screen reader calls it, where its label alone does not say enough.
  name?: string;
  // Whether each click of a double click counts.
  repeatable?: boolean;
}

export function button(
  label: Child,
  onclick: () => void,
  { primary, key, name, repeatable }: ButtonStyle = {},
): HTMLButtonElement {
  return h(
    "button",
    {
      type: "button",
      class: primary ? "button primary" : "button",
      "aria-keyshortcuts": key,
      "aria-label": name,
      "data-repeatable": repeatable,
      onclick,
    },
    label,
    key && h("kbd", { "aria-hidden": "true" }, key),
  );
}

export const linkButton = (label: string, href: string): HTMLElement =>
  h("a", { class: "button primary", href }, label);

export const tab = (label: Child, href: string, isCurrent: boolean): HTMLElement =>
  h("a", { href, "aria-current": isCurrent && "page" }, label);

export const segments = (label: string, ...tabs: Child[]): HTMLElement =>
  h("nav", { class: "segments", "aria-label": label }, tabs);

export function notice(tone: Tone, ...content: Child[]): HTMLElement {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : undefined }, content);
}

export function emptyState(title: string, advice: string, action?: Child): HTMLElement {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice), action);
}

export const command = (line: string): HTMLElement => h("code", { class: "command" }, line);

// A list of which only the start is unfolded.
export function rows(items: Child[], shown = Infinity): Child {
  const list = (part: Child[]): Child => h("ul", { class: "rows" }, part);
  if (items.length <= shown) return list(items);
  const summary = h("summary", {}, `Show ${items.length - shown} more`);
  return [
    list(items.slice(0, shown)),
    h("details", { class: "rest" }, summary, list(items.slice(shown))),
  ];
}

export const row = (name: Child, ...rest: Child[]): HTMLElement =>
  h("li", {}, h("div", { class: "name" }, name), rest);

// Explains the words of a table.
export function glossary(entries: [word: string, meaning: string][]): HTMLElement {
  const entry = ([word, meaning]: [string, string]): Child =>
    h("p", {}, h("strong", {}, `${word}. `), meaning);
  return h(
    "details",
    { class: "glossary" },
    h("summary", {}, "What these mean"),
    entries.map(entry),
  );
}

function titleRow(title: HTMLElement, subtitle: Child, controls: Child): HTMLElement {
  return h(
    "div",
    { class: "title-row" },
    h("div", {}, title, subtitle && muted(subtitle)),
    controls && h("div", { class: "controls" }, controls),
  );
}

export const heading = (title: Child, subtitle?: Child, controls?: Child): HTMLElement =>
  titleRow(h("h1", {}, title), subtitle, controls);

export function card(
  { title, subtitle, controls }: { title: string; subtitle?: Child; controls?: Child },
  ...content: Child[]
): HTMLElement {
  const head = titleRow(h("h2", {}, title), subtitle, controls);
  return h("section", { class: "card", "aria-label": title }, head, content);
}

export function facts(entries: [name: string, value: Child][]): HTMLElement {
  return h(
    "dl",
    { class: "facts" },
    entries.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}

// A stretch of the scale from 0 to 1, with a mark if one is given. Its numbers stand beside it.
export function bar(from: Real, to: Real, mark?: number): HTMLElement {
  return h("span", {
    class: mark === undefined ? "bar" : "bar marked",
    "--from": toNumber(from),
    "--to": toNumber(to),
    "--mark": mark,
  });
}
