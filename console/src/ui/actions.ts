// The one way to change anything. It shows that it is working, ignores a repeat, asks first if it is
// told to, reports a failure where the user is looking, and ends with the screen up to date.
import { clearBanner, showFailure, showStatus } from "./banner.ts";
import { type Child, fill, h } from "./dom.ts";
import { type Field, field, type Values, valuesOf } from "./fields.ts";
import { catchUp } from "./live.ts";
import { problem } from "./states.ts";
import { type ButtonStyle, button } from "./widgets.ts";

const SLOW_MS = 1000;
const underWay = new Set<string>();

// Does the work, unless work of that name is under way.
export async function act(name: string, work: () => Promise<unknown>): Promise<void> {
  if (underWay.has(name)) return;
  underWay.add(name);
  clearBanner();
  const slow = setTimeout(() => showStatus(`${name}: waiting for the server…`), SLOW_MS);
  try {
    await work().finally(() => clearTimeout(slow));
    clearBanner();
  } catch (error) {
    showFailure(error);
  }
  underWay.delete(name);
}

export const isUnderWay = (name: string): boolean => underWay.has(name);

// Buttons with the same label need a `name` each.
export function actionButton(
  label: string,
  work: () => Promise<unknown>,
  style: ButtonStyle = {},
): HTMLElement {
  const name = style.name ?? label;
  const element = button(
    label,
    async () => {
      if (isUnderWay(name)) return;
      element.ariaBusy = "true";
      await act(name, () => work().finally(catchUp));
      element.ariaBusy = null;
    },
    style,
  );
  return element;
}

export interface Question {
  title: string;
  text?: Child;
  fields?: Field[];
  // The label of the button that does it.
  verb: string;
  isHardToUndo?: boolean;
}

export function showDialog(
  title: string,
  content: (close: () => void) => Child,
): HTMLDialogElement {
  const dialog = h("dialog", {
    class: "card",
    "aria-label": title,
    onclose: () => dialog.remove(),
  });
  fill(
    dialog,
    h("h2", {}, title),
    content(() => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// Asks, and then does the work. What that returns is shown before the dialog closes.
export function ask(question: Question, work: (values: Values) => Promise<Child>): void {
  const { title, text, fields = [], verb, isHardToUndo } = question;
  showDialog(title, (close) => {
    const outcome = h("div", { class: "outcome" });
    const submit = h("button", { class: isHardToUndo ? "button danger" : "button primary" }, verb);
    const cancel = button("Cancel", close);
    cancel.autofocus = fields.length === 0;
    const onsubmit = async (event: Event): Promise<void> => {
      event.preventDefault();
      if (submit.ariaBusy) return;
      submit.ariaBusy = "true";
      clearBanner();
      try {
        const result = await work(valuesOf(form)).finally(catchUp);
        if (result) fill(form, result, h("div", { class: "buttons" }, button("Close", close)));
        else close();
      } catch (error) {
        if (!form.isConnected) showFailure(error);
        fill(outcome, problem(error));
        outcome.scrollIntoView({ block: "nearest" });
      }
      submit.ariaBusy = null;
    };
    const form = h(
      "form",
      { class: "stack", onsubmit },
      text && h("p", {}, text),
      fields.map(field),
      outcome,
      h("div", { class: "buttons" }, cancel, submit),
    );
    return form;
  });
}

// A button that asks first. `work` shows nothing afterwards.
export function askingButton(
  label: string,
  question: Question,
  work: (values: Values) => Promise<unknown>,
  style: ButtonStyle = {},
): HTMLElement {
  return button(label, () => ask(question, (values) => work(values).then(() => undefined)), style);
}

// The second half of a double click, or a key that is held down, would act on whatever has just
// taken the button's place.
export function ignoreRepeats(): void {
  const ignoreIf =
    <Kind extends Event>(isRepeat: (event: Kind) => boolean) =>
    (event: Kind) => {
      if (!isRepeat(event) || !(event.target as Element).closest?.("button:not([data-repeatable])"))
        return;
      event.preventDefault();
      event.stopPropagation();
    };
  addEventListener(
    "click",
    ignoreIf<MouseEvent>(({ detail }) => detail > 1),
    true,
  );
  addEventListener(
    "keydown",
    ignoreIf<KeyboardEvent>(({ repeat, key }) => repeat && key === "Enter"),
    true,
  );
}
