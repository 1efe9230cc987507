// Runs on the pages of an LTI login and its launch. A launch counts only in the tab that began its
// login, so that no other site can sign a visitor in as somebody else.
import { launchNotice, login, token } from "./session.ts";

// Returns what is wrong, if anything.
function proceed({ state, next, token: secret, notice = "" }: DOMStringMap): string | undefined {
  try {
    token.forget();
    if (!state || !next) return;
    if (!secret) {
      login(state).set("begun");
    } else if (login(state).get()) {
      login(state).forget();
      token.set(secret);
      launchNotice.set(notice);
    } else {
      return "This sign-in did not begin in this tab. Open cogd again from your platform.";
    }
    location.replace(next);
    return;
  } catch {
    return "Your browser lets cogd keep nothing in this frame. Open it in a new window.";
  }
}

const fault = proceed(document.querySelector("main")?.dataset ?? {});
if (fault) document.querySelector("p")?.replaceChildren(fault);
