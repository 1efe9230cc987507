// What stands in for content that is on its way, or has failed.
import { ApiError } from "../api.ts";
import { inPlainWords } from "../plain_words.ts";
import { token } from "../session.ts";
import { type Child, fill, h } from "./dom.ts";
import { button, notice } from "./widgets.ts";

const ADVICE: Record<string, string> = {
  unavailable: "Check that cogd and its Postgres are running, then try again.",
  deadline_exceeded: "The server is busy. Wait a moment, then try again.",
  resource_exhausted: "The server is busy. Wait a moment, then try again.",
  permission_denied: "Sign out, and use a token that allows this.",
  not_found: "Check the address, or choose again from the list of courses.",
  already_exists: "Choose another name.",
  invalid_argument: "",
  failed_precondition: "",
  aborted: "Somebody else was quicker. Look at it again, then decide.",
};

export const codeOf = (error: unknown): string => (error instanceof ApiError ? error.code : "");

function adviceFor(code: string): string {
  // A server that needs no token refuses only the address at which the page was opened.
  if (code === "permission_denied" && token.get() === null) return "Tell whoever runs this server.";
  return ADVICE[code] ?? "Try again. If it keeps failing, look in the server's log.";
}

export function problem(error: unknown, ...buttons: Child[]): HTMLElement {
  const message = inPlainWords(error instanceof Error ? error.message : String(error));
  return notice(
    "bad",
    h("div", {}, h("strong", { class: "lines" }, message), h("p", {}, adviceFor(codeOf(error)))),
    buttons,
  );
}

// Content that changes anything outside its region asks first whether it will be shown.
type Content = (isLatest: () => boolean) => Child | Promise<Child>;

const loading = new Set<Promise<unknown>>();

// Waits for the regions that are loading, and for those that they start.
export async function settled(): Promise<void> {
  while (loading.size > 0) await Promise.allSettled(loading);
}

// A part of the page that loads on its own. Only its latest request is ever shown.
export class Region {
  readonly element = h("div", { class: "region" });
  error: unknown;
  #latest = 0;

  constructor(content?: Content) {
    if (content) this.show(content);
  }

  get isLoading(): boolean {
    return this.element.ariaBusy === "true";
  }

  show(content: Content): Promise<void> {
    fill(this.element, h("p", { class: "loading", role: "status" }, "Loading…"));
    return this.refresh(content);
  }

  // Keeps what is there until the new content is ready.
  refresh(content: Content): Promise<void> {
    const work = this.#load(content).finally(() => loading.delete(work));
    loading.add(work);
    return work;
  }

  async #load(content: Content): Promise<void> {
    const request = ++this.#latest;
    const isLatest = (): boolean => request === this.#latest;
    this.element.ariaBusy = "true";
    let result: Child;
    let failure: unknown;
    try {
      result = await content(isLatest);
    } catch (error) {
      failure = error;
      const code = codeOf(error);
      result = problem(
        error,
        code === "not_found" && h("a", { class: "button", href: "#/" }, "All courses"),
        code !== "invalid_argument" && button("Try again", () => this.show(content)),
      );
    }
    if (!isLatest()) return;
    this.error = failure;
    fill(this.element, result);
    this.element.ariaBusy = "false";
  }
}
