import { type Real, toNumber } from "../format.ts";
import { type Child, h } from "./dom.ts";

export type Tone = "plain" | "info" | "good" | "warn" | "bad";

export const badge = (text: string, tone: Tone = "plain"): HTMLElement =>
  h("span", { class: `badge ${tone}` }, text);

export const muted = (...content: Child[]): HTMLElement => h("p", { class: "muted" }, content);

export function button(
  label: Child,
  onclick: (click: MouseEvent) => void,
  { primary = false, key = "" } = {},
): HTMLButtonElement {
  return h(
    "button",
    {
      type: "button",
      class: primary ? "button primary" : "button",
      "aria-keyshortcuts": key || undefined,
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

export function select(
  label: string,
  options: [value: string, text: string][],
  chosen: string,
  choose: (value: string) => void,
): HTMLElement {
  const control = h(
    "select",
    { onchange: () => choose(control.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  return h("label", { class: "field" }, h("span", {}, label), control);
}

function titleRow(title: HTMLElement, subtitle: Child, controls: Child): HTMLElement {
  return h(
    "div",
    { class: "title-row" },
    h("div", {}, title, subtitle && muted(subtitle)),
    controls && h("div", { class: "controls" }, controls),
  );
}

export const heading = (title: string, subtitle?: Child, controls?: Child): HTMLElement =>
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
