// The one place for what has gone wrong, or is taking long. It stays in sight however far the page
// is scrolled.
import { fill, h } from "./dom.ts";
import { codeOf, problem } from "./states.ts";
import { button, notice } from "./widgets.ts";

export const banner = h("div", { class: "banner", "aria-live": "polite" });
let failure: unknown;

export function clearBanner(): void {
  failure = undefined;
  fill(banner);
}

export function showStatus(text: string): void {
  failure = undefined;
  fill(banner, notice("info", text));
}

export function showFailure(error: unknown): void {
  if (failure instanceof Error && failure.message === (error as Error).message) return;
  failure = error;
  fill(banner, problem(error, button("Dismiss", clearBanner)));
}

export function noteContact(): void {
  if (["unavailable", "deadline_exceeded", "resource_exhausted"].includes(codeOf(failure)))
    clearBanner();
}
