import { type Child, h } from "./dom.ts";

export type Option = [value: string, text: string];

export interface Field {
  name: string;
  label: string;
  value?: string | number | boolean;
  hint?: string;
  type?: "text" | "number" | "date" | "url" | "checkbox" | "lines";
  // With these, it is a list to choose from.
  options?: Option[];
  // With these, it is a text that can be completed.
  suggestions?: string[];
  required?: boolean;
  min?: number;
  max?: number;
}

// By name. A box that is not ticked has none.
export type Values = Record<string, string | undefined>;

let lastId = 0;

export const optionsOf = (options: Option[], chosen: unknown): Child =>
  options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));

export function field({
  name,
  label,
  value,
  hint,
  type = "text",
  options,
  suggestions,
  ...rules
}: Field): HTMLElement {
  const id = `field-${++lastId}`;
  const shared = { id, name, "aria-describedby": hint && `${id}-hint`, ...rules };
  const control = (): HTMLElement => {
    if (options) return h("select", shared, optionsOf(options, value));
    if (type === "lines") return h("textarea", { ...shared, rows: 5 }, `${value ?? ""}`);
    if (type === "checkbox") return h("input", { ...shared, type, checked: value === true });
    const list = suggestions && `${id}-list`;
    return h("input", {
      ...shared,
      type,
      value,
      list,
      step: type === "number" && "any",
      autocomplete: "off",
    });
  };
  return h(
    "div",
    { class: type === "checkbox" ? "entry ticked" : "entry" },
    h("label", { for: id }, label),
    control(),
    suggestions &&
      h(
        "datalist",
        { id: `${id}-list` },
        suggestions.map((text) => h("option", { value: text })),
      ),
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

export function valuesOf(form: HTMLFormElement): Values {
  return Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()]),
  );
}

export const linesOf = (text = "", separator: RegExp = /\n/): string[] =>
  text
    .split(separator)
    .map((line) => line.trim())
    .filter(Boolean);
