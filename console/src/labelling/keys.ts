import { type Child, h } from "../ui/dom.ts";

export type Bindings = Record<string, () => void>;

function keyName({ key, shiftKey }: KeyboardEvent): string {
  if (key.length === 1) return key.toLowerCase();
  return shiftKey ? `Shift+${key}` : key;
}

// Follows `onPage` anywhere but in a text field, where it follows `inField`.
export function bindKeys(onPage: Bindings, inField: Bindings, signal: AbortSignal): void {
  const listener = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const name = keyName(event);
    const target = event.target as Element;
    if ((name === "Enter" || name === " ") && target.closest("a, button, summary")) return;
    if (target.closest("dialog, form, [role=slider]")) return;
    const action = (target.matches("input") ? inField : onPage)[name];
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not decide on exercises that nobody has read.
    if (!event.repeat || name.startsWith("Arrow")) action();
  };
  document.addEventListener("keydown", listener, { signal });
}

export function keyHints(hints: [key: string, meaning: string][]): Child {
  return h(
    "p",
    { class: "key-hints" },
    hints.map(([key, meaning]) => h("span", {}, h("kbd", {}, key), meaning)),
  );
}
