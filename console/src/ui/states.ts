// What stands in for content that is empty, on its way, or has failed.
import { ApiError } from "../api.ts";
import { capitalised } from "../format.ts";
import { token } from "../session.ts";
import { type Child, fill, h } from "./dom.ts";
import { button, type Tone } from "./widgets.ts";

const ADVICE: Record<string, string> = {
  unavailable: "Check that cogd and its Postgres are running, then try again.",
  deadline_exceeded: "The server is busy. Wait a moment, then try again.",
  resource_exhausted: "The server is busy. Wait a moment, then try again.",
  permission_denied: "Sign out, and use a token that allows this.",
  not_found: "Check the address, or choose again from the list of courses.",
  invalid_argument: "Correct that, or reload the page if the course has changed.",
  failed_precondition: "Put that right, then try again.",
  aborted: "Look at it again, then decide or skip it.",
};

function adviceFor(code: string): string {
  // A server that needs no token refuses only the address at which the page was opened.
  if (code === "permission_denied" && token.get() === null) return "Tell whoever runs this server.";
  return ADVICE[code] ?? "Try again. If it keeps failing, look in the server's log.";
}

export function notice(tone: Tone, ...content: Child[]): HTMLElement {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : undefined }, content);
}

export function problem(error: unknown, retry?: () => void): HTMLElement {
  const code = error instanceof ApiError ? error.code : "";
  return notice(
    "bad",
    h(
      "div",
      {},
      h("strong", {}, capitalised(error instanceof Error ? error.message : String(error))),
      h("p", {}, adviceFor(code)),
    ),
    code === "not_found" && h("a", { class: "button", href: "#/" }, "All courses"),
    retry && button("Try again", retry),
  );
}

export function emptyState(title: string, advice: string, action?: Child): HTMLElement {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice), action);
}

export const command = (line: string): HTMLElement => h("code", { class: "command" }, line);

// Content that changes anything outside its region asks first whether it will be shown.
type Content = (isLatest: () => boolean) => Child | Promise<Child>;

// A part of the page that loads on its own. Only its latest request is ever shown.
export class Region {
  readonly element = h("div", { class: "region" });
  #latest = 0;

  constructor(content?: Content) {
    if (content) this.show(content);
  }

  show(content: Content): Promise<void> {
    fill(this.element, h("p", { class: "loading", role: "status" }, "Loading…"));
    return this.refresh(content);
  }

  // Keeps what is there until the new content is ready.
  async refresh(content: Content): Promise<void> {
    const request = ++this.#latest;
    const isLatest = (): boolean => request === this.#latest;
    this.element.ariaBusy = "true";
    let result: Child;
    try {
      result = await content(isLatest);
    } catch (error) {
      result = problem(error, () => this.show(content));
    }
    if (!isLatest()) return;
    fill(this.element, result);
    this.element.ariaBusy = "false";
  }
}

// Runs what the user asks for, one thing at a time, and shows why it failed.
export class Actions {
  readonly element = h("div", { class: "outcome" });
  #isBusy = false;

  get isBusy(): boolean {
    return this.#isBusy;
  }

  async run(action: () => Promise<unknown>): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      await action();
      fill(this.element);
    } catch (error) {
      fill(this.element, problem(error));
    } finally {
      this.#isBusy = false;
    }
  }
}
